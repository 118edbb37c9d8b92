"""Dates as people write them."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import cache

from babel.dates import get_day_names, get_month_names
from django.utils import timezone

from assistant.register.text import fold, name_key
from assistant.register.words import LANGUAGES

DAY_FIRST, MONTH_FIRST = "day-first", "month-first"

_TIME = re.compile(
    r"(?:t|,?\s+(?:at |a )?)(?P<hour>\d{1,2})[:h](?P<minute>\d\d)(?::\d\d(?:[.,]\d+)?)?"
    r"\s*(?P<half>[ap]m)?\s*(?P<zone>z|utc|gmt|(?:utc|gmt)?[+-]\d\d:?(?:\d\d)?)?$"
)
_YEAR_FIRST = re.compile(r"(\d{4})[-/. ](\d\d?)[-/. ](\d\d?)|((?:19|20)\d\d)(\d\d)(\d\d)")
# 26-03-01 is left out: it is as often year first.
_YEAR_LAST = re.compile(r"(\d\d?)[-/. ]+(\d\d?)(?:[-/. ]+(\d{4})|[/.](\d\d))")
_SERIAL = re.compile(r"([3-7]\d{4})(?:[.,]\d+)?")
_EXCEL_EPOCH = date(1899, 12, 30)
_CENTURY_PIVOT = 69
_EARLIEST_YEAR = 1000


def readings(text: str) -> dict[str, date]:
    """The date under each order that allows one. Both give the same where the order does not matter."""
    text = fold(text)
    if time := _TIME.search(text):
        text = text[: time.start()]
    if found := _YEAR_LAST.fullmatch(text):
        first, second, year = filter(None, found.groups())
        options = {DAY_FIRST: _date(year, second, first), MONTH_FIRST: _date(year, first, second)}
    else:
        options = dict.fromkeys((DAY_FIRST, MONTH_FIRST), _unambiguous(text))
    return {order: _here(day, time) for order, day in options.items() if day}


def month_of(text: str) -> date | None:
    """The last day of the month that `Jan 2024`, `janv.-24` or `2024-01` names."""
    found = re.fullmatch(r"(\d{4})[-/](\d\d)|(\d\d)/(\d{4})", text)
    first = readings(f"{found[1] or found[4]}-{found[2] or found[3]}-01" if found else f"1 {text}")
    if not first or (not found and not re.search(r"[^\W\d]", text)):
        return None
    return (first[DAY_FIRST] + timedelta(days=31)).replace(day=1) - timedelta(days=1)


def _here(day: date, time: re.Match[str] | None) -> date:
    """A time with a zone is an instant, whose day is the one that it falls on in the register's zone."""
    if time and time["zone"]:
        hour = int(time["hour"]) % 12 + 12 * (time["half"] == "pm") if time["half"] else int(time["hour"])
        offset = time["zone"].lstrip("zutcgm") or "+00"
        with suppress(ValueError, OverflowError):
            instant = datetime.fromisoformat(f"{day}T{hour:02}:{time['minute']}{offset}")
            return instant.astimezone(timezone.get_default_timezone()).date()
    return day


def _unambiguous(text: str) -> date | None:
    if found := _YEAR_FIRST.fullmatch(text):
        return _date(*filter(None, found.groups()))
    if found := _SERIAL.fullmatch(text):
        return _EXCEL_EPOCH + timedelta(days=int(found[1]))
    parts = re.findall(r"\d+|[a-z]+", re.sub(r"(?<=\d)(st|nd|rd|th|er)\b", "", text))
    months, ignored = _calendar_words()
    numbers = [part for part in parts if part.isdigit()]
    names = [part for part in parts if not part.isdigit()]
    # The last name is the month: "mar. 3 nov. 2026" begins with a Tuesday.
    names = [name for name in names if name in months or name not in ignored]
    if len(numbers) != 2 or not names or names[-1] not in months or not set(names[:-1]) <= ignored:
        return None
    year, day = numbers if len(numbers[0]) == 4 else reversed(numbers)
    return _date(year, str(months[names[-1]]), day) if len(year) in (2, 4) and len(day) <= 2 else None


def _date(year: str, month: str, day: str) -> date | None:
    century = 0 if len(year) == 4 else 2000 if int(year) < _CENTURY_PIVOT else 1900
    try:
        found = date(century + int(year), int(month), int(day))
    except ValueError:
        return None
    return found if found.year >= _EARLIEST_YEAR else None


@cache
def _calendar_words() -> tuple[dict[str, int], set[str]]:
    months, ignored = {"sept": 9, "fev": 2}, {"of", "the", "le"}
    for language in LANGUAGES:
        for width in ("wide", "abbreviated"):
            months |= {name_key(name): n for n, name in get_month_names(width, locale=language).items()}
            ignored |= set(map(name_key, get_day_names(width, locale=language).values()))
    return months, ignored
