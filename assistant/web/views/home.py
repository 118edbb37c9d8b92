"""The overview, drawn from the lists that the person has."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from assistant.planner.builtin.suggestions import questions_about
from assistant.query import tree
from assistant.query.describe import lower_first, state_label
from assistant.query.errors import Denied, NotUnderstood
from assistant.query.footing import check_data
from assistant.query.results import Result
from assistant.query.selection import Selection
from assistant.query.serial import url_of
from assistant.register.access import readable_lists, visible
from assistant.register.lists import List
from assistant.register.models import Person
from assistant.register.roles import EDIT_RECORDS
from assistant.tools.catalog import COMPLIANCE_SUMMARY, REGISTER_TOOLS
from assistant.web import charts
from assistant.web.guards import SignedInRequest

_OPEN, _OVERDUE, _EXPIRED = tree.Is("open"), tree.Is("overdue"), tree.Is("expired")
# A tile's number is the answer to its label, asked as a question.
_TILES = [
    (
        gettext_lazy("Open critical risks"),
        tree.Query("risks", tree.All((_OPEN, tree.Among("priority", ("critical",))))),
    ),
    (gettext_lazy("Risks overdue for review"), tree.Query("risks", _OVERDUE)),
    (gettext_lazy("Overdue action plans"), tree.Query("action_plans", _OVERDUE)),
    (gettext_lazy("Overdue decisions"), tree.Query("decisions", _OVERDUE)),
    (
        gettext_lazy("Non-compliant requirements"),
        tree.Query("requirements", tree.Among("status", ("non_compliant",))),
    ),
    (gettext_lazy("Suppliers with an expired contract"), tree.Query("suppliers", _EXPIRED)),
    (gettext_lazy("Indicators off target"), tree.Query("indicators", tree.Is("off_target"))),
]
_QUESTIONS = [
    (gettext_lazy("Which critical action plans are overdue?"), "action_plans"),
    (gettext_lazy("What are our top 5 risks?"), "risks"),
    (gettext_lazy("Decisions from the last management review"), "decisions"),
    (gettext_lazy("Open risks with no treatment plan"), "treatment_plans"),
    (gettext_lazy("Which supplier contracts end in the next 90 days?"), "suppliers"),
    (gettext_lazy("Requirements by status"), "requirements"),
]
_FRAMEWORKS_SHOWN = 5
_QUESTIONS_SHOWN = 8


@dataclass(frozen=True)
class Count:
    label: str
    total: int
    url: str


def home(request: SignedInRequest) -> HttpResponse:
    person = request.user
    readable = readable_lists(person)
    lists = {list_.name: list_ for list_ in readable if visible(person, list_).exists()}
    imported = [list_ for list_ in lists.values() if list_.is_imported]
    questions = [str(text) for text, name in _QUESTIONS if name in lists and lists[name] not in imported]
    questions += [text for list_ in imported for text in list(questions_about([list_]))[:2]]
    frameworks = _selected(person, tree.Query("frameworks", _OPEN)) or _selected(
        person, tree.Query("frameworks")
    )
    open_risks = _selected(person, tree.Query("risks", _OPEN))
    context = {
        "counts": list(_counts(person, lists)),
        "questions": questions[:_QUESTIONS_SHOWN],
        "heat_map": open_risks and charts.heat_map(open_risks),
        "frameworks": frameworks and _compliance(frameworks),
        "more_frameworks": frameworks and max(frameworks.records.count() - _FRAMEWORKS_SHOWN, 0),
        "is_empty": not lists,
        "may_import": person.has_perm(EDIT_RECORDS),
        "reads_records": bool(readable),
    }
    return render(request, "home.html", context)


def _selected(person: Person, query: tree.Query) -> Selection | None:
    """None if the register cannot answer it."""
    with suppress(Denied, NotUnderstood):
        selection = Selection(person, query)
        check_data(selection.compiler, selection.list, selection.query)
        return selection
    return None


def _counts(person: Person, lists: dict[str, List]) -> Iterator[Count]:
    for list_ in lists.values():
        found = [
            (str(label), _selected(person, query)) for label, query in _TILES if query.list == list_.name
        ]
        if list_.is_imported and not any(selection for _label, selection in found):
            labels = {
                state: _("{state}: {list}").format(
                    state=state_label(state.state), list=lower_first(list_.plural)
                )
                for state in (_OVERDUE, _OPEN)
            }
            found = [
                (label, _selected(person, tree.Query(list_.name, state))) for state, label in labels.items()
            ]
            found = [pair for pair in found if pair[1]] or [
                (list_.plural, _selected(person, tree.Query(list_.name)))
            ]
        yield from (Count(label, each.records.count(), url_of(each.query)) for label, each in found if each)


def _compliance(frameworks: Selection) -> list[Result]:
    tool, shown = REGISTER_TOOLS[COMPLIANCE_SUMMARY], frameworks.records[:_FRAMEWORKS_SHOWN]
    return [tool.run(frameworks.person, {"id": str(framework.pk)}, 1) for framework in shown]
