"""Which list each sheet of a file goes to, or why it is skipped."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

from django.utils.translation import gettext as _

from assistant.exchange import guessing
from assistant.exchange.choices import NEW_LIST, SKIP, SheetChoices
from assistant.exchange.layout import Layout
from assistant.exchange.naming import list_title, sheet_title, subject_of
from assistant.exchange.origin import came_from, repeats
from assistant.exchange.tables import PEOPLE
from assistant.register.access import may_read, visible
from assistant.register.kinds import SHEET
from assistant.register.lists import List
from assistant.register.text import name_key, unused, value_key
from assistant.register.writing import Writer

_ROWS_SAMPLED = 40
_HALF, _NEARLY_ALL = 0.5, 0.8
"""Of a sheet's headings, that a list knows."""


@dataclass(frozen=True)
class Destination:
    name: str = ""
    """A list's, or `people`. Empty if the sheet is skipped."""
    title: str = ""
    """The sheet's own."""
    reason: str = ""


class Destinations:
    """For the sheets of one file. `told` is the kind that `--kind` gives for it."""

    def __init__(self, writer: Writer, layouts: Sequence[Layout], told: str):
        self.writer, self.catalog, self.layouts, self.told = writer, writer.catalog, layouts, told
        shown = [layout for layout in layouts if layout.rows and not layout.sheet.is_hidden]
        self.usable = [layout for layout in shown if not guessing.is_aside(layout)] or shown

    def of(self, layout: Layout, chosen: SheetChoices) -> Destination:
        title = sheet_title(layout.sheet, layout.header, len(self.usable) <= 1)
        if reason := self._reason_to_skip(layout, chosen):
            return Destination(reason=reason)
        if chosen.title or chosen.kind == NEW_LIST:
            name = self._own_list(chosen.title or list_title(title), reuse=bool(chosen.title)).name
        else:
            name = chosen.kind or self.told or self._guess(layout, title)
        return Destination(name, title)

    def _reason_to_skip(self, layout: Layout, chosen: SheetChoices) -> str:
        if chosen.kind == SKIP:
            return _("This sheet is skipped, as you asked.")
        if not layout.header:
            return _("This sheet is skipped, since it is empty.")
        if chosen.kind or len(self.layouts) == 1:
            return ""
        if layout.sheet.is_hidden:
            return _("This sheet is skipped, since it is hidden.")
        if not layout.rows:
            return _("This sheet is skipped, since it has no rows under its header.")
        if not any(layout is each for each in self.usable):
            return _("This sheet is skipped, since its name says that it explains the others.")
        if self.told and not any(layout is each for each in self._of_the_kind_told()):
            return _("This sheet is skipped, since it is not of the kind that you named.")
        return ""

    def _of_the_kind_told(self) -> list[Layout]:
        """Those named for it, or else the first that fits and any with the same header."""
        named = [each for each in self.usable if guessing.guess(each, each.sheet.name) == self.told]
        fitting = [each for each in self.usable if guessing.can_hold(each, self.told)]
        return named or [each for each in fitting if each.header == fitting[0].header]

    def _guess(self, layout: Layout, title: str) -> str:
        sheet = layout.sheet
        if len(self.layouts) == 1 and (kind := guessing.kind_named_exactly(layout)):
            return kind
        if known := self._earlier_list(layout, title):
            return known.name
        leads = not self.usable or layout.header == self.usable[0].header
        names = [sheet.name, *([PurePath(sheet.file).stem] if leads else [])]
        kind = guessing.guess(layout, *names) or (guessing.guess(layout, *reversed(names)) if leads else None)
        if kind and not self._only_refers_to(layout, kind, names):
            return kind
        origins = (each for each in self.catalog.values() if came_from(self.writer.person, each, layout))
        return (next(origins, None) or self._own_list(list_title(title), reuse=False)).name

    def _earlier_list(self, layout: Layout, title: str) -> List | None:
        """The one that an earlier version of the sheet went to."""
        for list_ in (each for each in self.catalog.values() if may_read(self.writer.person, each)):
            known = sum(any(list_.column_headed(heading)) for heading in layout.header) / len(layout.header)
            names = {value_key(list_.title), *list_.columns[SHEET].values}
            has_its_name = names & {value_key(title), value_key(list_title(title))}
            # Every system calls its file "export", so such a name proves nothing.
            if has_its_name and known >= (_NEARLY_ALL if title == _("Records") else _HALF):
                return list_
            is_named_for_it = bool(has_its_name) and title != _("Records")
            if known < _NEARLY_ALL and self._has_new_headings(layout, list_, is_named_for_it):
                return list_
            if list_.kind or known < _NEARLY_ALL:
                continue
            if set(subject_of(title)) & set(subject_of(list_.title)) or self._has_its_rows(layout, list_):
                return list_
        return None

    def _has_new_headings(self, layout: Layout, list_: List, is_named_for_it: bool) -> bool:
        """The rows are the list's. Under another name, they must be as wide as its own."""
        if is_named_for_it:
            return self._has_its_rows(layout, list_)
        is_as_wide = len(layout.header) == sum(bool(column.heading) for column in list_.shown)
        return not list_.kind and is_as_wide and repeats(visible(self.writer.person, list_), layout)

    def _has_its_rows(self, layout: Layout, list_: List) -> bool:
        rows = layout.rows[:_ROWS_SAMPLED]
        keys = {name_key(cell) for _number, cells in rows for cell in cells[:8] if not cell.isdigit()}
        return 2 * visible(self.writer.person, list_).filter(title_key__in=keys).count() >= len(rows) > 0

    def _only_refers_to(self, layout: Layout, kind: str, names: list[str]) -> bool:
        """Under a name of its own, it has that kind's references beside other titles: a log about them."""
        if kind == PEOPLE or not any(map(subject_of, names)) or guessing.is_named_for(kind, layout, names):
            return False
        listing = self.writer.directory.of(self.catalog[kind])
        found = [(listing.find(cells[0]), cells) for _number, cells in layout.rows[:_ROWS_SAMPLED]]
        strangers = [entry for entry, cells in found if entry and entry.title not in cells]
        return 2 * len(strangers) > len(found) and not guessing.is_all_known(kind, layout)

    def _own_list(self, title: str, reuse: bool) -> List:
        own = [each for each in self.catalog.values() if not each.kind]
        same = (each for each in own if value_key(each.title) == value_key(title))
        if reuse and (found := next((e for e in same if may_read(self.writer.person, e)), None)):
            return found
        return self.catalog.add_list(unused(title, {each.title for each in own}))
