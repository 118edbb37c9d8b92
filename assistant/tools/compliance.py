"""How far each framework is met."""

from collections import Counter, defaultdict
from typing import Any

from django.db.models import Count, QuerySet
from django.utils.translation import gettext as _

from assistant.register.display import format_percent
from assistant.register.kinds import KINDS, Kind
from assistant.register.models import Person
from assistant.tools.conditions import readable
from assistant.tools.groups import count_by
from assistant.tools.listing import list_records
from assistant.tools.results import Fact, Result

RATE = "compliance_rate"


def summarise_frameworks(
    tool: str, kind: Kind, person: Person, arguments: dict[str, Any], limit: int
) -> Result:
    result = list_records(tool, kind, person, arguments, limit)
    status = KINDS["requirements"].columns["status"]
    requirements = readable(person, status.kind).filter(framework__in=[card.id for card in result.records])
    result.phi |= requirements.filter(sensitivity_in_force="phi").exists()
    statuses = _status_counts(requirements)
    for card in result.records:
        card.facts.append(_rate(statuses[card.id]))
    if result.total == 1:
        result.groups = count_by(person, status, requirements, {"framework": [result.records[0].reference]})
    return result


def _status_counts(requirements: QuerySet[Any]) -> dict[str, Counter[str]]:
    rows = requirements.order_by().values_list("framework", "status").annotate(Count("pk"))
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for framework, status, count in rows:
        counts[str(framework)][status] = count
    return counts


def _rate(statuses: Counter[str]) -> Fact:
    label, applicable = _("Compliance rate"), statuses.total() - statuses["not_applicable"]
    if not applicable:
        return Fact(name=RATE, label=label, value=None, text=_("no applicable requirement"))
    rate = round(100 * statuses["compliant"] / applicable, 1)
    text = _("{rate} ({compliant} of {applicable})").format(
        rate=format_percent(rate), compliant=statuses["compliant"], applicable=applicable
    )
    return Fact(name=RATE, label=label, value=rate, text=text)
