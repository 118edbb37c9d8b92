"""How far each framework is met."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from django.db.models import Count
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
    statuses = _status_counts(person, (card.id for card in result.records))
    for card in result.records:
        card.facts.append(_rate(statuses[card.id]))
    if result.total == 1:
        framework, status = result.records[0], KINDS["requirements"].columns["status"]
        requirements = readable(person, status.kind).filter(framework=framework.id)
        result.groups = count_by(person, status, requirements, {"framework": [framework.reference]})
    return result


def _status_counts(person: Person, framework_ids: Iterable[str]) -> dict[str, Counter[str]]:
    requirements = (
        readable(person, KINDS["requirements"]).filter(framework__in=list(framework_ids)).order_by()
    )
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for framework, status, count in requirements.values_list("framework", "status").annotate(Count("pk")):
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
