"""A document's questions to the register. They run as the palette's do, for one person."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from django.utils.translation import gettext as _

from assistant.query import tree
from assistant.query.errors import Denied, NotUnderstood
from assistant.query.footing import check_data
from assistant.query.results import Result
from assistant.query.run import run
from assistant.query.selection import Selection
from assistant.register.access import catalog_of, visible, visible_past
from assistant.register.display import Row, rows
from assistant.register.lists import Column, List
from assistant.register.models import Person, Record

_OPTIONS_NAMED = 20


class Reader:
    def __init__(self, person: Person):
        self.person, self.lists = person, catalog_of(person)
        self._read: set[List] = set()
        self.bounds: dict[str, tree.Condition] = {}
        """By list, what a record must meet to be in this document."""

    def has(self, list_: List) -> bool:
        return visible(self.person, list_).exists()

    def select(self, query: tree.Query) -> Selection:
        """Raises NotUnderstood, also where a column is empty throughout: "none" would mislead."""
        if bound := self.bounds.get(query.list):
            query = replace(query, where=tree.all_of(query.where, bound))
        try:
            selection = Selection(self.person, query)
        except Denied:
            raise NotUnderstood(_("This rests on a list that your role does not read.")) from None
        check_data(selection.compiler, selection.list, selection.query)
        self._read.add(selection.list)
        return selection

    def unchecked(self, list_: List, where: tree.Condition | None = None) -> Selection:
        """Even from a list that is empty. Raises Denied."""
        self._read.add(list_)
        return Selection(self.person, tree.Query(list_.name, where))

    def result(self, query: tree.Query) -> Result:
        return run(self.select(query), most_cards=0)

    def count(self, query: tree.Query) -> int | None:
        """None if the register cannot tell."""
        with suppress(NotUnderstood):
            return self.select(query).tally.count
        return None

    def rows(self, selection: Selection, columns: Sequence[Column], most: int | None = None) -> list[Row]:
        return rows(selection.person, selection.records.defer("search_text")[:most], columns)

    def values(self, selection: Selection, value: tree.Value) -> dict[str, Any]:
        """By reference, what a record has in none of its cells."""
        return dict(
            selection.records.values_list("reference", selection.compiler.value(selection.list, value))
        )

    def warnings(self) -> list[tuple[str, str]]:
        """For the front of a document, once all of it is read."""
        if not visible_past(self.person, *self._read).filter(is_phi=True).exists():
            return []
        return [(_("Sensitivity"), _("Drawn from lists that hold protected health information."))]


def scopes_of(person: Person) -> str:
    """The highest of those that the person reads."""
    if person.reach is None:
        return _("The whole register")
    scopes = visible(person, catalog_of(person)["scopes"]).exclude(
        links__column="parent", links__target__in=person.reach
    )
    return ", ".join(scope.shown_title for scope in scopes) or _("Part of the register")


def one_record(person: Person, list_name: str, name: str) -> Record:
    """By its reference or its title. Raises Denied or NotUnderstood."""
    selection = Selection(person, tree.Query(list_name))
    found = list(selection.names.records(selection.list, name)[:_OPTIONS_NAMED])
    if len(found) == 1:
        return found[0]
    options = "; ".join(
        f"{each.reference} ({each.shown_title})" for each in found or selection.records[:_OPTIONS_NAMED]
    )
    if not options:
        raise NotUnderstood(_("There are no {kinds} that you can see.").format(kinds=selection.list.plural))
    raise NotUnderstood(
        _("“{name}” names no single record. Choose among: {options}.").format(name=name, options=options)
    )
