"""The overview, drawn from the lists that the person has."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render

from assistant.digests import answers
from assistant.digests.models import Digest, Recipient, SavedQuestion
from assistant.query import tree
from assistant.query.serial import url_of
from assistant.register.access import readable_lists, visible
from assistant.register.models import Person
from assistant.register.roles import EDIT_RECORDS
from assistant.web import overview
from assistant.web.charts.heat_map import heat_map
from assistant.web.compliance import compliance_of
from assistant.web.guards import SignedInRequest

_FRAMEWORKS_SHOWN = 5
_LISTS_SHOWN = 6


def home(request: SignedInRequest) -> HttpResponse:
    person = request.user
    readable = readable_lists(person)
    filled = [list_ for list_ in readable if visible(person, list_).exists()]
    filled.sort(key=lambda list_: list_.name != "risks")
    imported = [list_ for list_ in filled if list_.is_imported]
    left_out = imported[_LISTS_SHOWN:]
    shown = [list_ for list_ in filled if list_ not in left_out]
    breakdowns = (overview.breakdown(person, list_) for list_ in imported[:_LISTS_SHOWN])
    open_risks = overview.selected(person, tree.Query("risks", overview.OPEN))
    context = {
        "pinned": [_pinned(person, each) for each in SavedQuestion.open_to(person).filter(pinned_by=person)],
        "has_failing_digests": Digest.in_trouble_for(person).exists() or Recipient.missed_by(person).exists(),
        "tiles": [tile for list_ in shown for tile in overview.tiles(person, list_)],
        "questions": overview.questions(shown),
        "heat_map": open_risks and heat_map(open_risks),
        "breakdowns": list(filter(None, breakdowns)),
        "other_lists": left_out,
        "is_empty": not filled,
        "may_import": person.has_perm(EDIT_RECORDS),
        "reads_records": bool(readable),
    }
    return render(request, "home.html", context | _compliance(person))


def _pinned(person: Person, question: SavedQuestion) -> dict[str, Any]:
    answer = answers.at_a_glance(question, person)
    figures = filter(None, map(answers.big_figure, answer.results if answer else []))
    return {"question": question, "answer": answer, "figure": " · ".join(figures)}


def _compliance(person: Person) -> dict[str, Any]:
    """Of the first frameworks that are in force."""
    if not (frameworks := overview.selected(person, tree.Query("frameworks"))):
        return {}
    in_force = overview.selected(person, tree.Query("frameworks", overview.OPEN)) or frameworks
    shown = [compliance_of(person, framework) for framework in in_force.records[:_FRAMEWORKS_SHOWN]]
    return {
        "frameworks": shown,
        "more_frameworks": frameworks.records.count() - len(shown),
        "frameworks_url": url_of(frameworks.query),
    }
