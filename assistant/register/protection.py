"""The scope and sensitivity in force, which a record has from its own cells or from its parents."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID

from django.db.models import F

from assistant.register.lists import Column
from assistant.register.models import Link, Record
from assistant.register.saving import batches
from assistant.register.storage import Stored

_MOST_NAMED = 500
"""Past this many parents, it is quicker to look at every child."""


class Protection(NamedTuple):
    scope_id: UUID | None
    is_phi: bool
    is_unplaced: bool = False


def protection(own: Protection, parents: Sequence[Protection], has_unknown_parent: bool) -> Protection:
    if not parents:
        return Protection(own.scope_id, own.is_phi, has_unknown_parent and not own.scope_id)
    scopes = {parent.scope_id for parent in parents} - {None}
    is_phi = own.is_phi or any(parent.is_phi for parent in parents)
    return Protection(next(iter(scopes)) if len(scopes) == 1 else None, is_phi, len(scopes) > 1)


def pass_down(parent: Column, changed: Sequence[UUID]) -> list[UUID]:
    """Brings up to date the records whose `parent` link leads to these. Gives those that changed."""
    children = Record.objects.filter(list=parent.of.name).order_by()
    if len(changed) <= _MOST_NAMED:
        links = Link.objects.filter(target__in=changed, column=parent.key)
        children = children.filter(pk__in=links.values("source"))
    above = defaultdict(list)
    links = Link.objects.filter(source__in=children.values("pk"), column=parent.key)
    for child, scope, is_phi in links.values_list("source", "target__scope", "target__is_phi").iterator():
        above[child].append(Protection(scope, is_phi))
    moves = defaultdict(list)
    own = (F("own_scope"), Stored("values", "sensitivity"), Stored("values", parent.key))
    for pk, scope, sensitivity, unmatched, *now in children.values_list("pk", *own, *Protection._fields):
        wanted = protection(Protection(scope, sensitivity == "phi"), above.get(pk, ()), bool(unmatched))
        if wanted != tuple(now):
            moves[wanted].append(pk)
    for wanted, pks in moves.items():
        for batch in batches(pks):
            Record.objects.filter(pk__in=batch).update(**wanted._asdict())
    return [pk for pks in moves.values() for pk in pks]
