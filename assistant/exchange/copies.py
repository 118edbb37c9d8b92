"""A sheet as one of its successive copies: the records that it lacks, those that come back, and its day."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from assistant.exchange.identity import Matcher
from assistant.exchange.lines import Line
from assistant.exchange.report import Report
from assistant.exchange.tables import Table, some
from assistant.register.access import visible_past
from assistant.register.formats import format_day
from assistant.register.kinds import SHEET
from assistant.register.lists import List
from assistant.register.models import Action, Record, Version
from assistant.register.models.history import FOREVER
from assistant.register.recording import counted
from assistant.register.removal import in_use, remove
from assistant.register.storage import Stored
from assistant.register.text import value_key
from assistant.register.writing import Writer


@dataclass
class Copies:
    """For the tables of one import."""

    writer: Writer
    report: Report
    day: date | None = None
    """That of which the file is the whole."""
    removes: bool = False

    def __post_init__(self) -> None:
        self._absent: dict[UUID, tuple[Table, Record]] = {}

    def compare(self, list_: List, table: Table, matcher: Matcher, is_alone: bool) -> list[Record]:
        """Notes the records that the sheet had, and has no more. Gives those whose references are free.

        Unless it is its list's only table, another may yet claim them.
        """
        absent = self._absent_from(matcher) if matcher.is_compared else []
        if self.day:
            self._check_day(self.day, list_, table, matcher, absent)
        self._absent |= {record.pk: (table, record) for record in absent}
        is_sure_to_go = (
            (self.day or self.removes) and list_.name != "scopes" and self.writer.person.reach is None
        )
        return absent if is_sure_to_go and is_alone else []

    def under_its_first_name(self, list_: List, table: Table, matcher: Matcher) -> Table:
        """Each copy may have a name of its own, yet all are one sheet."""
        sheets = Counter(line.match.values.get(SHEET) for line in matcher.lines if line.match)
        [(sheet, count)] = sheets.most_common(1) or [(None, 0)]
        held = sum(known.sheet == sheet for known in matcher.records)
        name = list_.columns[SHEET].values.get(sheet or "")
        return replace(table, title=name.text) if self.day and name and 2 * count > held else table

    def _absent_from(self, matcher: Matcher) -> list[Record]:
        """Under another name, it is a later version only if it has most of the records."""
        held = Counter(known.sheet for known in matcher.records)
        lacking = Counter(known.sheet for known in matcher.free.values())
        sheets = {sheet for sheet in matcher.lineage.continued if 2 * lacking[sheet] < held[sheet]}
        sheets = (sheets | {matcher.lineage.own}) - {""}
        reach = self.writer.person.reach
        records = (known.record for known in matcher.free.values() if known.sheet in sheets)
        return [record for record in records if reach is None or record.scope_id in reach]

    def _check_day(
        self, day: date, list_: List, table: Table, matcher: Matcher, absent: list[Record]
    ) -> None:
        if day > timezone.localdate():
            self.report.errors.append(table.problem(_("A copy cannot be of a day that is yet to come.")))
        if table.is_strict:
            self.report.errors.append(table.problem(_("Only a spreadsheet can be a copy of a day.")))
        ours = {record.pk for record in (*absent, *(line.match for line in matcher.lines if line.match))}
        later = counted(visible_past(self.writer.person, list_).filter(day__gt=day))
        rows = later.order_by().values_list("pk", Stored("values", SHEET), "day")
        days = [changed for pk, sheet, changed in rows if pk in ours or sheet == value_key(table.title)]
        if days:
            message = _(
                "This copy is of {day}, and its records last changed on {last}. Copies go in oldest first: "
                "undo the later imports."
            )
            self.report.errors.append(
                table.problem(message.format(day=format_day(day), last=format_day(max(days))))
            )

    def returning(self, list_: List, table: Table, lines: Sequence[Line]) -> dict[int, UUID]:
        """By row, the id of the removed record that it is about, with the same reference and title."""
        waiting = {(line.reference, line.title): line.number for line in lines if not line.match}
        if not waiting or table.is_strict:
            return {}
        removed = visible_past(self.writer.person, list_).filter(action=Action.REMOVED, until=FOREVER)
        found = {}
        for state in removed.filter(is_undone=False).only("cells", "values", "title"):
            key = (state.cells.get("reference", ""), value_key(state.title))
            if key in waiting and state.values.get(SHEET) == value_key(table.title):
                found[waiting.pop(key)] = state.pk
        return found

    def note_if_first(self, list_: List, table: Table, lines: Sequence[Line]) -> None:
        """What a sheet holds at its first import was not added that day."""
        if any(line.match for line in lines):
            return
        earlier = Version.objects.filter(list=list_.name, is_undone=False)
        if table.title:
            earlier = earlier.alias(sheet=Stored("values", SHEET)).filter(sheet=value_key(table.title))
        if not earlier.exists():
            self.writer.recording.first_seen.update(line.record.pk for line in lines)

    def settle(self, claimed: set[UUID]) -> None:
        """Once every table has its records, and has changed them."""
        absent = [pair for pk, pair in self._absent.items() if pk not in claimed]
        doomed = [record for _table, record in absent] if self.day or self.removes else []
        needed = in_use(self.writer, doomed)
        doomed = [record for record in doomed if record.pk not in needed]
        remove(self.writer, doomed)
        for _table, record in absent:
            self.report.add_absent(record.reference, record.title, record.pk in self.writer.removed)
        for table in {id(table): table for table, _record in absent}.values():
            self._tell(table, [record for each, record in absent if each is table], needed)

    def _tell(self, table: Table, absent: list[Record], needed: set[UUID]) -> None:
        gone, kept, used = (
            _("No longer in the file, and so removed: {records}."),
            _("No longer in the file, and kept: {records}."),
            _("No longer in the file, but kept since they are in use: {records}."),
        )
        told: dict[str, list[str]] = {}
        for record in absent:
            message = used if record.pk in needed else gone if record.pk in self.writer.removed else kept
            told.setdefault(message, []).append(record.reference)
        self.report.notes += [table.note(text.format(records=some(names))) for text, names in told.items()]
