from dataclasses import dataclass

from assistant.query.results import Fact, Group
from assistant.register.models import Person, Record
from assistant.tools.catalog import COMPLIANCE_SUMMARY, REGISTER_TOOLS
from assistant.tools.compliance import RATE


@dataclass(frozen=True)
class Compliance:
    framework: Record
    rate: Fact
    groups: list[Group]
    """Its requirements, by status."""


def compliance_of(person: Person, framework: Record) -> Compliance:
    result = REGISTER_TOOLS[COMPLIANCE_SUMMARY].run(person, {"id": str(framework.pk)}, 1)
    rate = next(fact for fact in result.records[0].facts if fact.name == RATE)
    return Compliance(framework, rate, result.groups)
