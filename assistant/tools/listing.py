"""Running a list tool."""

from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from assistant.register.access import visible
from assistant.register.kinds import Column, Kind, Type
from assistant.register.models import Person
from assistant.tools.addresses import list_url
from assistant.tools.arguments import arguments_of
from assistant.tools.cards import cards
from assistant.tools.groups import count_by
from assistant.tools.results import Chip, Result
from assistant.tools.selection import select

MAX_GROUPS = 100


def list_records(tool: str, kind: Kind, person: Person, arguments: dict[str, Any], limit: int) -> Result:
    selection = select(person, kind, arguments)
    result = Result(
        tool=tool,
        arguments=arguments,
        kind=kind.name,
        chips=selection.chips,
        total=selection.records.count(),
        url=list_url(kind, arguments),
        records=cards(person, kind, selection.records[:limit], _columns_asked_about(kind, arguments)),
        notices=_unknown_statuses(person, kind, arguments),
    )
    result.phi = selection.phi or any(card.phi for card in result.records)
    if name := arguments.get("group_by"):
        _add_groups(result, person, kind.columns[name], selection.records)
    result.reading = [chip.text for chip in result.chips]
    return result


def _columns_asked_about(kind: Kind, arguments: dict[str, Any]) -> list[str]:
    """A card shows why it is there: the columns that were filtered, sorted or asked for."""
    filtered = (arguments_of(kind)[name].column for name in arguments)
    names = [
        column.name for column in filtered if column and column.kind is kind and column.type is not Type.LINK
    ]
    names += [arguments.get("order_by", "").lstrip("-"), *arguments.get("show", [])]
    return [name for name in names if name not in ("", "reference", "title")]


def _add_groups(result: Result, person: Person, column: Column, records: QuerySet[Any]) -> None:
    groups = count_by(person, column, records, result.arguments)
    result.groups = groups[:MAX_GROUPS]
    result.chips.append(Chip(argument="group_by", text=_("By {column}").format(column=column.label.lower())))
    if len(groups) > MAX_GROUPS:
        notice = _("Only the first {shown} of {total} groups are shown.")
        result.notices.append(notice.format(shown=MAX_GROUPS, total=len(groups)))
    result.phi |= records.filter(sensitivity_in_force="phi").exists()
    if column.type is Type.LINK:
        named = visible(person, column.target).filter(reference__in=[group.value for group in result.groups])
        result.phi |= named.filter(sensitivity_in_force="phi").exists()


def _unknown_statuses(person: Person, kind: Kind, arguments: dict[str, Any]) -> list[str]:
    if not arguments.keys() & {"open", "overdue"}:
        return []
    unknown = visible(person, kind).exclude(status__in=kind.columns["status"].values).order_by("status")
    statuses = list(unknown.values_list("status", flat=True).distinct()[:10])
    if not statuses:
        return []
    listed = ", ".join(_("“{text}”").format(text=status) if status else _("no status") for status in statuses)
    return [
        _("Counted as open, since they are not a known finished status: {statuses}.").format(statuses=listed)
    ]
