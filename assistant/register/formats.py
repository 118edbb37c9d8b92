"""Numbers and days in the reader's language."""

from datetime import date

from babel.dates import format_date
from babel.numbers import format_decimal
from django.utils.translation import gettext as _

from assistant.register.words import active_language

_LOCALES = {"en": "en_GB", "fr": "fr_FR"}
_ENGLISH_UNITS = {"minute", "hour", "day", "week", "month", "year", "point"}
_FRENCH_UNITS = {unit: unit for unit in ("heure", "jour", "semaine", "moi", "an")} | {"annee": "année"}


def format_day(day: date, pattern: str = "medium") -> str:
    return format_date(day, pattern, locale=_LOCALES[active_language()])


def format_number(number: float) -> str:
    return format_decimal(round(number, 6), locale=_LOCALES[active_language()], decimal_quantization=False)


def format_percent(number: float) -> str:
    return _("{number}%").format(number=format_number(number))


def format_quantity(number: float, unit: str) -> str:
    if unit == "%":
        return format_percent(number)
    if unit in ("€", "$", "£", "¥") and active_language() == "en":
        return unit + format_number(number)
    return f"{format_number(number)} {_in_agreement(unit, number)}".strip()


def _in_agreement(unit: str, number: float) -> str:
    """In the language of the unit's own word. French keeps the singular below two."""
    singular = unit.removesuffix("s")
    if singular in _FRENCH_UNITS:
        return _FRENCH_UNITS[singular] + ("s" if abs(number) >= 2 or singular == "moi" else "")
    if singular in _ENGLISH_UNITS:
        return singular + ("" if abs(number) == 1 else "s")
    return unit
