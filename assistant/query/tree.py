"""All that can be asked of the register, as plain data. It only reads."""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from typing import Annotated, Any, Literal, Union, dataclass_transform

from pydantic import ConfigDict, Discriminator, StringConstraints
from pydantic import Field as Bounds

MOST_SHOWN = 100
LARGEST_NUMBER = 1e18

Name = Annotated[str, StringConstraints(max_length=2000, pattern=r"^[^\x00]*$")]
Operator = Literal["=", "!=", "<", "<=", ">", ">="]
Function = Literal["count", "distinct", "sum", "average", "median", "min", "max", "latest"]
State = Literal["open", "finished", "overdue", "expired", "off_target", "on_target"]
Unit = Literal["week", "month", "quarter", "year"]


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def node(cls: Any) -> Any:
    cls.__pydantic_config__ = ConfigDict(extra="forbid", allow_inf_nan=False)
    return dataclass(frozen=True)(cls)


@node
class Node:
    said: Name = field(default="", compare=False, kw_only=True, repr=False)


# Values


@node
class Field(Node):
    """A column of the record, or of the one that it reaches by the links in `via`."""

    column: Name
    via: tuple[Name, ...] = ()
    type: Literal["field"] = "field"


@node
class Constant(Node):
    """A number, or a day as YYYY-MM-DD."""

    value: Annotated[float, Bounds(ge=-LARGEST_NUMBER, le=LARGEST_NUMBER)] | Name
    type: Literal["constant"] = "constant"


@node
class Today(Node):
    """Today, moved by some months and days."""

    days: Annotated[int, Bounds(ge=-40000, le=40000)] = 0
    months: Annotated[int, Bounds(ge=-1200, le=1200)] = 0
    type: Literal["today"] = "today"


@node
class Part(Node):
    """The month (2027-03), quarter (2027-Q1) or year (2027) of a date."""

    part: Literal["month", "quarter", "year"]
    of: Field
    type: Literal["part"] = "part"


@node
class Difference(Node):
    """Left less right: of two numbers, or of two dates, in days."""

    left: "Value"
    right: "Value"
    type: Literal["difference"] = "difference"


@node
class Aggregate(Node):
    """One figure for the records that meet `where`: those of a group, or those linked by `over`."""

    function: Function = "count"
    of: "Value | None" = None
    where: "Condition | None" = None
    over: Name | None = None
    type: Literal["aggregate"] = "aggregate"


@node
class Share(Node):
    """The percentage of records that meet `where`, out of those that meet `among`."""

    where: "Condition"
    among: "Condition | None" = None
    type: Literal["share"] = "share"


@node
class Overall(Node):
    """An aggregate of the whole list, to compare each record with: "above the average"."""

    of: Aggregate
    type: Literal["overall"] = "overall"


# Conditions


@node
class All(Node):
    of: tuple["Condition", ...]
    type: Literal["all"] = "all"


@node
class AnyOf(Node):
    of: tuple["Condition", ...]
    type: Literal["any"] = "any"


@node
class Not(Node):
    """All the other records, those with no value among them."""

    of: "Condition"
    type: Literal["not"] = "not"


@node
class Compare(Node):
    """Ranked values compare by rank."""

    left: "Value"
    operator: Operator
    right: "Value"
    type: Literal["compare"] = "compare"


@node
class Among(Node):
    """The column holds one of these values, people or records. A scope includes those below it."""

    column: Name
    values: Annotated[tuple[Name, ...], Bounds(min_length=1, max_length=500)]
    type: Literal["among"] = "among"


@node
class Starts(Node):
    """The text is this one, or a part of it: `A.8` takes `A.8.1`, and not `A.80`."""

    column: Name
    text: Name
    type: Literal["starts"] = "starts"


@node
class Empty(Node):
    column: Name
    type: Literal["empty"] = "empty"


@node
class Is(Node):
    state: State
    type: Literal["is"] = "is"


@node
class Words(Node):
    """The record's text has all these words, or inflections of them."""

    text: Name
    prefix: bool = False
    type: Literal["words"] = "words"


@node
class About(Node):
    """The record holds this topic's words, or is among the nearest to it in meaning.

    With `like`, a list, the topic is the reference of one of its records, and stands for that record's text.
    `found` is what the search gave, nearest first. It lets a page show the result and embed nothing.
    """

    topic: Name
    like: Name = ""
    found: Annotated[tuple[Name, ...], Bounds(max_length=MOST_SHOWN)] | None = None
    type: Literal["about"] = "about"


@node
class Linked(Node):
    """`link` is a column, or `list.column` for one that leads here. `every` needs at least one record."""

    link: Name
    quantifier: Literal["some", "none", "every"] = "some"
    where: "Condition | None" = None
    type: Literal["linked"] = "linked"


@node
class Within(Node):
    """The record is one of those that another query of the same list gives, such as the top five."""

    query: "Query"
    type: Literal["within"] = "within"


Value = Annotated[
    Union[Field, Constant, Today, Part, Difference, Aggregate, Share, Overall],  # noqa: UP007
    Discriminator("type"),
]
Condition = Annotated[
    Union[All, AnyOf, Not, Compare, Among, Starts, Empty, Is, Words, About, Linked, Within],  # noqa: UP007
    Discriminator("type"),
]


@node
class Order(Node):
    by: Value
    descending: bool = False


@node
class Query(Node):
    """The records of a list that meet `where`.

    With `measures` it gives figures, and with `by` groups, which `having`, `order` and `limit` then apply to.
    With `per`, the limit holds within each group. `test` asks yes or no of aggregates of the records.
    """

    list: Name
    where: Condition | None = None
    by: Annotated[tuple[Value, ...], Bounds(max_length=2)] = ()
    measures: Annotated[tuple[Value, ...], Bounds(max_length=8)] = ()
    having: Condition | None = None
    test: Condition | None = None
    order: Order | None = None
    limit: Annotated[int, Bounds(ge=1, le=1_000_000)] | None = None
    per: Value | None = None
    show: Annotated[tuple[Name, ...], Bounds(max_length=50)] = ()


COUNT = Aggregate()
NOTHING = Empty("reference")
"""No record meets it."""


def all_of(*conditions: Condition | None) -> Condition | None:
    parts = tuple(dict.fromkeys(part for condition in conditions for part in conjuncts(condition)))
    return All(parts) if parts[1:] else next(iter(parts), None)


def any_of(*conditions: Condition) -> Condition:
    parts = tuple(dict.fromkeys(p for c in conditions for p in (c.of if isinstance(c, AnyOf) else (c,))))
    return AnyOf(parts) if parts[1:] else parts[0]


def conjuncts(condition: Condition | None) -> tuple[Condition, ...]:
    """A pair of bounds on one value stays together, as the range that it is."""
    if isinstance(condition, All) and not is_range(condition) and not condition.said:
        return tuple(part for each in condition.of for part in conjuncts(each))
    return () if condition is None else (condition,)


def is_range(condition: All) -> bool:
    match condition.of:
        case (Compare(left, ">=" | ">"), Compare(other, "<=" | "<")):
            return left == other
    return False


def selection_of(query: Query) -> Condition | None:
    """The condition that gives exactly a query's records."""
    if (query.limit or query.per) and not query.by:
        return Within(Query(query.list, query.where, order=query.order, limit=query.limit, per=query.per))
    return query.where


def is_measure(value: Value) -> bool:
    """It is a figure of a group of records, and not of one."""
    return isinstance(value, Share) or (isinstance(value, Aggregate) and not value.over)


def is_fixed(value: Value) -> bool:
    """It is the same for every record."""
    if isinstance(value, Difference):
        return is_fixed(value.left) and is_fixed(value.right)
    return isinstance(value, Constant | Today | Overall)


def leaves(condition: Condition | None) -> Iterator[Condition]:
    """The tests that `all`, `any` and `not` combine. Those inside one of them are about other records."""
    if isinstance(condition, All | AnyOf):
        for part in condition.of:
            yield from leaves(part)
    elif isinstance(condition, Not):
        yield from leaves(condition.of)
    elif condition:
        yield condition


def compared(condition: Condition | None) -> list[Value]:
    """The values that it compares, but for the fixed ones."""
    comparisons = (leaf for leaf in leaves(condition) if isinstance(leaf, Compare))
    return [side for each in comparisons for side in (each.left, each.right) if not is_fixed(side)]


def negation(condition: Condition) -> Condition:
    match condition:
        case Not(inner):
            return inner
        case Linked(link, "some" | "none" as quantifier, where):
            return Linked(link, "none" if quantifier == "some" else "some", where)
    return Not(condition)


def children(parent: Node) -> Iterator[Node]:
    for each in fields(parent):
        value = getattr(parent, each.name)
        yield from (
            item for item in (value if isinstance(value, tuple) else (value,)) if isinstance(item, Node)
        )


def walk(root: Node | None) -> Iterator[Node]:
    if root is not None:
        yield root
        for child in children(root):
            yield from walk(child)
