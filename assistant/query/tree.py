"""All that can be asked of the register, as plain data. It only reads."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, fields, replace
from typing import Annotated, Any, Literal, Union, dataclass_transform

from pydantic import ConfigDict, Discriminator, StringConstraints
from pydantic import Field as Bounds

MOST_SHOWN = 100
MOST_VALUES = 500
LARGEST_NUMBER = 1e18

Name = Annotated[str, StringConstraints(max_length=2000, pattern=r"^[^\x00]*$")]
Operator = Literal["=", "!=", "<", "<=", ">", ">="]
Function = Literal["count", "distinct", "sum", "average", "median", "min", "max", "latest"]
State = Literal["open", "finished", "overdue", "expired", "off_target", "on_target"]
How = Literal["changed", "rose", "fell", "closed", "reopened", "added", "removed", "restored", "any"]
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


@node
class Was(Node):
    """What the record's column held on an earlier day."""

    column: Name
    day: "Value"
    type: Literal["was"] = "was"


@node
class Changes(Node):
    """How many such changes the record had, or the day of the first or the last."""

    function: Literal["count", "first", "last"]
    of: "Changed"
    type: Literal["changes"] = "changes"


@node
class Periods(Node):
    """A first grouping: the changes that `where` requires in each period, or else the records at its end."""

    part: Literal["month", "quarter", "year"]
    first: "Value | None" = None
    last: "Value | None" = None
    type: Literal["periods"] = "periods"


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
    values: Annotated[tuple[Name, ...], Bounds(min_length=1, max_length=MOST_VALUES)]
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


@node
class Changed(Node):
    """A write did this to the record between two days, or to its `column`. A date that slipped `rose`.

    `any` also takes additions and removals. `before` and `after` test its own cells on each side of it.
    """

    how: How = "changed"
    column: Name | None = None
    first: "Value | None" = None
    last: "Value | None" = None
    by: Name | None = None
    before: "Condition | None" = None
    after: "Condition | None" = None
    type: Literal["changed"] = "changed"


Value = Annotated[
    Union[Field, Constant, Today, Part, Difference, Aggregate, Share, Overall, Was, Changes, Periods],  # noqa: UP007
    Discriminator("type"),
]
Condition = Annotated[
    Union[All, AnyOf, Not, Compare, Among, Starts, Empty, Is, Words, About, Linked, Within, Changed],  # noqa: UP007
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
    With `as_of`, all of it is of the register as it stood on that day, which is then "today".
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
    as_of: Value | None = None


COMPUTED = (Difference, Aggregate, Was, Changes)
"""The values of a record that are in none of its cells."""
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
    records = Query(query.list, query.where, as_of=query.as_of)
    if (query.limit or query.per) and not query.by:
        return Within(replace(records, order=query.order, limit=query.limit, per=query.per))
    return Within(records) if query.as_of else query.where


def narrowed(query: Query, *conditions: Condition | None) -> Query:
    """Those of its records that meet these too, on the same day."""
    where = all_of(selection_of(replace(query, as_of=None)), *conditions)
    return Query(query.list, where, as_of=query.as_of)


def required_changes(condition: Condition | None) -> list[Changed]:
    """Those of which a record must have had one, to meet it."""
    match condition:
        case Changed():
            return [condition]
        case Compare(Changes("count", of), ">" | ">=" | "=" as operator, Constant(int() | float() as least)):
            return [of] if least > 0 or (least == 0 and operator == ">") else []
        case Within(Query(where=where, as_of=None)):
            return required_changes(where)
        case All(parts) | AnyOf(parts):
            found = [required_changes(part) for part in parts]
            return (
                [each for some in found for each in some] if isinstance(condition, All) or all(found) else []
            )
    return []


def takes_in_removed(condition: Condition | None) -> bool:
    """A question about changes is also about the records that are gone, unless it asks for open ones."""
    is_of_the_living = any(each in (Is("open"), Is("overdue")) for each in conjuncts(condition))
    changes = required_changes(condition)
    return any(each.how == "removed" for each in changes) or (bool(changes) and not is_of_the_living)


def reads_history(query: Node | None) -> bool:
    return any(
        isinstance(each, Changed | Was | Periods) or getattr(each, "as_of", None) for each in walk(query)
    )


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
    for value in vars(parent).values():
        if isinstance(value, Node):
            yield value
        elif isinstance(value, tuple):
            yield from (item for item in value if isinstance(item, Node))


def walk(root: Node | None) -> Iterator[Node]:
    if root is not None:
        yield root
        for child in children(root):
            yield from walk(child)


def rewritten(part: Any, change: Callable[[Node], Node | None]) -> Any:
    """With each node that `change` gives another for replaced."""
    if isinstance(part, tuple):
        return tuple(rewritten(each, change) for each in part)
    if not isinstance(part, Node):
        return part
    return change(part) or replace(
        part, **{f.name: rewritten(getattr(part, f.name), change) for f in fields(part)}
    )
