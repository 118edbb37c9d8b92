from dataclasses import dataclass
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from assistant.query.results import Result
from assistant.register.access import may_read, readable_lists, visible
from assistant.register.kinds import KINDS
from assistant.register.models import Person
from assistant.register.roles import EDIT_RECORDS
from assistant.tools.addresses import list_url
from assistant.tools.catalog import COMPLIANCE_SUMMARY, REGISTER_TOOLS
from assistant.tools.selection import select
from assistant.web import charts
from assistant.web.guards import SignedInRequest

_COUNTS: list[tuple[Any, str, dict[str, Any]]] = [
    (_("Open critical risks"), "risks", {"open": True, "priority": ["critical"]}),
    (_("Risks overdue for review"), "risks", {"overdue": True}),
    (_("Overdue action plans"), "action_plans", {"overdue": True}),
    (_("Overdue decisions"), "decisions", {"overdue": True}),
    (_("Non-compliant requirements"), "requirements", {"status": ["non_compliant"]}),
    (_("Suppliers with an expired contract"), "suppliers", {"open": True, "expired": True}),
]
QUESTIONS_TO_TRY = [
    (_("Which critical action plans are overdue?"), "action_plans"),
    (_("What are our top 5 risks?"), "risks"),
    (_("Decisions from the last management review"), "decisions"),
    (_("Open risks with no treatment plan"), "risks"),
    (_("Which supplier contracts end in the next 90 days?"), "suppliers"),
    (_("Requirements by status"), "requirements"),
]
_FRAMEWORKS_SHOWN = 5


@dataclass(frozen=True)
class Count:
    label: str
    total: int
    url: str


def home(request: SignedInRequest) -> HttpResponse:
    person = request.user
    kinds = {kind.name for kind in readable_lists(person) if visible(person, kind).exists()}
    context = {
        "counts": [_count(person, *count) for count in _COUNTS if count[1] in kinds],
        "questions": [question for question, kind in QUESTIONS_TO_TRY if kind in kinds],
        "heat_map": charts.heat_map(person, {"open": True}) if "risks" in kinds else None,
        "frameworks": _compliance(person),
        "is_empty": not kinds,
        "may_import": person.has_perm(EDIT_RECORDS),
        "reads_records": bool(readable_lists(person)),
    }
    return render(request, "home.html", context)


def _count(person: Person, label: str, kind_name: str, arguments: dict[str, Any]) -> Count:
    kind = KINDS[kind_name]
    return Count(label, select(person, kind, arguments).records.count(), list_url(kind, arguments))


def _compliance(person: Person) -> list[Result]:
    tool = REGISTER_TOOLS[COMPLIANCE_SUMMARY]
    if not may_read(person, tool.kind):
        return []
    frameworks = select(person, tool.kind, {"open": True}).records[:_FRAMEWORKS_SHOWN]
    return [tool.run(person, {"id": str(framework.pk)}, 1) for framework in frameworks]
