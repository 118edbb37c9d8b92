"""One part of an answer as a CSV file: what it shows, and all of it."""

from collections.abc import Iterator
from typing import Any
from uuid import UUID

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from django.utils.translation import override

from assistant.exchange.export import export_list
from assistant.exchange.writing import write_rows
from assistant.jobs.models import Job
from assistant.jobs.questions import ASK, answer_of
from assistant.planner.plan import tree_of
from assistant.query.errors import Denied, NotUnderstood
from assistant.query.groups import Grouper
from assistant.query.results import Group, Result
from assistant.query.selection import Selection
from assistant.query.topics import has_topic
from assistant.register import catalog
from assistant.register.lists import List
from assistant.register.models import Person
from assistant.tools.catalog import COMPLIANCE_SUMMARY
from assistant.web.addresses import Address
from assistant.web.downloads import spreadsheet
from assistant.web.guards import SignedInRequest


def export_answer(request: SignedInRequest, job_id: UUID, step: int) -> HttpResponse:
    answer = answer_of(get_object_or_404(Job.of(request.user, ASK), pk=job_id))
    if (
        not answer
        or step >= len(answer.results)
        or not (list_ := catalog.current().get(answer.results[step].kind or ""))
    ):
        raise Http404
    try:
        with override(answer.language):
            content = _csv(request.user, list_, answer.results[step])
    except (Denied, NotUnderstood):  # the asker's rights, or the register, have changed since
        raise Http404 from None
    return spreadsheet(content, list_, "csv")


def _csv(person: Person, list_: List, result: Result) -> bytes:
    """The query is run again, since an answer keeps only its first cards and groups."""
    if not (query := tree_of(result)):
        raise Http404
    if result.tool == COMPLIANCE_SUMMARY:
        return _rates(result)
    if has_topic(query):  # Its address has the records that were found.
        query = Address.at(list_, result.url or "").tree
    selection = Selection(person, query, is_lenient=True)
    grouper, whole = Grouper(selection.describer, list_, selection.query), selection.tally
    figures = grouper.figures(whole)
    if query.by:
        keys = grouper.keys(whole)[: len(result.groups) if query.limit else None]
        header = [
            *(selection.describer.value(list_, value) for value in query.by),
            _("Count"),
            *(f.label for f in figures),
        ]
        return write_rows("csv", header, _rows(grouper.groups(whole, keys)))
    if query.measures and not query.order:
        return write_rows(
            "csv", [_("Count"), *(f.label for f in figures)], [[whole.count, *(f.value for f in figures)]]
        )
    return export_list(person, list_, selection.records, "csv")


def _rows(groups: list[Group]) -> Iterator[list[Any]]:
    for group in groups:
        yield from ([group.label, *row] for row in _rows(group.groups))
        if not group.groups:
            yield [group.label, group.count, *(figure.value for figure in group.figures)]


def _rates(result: Result) -> bytes:
    header = [_("Framework"), _("Compliance rate"), *(group.label for group in result.groups)]
    return write_rows(
        "csv",
        header,
        ([card.title, card.facts[-1].value, *(g.count for g in result.groups)] for card in result.records),
    )
