"""What every framework format is read into."""

import textwrap
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

TITLE_WIDTH = 200

# language -> column -> text
Translations = dict[str, dict[str, str]]


class FrameworkError(ValueError):
    """Its message is for the person who gave the file."""


@dataclass(frozen=True)
class Clause:
    number: str
    title: str
    description: str = ""
    guidance: str = ""
    translations: Translations = field(default_factory=dict)


@dataclass(frozen=True)
class Edition:
    reference: str
    """The same for every edition of one framework."""
    title: str
    version: str
    clauses: list[Clause]
    description: str = ""
    translations: Translations = field(default_factory=dict)
    withdrawn: list[str] = field(default_factory=list)


def headline(statement: str) -> str:
    """A title for a clause that has none."""
    return textwrap.shorten(statement, TITLE_WIDTH, placeholder="…").removesuffix(".")


def distinct_numbers(printed: Sequence[str], identifiers: Sequence[str]) -> list[str]:
    """The printed numbers, with the file's own identifier wherever one is missing or repeated."""
    uses = Counter(printed)
    return [
        number if number and uses[number] == 1 else identifier
        for number, identifier in zip(printed, identifiers, strict=True)
    ]
