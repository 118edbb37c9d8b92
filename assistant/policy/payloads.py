"""Classified input, and the text that the gate makes of it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

STATEMENT_CHARACTERS = 600

_IDENTIFIER = re.compile(r"[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}", re.IGNORECASE)


@dataclass(frozen=True)
class Passage:
    """A record's text, to embed."""

    reference: str
    phi: bool
    text: str


@dataclass(frozen=True)
class Statement:
    """Something true of records, for a summary."""

    text: str
    phi: bool
    references: Sequence[str] = ()
    """Of the records that it names. A count names none."""


def numbered(statements: Sequence[Statement]) -> str:
    return "\n".join(f"{{{number}}} {_line(each.text)}" for number, each in enumerate(statements, 1))


def without_identifiers(text: str) -> str:
    return _IDENTIFIER.sub("…", text)


def _line(text: str) -> str:
    """A line break in a cell must not pass for the start of another statement."""
    line = " ".join(without_identifiers(text).split())
    return line if len(line) <= STATEMENT_CHARACTERS else line[:STATEMENT_CHARACTERS] + "…"
