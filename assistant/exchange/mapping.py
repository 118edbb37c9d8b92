"""A file's sheets as tables: where each goes, which column each heading is, and what its values mean."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from django.utils.translation import gettext as _

from assistant.exchange import accounts, manifest
from assistant.exchange.choices import FINISHED, OPEN, Choices, SheetChoices
from assistant.exchange.conventions import settle_conventions
from assistant.exchange.destinations import Destination, Destinations
from assistant.exchange.headings import people_column
from assistant.exchange.layout import Layout, find_layout
from assistant.exchange.limits import check_rows
from assistant.exchange.months import measurements_in
from assistant.exchange.report import Report
from assistant.exchange.shaping import Shaper
from assistant.exchange.tables import PEOPLE, Problem, Sheet, Table, quoted, some
from assistant.register.access import may_read
from assistant.register.column_types import TYPES
from assistant.register.lists import Column, List
from assistant.register.text import unused, value_key
from assistant.register.writing import Writer


class Mapper:
    def __init__(self, writer: Writer, choices: Choices, report: Report):
        self.writer, self.choices, self.report = writer, choices, report
        self.tables: list[Table] = []
        self.outlines: list[tuple[str, Layout, Table | None]] = []
        """Each sheet, by the name that choices know it by."""
        self.has_manifest = False

    def add(self, sheets: Sequence[Sheet], is_one_of_several: bool, exchange_name: str | None = None) -> None:
        """The sheets of one file. `exchange_name` is its list, in a folder in the exchange format."""
        layouts = [find_layout(sheet, is_plain=self.has_manifest) for sheet in sheets]
        destinations = Destinations(self.writer, layouts, exchange_name or self.choices.every_sheet.kind)
        for layout in layouts:
            sheet = layout.sheet
            name = f"{sheet.file}/{sheet.name}" if is_one_of_several else sheet.name
            chosen = self.choices.sheets.get(name, SheetChoices()).over(self.choices.every_sheet)
            destination = destinations.of(layout, chosen)
            table = (
                self._table(layout, destination, chosen, bool(exchange_name)) if destination.name else None
            )
            self.outlines.append((name, layout, table))
            if not destination.name:
                self.report.notes.append(str(Problem(destination.reason, sheet.file, sheet=sheet.name)))
        if not any(layout.header for layout in layouts):
            self.report.errors.append(Problem(_("The file is empty."), sheets[0].file if sheets else ""))

    def check_choices(self) -> None:
        """A choice that names nothing in the file is a mistake, and must not pass for applied."""
        headings = {heading for _name, layout, table in self.outlines if table for heading in layout.header}
        everywhere = self.choices.every_sheet
        unknown = [
            *((everywhere.columns.keys() | everywhere.types.keys()) - headings),
            *(self.choices.sheets.keys() - {name for name, _layout, _table in self.outlines}),
        ]
        for name in sorted(unknown) if self.tables else ():
            self.report.errors.append(Problem(_("No imported sheet or heading has this name."), value=name))
        if not self.tables and not self.report.errors:
            self.report.errors.append(Problem(_("Every sheet is skipped. Say which one to import.")))

    def _table(self, layout: Layout, to: Destination, chosen: SheetChoices, is_strict: bool) -> Table | None:
        sheet, list_ = layout.sheet, self.writer.catalog.get(to.name)
        if to.name != PEOPLE and not (list_ and may_read(self.writer.person, list_)):
            self.report.errors.append(Problem(_("There is no such list."), sheet.file, value=to.name))
            return None
        chosen = chosen.model_copy(update={"columns": self._valid_columns(layout, chosen, list_)})
        shaper = Shaper(self.writer, list_, layout, to.title, chosen, is_strict) if list_ else None
        header = self._header(shaper) if shaper else _people_header(layout, chosen)
        table = Table(
            sheet.file,
            to.name,
            header,
            layout.rows,
            sheet=sheet.name,
            headings=dict(zip(header, layout.header, strict=True)),
            is_strict=is_strict,
            is_checked=is_strict and not self.has_manifest,
            title="" if is_strict else to.title,
            delimiter=sheet.delimiter,
            same=chosen.same,
            renamings=shaper.renamings if shaper else (),
        )
        self._tell_of_renamings(table)
        self.report.errors += layout.problems
        self.report.notes += [table.note(note) for note in (*sheet.notes, *layout.notes)]
        if list_:
            table = replace(table, conventions=settle_conventions(table, list_, self.choices, self.report))
            self._give_meanings(table, list_, chosen)
        self.tables.append(table)
        check_rows(sheet.file, sum(len(each.rows) for each in self.tables if not each.is_derived))
        if to.name == "indicators" and not is_strict and (measured := measurements_in(table)):
            self.tables.append(measured)
        return table

    def _header(self, shaper: Shaper) -> list[str]:
        layout = shaper.layout
        if self.has_manifest and (keys := manifest.keys_of(shaper.list, layout.header)):
            return keys
        keys = [column.key for column in shaper.shape().values()]
        if headings := shaper.guessed_from_phi:
            note = _(
                "Types and roles may be sent to a model, and these were guessed from phi rows: {headings}."
            )
            message = note.format(headings=some([*dict.fromkeys(headings)]))
            self.report.notes.append(str(Problem(message, layout.sheet.file, sheet=layout.sheet.name)))
        return keys

    def _tell_of_renamings(self, table: Table) -> None:
        for renaming in table.renamings:
            place = Problem("", table.file, column=renaming.heading, sheet=table.sheet)
            if renaming.is_same:
                message = _("Taken as the column {name} under a new heading.")
                self.report.notes.append(
                    str(replace(place, message=message.format(name=quoted(renaming.was))))
                )
            elif renaming.is_same is None:
                message = _("This may be the column {name} under a new heading. Say whether it is.")
                self.report.errors.append(
                    replace(place, message=message.format(name=quoted(renaming.was)), asks="heading")
                )

    def _valid_columns(self, layout: Layout, chosen: SheetChoices, list_: List | None) -> dict[str, str]:
        names = list(list_.columns if list_ else accounts.COLUMNS)
        told = {heading: name for heading, name in chosen.columns.items() if heading in layout.header}
        uses, sheet = Counter(told.values()), layout.sheet
        problems = [(heading, name, names) for heading, name in told.items() if name and name not in names]
        problems += [
            (heading, name, list(TYPES)) for heading, name in chosen.types.items() if name not in TYPES
        ]
        for heading, name, allowed in problems:
            message = _("Expected one of: {values}.").format(values=", ".join(allowed))
            self.report.errors.append(Problem(message, sheet.file, None, heading, name, sheet.name))
        for heading, name in (pair for pair in told.items() if pair[1] and uses[pair[1]] > 1):
            message = _("Another heading is mapped to this column too.")
            self.report.errors.append(Problem(message, sheet.file, None, heading, name, sheet.name))
        return {heading: name for heading, name in told.items() if not name or name in names}

    def _give_meanings(self, table: Table, list_: List, chosen: SheetChoices) -> None:
        for name, meanings in chosen.values.items():
            column = list_.columns.get(name) or list_.role(name) or next(list_.column_headed(name), None)
            if column and column.key in table.header and column.type.has_values:
                present = set(map(value_key, table.texts(column.key)))
                for text, meaning in meanings.items():
                    self._give_meaning(table, column, text if value_key(text) in present else "", meaning)

    def _give_meaning(self, table: Table, column: Column, text: str, meaning: str) -> None:
        states = (OPEN, FINISHED) if column is column.of.role("status") else ()
        if meaning and meaning not in (*column.built_in_values, *states):
            message = _("Expected one of: {values}.").format(
                values=", ".join((*column.built_in_values, *states))
            )
            self.report.errors.append(table.problem(message, None, column.key, meaning))
        elif text and meaning in states:
            column.learn(text).is_finished = meaning == FINISHED
        elif text and column.key_of(text) not in column.built_in_values:
            column.give_meaning(column.learn(text), meaning)


def _people_header(layout: Layout, chosen: SheetChoices) -> list[str]:
    guessed = {people_column(h): h for h in reversed(layout.header) if h not in chosen.columns}
    by_name = guessed | {name: heading for heading, name in chosen.columns.items()}
    matched = {heading: name for name, heading in by_name.items() if name}
    return [matched.get(heading) or unused(heading, accounts.COLUMNS) for heading in layout.header]
