"""What a run of words can mean. A rule of the grammar makes one of these from others."""

from dataclasses import dataclass, field, replace
from datetime import date
from typing import Literal

from dateutil.relativedelta import relativedelta

from assistant.query import tree
from assistant.query.paths import sort_of
from assistant.register.lists import Column, List

Unit = Literal["month", "quarter", "year"]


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

    @property
    def list(self) -> List:
        return self.column.of

    @property
    def condition(self) -> tree.Among:
        return tree.Among(self.column.key, self.values)


@dataclass(frozen=True)
class Rec:
    list: List
    references: tuple[str, ...]
    is_exact: bool = True
    is_vague: bool = False
    """It has a word or two of a longer title, which name it only beside its list's noun."""

    @property
    def is_one(self) -> bool:
        return len(self.references) == 1 and not self.is_vague

    @property
    def condition(self) -> tree.Among:
        return tree.Among("reference", self.references)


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

    @classmethod
    def of(cls, column: Column) -> "Term":
        return cls(column.of, tree.Field(column.key), column)

    @property
    def sort(self) -> str:
        return sort_of(self.list, self.value)


@dataclass(frozen=True)
class Bound:
    """What a number must be: each limit is an operator and a number."""

    limits: tuple[tuple[tree.Operator, Num], ...]

    @classmethod
    def of(cls, operator: tree.Operator, num: Num) -> "Bound":
        return cls(((operator, num),))

    @property
    def last(self) -> Num:
        return self.limits[-1][1]

    @property
    def has_a_unit(self) -> bool:
        return any(num.unit for _operator, num in self.limits)

    def on(self, value: tree.Value) -> tree.Condition | None:
        return tree.all_of(*(tree.Compare(value, op, tree.Constant(num.value)) for op, num in self.limits))


@dataclass(frozen=True)
class When:
    """What a date must be."""

    limits: tuple[tuple[tree.Operator, date], ...]
    has_year: bool = True

    @classmethod
    def between(cls, first: date | None, last: date | None, has_year: bool = True) -> "When":
        ends: dict[tree.Operator, date | None] = {">=": first, "<=": last}
        return cls(tuple((operator, day) for operator, day in ends.items() if day), has_year)


@dataclass(frozen=True)
class Time:
    """Of history: the days of some changes, or the one on which things stood."""

    first: date | None
    last: date | None
    has_year: bool = True
    is_a_state: bool = False
    is_said: bool = False
    """Its words can mean nothing else: "as of", "at the end of"."""
    is_a_length: bool = False
    """For so long, up to today."""
    start: int = 0
    end: int = 0
    """Its place in the question."""


@dataclass(frozen=True)
class Change:
    """Something that happened, of which more may yet be said."""

    list: List
    changed: tree.Changed
    needs_a_column: bool = False
    needs_a_value: bool = False
    is_presumed: bool = False
    """Its column is the verb's own, which another that is named replaces."""


@dataclass(frozen=True)
class Cond:
    list: List
    condition: tree.Condition
    column: Column | None = None
    """The one that it tests, whose name may be said beside it."""
    follows: bool = False
    """It cannot stand before its subject: "supplier" does not in "which supplier has risks"."""

    @classmethod
    def on(cls, column: Column, condition: tree.Condition) -> "Cond":
        return cls(column.of, condition, column)


@dataclass(frozen=True)
class Has:
    """That a column is filled, which only "with" or "without" makes a condition of."""

    list: List
    condition: tree.Condition


@dataclass(frozen=True)
class Key:
    """Something to group or rank by. With a `unit`, it is a date, which may be unsaid."""

    list: List
    column: Column | None
    unit: Unit | None = None
    via: tuple[str, ...] = ()


@dataclass(frozen=True)
class Keys:
    keys: tuple[Key, ...]

    @property
    def list(self) -> List:
        return self.keys[0].list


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
    functions: tuple[tree.Function, ...] = ()
    measures: tuple[tree.Aggregate, ...] = ()
    rank: Rank | None = None
    limit: int | None = None
    threshold: Bound | None = None
    """On the number of records: "more than ten"."""
    having: tree.Condition | None = None
    """What each group's figures must meet, or those of all the records."""
    dropped: tuple[Column, ...] = ()
    """Those whose conditions a follow-up takes away: "whatever the status"."""
    time: Time | None = None
    marks: frozenset[str] = frozenset()
    """Operators that bear on the whole: `count`, `share`, `every`, `only` and so on."""

    @property
    def all_conditions(self) -> tuple[tree.Condition, ...]:
        return (*(self.base or ()), *self.conditions, *self.predicate)

    @property
    def where(self) -> tree.Condition | None:
        return tree.all_of(*self.all_conditions)

    def is_only(self, name: str) -> bool:
        """It has this field, and nothing else."""
        value = getattr(self, name)
        return bool(value) and self == Part(self.list, **{name: value})

    def with_mentions_asked(self) -> "Part":
        return replace(self, mentions=tuple(replace(each, is_asked=True) for each in self.mentions))


@dataclass(frozen=True)
class Subject(Part):
    """A part with its head: a `noun`, a `record`, `them`, `everything`, or `none` if it is implied."""

    head: str = "noun"
    rival: tuple[tree.Operator, Cond] | None = None
    """In "has Marc more risks than Priya?", what takes Marc's place."""
    beside: tuple[List, ...] = ()
    """The lists of which the same is asked, in "overdue risks and decisions"."""
    is_singular: bool = False

    def is_plain_but_for_time(self, *marks: str) -> bool:
        return replace(self, time=None).is_plain(*marks)

    def is_plain(self, *marks: str) -> bool:
        """It is a list and conditions, and nothing more but these marks."""
        shaping = (self.mentions, self.by, self.each, self.functions, self.measures, self.rank, self.limit)
        tests = (self.threshold, self.having, self.rival)
        return not any((*shaping, *tests, self.dropped, self.time, self.marks - set(marks)))


@dataclass(frozen=True)
class Several:
    """Subjects of different lists, each of which gets a result."""

    subjects: tuple[Subject, ...]
