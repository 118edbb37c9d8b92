"""Reads the cells that a migration moved, as an import would. A migration must not depend on today's code."""

from typing import Any

from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor

from assistant.exchange import column_roles
from assistant.exchange.inference import describe_numbers, infer_type
from assistant.exchange.link_finding import link_up
from assistant.register.column_types import PROSE, TEXT, several
from assistant.register.editing import lock_register, machine_user
from assistant.register.lists import List
from assistant.register.models import ListRow, Record
from assistant.register.retyping import proven_convention
from assistant.register.translations import is_translation
from assistant.register.writing import Writer


def finish_upgrade() -> None:
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()) or not ListRow.is_upgrade_owed():
        return
    with transaction.atomic():
        lock_register()
        names = list(ListRow.objects.filter(awaits_upgrade=True).values_list("name", flat=True))
        for name in names:
            writer = Writer(machine_user())
            _read(writer, writer.catalog[name], list(Record.objects.filter(list=name)))
            writer.save()
        writer = Writer(machine_user())
        link_up(writer, [writer.catalog[name] for name in names])
        writer.save()
        ListRow.objects.update(awaits_upgrade=False)


def _read(writer: Writer, list_: List, records: list[Record]) -> None:
    own = {column.heading: column for column in list_.columns.values() if not column.declared}
    texts = {h: [r.cells[c.key] for r in records if c.key in r.cells] for h, c in own.items()}
    for heading, column in own.items():
        column.type = PROSE if is_translation(heading) else infer_type(heading, texts[heading])
        column.convention = proven_convention(column, set(texts[heading]))
        if column.type.is_ordered and not column.convention and _is_in_doubt(column, texts[heading]):
            column.type = TEXT
        describe_numbers(column, texts[heading])
    types = {heading: column.type for heading, column in own.items()}
    for role, heading in column_roles.roles_by_heading(texts, types).items():
        if not any(list_.roles.get(role) in record.cells for record in records):
            is_derived = list_.roles.get(role) == "level" and any("impact" in r.cells for r in records)
            list_.roles[role] = "level" if is_derived else own[heading].key
    column_roles.pair_with_target(list_)
    writer.read_links(records)
    for record in records:
        account, waiting = record.owner_account_id, record.values
        record.values = {}
        writer.set_cells(record, dict(record.cells))
        record.owner_account_id = account or record.owner_account_id
        for key, text in waiting.items():  # The links that matched nothing.
            record.values[key] = several([list_.columns[key].learn(text).key])
        writer.derive(record)


def _is_in_doubt(column: Any, texts: list[str]) -> bool:
    return any(len(set(column.type.readings(column, text).values())) > 1 for text in set(texts))
