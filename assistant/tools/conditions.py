"""Each filter of the list language: what it selects, and how that reads."""

import operator
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from functools import reduce
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from assistant.register.access import may_read, visible
from assistant.register.display import format_value
from assistant.register.kinds import Column, Kind, Type
from assistant.register.models import Person
from assistant.register.models.people import scopes_within
from assistant.register.text import fold, name_key
from assistant.tools import names
from assistant.tools.errors import Denied, NotUnderstood

_NAMES_SHOWN = 3


@dataclass(frozen=True)
class Condition:
    q: Q
    reading: str
    phi: bool = False
    """The reading names a `phi` record."""


def readable(person: Person, kind: Kind) -> QuerySet[Any]:
    if not may_read(person, kind):
        raise Denied
    return visible(person, kind)


def search(person: Person, text: str) -> Condition:
    terms = [term for word in fold(text).split() if (term := word.strip('.,;:!?"“”«»'))] or [fold(text)]
    return Condition(
        Q(*(Q(search_text__contains=term) for term in terms)), _("Contains “{text}”").format(text=text)
    )


def is_open(kind: Kind, person: Person, wanted: bool) -> Condition:
    finished = Q(status__in=kind.finished)
    return Condition(~finished, _("Open")) if wanted else Condition(finished, _("Finished"))


def is_overdue(kind: Kind, person: Person, wanted: bool) -> Condition:
    q = ~Q(status__in=kind.finished) & Q(**{f"{kind.due}__lt": timezone.localdate()})
    return Condition(q, _("Overdue")) if wanted else Condition(~q, _("Not overdue"))


def is_expired(kind: Kind, person: Person, wanted: bool) -> Condition:
    q = Q(**{f"{kind.expiry}__lt": timezone.localdate()})
    return Condition(q, _("Expired")) if wanted else Condition(~q, _("Not expired"))


def one_of(column: Column, person: Person, values: list[str], negated: bool = False) -> Condition:
    match = _MATCHERS[Type.LINK if column.name == "reference" else column.type](column, person, values)
    return _labelled(column, match, negated)


def _labelled(column: Column, match: Condition, negated: bool = False) -> Condition:
    pattern = _("{column}: not {values}") if negated else _("{column}: {values}")
    reading = pattern.format(column=column.label, values=match.reading)
    return Condition(~match.q if negated else match.q, reading, match.phi)


def _choices(column: Column, person: Person, values: list[str]) -> Condition:
    known = list(column.values)
    if not set(values) <= set(known):
        known += names.values_in_use(person, column)
    chosen = []
    for value in values:
        if not (same := _spellings(value, known)):
            message = _("“{value}” is not a possible value of {column}.")
            raise NotUnderstood(message.format(value=value, column=column.name), [value])
        chosen += same
    labels = (column.value_label(value).lower() if value in column.values else value for value in chosen)
    return Condition(Q(**{f"{column.path}__in": chosen}), _either(labels))


def _spellings(value: str, known: list[str]) -> list[str]:
    """Punctuation is overlooked only as a last resort, since it may be all that tells "A+" from "A"."""
    if same := [each for each in known if fold(each) == fold(value)]:
        return same
    return [each for each in known if (key := name_key(each)) and key == name_key(value)]


def _texts(column: Column, person: Person, values: list[str]) -> Condition:
    wanted = {fold(value).strip() for value in values}
    chosen = [value for value in names.values_in_use(person, column) if fold(value) in wanted]
    return Condition(Q(**{f"{column.path}__in": chosen}), _either(values))


def _owners(column: Column, person: Person, values: list[str]) -> Condition:
    conditions, full_names = zip(*(names.owned_by(person, column, value) for value in values), strict=True)
    return Condition(_any(conditions), _either(full_names))


def _links(column: Column, person: Person, values: list[str]) -> Condition:
    kind = _kind_named_by(column)
    records = readable(person, kind)
    found = [names.records_named(person, kind, value) for value in values]
    for value, matches in zip(values, found, strict=True):
        if matches.query.is_empty() and column.type is Type.LINK:
            message = _("I found nothing named “{name}” among the {kinds} that you can see.")
            raise NotUnderstood(message.format(name=value, kinds=kind.plural), [value])
    chosen = records.filter(_any(Q(pk__in=matches.values("pk")) for matches in found))
    return _to_records(column, chosen, fallback=values)


def by_id(column: Column, person: Person, record_id: str) -> Condition:
    kind = _kind_named_by(column)
    chosen = readable(person, kind).filter(pk=record_id)
    if column.type is Type.LINK and not chosen.exists():
        raise NotUnderstood(
            _("I found no record with the identifier {id}.").format(id=record_id), [record_id]
        )
    return _labelled(column, _to_records(column, chosen, fallback=[record_id]))


def _kind_named_by(column: Column) -> Kind:
    """A link names another record, and a reference its own."""
    return column.target if column.type is Type.LINK else column.kind


def _to_records(column: Column, chosen: QuerySet[Any], fallback: list[str]) -> Condition:
    shown = list(chosen.only("reference", "title", "extra")[: _NAMES_SHOWN + 1])
    is_link = column.type is Type.LINK
    labels = [record.shown_title if is_link else record.reference for record in shown[:_NAMES_SHOWN]]
    if len(shown) > _NAMES_SHOWN:
        labels.append(_("{count} more").format(count=chosen.count() - _NAMES_SHOWN))
    ids: Any = chosen.values("pk")
    if column.name == "scope":
        ids = scopes_within(chosen.values_list("pk", flat=True))
    q = _leads_to(column, ids) if is_link else Q(pk__in=ids)
    return Condition(q, _either(labels or fallback), any(r.sensitivity_in_force == "phi" for r in shown))


def _leads_to(link: Column, ids: Any) -> Q:
    # The null test makes the negation true, not unknown, where there is no link.
    return Q(**{f"{link.path}__in": ids, f"{link.path}__isnull": False})


def directly_in_scope(column: Column, person: Person, name: str) -> Condition:
    match = _links(column, person, [name])
    q = _leads_to(column, names.records_named(person, column.target, name).values("pk"))
    return Condition(q, _("Directly in {scope}").format(scope=match.reading), match.phi)


_MATCHERS = {Type.CHOICE: _choices, Type.TEXT: _texts, Type.PERSON: _owners, Type.LINK: _links}


def bounded(column: Column, lookup: str, person: Person, bound: Any) -> Condition:
    if column.type is Type.DATE:
        bound = date.fromisoformat(bound)
        pattern = _("{column}: from {bound}") if lookup == "gte" else _("{column}: until {bound}")
    else:
        pattern = "{column} " + {"gte": "≥", "gt": ">", "lte": "≤", "lt": "<"}[lookup] + " {bound}"
    reading = pattern.format(column=column.label, bound=format_value(column, bound))
    return Condition(Q(**{f"{column.path}__{lookup}": bound}), reading)


def filled(kind: Kind, wanted: bool, person: Person, column_names: list[str]) -> Condition:
    columns = [kind.columns[name] for name in column_names]
    tests = [_is_filled(column, person) for column in columns]
    pattern = _("{column}: filled in") if wanted else _("{column}: empty")
    reading = ", ".join(pattern.format(column=column.label) for column in columns)
    return Condition(Q(*(test if wanted else ~test for test in tests)), reading)


def _is_filled(column: Column, person: Person) -> Q:
    if column.type is Type.LINK:
        # A link to a hidden record shows nothing, so here too it counts as empty.
        return _leads_to(column, readable(person, column.target).values("pk"))
    if column.type in (Type.DATE, Type.NUMBER):
        return Q(**{f"{column.path}__isnull": False})
    return ~Q(**{column.path: ""})


def linked_from(kind: Kind, wanted: bool, person: Person, kind_names: list[str]) -> Condition:
    links = [kind.incoming[name] for name in kind_names]
    tests = [is_linked_from(link, readable(person, link.kind)) for link in links]
    pattern = _("With {kinds}") if wanted else _("Without {kinds}")
    reading = ", ".join(pattern.format(kinds=link.kind.plural) for link in links)
    return Condition(Q(*(test if wanted else ~test for test in tests)), reading)


def is_linked_from(link: Column, sources: QuerySet[Any]) -> Q:
    return Q(Exists(sources.filter(**{link.path: OuterRef("pk")})))


def links_to(link: Column, targets: QuerySet[Any]) -> Q:
    return _leads_to(link, targets.values("pk"))


def _any(conditions: Iterable[Q]) -> Q:
    return reduce(operator.or_, conditions)


def _either(labels: Iterable[str]) -> str:
    *others, last = dict.fromkeys(labels)
    return _("{others} or {last}").format(others=", ".join(others), last=last) if others else last
