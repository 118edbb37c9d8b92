"""What a tool gives back."""

from typing import Any, Literal

from pydantic import BaseModel


class Fact(BaseModel):
    name: str
    label: str
    value: str | float | None
    text: str
    tone: str = ""


class Card(BaseModel):
    id: str
    reference: str
    title: str
    subtitle: str
    url: str
    number: str | None = None
    facts: list[Fact] = []
    phi: bool = False
    """The record is `phi`, or one that the card names is."""


class Group(BaseModel):
    value: str | None
    label: str
    count: int
    url: str = ""
    tone: str = ""


class Chip(BaseModel):
    argument: str
    text: str


class Result(BaseModel):
    tool: str
    arguments: dict[str, Any] = {}
    kind: str | None = None
    reading: list[str] = []
    chips: list[Chip] = []
    """`reading`, with the argument behind each part."""
    total: int = 0
    url: str | None = None
    error: Literal["not_understood", "denied", "failed"] | None = None
    records: list[Card] = []
    groups: list[Group] = []
    notices: list[str] = []
    phi: bool = False
    """Its cards, groups or reading tell of a `phi` record."""
