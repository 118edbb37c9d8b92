"""A record's wording in other languages. It is in columns headed like `title[fr]`, so that it is searched,
exported and imported like any other."""

import re
from collections.abc import Mapping

from assistant.register.words import active_language

_HEADING = re.compile(r"(title|description|guidance)\[([a-z]{2,3}(?:[-_]\w+)?)\]")
_KEY = re.compile(r"(title|description|guidance)_([a-z]{2,3}(?:_[a-z]{2,4})?)")


def heading(column: str, language: str) -> str:
    return f"{column}[{language}]"


def is_translation(heading: str) -> bool:
    return bool(_HEADING.fullmatch(heading))


def translated(cells: Mapping[str, str], key: str) -> str:
    """The cell in the reader's language, if the record has it so."""
    return cells.get(f"{key}_{active_language()}", "")


def translations(cells: Mapping[str, str]) -> dict[str, dict[str, str]]:
    """By language, then by column."""
    found: dict[str, dict[str, str]] = {}
    for key, text in cells.items():
        if match := _KEY.fullmatch(key):
            found.setdefault(match[2], {})[match[1]] = text
    return found
