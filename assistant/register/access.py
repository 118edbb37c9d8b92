"""Who sees what. Every read of a record for a person starts at `visible`."""

from typing import Any

from django.db.models import Case, F, Q, QuerySet, TextField, Value, When

from assistant.register.extras import as_typed
from assistant.register.kinds import KINDS, Kind
from assistant.register.models import Person


def may_read(person: Person, kind: Kind) -> bool:
    return person.has_perm(kind.permission)


def readable_kinds(person: Person) -> list[Kind]:
    return [kind for kind in KINDS.values() if may_read(person, kind)]


def visible(person: Person, kind: Kind) -> QuerySet[Any]:
    """The records that a person may see, each with its `scope_in_force` and `sensitivity_in_force`."""
    records = kind.model.objects.annotate(
        scope_in_force=_scope(kind), sensitivity_in_force=_sensitivity(kind)
    )
    if not may_read(person, kind):
        return records.none()
    if not person.sees_phi:
        records = records.exclude(sensitivity_in_force="phi")
    if person.reach is None:
        return records
    is_everyones = Q(scope_in_force__isnull=True)
    if kind.parent:
        # It was imported with a parent that matched nothing, so its true scope is unknown.
        is_everyones &= ~Q(**{kind.parent: None}, extra__has_key=as_typed(kind.parent))
    return records.filter(Q(scope_in_force__in=person.reach) | is_everyones)


def _scope(kind: Kind) -> Any:
    if kind.name == "scopes":
        return F("pk")
    if kind.parent:
        return Case(When(**{kind.parent: None}, then="scope_id"), default=f"{kind.parent}__scope_id")
    return F("scope_id")


def _sensitivity(kind: Kind) -> Any:
    if kind.parent:
        inherited = When(**{f"{kind.parent}__sensitivity": "phi"}, then=Value("phi"))
        return Case(inherited, default="sensitivity", output_field=TextField())
    return F("sensitivity")
