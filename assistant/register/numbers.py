"""Numbers as people write them."""

import math
import re
from functools import lru_cache

from assistant.register.text import fold

POINT, COMMA = "point", "comma"

_SIGNS = str.maketrans("−–’", "--'")
_CURRENCY = r"[€$£¥]|\b(?:eur|usd|gbp|chf|cad|aud)\b"
_QUANTITY = re.compile(
    rf"(?P<sign>[-+]?)\s*(?P<before>{_CURRENCY})?\s*(?P<digits>[-+]?[\d.,][\d.,' ]*(?:e[-+]?\d+)?)"
    rf"\s*(?P<times>k|m|bn|md)?\s*(?P<after>%|{_CURRENCY}|[a-z]{{1,12}})?"
)
_WHOLE = re.compile(r"[0-9]{1,15}")
_TIMES = {"k": 1e3, "m": 1e6, "bn": 1e9, "md": 1e9}
_SYMBOLS = {"eur": "€", "euro": "€", "usd": "$", "gbp": "£"}
_MEASURES = {
    *("h", "hr", "hour", "heure", "min", "minute", "sec", "ms", "d", "j", "day", "jour", "week", "semaine"),
    *("month", "moi", "year", "yr", "an", "annee", "gb", "tb", "mb", "go", "to", "kg", "km", "pt", "point"),
}
_LARGEST = 1e15


class Numeral(str):
    """A workbook's number as the workbook shows it. Its value needs no guess about separators."""

    value: float


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"\d+|[1-9]\d{{0,2}}(?:[{thousands} ']\d{{3}})+"
    return re.compile(rf"[-+]?(?:(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:e[-+]?\d+)?", re.ASCII)


_CONVENTIONS = {POINT: (_pattern(".", ","), ".", ","), COMMA: (_pattern(",", "."), ",", ".")}


def readings(text: str) -> dict[str, float]:
    """The number under each decimal mark that allows one. They differ for the likes of 1,234."""
    if isinstance(text, Numeral):
        return dict.fromkeys(_CONVENTIONS, text.value)
    return dict.fromkeys(_CONVENTIONS, float(text)) if _WHOLE.fullmatch(text) else _read(text)[0]


def unit_of(text: str) -> str:
    return "" if _WHOLE.fullmatch(text) else _read(str(text))[1]


@lru_cache(maxsize=4096)
def _read(text: str) -> tuple[dict[str, float], str]:
    plain = re.sub(r"^\((.+)\)$", r"-\1", " ".join(fold(text.translate(_SIGNS)).split()))
    if len(plain) > 40 or not (found := _QUANTITY.fullmatch(plain)):
        return {}, ""
    times, unit = found["times"] or "", found["before"] or found["after"] or ""
    if (measure := (times + unit).removesuffix("s")) in _MEASURES or times + unit == "ms":
        times, unit = "", measure
    unit = _SYMBOLS.get(unit.removesuffix("s"), unit)
    is_unit = not unit or unit == "%" or unit in _MEASURES or re.fullmatch(_CURRENCY, unit)
    if not is_unit or (times == "m" and not unit):  # 3M is a firm, or metres
        return {}, ""
    digits = found["sign"] + found["digits"].strip()
    numbers = {
        name: float(re.sub(f"[{thousands} ']", "", digits).replace(decimal, ".")) * _TIMES.get(times, 1)
        for name, (pattern, decimal, thousands) in _CONVENTIONS.items()
        if pattern.fullmatch(digits)
    }
    if len(set(numbers.values())) > 1 and not times and _is_in_english_style(found, digits):
        del numbers[COMMA]
    return {name: n for name, n in numbers.items() if math.isfinite(n) and abs(n) <= _LARGEST}, unit


def _is_in_english_style(found: re.Match[str], digits: str) -> bool:
    """£53,250 is not a price to a tenth of a penny: where the sign comes first, a comma marks thousands.

    The Dutch and the Austrians also put the euro's first, but with a space after it.
    """
    is_continental = found["before"] in ("€", "eur") and found.end("before") < found.start("digits")
    return bool(found["before"]) and "," in digits and not is_continental


def plain(number: float) -> str:
    return f"{number:.15g}"
