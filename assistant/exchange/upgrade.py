"""Reads the cells that a migration moved, as an import would. A migration must not depend on today's code."""

import re

from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor

from assistant.exchange import column_roles
from assistant.exchange.inference import describe_numbers, infer_type
from assistant.exchange.link_finding import link_up
from assistant.register import numbers
from assistant.register.column_types import NUMBER, PROSE, TEXT, several
from assistant.register.editing import lock_register, machine_user
from assistant.register.lists import Column, List
from assistant.register.models import ListRow, Means, Record, Write
from assistant.register.retyping import convention_for, text_in_doubt
from assistant.register.translations import is_translation
from assistant.register.writing import Writer

_MONEY = re.compile(r"[€$£]|\b(EUR|USD|GBP|CHF)\b")


def finish_upgrade() -> None:
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()) or not ListRow.is_upgrade_owed():
        return
    with transaction.atomic():
        lock_register()
        names = list(ListRow.objects.filter(awaits_upgrade=True).values_list("name", flat=True))
        for name in names:
            writer = Writer(machine_user())
            _upgrade(writer, writer.catalog[name], list(Record.objects.filter(list=name)))
            writer.save(Write(means=Means.UPGRADE))
        writer = Writer(machine_user())
        link_up(writer, [writer.catalog[name] for name in names])
        writer.save(Write(means=Means.UPGRADE))
        ListRow.objects.update(awaits_upgrade=False)


def _upgrade(writer: Writer, list_: List, records: list[Record]) -> None:
    list_.columns = {key: list_.columns[key] for key in (*list_.declared, *list_.columns)}
    own = {column.heading: column for column in list_.columns.values() if not column.declared}
    texts = {heading: _texts(column, records) for heading, column in own.items()}
    for heading, column in own.items():
        _give_type(column, texts[heading])
    types = {heading: column.type for heading, column in own.items()}
    for role, heading in column_roles.roles_by_heading(texts, types).items():
        if not _is_filled(list_.role(role), records):
            list_.roles[role] = own[heading].key
    column_roles.pair_with_target(list_)
    writer.read_links(records)
    for record in records:
        _read(writer, list_, record)


def _texts(column: Column, records: list[Record]) -> list[str]:
    return [record.cells[column.key] for record in records if column.key in record.cells]


def _give_type(column: Column, texts: list[str]) -> None:
    """Nobody is there to say how 01/02/2027 is read, so it stays text until the settings page is told."""
    type_ = PROSE if is_translation(column.heading) else infer_type(column.heading, texts)
    in_doubt = text_in_doubt(column, type_, texts)
    if in_doubt and type_ is NUMBER and _MONEY.search(f"{column.heading} {in_doubt}"):
        column.convention, in_doubt = numbers.POINT, None  # £1,200 has no three decimals.
    column.type = TEXT if in_doubt else type_
    column.convention = convention_for(column, column.type, texts)
    describe_numbers(column, texts)


def _is_filled(column: Column | None, records: list[Record]) -> bool:
    if not column:
        return False
    keys = {"level", "impact"} if column.key == "level" else {column.key}
    return any(keys & record.cells.keys() for record in records)


def _read(writer: Writer, list_: List, record: Record) -> None:
    """The migration left in `values` each link that matched nothing, and each number that was a word."""
    account, earlier = record.owner_account_id, record.values
    record.values = {}
    writer.set_cells(record, dict(record.cells))
    for key, value in earlier.items():
        column = list_.columns[key]
        record.values[key] = several([column.learn(value).key]) if column.is_link else value
    writer.set_cells(record, {})  # A level follows the numbers that were put back.
    record.owner_account_id = account or record.owner_account_id
    writer.derive(record)
