"""What history tells of a list after a day."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property

from django.utils.text import capfirst
from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from assistant.query import tree
from assistant.query.errors import NotUnderstood
from assistant.query.past import Extent
from assistant.query.selection import Selection
from assistant.register.column_types import NUMBER
from assistant.register.display import Row
from assistant.register.formats import format_day, format_number
from assistant.register.lists import Column, List
from assistant.reports.blocks import Block, Entry, Note, Table
from assistant.reports.exhibits import MOST_ROWS, entry, listing, naming, titled
from assistant.reports.reader import Reader


def _moves() -> dict[tree.How, str]:
    return {
        "added": pgettext("records", "Added"),
        "closed": pgettext("records", "Closed"),
        "reopened": pgettext("records", "Reopened"),
        "removed": pgettext("records", "Removed"),
        "changed": pgettext("records", "Changed"),
    }


@dataclass
class Changes:
    reader: Reader
    list: List
    since: date

    @cached_property
    def begins(self) -> date:
        return Extent(self.reader.person, self.list).begins

    @property
    def is_whole(self) -> bool:
        return self.begins <= self.since

    def _select(self, how: tree.How, column: str | None = None) -> Selection | None:
        """None if history cannot tell. Where it begins within the period, that part is asked."""
        first = tree.Constant(str(max(self.since + timedelta(days=1), self.begins)))
        closed = self.list.role("closed") if how == "closed" else None
        return self._dated(closed) if closed else self._where(tree.Changed(how, column, first))

    def _dated(self, column: Column) -> Selection | None:
        return self._where(tree.Compare(tree.Field(column.key), ">", tree.Constant(str(self.since))))

    def _where(self, where: tree.Condition) -> Selection | None:
        with suppress(NotUnderstood):
            return self.reader.select(tree.Query(self.list.name, where))
        return None

    @cached_property
    def selections(self) -> dict[tree.How, Selection | None]:
        return {how: self._select(how) for how in _moves()}

    def count(self, how: tree.How) -> Entry:
        """Where history covers only a part of the period, its count is not the period's."""
        if not (selection := self.selections[how]):
            return Entry("–")
        count = selection.tally.count
        if self.is_whole or not tree.reads_history(selection.query):
            return Entry(format_number(count))
        return Entry(f"≥\N{NO-BREAK SPACE}{format_number(count)}" if count else "–")

    def details(self) -> Iterator[Block]:
        """The records that came, went, or moved in what a review weighs."""
        told, rows = defaultdict(list), dict[str, Row]()
        columns = [column for column in map(self.list.role, ("status", "rank", "owner")) if column]
        if (event := self.list.role("event")) and not event.declared and (dated := self._dated(event)):
            for row in self.reader.rows(dated, [*columns, event]):
                told[row.record.reference].append(titled(event.label, entry(row.cells.pop()).text))
                rows[row.record.reference] = row
        for label, selection in self._worth_telling():
            for row in self.reader.rows(selection, columns) if selection else ():
                told[row.record.reference].append(label)
                rows[row.record.reference] = row
        if not rows:
            return
        title = _("{list}: changes after {day}")
        yield from listing(
            title.format(list=capfirst(self.list.plural), day=format_day(self.since)),
            self.list,
            len(rows),
            [_("Change"), *(column.label for column in columns)],
            [
                [*naming(row.record), Entry("; ".join(told[reference])), *map(entry, row.cells)]
                for reference, row in [*rows.items()][:MOST_ROWS]
            ],
            [at for at, column in enumerate(columns, 1) if column.type is NUMBER],
        )

    def _worth_telling(self) -> Iterator[tuple[str, Selection | None]]:
        yield pgettext("record", "New"), self.selections["added"]
        if rank := self.list.role("rank"):
            yield _("{column} rose").format(column=rank.label), self._select("rose", rank.key)
            yield _("{column} fell").format(column=rank.label), self._select("fell", rank.key)
        if (due := self.list.role("due")) and self.list.name != "risks":
            yield _("{column} was put back").format(column=due.label), self._select("rose", due.key)
        yield pgettext("record", "Reopened"), self.selections["reopened"]
        yield pgettext("record", "Closed"), self.selections["closed"]
        if (status := self.list.role("status")) and not self.list.can_finish:
            yield _("{column} changed").format(column=status.label), self._select("changed", status.key)
        if self.list.name == "issues":
            yield pgettext("record", "Changed"), self.selections["changed"]
        yield pgettext("record", "Removed"), self.selections["removed"]


def overview(each_list: list[Changes]) -> Iterator[Block]:
    """A count of each sort of change, and how far back history goes where that is not far enough."""
    known = [each for each in each_list if any(each.selections.values())]
    if known:
        rows = [[Entry(capfirst(each.list.plural)), *map(each.count, _moves())] for each in known]
        title = _("Records that changed after {day}").format(day=format_day(known[0].since))
        yield Table(title, [_("List"), *_moves().values()], rows, frozenset(range(1, len(rows[0]))))
    late = defaultdict(list)
    for each in (each for each in each_list if not each.is_whole):
        late[each.begins].append(each.list.plural)
    for day, names in sorted(late.items()):
        note = _("History begins on {day} for: {lists}. Earlier changes to them are not known.")
        if len(names) == len(each_list):
            note = _("The register's history begins on {day}. Earlier changes are not known.")
        yield Note(note.format(day=format_day(day), lists=", ".join(names)))
    notices = (
        note for each in known if each.is_whole for s in each.selections.values() if s for note in s.notices
    )
    yield from map(Note, dict.fromkeys(notices))
