"""The inputs of a management review, after clause 9.3.2 of ISO/IEC 27001, and what each list shows in one."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Any

from django.utils.text import capfirst
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from assistant.query import tree
from assistant.query.errors import NotUnderstood
from assistant.register.access import readable_lists, visible
from assistant.register.lists import List
from assistant.register.models import Person
from assistant.reports import compliance, risk_matrix
from assistant.reports.blocks import Block
from assistant.reports.exhibits import breakdown, by_status, open_records, records, titled
from assistant.reports.reader import Reader
from assistant.reports.targets import against_targets, has_targets
from assistant.tools.applicability import not_ruled_out

OPEN, FINISHED, OVERDUE = tree.Is("open"), tree.Is("finished"), tree.Is("overdue")
OFF_TARGET, EXPIRED = tree.Is("off_target"), tree.Is("expired")


@dataclass(frozen=True)
class Section:
    title: Any
    clause: str = ""
    lists: tuple[str, ...] = ()


SECTIONS = {
    "decisions": Section(gettext_lazy("Decisions of earlier reviews"), "a", ("decisions",)),
    "issues": Section(gettext_lazy("Internal and external issues"), "b", ("issues",)),
    "parties": Section(gettext_lazy("Interested parties: needs and feedback"), "c, e"),
    "nonconformities": Section(
        gettext_lazy("Nonconformities and corrective actions"), "d 1", ("requirements", "action_plans")
    ),
    "indicators": Section(gettext_lazy("Indicators against their targets"), "d 2", ("indicators",)),
    "audits": Section(gettext_lazy("Audit results"), "d 3", ("compliance_assessments",)),
    "objectives": Section(gettext_lazy("Security objectives"), "d 4", ("objectives",)),
    "risks": Section(
        gettext_lazy("Risks and their treatment"), "f", ("risks", "treatment_plans", "risk_acceptances")
    ),
    "improvement": Section(gettext_lazy("Improvements to consider"), "g", ("isms_changes",)),
}


_IN_THE_BACKGROUND = ("scopes", "management_reviews", "frameworks", "measurements")


def other_lists(person: Person) -> list[List]:
    """Those that have records and no section, and may be given one."""
    taken = {*_IN_THE_BACKGROUND, *(name for section in SECTIONS.values() for name in section.lists)}
    return [
        each for each in readable_lists(person) if each.name not in taken and visible(person, each).exists()
    ]


def _non_compliant(list_: List) -> tree.Condition | None:
    return tree.all_of(tree.Among("status", ("non_compliant",)), not_ruled_out(list_.catalog["requirements"]))


def key_figures(list_: List) -> dict[str, tree.Condition | None]:
    """By label, what is counted. The register may not be able to tell some."""
    figures: dict[str, dict[str, tree.Condition | None]] = {
        "decisions": {_("Open decisions"): OPEN, _("Overdue decisions"): OVERDUE},
        "issues": {_("Open issues"): OPEN},
        "requirements": {_("Non-compliant requirements"): _non_compliant(list_)},
        "action_plans": {_("Open action plans"): OPEN, _("Overdue action plans"): OVERDUE},
        "indicators": {_("Indicators off target"): OFF_TARGET},
        "compliance_assessments": {_("Assessments planned or under way"): OPEN},
        "objectives": {_("Open objectives"): OPEN, _("Overdue objectives"): OVERDUE},
        "risks": {
            _("Open risks"): OPEN,
            _("Open critical risks"): tree.All((OPEN, tree.Among("priority", ("critical",)))),
            _("Risks overdue for review"): OVERDUE,
        },
        "treatment_plans": {_("Overdue treatment plans"): OVERDUE},
        "risk_acceptances": {_("Open acceptances past their date"): tree.All((OPEN, EXPIRED))},
        "isms_changes": {_("ISMS changes to decide or carry out"): OPEN},
    }
    states = {_("in all"): None, _("open"): OPEN, _("overdue"): OVERDUE, _("off target"): OFF_TARGET}
    usual: dict[str, tree.Condition | None] = {
        titled(capfirst(list_.plural), word): where for word, where in states.items()
    }
    return figures.get(list_.name, usual)


def exhibits_of(reader: Reader, list_: List, since: date | None) -> Iterator[Block]:
    return _EXHIBITS.get(list_.name, _any_list)(reader, list_, since)


def _decisions(reader: Reader, list_: List, _since: date | None) -> Iterator[Block]:
    yield from by_status(reader, list_)
    columns = [*list_.card, list_.columns["review"]]
    yield from open_records(reader, _("Open decisions"), list_, columns)
    finished = tree.Query(list_.name, FINISHED, order=_latest_first(reader, list_, "due"))
    if reader.count(finished):
        yield from records(reader, _("Decisions that are carried out or cancelled"), finished, columns)


def _issues(reader: Reader, list_: List, _since: date | None) -> Iterator[Block]:
    return open_records(reader, _("Open issues"), list_)


def _requirements(reader: Reader, list_: List, _since: date | None) -> Iterator[Block]:
    yield from compliance.by_framework(reader, list_)
    columns = [list_.columns[key] for key in ("framework", "number", "owner")]
    yield from records(
        reader, _("Non-compliant requirements"), tree.Query(list_.name, _non_compliant(list_)), columns
    )


def _action_plans(reader: Reader, list_: List, _since: date | None) -> Iterator[Block]:
    yield from by_status(reader, list_)
    yield from open_records(reader, _("Open action plans"), list_)


def _indicators(reader: Reader, list_: List, since: date | None) -> Iterator[Block]:
    return (against_targets if has_targets(list_) else _any_list)(reader, list_, since)


def _assessments(reader: Reader, list_: List, _since: date | None) -> Iterator[Block]:
    query = tree.Query(list_.name, order=_latest_first(reader, list_, "event"))
    return records(reader, capfirst(list_.plural), query)


def _objectives(reader: Reader, list_: List, _since: date | None) -> Iterator[Block]:
    yield from by_status(reader, list_)
    yield from records(reader, capfirst(list_.plural), tree.Query(list_.name))


def _risks(reader: Reader, list_: List, _since: date | None) -> Iterator[Block]:
    can_tell = reader.count(tree.Query(list_.name, OPEN)) is not None
    title, where = (_("Open risks"), OPEN) if can_tell else (capfirst(list_.plural), None)
    yield from risk_matrix.of(reader, title, where)
    for key in ("priority", "treatment_decision"):
        yield from breakdown(reader, title, list_, list_.columns[key], where)
    yield from open_records(reader, _("Open risks"), list_)
    yield from _off_target(reader, title, list_, where)


def _off_target(reader: Reader, title: str, list_: List, where: tree.Condition | None) -> Iterator[Block]:
    if has_targets(list_):
        columns = [column for column in map(list_.role, ("status", "actual", "target", "owner")) if column]
        query = tree.Query(list_.name, tree.all_of(where, OFF_TARGET))
        yield from records(reader, titled(title, _("off target")), query, columns)


def _treatment_plans(reader: Reader, list_: List, _since: date | None) -> Iterator[Block]:
    yield from by_status(reader, list_)
    yield from open_records(reader, _("Open treatment plans"), list_)
    untreated = tree.All((OPEN, tree.Linked("treatment_plans.risk", "none")))
    yield from records(reader, _("Open risks with no treatment plan"), tree.Query("risks", untreated))


def _acceptances(reader: Reader, list_: List, _since: date | None) -> Iterator[Block]:
    return open_records(reader, _("Open risk acceptances"), list_)


def _isms_changes(reader: Reader, list_: List, _since: date | None) -> Iterator[Block]:
    return open_records(reader, _("ISMS changes to decide or carry out"), list_)


def _any_list(reader: Reader, list_: List, since: date | None) -> Iterator[Block]:
    name = capfirst(list_.plural)
    yield from by_status(reader, list_)
    yield from breakdown(reader, name, list_, list_.role("rank"))
    if has_targets(list_) and not list_.can_finish:
        yield from against_targets(reader, list_, since)
    else:
        yield from open_records(reader, titled(name, _("open")), list_)
        yield from _off_target(reader, name, list_, None)


def _latest_first(reader: Reader, list_: List, role: str) -> tree.Order | None:
    order = tree.Order(tree.Field(role), descending=True)
    with suppress(NotUnderstood):
        return reader.select(tree.Query(list_.name, order=order)).query.order
    return None


_EXHIBITS: dict[str, Callable[[Reader, List, date | None], Iterator[Block]]] = {
    "decisions": _decisions,
    "issues": _issues,
    "requirements": _requirements,
    "action_plans": _action_plans,
    "indicators": _indicators,
    "compliance_assessments": _assessments,
    "objectives": _objectives,
    "risks": _risks,
    "treatment_plans": _treatment_plans,
    "risk_acceptances": _acceptances,
    "isms_changes": _isms_changes,
}
