"""A record's wording in other languages. It is kept among its extra columns, as `title[fr]`, so that
it is searched, exported and imported like any of them."""

import re
from typing import Any

from assistant.register.words import active_language

_HEADING = re.compile(r"(title|description|guidance)\[([a-z]{2,3}(?:[-_]\w+)?)\]")


def heading(column: str, language: str) -> str:
    return f"{column}[{language}]"


def is_translation(name: str) -> bool:
    return bool(_HEADING.fullmatch(name))


def translated(record: Any, column: str) -> Any:
    """The column in the reader's language where the record has it, and as written otherwise."""
    return record.extra.get(heading(column, active_language())) or getattr(record, column)


def translations(extra: dict[str, str]) -> dict[str, dict[str, str]]:
    """By language, then by column."""
    found: dict[str, dict[str, str]] = {}
    for name, text in extra.items():
        if match := _HEADING.fullmatch(name):
            found.setdefault(match[2], {})[match[1]] = text
    return found
