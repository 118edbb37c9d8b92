from django.db import transaction

from assistant.register.editing import machine_user
from assistant.register.models import Record
from assistant.register.writing import Writer
from tests.support.register import tool


def embedded_texts(provider):
    return [text for request in provider.received("embedding") for text in request.body["input"]]


def search(query, username="ciso", **arguments):
    return tool("semantic_search_requirements", username, query=query, **arguments)


def numbers(query, username="ciso", **arguments):
    result = search(query, username, **arguments)
    assert not result["error"], result
    return [card["number"] for card in result["records"]]


@transaction.atomic
def write(kind, reference, **cells):
    """Adds a record or changes one, as a form or an import would."""
    writer = Writer(machine_user())
    record = Record.objects.filter(list=kind, reference=reference).first()
    record = record or Record(list=kind, reference=reference)
    writer.set_cells(record, cells)
    for column in (writer.catalog[kind].columns[key] for key in cells):
        if column.is_link:
            writer.link(record, column)
    writer.derive(record)
    writer.save()
    return record


def change(number, **cells):
    write("requirements", Record.objects.get(list="requirements", cells__number=number).reference, **cells)
