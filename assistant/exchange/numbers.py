"""Numbers as people write them."""

import math
import re

from assistant.exchange.tables import Numeral

POINT, COMMA = "point", "comma"

_SIGNS = str.maketrans("−–’", "--'")
_UNIT = re.compile(r"\s*[%€$£]\s*")


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"\d+|[1-9]\d{{0,2}}(?:[{thousands} ']\d{{3}})+"
    return re.compile(rf"[-+]?(?:(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?")


_CONVENTIONS = {POINT: (_pattern(".", ","), ".", ","), COMMA: (_pattern(",", "."), ",", ".")}


def readings(text: str) -> dict[str, float]:
    """The number under each decimal mark that allows one. They differ for the likes of 1,234."""
    if isinstance(text, Numeral):
        return dict.fromkeys(_CONVENTIONS, text.value)
    text = re.sub(r"\s", " ", text)
    plain = re.sub(r"^\((.+)\)$", r"-\1", _UNIT.sub("", text.translate(_SIGNS), count=1))
    found = {
        name: float(re.sub(f"[{thousands} ']", "", plain).replace(decimal, "."))
        for name, (pattern, decimal, thousands) in _CONVENTIONS.items()
        if pattern.fullmatch(plain)
    }
    return {name: number for name, number in found.items() if math.isfinite(number)}
