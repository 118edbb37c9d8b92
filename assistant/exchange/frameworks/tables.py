"""A framework file as the importer's tables.

They hold only what a publisher decides. The importer leaves alone a column that a table lacks, so a
newer edition keeps statuses, owners and links.
"""

from collections.abc import Iterator, Sequence

from django.utils.translation import gettext as _

from assistant.exchange.frameworks.documents import read_editions
from assistant.exchange.frameworks.edition import Edition, FrameworkError, Translations
from assistant.exchange.tables import Table, UnreadableFile
from assistant.register.models import Record
from assistant.register.storage import Stored
from assistant.register.text import natural_key
from assistant.register.translations import heading

SUFFIXES = (".json", ".yaml", ".yml", ".gz")

Row = dict[str, str]


def is_framework_file(name: str) -> bool:
    return name.lower().endswith(SUFFIXES)


def framework_tables(name: str, content: bytes) -> list[Table]:
    try:
        editions = read_editions(content)
    except FrameworkError as error:
        raise UnreadableFile(name, str(error)) from None
    return [table for edition in editions for table in _tables(name, edition) if table.rows]


def _tables(file: str, edition: Edition) -> Iterator[Table]:
    stored = Record.objects.filter(
        list="requirements",
        cells__has_key="number",
        links__column="framework",
        links__target__reference=edition.reference,
    )
    references = dict(stored.values_list(Stored("cells", "number"), "reference"))

    framework = {
        "reference": edition.reference,
        "title": edition.title,
        "description": edition.description,
        "version": edition.version,
    }
    if not Record.objects.filter(list="frameworks", reference=edition.reference).exists():
        framework["status"] = "active"
    framework |= _translated(edition.translations)
    yield _table(file, "frameworks", [(1, framework)], list(_notes(edition, set(references))))

    known, new = [], []
    for position, clause in enumerate(edition.clauses, 1):
        row = {
            "reference": references.get(clause.number, f"{edition.reference}:{clause.number}"),
            "framework": edition.reference,
            "number": clause.number,
            "title": clause.title,
            "description": clause.description,
            "guidance": clause.guidance,
        } | _translated(clause.translations)
        if clause.number in references:
            known.append((position, row))
        else:
            new.append((position, row | {"status": "not_assessed"}))
    yield _table(file, "requirements", known)
    yield _table(file, "requirements", new)


def _notes(edition: Edition, stored_numbers: set[str]) -> Iterator[str]:
    if edition.withdrawn:
        yield _("Withdrawn controls left out: %d.") % len(edition.withdrawn)
    if dropped := stored_numbers - {clause.number for clause in edition.clauses}:
        numbers = ", ".join(sorted(dropped, key=natural_key))
        yield _("Not in this edition, and kept as they are: %s.") % numbers


def _translated(translations: Translations) -> Row:
    return {
        heading(column, language): text
        for language, columns in translations.items()
        for column, text in columns.items()
    }


def _table(file: str, kind: str, rows: list[tuple[int, Row]], notes: Sequence[str] = ()) -> Table:
    # A column that the publisher leaves empty throughout may hold the organisation's own notes.
    header = list(dict.fromkeys(name for _position, row in rows for name, text in row.items() if text))
    cells = [(position, [row.get(name, "") for name in header]) for position, row in rows]
    return Table(file, kind, header, cells, notes=notes)
