"""One part of an answer as a CSV file: its groups, or all of its records and not only the cards."""

from uuid import UUID

from django.db.models import Case, When
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from django.utils.translation import override

from assistant.exchange.export import export_list
from assistant.exchange.writing import write_rows
from assistant.jobs.models import Job
from assistant.jobs.questions import ASK, answer_of
from assistant.query.errors import Denied, NotUnderstood
from assistant.query.results import Group, Result
from assistant.register.access import visible
from assistant.register.kinds import KINDS, Column, Kind
from assistant.register.models import Person
from assistant.tools.catalog import list_tool_name
from assistant.tools.groups import count_by
from assistant.tools.selection import select
from assistant.web.downloads import spreadsheet
from assistant.web.guards import SignedInRequest


def export_answer(request: SignedInRequest, job_id: UUID, step: int) -> HttpResponse:
    answer = answer_of(get_object_or_404(Job.of(request.user, ASK), pk=job_id))
    if not answer or step >= len(answer.results) or not (kind := KINDS.get(answer.results[step].kind or "")):
        raise Http404
    try:
        with override(answer.language):
            content = _csv(request.user, kind, answer.results[step])
    except (Denied, NotUnderstood):  # the asker's rights, or the register, have changed since
        raise Http404 from None
    return spreadsheet(content, kind, "csv")


def _csv(person: Person, kind: Kind, result: Result) -> bytes:
    """A list is read again, since an answer keeps only its first cards and groups."""
    if result.tool != list_tool_name(kind):
        return (
            _counts(kind.columns["status"], result.groups) if result.groups else _cards(person, kind, result)
        )
    arguments = result.arguments
    records = select(person, kind, arguments).records
    if column := kind.columns.get(arguments.get("group_by", "")):
        return _counts(column, count_by(person, column, records, arguments))
    if "limit" in arguments:
        records = records[: min(arguments["limit"], result.total)]
    return export_list(person, kind, records, "csv")


def _counts(column: Column, groups: list[Group]) -> bytes:
    return write_rows("csv", [column.label, _("Count")], ((group.label, group.count) for group in groups))


def _cards(person: Person, kind: Kind, result: Result) -> bytes:
    ids = [card.id for card in result.records]
    position = Case(*(When(pk=each, then=at) for at, each in enumerate(ids)), default=len(ids))
    return export_list(person, kind, visible(person, kind).filter(pk__in=ids).order_by(position), "csv")
