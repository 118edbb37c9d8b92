"""A file's sheets as tables: what was guessed, then what was remembered, then what was chosen."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from django.utils.translation import gettext as _

from assistant.exchange import accounts, cells, vocabulary
from assistant.exchange.choices import SKIP, Choices, SheetChoices
from assistant.exchange.directory import Directory
from assistant.exchange.guessing import kinds_of
from assistant.exchange.headings import is_kept, people_column
from assistant.exchange.layout import Layout, find_layout, unused
from assistant.exchange.matching import match_columns
from assistant.exchange.models import RememberedMapping
from assistant.exchange.report import Report
from assistant.exchange.tables import PEOPLE, Problem, Sheet, Table, column_texts, quoted, some
from assistant.register.kinds import KINDS, Kind, Type
from assistant.register.models import Person

_SAMPLES, _SAMPLE_LENGTH = 3, 60
_VALUES_OFFERED = 25


class Mapper:
    def __init__(self, person: Person, choices: Choices, report: Report):
        self.person, self.choices, self.report = person, choices, report
        self.directory = Directory(person)
        self.tables: list[Table] = []
        self._to_remember: list[RememberedMapping] = []
        self._headings: set[str] = set()
        self._sheets: set[str] = set()

    def add(self, sheets: Sequence[Sheet], exchange_kind: str | None = None) -> None:
        """The sheets of one file. `exchange_kind` is for a file of a folder in the exchange format."""
        layouts = [find_layout(sheet) for sheet in sheets]
        guesses = kinds_of(layouts, exchange_kind or self.choices.every_sheet.kind) if layouts else []
        count = len(self.tables)
        for layout, guess in zip(layouts, guesses, strict=True):
            chosen = self.choices.sheets.get(layout.sheet.name, SheetChoices())
            kind = chosen.kind or guess or self._remembered_kind(layout)
            self._sheets.add(layout.sheet.name)
            if kind and kind != SKIP and layout.header:
                self._map(layout, kind, chosen, is_strict=bool(exchange_kind))
            else:
                self.report.sheets.append(_outline(layout, None))
                if len(layouts) > 1:
                    skipped = Problem(_("This sheet is skipped."), layout.sheet.file, sheet=layout.sheet.name)
                    self.report.notes.append(str(skipped))
        if len(self.tables) == count:
            file = sheets[0].file if sheets else ""
            unclear = Problem(_("It is not clear what this file holds. Say which kind."), file, asks="kind")
            has_rows = any(layout.header for layout in layouts)
            self.report.errors.append(unclear if has_rows else Problem(_("The file is empty."), file))

    def check_choices(self) -> None:
        """A choice that names nothing in the file is a mistake, and must not pass for applied."""
        unknown = [
            *(self.choices.every_sheet.columns.keys() - self._headings),
            *(self.choices.sheets.keys() - self._sheets),
        ]
        for name in sorted(unknown) if self.tables else ():
            self.report.errors.append(Problem(_("No imported sheet or heading has this name."), value=name))

    def remember(self) -> None:
        earlier = RememberedMapping.objects.filter(person_id=self.person.pk)
        for new in self._to_remember:
            earlier.filter(header=new.header, kind=new.kind).delete()
            new.save()

    def _remembered_kind(self, layout: Layout) -> str | None:
        # The command shows no preview, and the same few headings may hold another kind next time.
        known = self.person.pk and RememberedMapping.of(self.person, layout.header).first()
        return known.kind if known else None

    def _map(self, layout: Layout, kind: str, chosen: SheetChoices, is_strict: bool) -> None:
        sheet, everywhere = layout.sheet, self.choices.every_sheet
        known = (
            None if is_strict else RememberedMapping.of(self.person, layout.header).filter(kind=kind).first()
        )
        names = accounts.COLUMNS if kind == PEOPLE else KINDS[kind].columns
        told = {h: name for h, name in (everywhere.columns | chosen.columns).items() if h in layout.header}
        self._headings.update(layout.header)
        self._check_columns(sheet, told, list(names))
        told = {heading: name for heading, name in told.items() if not name or name in names}
        recalled = {
            h: name
            for h, name in (known.columns if known else {}).items()
            if not name or name not in told.values()
        }
        columns = recalled | told
        layers = [known.values if known else {}, everywhere.values, chosen.values]
        values = {name: {t: v for layer in layers for t, v in layer.get(name, {}).items()} for name in names}
        values = {name: meanings for name, meanings in values.items() if meanings}

        matched = self._match(layout, kind, columns)
        header = _header(layout, kind, matched)
        table = Table(
            sheet.file,
            kind,
            header,
            layout.rows,
            sheet=sheet.name,
            headings=dict(zip(header, layout.header, strict=True)),
            is_strict=is_strict,
            delimiter=sheet.delimiter,
            dates=self.choices.dates,
            decimal=self.choices.decimal,
            values=values,
        )
        notes = [*sheet.notes, *layout.notes, *_extras(table, names)]
        if known and (known.columns or known.values):
            notes.append(_("Your earlier choices for these headings were applied."))
        self.report.errors += [*layout.problems, *_check_values(table)]
        self.report.sheets.append(describe(layout, table))
        if layout.rows and kind != PEOPLE and not _can_name(table):
            message = _("No column gives a reference, a title or a description. Say which does.")
            self.report.errors.append(replace(table.problem(message), asks="columns"))
            table = replace(table, rows=[])
        self.tables.append(replace(table, notes=[table.note(note) for note in notes]))
        if not is_strict and (columns or values or chosen.kind):
            digest = RememberedMapping.digest(layout.header)
            self._to_remember.append(
                RememberedMapping(
                    person_id=self.person.pk, header=digest, kind=kind, columns=columns, values=values
                )
            )

    def _match(self, layout: Layout, kind: str, chosen: dict[str, str]) -> dict[str, str]:
        if kind != PEOPLE:
            return match_columns(layout, KINDS[kind], self._is_known, chosen)
        guessed = {
            people_column(heading): heading for heading in reversed(layout.header) if heading not in chosen
        }
        by_name = guessed | {name: heading for heading, name in chosen.items()}
        return {heading: name for name, heading in by_name.items() if name}

    def _is_known(self, kind: Kind, text: str) -> bool:
        return self.directory[kind].find(text) is not None

    def _check_columns(self, sheet: Sheet, told: dict[str, str], names: list[str]) -> None:
        uses = Counter(told.values())
        for heading, name in told.items():
            if name and name not in names:
                message = _("Expected one of: {values}.").format(values=", ".join(names))
            elif name and uses[name] > 1:
                message = _("Another heading is mapped to this column too.")
            else:
                continue
            self.report.errors.append(Problem(message, sheet.file, None, heading, name, sheet.name))


def _header(layout: Layout, kind: str, matched: dict[str, str]) -> list[str]:
    """An extra column never has the name of a real one, so that an export reads back the same."""
    columns = () if kind == PEOPLE else KINDS[kind].columns.values()
    taken = (
        {*accounts.COLUMNS} if kind == PEOPLE else {x for c in columns for x in vocabulary.column_labels(c)}
    )
    header: list[str] = []
    for heading in layout.header:
        is_clash = heading in taken or heading in header
        own = unused(f"{heading} (extra)", {*taken, *layout.header, *header}) if is_clash else heading
        name = matched.get(heading)
        header.append(name if name and name not in header else own)
    return header


def _can_name(table: Table) -> bool:
    return bool(
        {"reference", "title", "description", "number", "indicator"}
        & set(table.header)
        & set(KINDS[table.kind].columns)
    )


def _extras(table: Table, names: Any) -> list[str]:
    extras = [name for name in table.header if not (name in names or is_kept(name))]
    if table.kind == PEOPLE or not (filled := [quoted(name) for name in extras if table.texts(name)]):
        return []
    return [_("Kept as extra columns: {columns}.").format(columns=some(filled, _VALUES_OFFERED))]


def _check_values(table: Table) -> list[Problem]:
    columns = KINDS[table.kind].columns if table.kind in KINDS else {}
    return [
        table.problem(
            _("Expected one of: {values}.").format(values=", ".join(columns[name].values)), None, name, value
        )
        for name, meanings in table.values.items()
        for value in meanings.values()
        if value and name in columns and value not in columns[name].values
    ]


def _outline(layout: Layout, kind: str | None) -> dict[str, Any]:
    sheet = layout.sheet
    return {"file": sheet.file, "sheet": sheet.name, "kind": kind, "rows": len(layout.rows), "columns": []}


def describe(layout: Layout, table: Table) -> dict[str, Any]:
    """For each heading: its column if it has one, some of its texts, and how unusual values were read."""
    columns = KINDS[table.kind].columns if table.kind in KINDS else {}
    described = []
    for position, (heading, name) in enumerate(zip(layout.header, table.header, strict=True)):
        texts = dict.fromkeys(column_texts(layout.rows, position))
        values: dict[str, str] = {}
        if name in columns and (column := columns[name]).type is Type.CHOICE:
            readings = ((text, cells.read_choice(table, column, text)) for text in texts)
            unusual = ((text, r) for text, r in readings if r.is_interpreted or not r.is_known or r.error)
            values = {
                str(text): r.value if r.is_known and r.value else ""
                for text, r in islice(unusual, _VALUES_OFFERED)
            }
        is_matched = name in (accounts.COLUMNS if table.kind == PEOPLE else columns)
        samples = [text[:_SAMPLE_LENGTH] for text in islice(texts, _SAMPLES)]
        described.append(
            {"heading": heading, "column": name if is_matched else None, "samples": samples, "values": values}
        )
    return _outline(layout, table.kind) | {"columns": described}
