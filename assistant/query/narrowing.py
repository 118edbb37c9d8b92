"""The condition that selects exactly one group's records, for its address."""

from calendar import monthrange
from contextlib import suppress
from typing import Any

from assistant.query import tree
from assistant.query.errors import NotUnderstood
from assistant.query.members import spelling
from assistant.query.names import ME, Names
from assistant.query.paths import first_hop
from assistant.register.column_types import PERSON, TEXT
from assistant.register.lists import Column, List

_TELLING_LENGTH = 400
"""Of a text. No more of it is compared."""


def narrowing(names: Names, list_: List, value: tree.Value, key: Any, is_a_record: bool) -> tree.Condition:
    if beyond := first_hop(list_, value):
        hop, there = beyond
        inner = narrowing(names, hop.to, there, key, is_a_record)
        if key is None:
            return tree.Linked(hop.name, "none", tree.negation(inner))
        return tree.Linked(hop.name, "some", inner)
    field = value.of if isinstance(value, tree.Part) else value
    assert isinstance(field, tree.Field)
    column = list_.columns[field.column]
    if key is None:
        return tree.Empty(column.key)
    if isinstance(value, tree.Part):
        first, last = map(tree.Constant, _ends(key))
        return tree.All((tree.Compare(field, ">=", first), tree.Compare(field, "<=", last)))
    if column.type.is_ordered:
        return tree.Compare(field, "=", tree.Constant(key))
    if column.type is TEXT:
        return tree.Among(column.key, (key[:_TELLING_LENGTH],))
    if is_a_record:
        return _linked_to(names, column, key)
    text = spelling(column.values[key])
    if _takes_in_more(names, column, text):
        return tree.Compare(field, "=", tree.Constant(text))
    return tree.Among(column.key, (text,))


def _linked_to(names: Names, link: Column, reference: str) -> tree.Condition:
    """`among` would take in the scopes below, and cells that say the same without being linked."""
    unmatched = [value.key for value in names.values_named(link, reference)]
    if link.key == "scope" or (unmatched and reference not in unmatched):
        return tree.Linked(link.key, "some", tree.Among("reference", (reference,)))
    return tree.Among(link.key, (reference,))


def _takes_in_more(names: Names, column: Column, text: str) -> bool:
    """`among` would read this value as the name of a record, or of someone else."""
    if column.is_link:
        return names.records(column.linked, text, column.target_key).exists()
    if column.type is not PERSON:
        return False
    with suppress(NotUnderstood):
        account = names.account(text)
        return (
            text == ME or names.person_named(column, text) != text or bool(account and account.name != text)
        )
    return True


def _ends(period: str) -> tuple[str, str]:
    year, _dash, part = period.partition("-")
    if part.startswith("Q"):
        first, last = 3 * int(part[1]) - 2, 3 * int(part[1])
    else:
        first, last = int(part or 1), int(part or 12)
    return f"{year}-{first:02}-01", f"{year}-{last:02}-{monthrange(int(year), last)[1]}"
