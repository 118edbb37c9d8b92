"""What a run of words can mean. A rule of the grammar makes one of these from others."""

from dataclasses import dataclass, field
from datetime import date

from dateutil.relativedelta import relativedelta

from assistant.query import tree
from assistant.register.lists import Column, List


@dataclass(frozen=True)
class Noun:
    list: List
    is_singular: bool = False


@dataclass(frozen=True)
class Nouns:
    lists: tuple[List, ...]


@dataclass(frozen=True)
class Col:
    column: Column
    asks: str = ""
    """The question word that it stands for, if it is no more than "who"."""
    is_loose: bool = field(default=False, compare=False)
    """It was named in part, or by another form of its words."""
    is_a_noun: bool = False
    """It is a link, said by the name of the list that it leads to."""

    @property
    def list(self) -> List:
        return self.column.of


@dataclass(frozen=True)
class Val:
    """Some of a column's values, or people."""

    column: Column
    values: tuple[str, ...]
    doubt: int | None = 0
    """What it costs to use it without its column's name. None if it cannot be."""


@dataclass(frozen=True)
class Rec:
    list: List
    references: tuple[str, ...]
    is_exact: bool = True
    is_vague: bool = False
    """It has a word or two of a longer title, which name it only beside its list's noun."""


@dataclass(frozen=True)
class Num:
    value: float
    unit: str = ""
    """`%`, `money` or `days`, if it was said."""
    is_scaled: bool = False


@dataclass(frozen=True)
class Period:
    first: date | None
    last: date | None
    has_year: bool = True
    """If not, the dates are this year's, and the question decides which year is meant."""
    is_edge: bool = False
    """The start or the end of something: a bound, but no day in particular."""


@dataclass(frozen=True)
class Duration:
    length: relativedelta


@dataclass(frozen=True)
class Text:
    """Words that are no name of anything: a quotation or a topic."""

    text: str
    is_quoted: bool = False


@dataclass(frozen=True)
class Term:
    """A value that each record of the list has."""

    list: List
    value: tree.Value
    column: Column | None = None


@dataclass(frozen=True)
class Bound:
    """What a number must be: each limit is an operator and a number."""

    limits: tuple[tuple[tree.Operator, Num], ...]


@dataclass(frozen=True)
class When:
    """What a date must be."""

    limits: tuple[tuple[tree.Operator, date], ...]
    has_year: bool = True


@dataclass(frozen=True)
class Cond:
    list: List
    condition: tree.Condition
    column: Column | None = None
    """The one that it tests, whose name may be said beside it."""
    follows: bool = False
    """It cannot stand before its subject: "supplier" does not in "which supplier has risks"."""


@dataclass(frozen=True)
class Has:
    """That a column is filled, which only "with" or "without" makes a condition of."""

    list: List
    condition: tree.Condition


@dataclass(frozen=True)
class Key:
    """Something to group or rank by. `unit` is a month, quarter or year, of a date that may be unsaid."""

    list: List
    column: Column | None
    unit: str = ""
    via: tuple[str, ...] = ()


@dataclass(frozen=True)
class Keys:
    keys: tuple[Key, ...]


@dataclass(frozen=True)
class Rank:
    """A superlative or a sort. `sort` is `size`, `amount`, `time`, `next`, `worst`, `count` or `sorted`."""

    sort: str
    descending: bool | None
    by: tree.Value | None = None


@dataclass(frozen=True)
class Mention:
    """A column that is named and not tested. It must be asked for, or be put to use."""

    column: Column
    is_asked: bool = False
    asks: str = ""
    is_a_noun: bool = False


@dataclass(frozen=True)
class Part:
    """All that words can say of a query. Parts merge in any order."""

    list: List
    conditions: tuple[tree.Condition, ...] = ()
    predicate: tuple[tree.Condition, ...] = ()
    """The conditions that come last. A share, or yes or no, asks these of the rest."""
    has_verb: bool = False
    base: tuple[tree.Condition, ...] | None = None
    """What "among" introduces."""
    mentions: tuple[Mention, ...] = ()
    by: tuple[Key, ...] = ()
    each: tuple[Key, ...] = ()
    functions: tuple[str, ...] = ()
    measures: tuple[tree.Value, ...] = ()
    rank: Rank | None = None
    limit: int | None = None
    threshold: Bound | None = None
    """On the number of records: "more than ten"."""
    marks: frozenset[str] = frozenset()
    """Operators that bear on the whole: `count`, `share`, `every`, `only` and so on."""

    @property
    def all_conditions(self) -> tuple[tree.Condition, ...]:
        return (*(self.base or ()), *self.conditions, *self.predicate)


@dataclass(frozen=True)
class Subject(Part):
    """A part with its head: a `noun`, a `record`, `them`, `everything`, or `none` where it is implied."""

    head: str = "noun"
    beside: tuple[List, ...] = ()
    """The lists of which the same is asked, in "overdue risks and decisions"."""
    is_singular: bool = False


@dataclass(frozen=True)
class Several:
    """Subjects of different lists, each of which gets a result."""

    subjects: tuple[Subject, ...]
