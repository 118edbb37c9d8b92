"""Numbers and days in the reader's language."""

from datetime import date

from babel.dates import format_date
from babel.numbers import format_decimal
from django.utils.translation import gettext as _

from assistant.register.words import active_language

_LOCALES = {"en": "en_GB", "fr": "fr_FR"}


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
    return f"{format_number(number)} {unit}".strip()
