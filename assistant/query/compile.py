"""A resolved tree as ORM queries, which start from `visible` at every link."""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

from dateutil.relativedelta import relativedelta
from django.db import models
from django.db.models import Case, F, Func, OuterRef, Q, QuerySet, Subquery, When, Window, lookups
from django.db.models.functions import Coalesce, Concat, Rank, Substr
from django.utils import timezone

from assistant.query import tree
from assistant.query.inflections import has_words
from assistant.query.names import Names
from assistant.query.paths import Hop, column_behind, hop_named, sort_of
from assistant.query.sql import ByCodePoint, DayNumber, Joined
from assistant.query.states import meaning_of
from assistant.register.access import visible
from assistant.register.column_types import NUMBER, PERSON, TEXT, several
from assistant.register.kinds import ColumnRole
from assistant.register.lists import Column, List
from assistant.register.models import Link, Record
from assistant.register.models.people import scopes_within
from assistant.register.storage import stored_value, typed_cell
from assistant.register.text import value_key

_LOOKUPS = {
    "=": lookups.Exact,
    "<": lookups.LessThan,
    "<=": lookups.LessThanOrEqual,
    ">": lookups.GreaterThan,
    ">=": lookups.GreaterThanOrEqual,
}
_FUNCTIONS = {
    "count": "COUNT",
    "distinct": "COUNT",
    "sum": "SUM",
    "average": "AVG",
    "min": "MIN",
    "max": "MAX",
}
_NOTHING = Q(pk__in=[])
_TEXT, _NUMBER = models.TextField(), models.FloatField()


class Compiler:
    def __init__(
        self,
        names: Names,
        overall: Callable[["Compiler", List, tree.Aggregate], Any],
        unsettled_are_finished: bool = False,
    ):
        self.names, self.person, self.overall = names, names.person, overall
        self.unsettled_are_finished = unsettled_are_finished

    def matching(self, list_: List, where: tree.Condition | None) -> QuerySet[Record]:
        records = visible(self.person, list_)
        return records.filter(self.condition(list_, where)) if where else records

    def records(self, list_: List, query: tree.Query) -> QuerySet[Record]:
        """In order, and cut to the limit."""
        records = self.matching(list_, query.where)
        if (not query.order and not query.limit) or query.by:
            return records
        ordering = self.ordering(list_, query.order)
        if query.order and (query.limit or query.per):  # What has no value has no place in a ranking.
            records = records.filter(lookups.IsNull(ordering[0].expression, False))
        if query.per:
            group = self.grouping(list_, query.per)
            ranked = records.filter(lookups.IsNull(group, False)).annotate(
                place=Window(Rank(), partition_by=group, order_by=ordering[0])
            )
            best = ranked.filter(place__lte=query.limit or 1).order_by().values("pk")
            return visible(self.person, list_).filter(pk__in=best).order_by(*ordering)
        if query.limit:
            first = records.order_by(*ordering).values("pk")[: query.limit]
            return visible(self.person, list_).filter(pk__in=first).order_by(*ordering)
        return records.order_by(*ordering)

    def ordering(self, list_: List, order: tree.Order | None) -> list[Any]:
        tiebreak = [ByCodePoint("sort_key").asc(), F("pk").asc()]
        if not order:
            return tiebreak
        key = self.sort_key(list_, order.by)
        return [(key.desc if order.descending else key.asc)(nulls_last=True), *tiebreak]

    def sort_key(self, list_: List, value: tree.Value) -> Any:
        column, key = column_behind(list_, value), self.value(list_, value)
        if column and column.is_ranked:
            return _by_case(key, {each.key: each.rank for each in column.values.values()})
        if column and column.built_in_values:
            return _by_case(key, {name: place for place, name in enumerate(column.values)})
        return key

    def condition(self, list_: List, condition: tree.Condition) -> Q:
        match condition:
            case tree.All(parts) | tree.AnyOf(parts):
                join = operator.and_ if isinstance(condition, tree.All) else operator.or_
                return reduce(join, (self.condition(list_, part) for part in parts))
            case tree.Not(inner):
                return _complement(self.condition(list_, inner))
            case tree.Compare():
                return self._compare(list_, condition)
            case tree.Among(key, values):
                return self._among(list_.columns[key], values) if values else _NOTHING
            case tree.Starts(key, text):
                stored, start = stored_value(list_.columns[key]), value_key(text)
                parts = (Q(lookups.StartsWith(stored, start + mark)) for mark in ".-(/")
                return reduce(operator.or_, parts, Q(lookups.Exact(stored, start)))
            case tree.Empty(key):
                return _complement(self.is_filled(list_.columns[key]))
            case tree.Is(state):
                return self.condition(list_, meaning_of(list_, state, self.unsettled_are_finished))
            case tree.Words(text, prefix):
                return has_words(text, prefix)
            case tree.Linked(name, quantifier, where):
                return self._linked(hop_named(list_, name), quantifier, where)
            case tree.Within(query):
                return Q(pk__in=self.records(list_, query).order_by().values("pk"))
        raise ValueError("A topic is searched for before its query is compiled.")

    def is_filled(self, column: Column) -> Q:
        if column.key in ("reference", "sensitivity"):
            return Q(pk__isnull=False)
        has_value = Q(lookups.IsNull(stored_value(column), False))
        # A link to a hidden record shows nothing, so here too it counts as empty.
        return has_value | self._linked(Hop(column, False), "some", None) if column.is_link else has_value

    def _compare(self, list_: List, compare: tree.Compare) -> Q:
        column = column_behind(list_, compare.left)
        by_rank = sort_of(list_, compare.left) == "ranked" and compare.operator not in ("=", "!=")
        left, right = (
            (self.sort_key if by_rank else self.value)(list_, side) for side in (compare.left, compare.right)
        )
        if isinstance(compare.right, tree.Constant) and column and not column.type.is_ordered:
            key = column.key_of(str(compare.right.value))
            right = models.Value(column.values[key].rank if by_rank else key)
        if compare.operator == "!=":
            return Q(lookups.LessThan(left, right)) | Q(lookups.GreaterThan(left, right))
        return Q(_LOOKUPS[compare.operator](left, right))

    def _among(self, column: Column, values: tuple[str, ...]) -> Q:
        if column.key == "reference":
            return Q(reference__in=values)
        if column.key == "scope":
            scopes = visible(self.person, column.linked).filter(reference__in=values)
            return Q(scope__in=scopes_within(scopes.values_list("pk", flat=True)))
        if column.type is PERSON:
            return reduce(operator.or_, (self._is_person(column, name) for name in values))
        stored = self._stored(column)
        if column.type is NUMBER:
            return Q(lookups.In(stored, [column.values[column.key_of(word)].rank for word in values]))
        keys = [TEXT.parse(column, v, "") if column.type is TEXT else column.key_of(v) for v in values]
        if not column.type.is_several:
            return Q(lookups.In(stored, keys))
        tests = [Q(lookups.Contains(stored, several([key]))) for key in keys if key in column.values]
        if column.is_link:
            tests.append(self._linked(Hop(column, False), "some", tree.Among("reference", values)))
        return reduce(operator.or_, tests, _NOTHING)

    def _is_person(self, column: Column, name: str) -> Q:
        account = self.names.account(name)
        aliases = [account.name, account.username] if account else [name]
        by_text = Q(lookups.In(stored_value(column), [column.key_of(alias) for alias in aliases]))
        if account and account.pk and column is column.of.role(ColumnRole.OWNER):
            return Q(owner_account=account) | by_text & Q(owner_account=None)
        return by_text

    def _linked(self, hop: Hop, quantifier: str, where: tree.Condition | None) -> Q:
        if quantifier == "every":
            has_one = self._linked(hop, "some", None)
            return has_one & self._linked(hop, "none", tree.Not(where)) if where else has_one
        pairs, near, far = _pairs(hop)
        others = self.matching(hop.to, where).order_by().values("pk")
        some = Q(pk__in=pairs.filter(**{f"{far}__in": others, f"{near}__isnull": False}).values(near))
        return some if quantifier == "some" else _complement(some)

    def value(self, list_: List, value: tree.Value) -> Any:
        match value:
            case tree.Field(key, ()):
                return self._stored(list_.columns[key])
            case tree.Field(key, (first, *rest)):
                hop = hop_named(list_, first)
                return self._over(hop, "min", self.value(hop.to, tree.Field(key, tuple(rest))))
            case tree.Constant(given):
                return models.Value(given, _TEXT if isinstance(given, str) else _NUMBER)
            case tree.Today(days, months):
                return models.Value(
                    (timezone.localdate() + relativedelta(months=months, days=days)).isoformat(), _TEXT
                )
            case tree.Part(part, of):
                return _part(part, self.value(list_, of))
            case tree.Difference(left, right):
                sides = [self.value(list_, side) for side in (left, right)]
                sides = [DayNumber(side) for side in sides] if sort_of(list_, left) == "date" else sides
                return models.ExpressionWrapper(sides[0] - sides[1], _NUMBER)
            case tree.Aggregate(function, of, where, str(name)):
                hop = hop_named(list_, name)
                found = self._over(hop, function, self.value(hop.to, of) if of else models.Value(1.0), where)
                return (
                    Coalesce(found, 0.0, output_field=_NUMBER) if function in ("count", "distinct") else found
                )
            case tree.Overall(of):
                return models.Value(
                    self.overall(self, list_, of), _TEXT if sort_of(list_, of) == "date" else _NUMBER
                )
        raise ValueError(f"Not a value of one record: {value}")

    def grouping(self, list_: List, value: tree.Value) -> Any:
        """As `value`, but a text keeps its spelling, and a link gives the references of all its records."""
        if not isinstance(value, tree.Field):
            return self.value(list_, value)
        if value.via:
            hop = hop_named(list_, value.via[0])
            inner = self.grouping(hop.to, tree.Field(value.column, value.via[1:]))
            return self._over(hop, "min" if sort_of(list_, value) == "number" else "joined", inner)
        column = list_.columns[value.column]
        if column.key == "reference":
            return F("reference")
        if column.is_link:
            named = self._over(Hop(column, False), "joined", F("reference"))
            return Func(
                Concat(named, stored_value(column), output_field=_TEXT),
                models.Value(""),
                function="NULLIF",
                output_field=_TEXT,
            )
        return typed_cell(column) if column.type is TEXT else self._stored(column)

    def _stored(self, column: Column) -> Any:
        if column.key == "sensitivity":
            return Case(
                When(is_phi=True, then=models.Value("phi")),
                default=models.Value("ordinary"),
                output_field=_TEXT,
            )
        return ByCodePoint("sort_key") if column.key == "reference" else stored_value(column)

    def _over(self, hop: Hop, function: str, value: Any, where: tree.Condition | None = None) -> Any:
        """One figure for each record, from the records that it is linked with."""
        pairs, near, far = _pairs(hop)
        other = self.matching(hop.to, where).filter(pk=OuterRef(far)).order_by()

        def of_other(expression: Any) -> Subquery:
            return Subquery(other.annotate(found=expression).values("found"))

        own, each = pairs.filter(**{near: OuterRef("pk")}).order_by(), of_other(value)
        if function == "latest":
            day = of_other(stored_value(hop.to.columns[hop.to.roles[ColumnRole.EVENT]]))
            dated = own.annotate(day=day, found=each).filter(day__isnull=False, found__isnull=False)
            return Subquery(dated.order_by("-day", "-found").values("found")[:1])
        if function == "joined":
            return Subquery(own.annotate(found=Joined(each)).values("found"))
        template = "%(function)s(DISTINCT %(expressions)s)" if function == "distinct" else Func.template
        output = each.output_field if function in ("min", "max") else _NUMBER
        folded = Func(each, function=_FUNCTIONS[function], template=template, output_field=output)
        return Subquery(own.annotate(found=folded).values("found"))


def _pairs(hop: Hop) -> tuple[QuerySet[Any], str, str]:
    """The rows that make the link, and their fields for this end and for the other."""
    if hop.link.key == "scope":
        pairs, ends = Record.objects.order_by(), ("pk", "scope")
    else:
        pairs, ends = Link.objects.filter(column=hop.link.key), ("source", "target")
    near, far = reversed(ends) if hop.is_incoming else ends
    return pairs, near, far


def _complement(condition: Q) -> Q:
    """SQL's NOT would leave out the records for which the condition is unknown."""
    return Q(Case(When(condition, then=False), default=True, output_field=models.BooleanField()))


def _by_case(key: Any, places: dict[str, Any]) -> Any:
    known = (
        When(lookups.Exact(key, name), then=float(place))
        for name, place in places.items()
        if place is not None
    )
    return Case(*known, default=None, output_field=_NUMBER)


def _part(part: str, day: Any) -> Any:
    if part != "quarter":
        return Substr(day, 1, 7 if part == "month" else 4, output_field=_TEXT)
    quarters = (
        When(
            lookups.LessThanOrEqual(Substr(day, 6, 2), f"{3 * n:02}"),
            then=Concat(Substr(day, 1, 4), models.Value(f"-Q{n}"), output_field=_TEXT),
        )
        for n in (1, 2, 3, 4)
    )
    return Case(*quarters, output_field=_TEXT)
