"""The states that a `changed` node finds in history. A change counts only if both its sides are visible."""

from collections.abc import Callable
from datetime import date
from typing import Any

from django.db import models
from django.db.models import Exists, F, Func, OuterRef, Q, QuerySet, Subquery, lookups
from django.db.models.functions import Cast

from assistant.query import tree
from assistant.query.names import Names
from assistant.query.paths import day_in
from assistant.query.sql import Differs, Mapped
from assistant.register.access import sees_all, visible, visible_past
from assistant.register.kinds import ColumnRole
from assistant.register.lists import Column, List
from assistant.register.models import Action
from assistant.register.models.history import EVENTS
from assistant.register.storage import Stored, stored_value

_ACTIONS = {
    "any": EVENTS,
    "added": [Action.ADDED],
    "removed": [Action.REMOVED],
    "restored": [Action.RESTORED],
}
_FUNCTIONS = {"count": "COUNT", "first": "MIN", "last": "MAX"}
_OWN_FIELDS = {"reference": "reference", "scope": "scope", "sensitivity": "was_phi"}
OPEN, FINISHED = tree.Is("open"), tree.Is("finished")


def sides_of(changed: tree.Changed) -> tuple[tree.Condition | None, tree.Condition | None]:
    """What the record must have been just before the change, and just after it."""
    before, after = {"closed": (OPEN, FINISHED), "reopened": (FINISHED, OPEN)}.get(changed.how, (None, None))
    return tree.all_of(before, changed.before), tree.all_of(after, changed.after)


class History:
    """Of one list, up to the reader's day. `condition` compiles a test of a record's own cells."""

    def __init__(self, names: Names, list_: List, condition: Callable[[List, tree.Condition], Q]):
        self.names, self.person, self.list, self.condition = names, names.person, list_, condition
        self.states = visible_past(self.person, list_).order_by()

    def found(self, changed: tree.Changed) -> QuerySet[Any]:
        before, after = sides_of(changed)
        compares = changed.how not in _ACTIONS and (changed.column or before or after)
        actions = _ACTIONS.get(changed.how, [Action.CHANGED, *([Action.RESTORED] if compares else [])])
        found = self.states.filter(self._when_and_who(changed), action__in=actions, is_undone=False)
        if changed.column:
            found = found.filter(_moved(self.list.columns[changed.column], changed.how))
        if after:
            found = found.filter(self.condition(self.list, after))
        earlier = self.states.filter(number=OuterRef("previous"))
        if before:
            return found.filter(Exists(earlier.filter(self.condition(self.list, before))))
        return found if sees_all(self.person) else found.filter(Q(previous=None) | Exists(earlier))

    def _when_and_who(self, changed: tree.Changed) -> Q:
        tests = Q(day__lte=self.person.day or date.max)
        if changed.first:
            tests &= Q(day__gte=day_in(changed.first))
        if changed.last:
            tests &= Q(day__lte=day_in(changed.last))
        if changed.by:
            account = self.names.account(changed.by)
            tests &= Q(write__person=account) if account and account.pk else Q(pk__in=[])
        return tests

    def figure(self, changes: tree.Changes) -> Any:
        """For each record: how many there are, or the day of the first or the last."""
        numbers = self.found(changes.of).values("number")
        own = self.states.model.objects.filter(pk=OuterRef("pk"), number__in=numbers).order_by()
        sort: models.Field = models.FloatField() if changes.function == "count" else models.TextField()
        day = Cast("day", models.TextField())
        folded = Func(day, function=_FUNCTIONS[changes.function], output_field=sort)
        return Subquery(own.annotate(found=folded).values("found"))

    def value_then(self, was: tree.Was) -> Any:
        then = visible(self.person.on(day_in(was.day)), self.list).filter(pk=OuterRef("pk")).order_by()
        return Subquery(then.annotate(found=stored_value(self.list.columns[was.column])).values("found"))


def _moved(column: Column, how: str) -> Q:
    if field := _OWN_FIELDS.get(column.key):
        return _differ(F(field), F(f"previous__{field}"))
    # A long text's value is only its beginning. Of other columns, a new spelling is no change.
    kept = "values" if column.type.is_ordered or (column.type.has_values and not column.is_link) else "cells"
    is_number = kept == "values" and isinstance(stored_value(column).output_field, models.FloatField)
    new, old = (Stored(field, column.key, is_number) for field in (kept, f"previous__{kept}"))
    if how in ("rose", "fell"):
        test = lookups.GreaterThan if how == "rose" else lookups.LessThan
        return Q(test(_size(column, new), _size(column, old)))
    if column is column.of.role(ColumnRole.OWNER):  # An account that is renamed is the same owner.
        is_another = Q(owner_account=None) | _differ(F("owner_account"), F("previous__owner_account"))
        return _differ(new, old) & is_another
    return _differ(new, old)


def _size(column: Column, stored: Any) -> Any:
    if column.type.is_ordered:
        return stored
    ranks = {each.key: each.rank for each in column.values.values() if each.rank is not None}
    return Mapped(stored, ranks, models.FloatField())


def _differ(new: Any, old: Any) -> Q:
    """Being filled in, or emptied, is a change too."""
    filled = Q(lookups.IsNull(new, False)) & Q(lookups.IsNull(old, True))
    emptied = Q(lookups.IsNull(new, True)) & Q(lookups.IsNull(old, False))
    return Q(Differs(new, old)) | filled | emptied
