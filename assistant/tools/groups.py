"""Counts by the value of a column."""

from collections import Counter
from typing import Any

from django.db.models import Count, QuerySet
from django.utils.translation import gettext as _

from assistant.register.display import format_value, linked_records, value_tone
from assistant.register.kinds import Column, Type
from assistant.register.models import Person
from assistant.register.text import fold
from assistant.tools.addresses import list_url
from assistant.tools.conditions import readable
from assistant.tools.results import Group


def count_by(
    person: Person, column: Column, records: QuerySet[Any], arguments: dict[str, Any]
) -> list[Group]:
    """Each group links to the list that `arguments` give, narrowed to that group."""
    counted = dict(records.order_by().values_list(column.path).annotate(count=Count("pk")))
    linked = {}
    if column.type is Type.LINK:
        readable(person, column.target)
        linked = linked_records(person, column, counted)

    counts: Counter[Any] = Counter()
    spellings: dict[str, str] = {}
    for value, count in counted.items():
        if column.type is Type.LINK:
            value = linked.get(value)
        elif isinstance(value, str):
            value = (
                spellings.setdefault(fold(value), value) if column.type is not Type.CHOICE else value
            ) or None
        counts[value] += count
    ordered = sorted(counts, key=lambda value: _position(column, value, counts[value]))
    return [_group(column, value, counts[value], arguments) for value in ordered]


def _position(column: Column, value: Any, count: int) -> tuple[int, float, str]:
    if value in column.values:
        return 0, column.values.index(value) * (-1 if column.is_ranked else 1), ""
    if value is None:
        return 2, 0, ""
    return 1, -(value if column.type is Type.NUMBER else count), str(value)


def _group(column: Column, value: Any, count: int, arguments: dict[str, Any]) -> Group:
    name = column.name
    narrowing: dict[str, Any]
    if value is None:
        key, label, narrowing = None, _("Not set"), {"empty": [*arguments.get("empty", []), name]}
    elif column.type is Type.NUMBER:
        key, label = f"{value:.15g}", format_value(column, value)
        narrowing = {f"{name}_min": value, f"{name}_max": value}
    else:
        key = str(value)
        label = value.shown_title if column.type is Type.LINK else format_value(column, value)
        narrowing = {"scope_only": key} if name == "scope" else {name: [key]}
    url = list_url(column.kind, arguments | narrowing)
    return Group(value=key, label=label, count=count, url=url, tone=value_tone(key or ""))
