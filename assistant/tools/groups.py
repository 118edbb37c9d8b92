"""Counts by the value of a column."""

from collections import Counter
from typing import Any

from django.db.models import Count, QuerySet
from django.utils.translation import gettext as _

from assistant.register.access import may_read
from assistant.register.display import format_value, linked_records, value_tone
from assistant.register.kinds import Column, Type
from assistant.register.models import Person
from assistant.register.text import fold
from assistant.tools.addresses import list_url
from assistant.tools.errors import Denied
from assistant.tools.results import Group


def count_by(
    person: Person, column: Column, records: QuerySet[Any], arguments: dict[str, Any]
) -> list[Group]:
    """Each group links to the list that `arguments` give, narrowed to that group."""
    counted = dict(records.order_by().values_list(column.path).annotate(count=Count("pk")))
    counts = _by_record(person, column, counted) if column.type is Type.LINK else _by_value(column, counted)
    ordered = sorted(counts, key=lambda value: _position(column, value, counts[value]))
    return [_group(column, value, counts[value], arguments) for value in ordered]


def _by_record(person: Person, link: Column, counted: dict[Any, int]) -> Counter[Any]:
    """A link to a hidden record counts as not set."""
    if not may_read(person, link.target):
        raise Denied
    linked = linked_records(person, link, counted)
    counts: Counter[Any] = Counter()
    for pk, count in counted.items():
        counts[linked.get(pk)] += count
    return counts


def _by_value(column: Column, counted: dict[Any, int]) -> Counter[Any]:
    """Free texts that differ only by case or accents make one group, as they match one filter."""
    counts: Counter[Any] = Counter()
    spellings: dict[str, str] = {}
    for value, count in counted.items():
        if column.type in (Type.TEXT, Type.PERSON):
            value = spellings.setdefault(fold(value), value)
        counts[None if value == "" else value] += count
    return counts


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
