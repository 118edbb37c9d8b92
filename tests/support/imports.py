"""Small files, and the report of importing them."""

import json
from contextlib import suppress
from io import StringIO
from pathlib import Path

from django.core.management import CommandError, call_command
from openpyxl import Workbook

from assistant.register.models import Link, Person, Record
from tests.support.register import signed_in


def imported(content, *flags, name="risks.csv"):
    """`content` is text, bytes, a workbook or a path."""
    path = content if isinstance(content, Path) else Path(name)
    if isinstance(content, Workbook):
        content.save(path)
    elif path is not content:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    out = StringIO()
    with suppress(CommandError):
        call_command("import", str(path), "--json", *flags, stdout=out, stderr=StringIO())
    return json.loads(out.getvalue())


def import_as_lists(sheets):
    """Each file as a list of its own, under the file's name."""
    for name, content in sheets.items():
        assert not imported(content, "--list", name.removesuffix(".csv"), name=name)["errors"]


def counts(report):
    assert not report["errors"]
    return report["created"], report["updated"], report["unchanged"]


def errors(report):
    return [(error["row"], error["column"], error["value"]) for error in report["errors"]]


def notes(report):
    return "\n".join(report["notes"])


def workbook(**sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


def record(kind, reference):
    return Record.objects.get(list=kind, reference=reference)


def linked(source, column):
    """The references of the records that its column links to."""
    links = Link.objects.filter(source=source, column=column)
    return sorted(links.values_list("target__reference", flat=True))


def titled(kind, title):
    return Record.objects.get(list=kind, title=title)


def edit(stored, **cells):
    """As the browser does."""
    form = {"reference": stored.reference, "title": stored.title} | cells
    assert signed_in("ciso").post(f"{stored.get_absolute_url()}edit/", form).status_code == 302


def limited_editor(*scopes):
    editor = Person.objects.create(username="lab", name="Lab Editor", role="ciso")
    editor.scopes.set([record("scopes", scope) for scope in scopes])
    return editor
