"""What a query gives back."""

from itertools import pairwise
from typing import Any, Literal

from pydantic import BaseModel


class Fact(BaseModel):
    name: str
    label: str
    value: str | float | None
    text: str
    tone: str = ""


class Passage(BaseModel):
    """Where a record's text meets the words or the topic that was searched for."""

    label: str
    text: str
    marks: list[tuple[int, int]] = []
    """Where each word that was searched for begins and ends."""

    @property
    def runs(self) -> list[tuple[str, bool]]:
        """The text in pieces, each marked or not."""
        cuts = [0, *(at for mark in self.marks for at in mark), len(self.text)]
        return [(self.text[start:end], at % 2 == 1) for at, (start, end) in enumerate(pairwise(cuts))]


class Card(BaseModel):
    id: str
    reference: str
    title: str
    subtitle: str
    url: str
    number: str | None = None
    facts: list[Fact] = []
    passage: Passage | None = None
    phi: bool = False
    """The record is `phi`, or one that the card names is."""


class Figure(BaseModel):
    label: str
    value: bool | int | float | str | None
    """A share is in percent, and a date is ISO."""
    text: str = ""
    base: str = ""
    """What it was computed from: "12 of 40"."""


class Group(BaseModel):
    value: str | None
    label: str
    count: int
    url: str = ""
    tone: str = ""
    figures: list[Figure] = []
    groups: list["Group"] = []


class Chip(BaseModel):
    argument: str
    """The argument of a named tool that it stands for, or else its place."""
    text: str
    place: str = ""
    """In the query: `where.0`, `order`, `limit` and so on."""
    detail: str = ""


class Result(BaseModel):
    tool: str
    arguments: dict[str, Any] = {}
    kind: str | None = None
    """The name of the list."""
    query: dict[str, Any] | None = None
    """The tree that was run, with each name resolved."""
    reading: list[str] = []
    chips: list[Chip] = []
    total: int = 0
    matching: int = 0
    """How many records the total was cut from, by a limit."""
    url: str | None = None
    error: Literal["not_understood", "denied", "failed"] | None = None
    records: list[Card] = []
    next_offset: int | None = None
    """Gives the cards after these."""
    figures: list[Figure] = []
    groups: list[Group] = []
    lists: list[dict[str, Any]] | None = None
    """What the `lists` tool describes."""
    notices: list[str] = []
    is_doubtful: bool = False
    """No record is clearly on its topic. Any that it shows are merely the nearest."""
    phi: bool = False
    """It rests on a `phi` record: it would be another result if there were none."""
