"""One cell's text as the value of its column."""

import math
from datetime import date
from typing import Any

from assistant.register.kinds import Column, Type


def parse(column: Column, text: str) -> Any:
    """Raises ValueError with a message for whoever wrote the file."""
    if column.type is Type.DATE:
        return _date(text) if text else None
    if column.type is Type.NUMBER:
        return _number(text, column.is_percent) if text else None
    if column.type is Type.CHOICE and text and text not in column.values:
        raise ValueError(f"expected one of {', '.join(column.values)}.")
    return text or column.field.get_default()


def _date(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise ValueError("expected a date such as 2027-03-31.") from None


def _number(text: str, is_percent: bool) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise ValueError("expected a number.")
    if is_percent and not 0 <= number <= 100:
        raise ValueError("expected a number from 0 to 100.")
    return number
