"""A cell that names several people."""

import re
from functools import lru_cache

_JOINT = re.compile(r"\s*(?:[;/&+\n]|\band\b|\bet\b)\s*")


@lru_cache(maxsize=4096)
def people_in(text: str) -> tuple[str, ...]:
    """A comma parts only whole names: `Lee, Ann` is one. So are `R&D` and `N/A`."""
    parts = [part for part in _JOINT.split(text) if part]
    parts = [name for part in parts for name in _at_commas(part)]
    return tuple(parts) if parts[1:] and all(len(part) > 1 for part in parts) else (text,)


def _at_commas(text: str) -> list[str]:
    parts = [part.strip() for part in text.split(",")]
    return parts if all(" " in part for part in parts) else [text]
