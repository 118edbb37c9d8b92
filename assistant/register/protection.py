"""The scope and sensitivity in force, which a record has from its own cells or from its parents."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID

from django.db.models import F

from assistant.register.lists import List
from assistant.register.models import Link, Record
from assistant.register.storage import Stored

_BATCH = 500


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


def pass_down(children: List, parents: Sequence[UUID] | None = None) -> bool:
    """Brings up to date the children of these parents, or all of them. Says whether any changed."""
    assert children.parent
    key, records = children.parent.key, Record.objects.filter(list=children.name).order_by()
    if parents is not None and len(parents) <= _BATCH:
        records = records.filter(pk__in=Link.objects.filter(target__in=parents, column=key).values("source"))
    above = defaultdict(list)
    links = Link.objects.filter(source__in=records.values("pk"), column=key)
    for child, scope, is_phi in links.values_list("source", "target__scope", "target__is_phi").iterator():
        above[child].append(Protection(scope, is_phi))
    moves = defaultdict(list)
    own = (F("own_scope"), Stored("values", "sensitivity"), Stored("values", key))
    for pk, scope, sensitivity, unmatched, *now in records.values_list("pk", *own, *Protection._fields):
        wanted = protection(Protection(scope, sensitivity == "phi"), above.get(pk, ()), bool(unmatched))
        if wanted != tuple(now):
            moves[wanted].append(pk)
    for wanted, pks in moves.items():
        for start in range(0, len(pks), _BATCH):
            Record.objects.filter(pk__in=pks[start : start + _BATCH]).update(**wanted._asdict())
    return bool(moves)
