"""A resolved tree as ORM queries, which start from `visible` at every link."""

import operator
from collections import defaultdict
from collections.abc import Callable
from datetime import date
from functools import reduce
from typing import Any
from uuid import UUID

from django.db import models
from django.db.models import Case, Count, F, Func, OuterRef, Q, QuerySet, Subquery, When, Window, lookups
from django.db.models.functions import Cast, Coalesce, Concat, NullIf, Rank, Substr
from django.utils.translation import gettext as _

from assistant.query import tree
from assistant.query.changes import History
from assistant.query.errors import NotUnderstood, too_large
from assistant.query.names import Names
from assistant.query.paths import Hop, column_behind, day_in, day_of, first_hop, hop_named, sort_of
from assistant.query.sql import ByCodePoint, Chained, DayNumber, Differs, Joined, Mapped, NaturalKey
from assistant.query.states import meaning_of
from assistant.register.access import links_on, records_on, visible
from assistant.register.column_types import NUMBER, PERSON, TEXT, keys_in, several
from assistant.register.joint_names import people_in
from assistant.register.kinds import ColumnRole
from assistant.register.lists import Column, List
from assistant.register.models import Record
from assistant.register.models.people import scopes_within
from assistant.register.storage import stored_value, typed_cell
from assistant.register.text import natural_key, value_key
from assistant.search.words import has_words, held_words, holding_or_near

_LOOKUPS: dict[str, type[lookups.Lookup]] = {
    "=": lookups.Exact,
    "!=": Differs,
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
_QUARTERS = {f"{month:02}": f"-Q{(month + 2) // 3}" for month in range(1, 13)}
_MOST_LISTED = 10_000
"""Ids in one statement."""
_BY_REFERENCE = [ByCodePoint("sort_key").asc(), ByCodePoint("reference").asc()]
_NOTHING = Q(pk__in=[])
_TEXT: models.Field = models.TextField()
_NUMBER: models.Field = models.FloatField()


class Compiler:
    def __init__(
        self,
        names: Names,
        overall: Callable[["Compiler", List, tree.Aggregate], Any],
        unsettled_are_finished: bool = False,
    ):
        self.names, self.person, self.overall = names, names.person, overall
        self.unsettled_are_finished = unsettled_are_finished
        self._records: dict[tree.Query, QuerySet[Record]] = {}
        self._rankings: dict[tree.Query, list[tuple[UUID, Any]]] = {}
        self._overall: dict[tuple[List, tree.Aggregate], Any] = {}
        self._is_single: dict[Hop, bool] = {}

    def on(self, day: date | None) -> "Compiler":
        if day == self.person.day:
            return self
        return Compiler(Names(self.person.on(day)), self.overall, self.unsettled_are_finished)

    def history(self, list_: List) -> History:
        return History(self.names, list_, self.condition)

    def matching(self, list_: List, where: tree.Condition | None) -> QuerySet[Record]:
        records = visible(self.person, list_, with_removed=tree.takes_in_removed(where))
        return records.filter(self.condition(list_, where)) if where else records

    def records(self, list_: List, query: tree.Query) -> QuerySet[Record]:
        """In order, and cut to the limit. A ranking is computed once, however often it is read."""
        if query not in self._records:
            if (query.limit or query.per) and not query.by:
                # These ids are of visible records. Saying so again would make SQLite read the whole list.
                records = records_on(self.person.day).filter(pk__in=self._first(list_, query))
            else:
                records = self.matching(list_, query.where)
            ordering = self.ordering(list_, _order_of_records(list_, query), query.where)
            self._records[query] = records.order_by(*ordering)
        return self._records[query].all()

    def ranking(self, list_: List, query: tree.Query) -> list[tuple[UUID, Any]]:
        """The first records' ids and sort keys, and the next one's, which tells of a tie."""
        assert query.order and query.limit
        if query not in self._rankings:
            records = self.matching(list_, query.where).annotate(place=self.sort_key(list_, query.order.by))
            records = records.order_by(*_sorted_by(F("place"), query.order))
            rows = records.values_list("pk", "place")[: query.limit + 1]
            self._rankings[query] = [(pk, place) for pk, place in rows if place is not None]
        return self._rankings[query]

    def _first(self, list_: List, query: tree.Query) -> Any:
        """Their ids. What has no value has no place in a ranking."""
        limit = query.limit or 1
        if query.order and not query.per and limit <= _MOST_LISTED:
            return [pk for pk, _place in self.ranking(list_, query)[:limit]]
        ordering = self.ordering(list_, query.order, query.where)
        records = self.matching(list_, query.where).order_by(*ordering)
        if query.order:
            records = records.filter(lookups.IsNull(ordering[0].expression, False))
        if query.per:
            return self._first_of_each(list_, records, query.per, ordering[0], limit)
        return records.values("pk")[:limit]

    def _first_of_each(
        self, list_: List, records: QuerySet[Record], per: tree.Value, order: Any, limit: int
    ) -> Any:
        """The ids of each group's first records, with those tied with the last."""
        column = column_behind(list_, per)
        if first_hop(list_, per) or (column and column.type.is_several):
            rows = records.values_list("pk", self.grouping(list_, per), order.expression)
            return _first_of_overlapping(rows, limit, is_text=bool(column and column.type is TEXT))
        group = self.value(list_, per)
        place = Window(Rank(), partition_by=group, order_by=order)
        placed = records.filter(lookups.IsNull(group, False)).annotate(place=place)
        return placed.filter(place__lte=limit).order_by().values("pk")

    def ordering(
        self, list_: List, order: tree.Order | None, where: tree.Condition | None = None
    ) -> list[Any]:
        """With a topic and no order, the nearest come first."""
        if order:
            return _sorted_by(self.sort_key(list_, order.by), order)
        topics = (leaf for leaf in tree.leaves(where) if isinstance(leaf, tree.About))
        places = {each: at for topic in topics for at, each in enumerate(topic.found or ())}
        nearness = [Mapped(F("reference"), places, _NUMBER).asc(nulls_last=True)] if places else []
        return [*nearness, *_BY_REFERENCE]

    def sort_key(self, list_: List, value: tree.Value) -> Any:
        column, key = column_behind(list_, value), self.value(list_, value)
        if column and column.is_ranked:
            ranks = {each.key: each.rank for each in column.values.values() if each.rank is not None}
            return Mapped(key, ranks, _NUMBER)
        if column and column.built_in_values:
            own = sorted(column.values.keys() - set(column.built_in_values), key=natural_key)
            keys = [*column.built_in_values, *own]
            return Mapped(key, {name: place for place, name in enumerate(keys)}, _NUMBER)
        is_text = column and not column.type.is_ordered and column.key != "reference"
        return NaturalKey(key) if is_text else key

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
                return self._starts(list_.columns[key], text)
            case tree.Empty(key):
                return _complement(self.is_filled(list_.columns[key]))
            case tree.Is(state):
                return self.condition(list_, meaning_of(list_, state, self.unsettled_are_finished))
            case tree.Words(text, prefix):
                return held_words(text, prefix) if self.person.day else has_words(text, prefix)
            case tree.About(topic, like, tuple(found)):
                return holding_or_near("" if like else topic, list_.name, found)
            case tree.Linked(name, quantifier, where):
                return self._linked(hop_named(list_, name), quantifier, where)
            case tree.Within(query):
                compiler = self.on(day_in(query.as_of)) if query.as_of else self
                return Q(pk__in=compiler.records(list_, query).order_by().values("pk"))
            case tree.Changed():
                return Q(pk__in=self.history(list_).found(condition).values("pk"))
        raise ValueError("A topic is searched for before its query is compiled.")

    def is_filled(self, column: Column) -> Q:
        if column.key in ("reference", "sensitivity"):
            return Q(pk__isnull=False)
        has_value = Q(lookups.IsNull(stored_value(column), False))
        # A link to a hidden record shows nothing, so here too it counts as empty.
        return has_value | self._linked(Hop(column, False), "some", None) if column.is_link else has_value

    def _starts(self, column: Column, text: str) -> Q:
        stored, start = self._stored(column), _key(column, text)
        longer = (Q(lookups.StartsWith(stored, start + mark)) for mark in ".-(/")
        return reduce(operator.or_, longer, Q(lookups.Exact(stored, start)))

    def _compare(self, list_: List, compare: tree.Compare) -> Q:
        beyond = first_hop(list_, compare.left)
        if beyond and isinstance(compare.right, tree.Constant | tree.Today):
            hop, there = beyond
            return self._linked(hop, "some", tree.Compare(there, compare.operator, compare.right))
        column, test = column_behind(list_, compare.left), _LOOKUPS[compare.operator]
        by_rank = sort_of(list_, compare.left) == "ranked" and compare.operator not in ("=", "!=")
        side = self.sort_key if by_rank else self.value
        if not (isinstance(compare.right, tree.Constant) and column) or column.type.is_ordered:
            return Q(test(side(list_, compare.left), side(list_, compare.right)))
        key = _key(column, str(compare.right.value))
        if column.type.is_several:
            return self._holds(column, key)
        return Q(test(side(list_, compare.left), models.Value(column.values[key].rank if by_rank else key)))

    def _among(self, column: Column, values: tuple[str, ...]) -> Q:
        if column.key == "reference":
            return Q(reference__in=values)
        if column.key == "scope":
            return Q(scope__in=self._scopes_within(column.linked, values))
        if column.type is PERSON:
            return reduce(operator.or_, (self._is_person(column, name) for name in values))
        keys = [_key(column, value) for value in values]
        if column.type is NUMBER:
            return Q(lookups.In(stored_value(column), [column.values[key].rank for key in keys]))
        if not column.type.is_several:
            return Q(lookups.In(self._stored(column), keys))
        tests = [self._holds(column, key) for key in keys if key in column.values]
        if column.is_link:
            tests.append(self._linked(Hop(column, False), "some", tree.Among("reference", values)))
        return reduce(operator.or_, tests, _NOTHING)

    def _holds(self, column: Column, key: str) -> Q:
        return Q(lookups.Contains(stored_value(column), several([key])))

    def _scopes_within(self, scopes: List, references: tuple[str, ...]) -> set[UUID]:
        """Where a hidden scope stands tells nothing, so what is below it does not count."""
        seen = dict(visible(self.person, scopes).values_list("pk", "reference"))
        found: set[UUID] = set()
        for root in (pk for pk, reference in seen.items() if reference in references):
            below = scopes_within([root])
            hidden = below - seen.keys()
            found |= below - scopes_within(hidden) if hidden else below
        return found

    def _is_person(self, column: Column, name: str) -> Q:
        account = self.names.account(name)
        aliases = [account.name, account.username] if account else [name]
        if account and any("@" in value.text for value in column.values.values()) and account.email:
            aliases.append(account.email)
        keys = {column.key_of(alias) for alias in aliases}
        shared = (each for each in column.values.values() if people_in(each.text)[1:])
        keys |= {each.key for each in shared if keys & set(map(column.key_of, people_in(each.text)))}
        by_text = Q(lookups.In(stored_value(column), sorted(keys)))
        if account and account.pk and column is column.of.role(ColumnRole.OWNER):
            return Q(owner_account=account) | by_text & Q(owner_account=None)
        return by_text

    def _linked(self, hop: Hop, quantifier: str, where: tree.Condition | None) -> Q:
        if quantifier == "every":
            has_one = self._linked(hop, "some", None)
            return has_one & self._linked(hop, "none", tree.Not(where)) if where else has_one
        pairs, near, far = _pairs(hop, self.person.day)
        others = self.matching(hop.to, where).order_by().values("pk")
        if hop.link.key == "scope" and not hop.is_incoming:
            some = Q(scope__in=others)
        else:
            some = Q(pk__in=pairs.filter(**{f"{far}__in": others, f"{near}__isnull": False}).values(near))
        return some if quantifier == "some" else _complement(some)

    def value(self, list_: List, value: tree.Value) -> Any:
        """Raises NotUnderstood if a record has several, through a link."""
        if beyond := first_hop(list_, value):
            hop, there = beyond
            self._require_single(hop)
            return self._over(hop, "min", self.value(hop.to, there))
        match value:
            case tree.Field(key):
                return self._stored(list_.columns[key])
            case tree.Constant(given):
                return models.Value(given, _TEXT if isinstance(given, str) else _NUMBER)
            case tree.Today():
                return models.Value(day_of(value, self.person.day).isoformat(), _TEXT)
            case tree.Part(part, of):
                return _part(part, self.value(list_, of))
            case tree.Difference(left, right):
                sides = [self.value(list_, side) for side in (left, right)]
                sides = [DayNumber(side) for side in sides] if sort_of(list_, left) == "date" else sides
                return models.ExpressionWrapper(sides[0] - sides[1], _NUMBER)
            case tree.Aggregate(function, of, where, str(name)):
                hop = hop_named(list_, name)
                found = self._over(hop, function, self.value(hop.to, of) if of else F("list"), where)
                is_a_count = function in ("count", "distinct")
                return Coalesce(found, 0.0, output_field=_NUMBER) if is_a_count else found
            case tree.Changes():
                return self.history(list_).figure(value)
            case tree.Was():
                return self.history(list_).value_then(value)
            case tree.Overall(of):
                if (list_, of) not in self._overall:
                    self._overall[list_, of] = self.overall(self, list_, of)
                sort = _TEXT if sort_of(list_, of) == "date" else _NUMBER
                return Cast(models.Value(self._overall[list_, of], sort), sort)
        raise ValueError(f"Not a value of one record: {value}")

    def _require_single(self, hop: Hop) -> None:
        if hop not in self._is_single:
            self._is_single[hop] = hop.link.key == "scope" or not self._has_several(hop)
        if not self._is_single[hop]:
            message = _("Some {kinds} have several “{column}”, so there is no one value to use.")
            label = hop.link.label
            raise NotUnderstood(message.format(kinds=hop.link.of.plural, column=label), [label])

    def _has_several(self, hop: Hop) -> bool:
        links = links_on(self.person.day).filter(column=hop.link.key)
        repeated = links.values("source").annotate(links=Count("*")).filter(links__gt=1)
        sources = visible(self.person, hop.link.of).filter(pk__in=repeated.values("source"))
        return sources.filter(lookups.GreaterThan(self._over(hop, "count", F("list")), 1)).exists()

    def grouping(self, list_: List, value: tree.Value) -> Any:
        """As `value`, but a text keeps its spelling, and links give the values of all their records."""
        beyond = first_hop(list_, value)
        if beyond and sort_of(list_, value) != "number":
            hop, there = beyond
            return self._over(hop, "joined", self.grouping(hop.to, there))
        if beyond or not isinstance(value, tree.Field):
            return self.value(list_, value)
        column = list_.columns[value.column]
        if column.key == "reference":
            return F("reference")
        if column.is_link:
            references = self._over(Hop(column, False), "joined", F("reference"))
            return NullIf(
                Concat(references, stored_value(column), output_field=_TEXT), models.Value("", _TEXT)
            )
        if column.type is not TEXT:
            return self._stored(column)
        is_read = lookups.IsNull(stored_value(column), False)
        return Case(When(is_read, then=typed_cell(column))) if column.has_strays else typed_cell(column)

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
        pairs, near, far = _pairs(hop, self.person.day)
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


def _pairs(hop: Hop, day: date | None) -> tuple[QuerySet[Any], str, str]:
    """The rows that make the link, and their fields for this end and for the other."""
    if hop.link.key == "scope":
        pairs, ends = records_on(day).order_by(), ("pk", "scope")
    else:
        pairs, ends = links_on(day).filter(column=hop.link.key), ("source", "target")
    near, far = reversed(ends) if hop.is_incoming else ends
    return pairs, near, far


def _complement(condition: Q) -> Q:
    """SQL's NOT would leave out the records for which the condition is unknown."""
    return Q(Case(When(condition, then=False), default=True, output_field=models.BooleanField()))


def _sorted_by(key: Any, order: tree.Order) -> list[Any]:
    return [(key.desc if order.descending else key.asc)(nulls_last=True), *_BY_REFERENCE]


def _order_of_records(list_: List, query: tree.Query) -> tree.Order | None:
    """Beside groups, there is none unless the order is by something that records sort by."""
    if not (query.order and query.by):
        return query.order
    column = column_behind(list_, query.order.by)
    by = query.order.by
    is_of_groups = tree.is_measure(by) or isinstance(by, tree.Periods) or first_hop(list_, by)
    return None if is_of_groups or (column and column.is_link) else query.order


def _first_of_overlapping(rows: Any, limit: int, is_text: bool) -> set[UUID]:
    """`rows` are in order: a record's id, its groups and its value. SQL has no window for these."""
    taken: dict[Any, list[Any]] = defaultdict(list)
    found = set()
    for pk, stored, value in rows:
        groups = keys_in(stored) if isinstance(stored, str) else {stored} - {None}
        for group in {value_key(each) if is_text else each for each in groups}:
            if len(taken[group]) < limit or taken[group][-1] == value:
                taken[group].append(value)
                found.add(pk)
    if len(found) > _MOST_LISTED:
        raise too_large()
    return found


def _key(column: Column, text: str) -> str:
    """What is stored for a cell that says this."""
    if column.key == "reference":
        return natural_key(text)
    return TEXT.parse(column, text, "") if column.type is TEXT else column.key_of(text)


def _part(part: str, day: Any) -> Any:
    start = Substr(day, 1, 7 if part == "month" else 4, output_field=_TEXT)
    return Chained(start, Mapped(Substr(day, 6, 2), _QUARTERS, _TEXT)) if part == "quarter" else start
