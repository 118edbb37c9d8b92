"""What a document is made of, whatever its file format."""

from dataclasses import dataclass, field
from unicodedata import east_asian_width

ACCENT, MUTED, LINE, WASH = "2B3497", "596076", "CDD2DE", "ECEEFE"
FONT = "Arial"
"""Every system has it, or one of the same widths."""
INKS = {"bad": "B42323", "warn": "875200", "good": "14683F"}
"""By tone, the colour of a text."""


def width_of(text: str) -> float:
    """In ems of FONT, and seldom too little."""
    return sum(map(_width_of_letter, text))


def _width_of_letter(letter: str) -> float:
    if letter in " .,:;!|'’()/-fijlrtI":
        return 0.33
    if letter in "mwMW%@" or east_asian_width(letter) in "WF":
        return 1
    return 0.73 if letter.isupper() else 0.58


@dataclass(frozen=True)
class Heading:
    text: str
    starts_a_page: bool = False


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Note:
    text: str


@dataclass(frozen=True)
class Entry:
    text: str
    tone: str = ""


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[Entry]]
    numeric: frozenset[int] = frozenset()
    """The positions of the columns that hold numbers."""


@dataclass(frozen=True)
class Matrix:
    title: str
    header: list[str]
    rows: list[tuple[str, list[tuple[int, int]]]]
    """Each has a label, then a count and a heat from 0 to 3 for each column."""


@dataclass(frozen=True)
class Series:
    name: str
    values: list[float]
    tone: str = ""


@dataclass(frozen=True)
class Bars:
    """Several series are stacked."""

    title: str
    labels: list[str]
    series: list[Series]
    tones: list[str] = field(default_factory=list)
    """Of each bar, where there is one series."""


@dataclass(frozen=True)
class Line:
    """A second series is the target."""

    title: str
    labels: list[str]
    series: list[Series]


@dataclass(frozen=True)
class Lines:
    title: str
    charts: list[Line]


Block = Heading | Paragraph | Note | Table | Matrix | Bars | Lines


@dataclass(frozen=True)
class Front:
    title: str
    subtitle: str
    author: str
    facts: list[tuple[str, str]]
