"""The reference that each row's record gets: its own where that is free, and a qualified one where not."""

from collections.abc import Sequence

from django.utils.translation import gettext as _

from assistant.exchange.lines import Line
from assistant.exchange.naming import reference_from
from assistant.exchange.report import Remarks
from assistant.register.lists import List
from assistant.register.models import Record
from assistant.register.text import unused
from assistant.register.writing import Writer, title_of


def give_references(
    writer: Writer, list_: List, lines: Sequence[Line], remarks: Remarks, leaving: Sequence[Record]
) -> None:
    """Every line has its record. One that is hidden from the importer is never told of."""
    taken = set(Record.objects.filter(list=list_.name).order_by().values_list("reference", flat=True))
    taken -= {record.reference for record in leaving}
    seen = writer.directory.of(list_).by_id
    planned = [record for record in writer.records.values() if record.list == list_.name]
    taken |= {record.reference for record in planned}
    known = {entry.reference for entry in seen.values()}
    for line in lines:
        line.is_renumbered = not line.record.is_new and _is_renumbered(line)
    moving = [line for line in lines if line.record.is_new or line.is_renumbered]
    taken -= {line.record.reference for line in moving if not line.record.is_new}
    clashing = []
    for line in (line for line in moving if line.reference):
        if line.reference in taken:
            clashing.append(line)
        else:
            taken.add(line.reference)
            known.add(line.reference)
            line.record.reference = line.reference
    for line in clashing:
        line.record.reference = unused(f"{line.reference} ({line.table.title or list_.name})", taken)
        taken.add(line.record.reference)
        if line.reference in known:
            message = _(
                "Another record has this reference, so both are kept and it is qualified, row {rows}."
            )
            remarks.add(message, line.number, "reference")
    person = writer.person
    # Else a clash would tell this person the title of a record that is hidden from them.
    limits = [] if person.reach is None else sorted(str(scope.pk) for scope in person.scopes.all())
    for line in (line for line in moving if not line.reference):
        line.record.reference = unused(_derived(writer, list_, line, limits), taken, "{name}-{count}")
        taken.add(line.record.reference)
        if not line.table.is_derived:
            remarks.add(_("No reference, so one was made up, row {rows}."), line.number)


def _is_renumbered(line: Line) -> bool:
    record = line.record
    last_typed = record.imported.get("reference", record.cells.get("reference"))
    return bool(line.reference) and line.reference not in (last_typed, record.reference)


def _derived(writer: Writer, list_: List, line: Line, limits: list[str]) -> str:
    cells = line.cells
    if list_.name == "requirements" and cells.get("number"):
        frameworks = writer.directory.targets(list_.columns["framework"])
        if framework := frameworks.find(cells.get("framework", "")):
            return f"{framework.reference}:{cells['number']}"
        return cells["number"]
    context = ("scope", list_.parent and list_.parent.key, "number", "date")
    identity = [title_of(list_, cells), *(cells.get(key, "") for key in context if key in list_.declared)]
    return reference_from(list_, identity + limits)
