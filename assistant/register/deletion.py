"""Removing records: one, a framework with its requirements, all that a sheet gave, or a whole own list."""

import re

from django.db.models import Count, Q, QuerySet
from django.utils.translation import gettext as _

from assistant.register.access import visible
from assistant.register.catalog import Catalog
from assistant.register.column_types import TEXT
from assistant.register.editing import machine_user
from assistant.register.kinds import SHEET
from assistant.register.lists import List
from assistant.register.models import Link, Person, Record, Revision, ScopeLimit
from assistant.register.retyping import change_type
from assistant.register.storage import stored_value
from assistant.register.writing import Writer, batches


def with_requirements(records: QuerySet[Record]) -> QuerySet[Record]:
    """A framework's requirements are part of it."""
    frameworks = records.filter(list="frameworks").values("pk")
    links = Link.objects.filter(target__in=frameworks, column="framework", source__list="requirements")
    return Record.objects.filter(Q(pk__in=records.values("pk")) | Q(pk__in=links.values("source")))


def obstacles(person: Person, catalog: Catalog, records: QuerySet[Record]) -> list[str]:
    """Why they cannot be deleted. Records that the person may not see are neither named nor counted."""
    ids = records.values("pk")
    linking = Link.objects.filter(target__in=ids).values("source")
    dependants = Record.objects.filter(Q(pk__in=linking) | Q(own_scope__in=ids)).exclude(pk__in=ids)
    seen = dependants.filter(pk__in=visible(person, *catalog.values()).values("pk"))
    found = [
        _("Linked {kinds}: {count}").format(kinds=catalog[name].plural, count=count)
        for name, count in seen.order_by("list").values_list("list").annotate(Count("pk"))
    ]
    if ScopeLimit.objects.filter(scope__in=ids).exists():
        found.append(_("Someone is limited to this scope."))
    return found or ([_("It is in use.")] if dependants.exists() else [])


def delete(records: QuerySet[Record]) -> None:
    """Under `lock_register`, once there is no obstacle."""
    found = list(records.order_by().values_list("pk", "list", "reference"))
    ids, catalog = [pk for pk, _list, _reference in found], Catalog.load()
    for _pk, name, reference in found:
        if (list_ := catalog.get(name)) and (number := re.search(r"[0-9]{1,9}$", reference)):
            list_.last_number = max(list_.last_number, int(number[0]))
    for batch in batches(ids):
        Link.objects.filter(source__in=batch).delete()
        Record.objects.filter(pk__in=batch).update(scope=None, own_scope=None)
    for batch in batches(ids):
        Record.objects.filter(pk__in=batch).only("pk").delete()
    names = {name for _pk, name, _reference in found}
    for name in names & catalog.keys():
        _forget_what_is_gone(catalog[name])
    catalog.save()
    Revision.advance(*names)


def _forget_what_is_gone(list_: List) -> None:
    """A sheet that was imported by mistake leaves no name behind, and an emptied kind no column."""
    records, sheets = Record.objects.filter(list=list_.name).order_by(), list_.columns[SHEET]
    held = set(records.values_list(stored_value(sheets), flat=True).distinct())
    sheets.values = {key: value for key, value in sheets.values.items() if key in held}
    if list_.kind and not held:
        blank = Catalog()[list_.name]
        blank.catalog, blank.last_number = list_.catalog, list_.last_number
        list_.catalog[list_.name] = blank


def delete_list(list_: List) -> None:
    """An own list, of a catalog that may be changed. Columns that linked to it keep their cells, as text."""
    writer = Writer(machine_user(), list_.catalog)
    for link in (link for link in list_.incoming if link.of is not list_):
        change_type(writer, link, TEXT)
    del list_.catalog[list_.name]
    writer.save()
    delete(Record.objects.filter(list=list_.name))
