"""One part of an answer as a CSV file: what it shows, and all of it."""

from collections.abc import Iterator
from uuid import UUID

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from django.utils.translation import override

from assistant.exchange.writing import Value, write_rows
from assistant.jobs.models import Job
from assistant.jobs.questions import ASK, answer_of
from assistant.planner.plan import tree_of
from assistant.query import tree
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
from assistant.web.answers import exceptions_to, is_about_figures
from assistant.web.compliance import compliance_of
from assistant.web.downloads import exported, spreadsheet
from assistant.web.guards import SignedInRequest


def export_answer(request: SignedInRequest, job_id: UUID, step: int) -> HttpResponse:
    answer = answer_of(get_object_or_404(Job.of(request.user, ASK), pk=job_id))
    if not answer or step >= len(answer.results):
        raise Http404
    result = answer.results[step]
    list_, query = catalog.current().get(result.kind or ""), tree_of(result)
    if not list_ or not query:
        raise Http404
    try:
        with override(answer.language):
            content = _csv(_selected(request.user, list_, result, query), result)
    except (Denied, NotUnderstood):  # the asker's rights, or the register, have changed since
        raise Http404 from None
    return spreadsheet(content, list_, "csv")


def _selected(person: Person, list_: List, result: Result, query: tree.Query) -> Selection:
    """The query is run again, since an answer keeps only its first cards and groups."""
    if has_topic(query):  # No web process embeds, but the address has the records that were found.
        if not result.url:
            raise Http404
        found = Address.at(list_, result.url).base
        query = tree.Query(query.list, found.where, query.by, query.measures) if query.by else found
    return Selection(person, query, is_lenient=True)


def _csv(selection: Selection, result: Result) -> bytes:
    query = selection.query
    if result.tool == COMPLIANCE_SUMMARY:
        return _rates(selection)
    if not is_about_figures(query, result.total):
        return exported(exceptions_to(selection) or selection, "csv")
    return (
        _groups(selection, len(result.groups) if query.limit else None) if query.by else _figures(selection)
    )


def _figures(selection: Selection) -> bytes:
    figures = Grouper(selection.describer, selection.list, selection.query).figures(selection.tally)
    rows = ([figure.label, figure.value, figure.base] for figure in figures)
    return write_rows("csv", [_("Figure"), _("Value"), _("Base")], rows)


def _groups(selection: Selection, how_many: int | None) -> bytes:
    list_, query, whole = selection.list, selection.query, selection.tally
    grouper = Grouper(selection.describer, list_, query)
    groupings = [selection.describer.grouping(list_, query, value) for value in query.by]
    header = [*groupings, _("Count"), *(figure.label for figure in grouper.figures(whole))]
    return write_rows("csv", header, _rows(grouper.groups(whole, grouper.keys(whole)[:how_many])))


def _rows(groups: list[Group]) -> Iterator[list[Value]]:
    for group in groups:
        if group.groups:
            yield from ([group.label, *row] for row in _rows(group.groups))
        else:
            yield [group.label, group.count, *(figure.value for figure in group.figures)]


def _rates(frameworks: Selection) -> bytes:
    found = [compliance_of(frameworks.person, framework) for framework in frameworks.records]
    statuses = list(dict.fromkeys(group.label for each in found for group in each.groups))
    rows: list[list[Value]] = []
    for each in found:
        counts = {group.label: group.count for group in each.groups}
        rows.append([each.framework.shown_title, each.rate.value, *(counts.get(s, 0) for s in statuses)])
    return write_rows("csv", [frameworks.list.singular.capitalize(), _("Compliance rate"), *statuses], rows)
