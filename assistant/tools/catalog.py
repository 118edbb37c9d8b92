"""The tools over the register. All of them only read."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from assistant.register import words
from assistant.register.access import may_read
from assistant.register.kinds import KINDS, Kind
from assistant.register.models import Person
from assistant.tools.arguments import Argument, Schema, arguments_of
from assistant.tools.compliance import summarise_frameworks
from assistant.tools.errors import Denied, NotUnderstood
from assistant.tools.listing import list_records
from assistant.tools.results import Result
from assistant.tools.validation import validated

COMPLIANCE_SUMMARY = "get_framework_compliance_summary"
SEMANTIC_SEARCH = "semantic_search_requirements"

_LIST_NAMES = {
    "decisions": "list_management_review_decisions",
    "treatment_plans": "list_risk_treatment_plans",
    "measurements": "list_indicator_measurements",
}
_GETTERS = {
    "get_management_review": "management_reviews",
    "get_risk": "risks",
    "get_action_plan": "action_plans",
    "get_requirement": "requirements",
}


@dataclass(frozen=True)
class Tool:
    name: str
    kind: Kind
    description: str
    arguments: Mapping[str, Argument]
    handler: Callable[[str, Kind, Person, dict[str, Any], int], Result] = list_records
    needs_one_of: tuple[str, ...] = ()

    @property
    def schema(self) -> Schema:
        properties = {name: argument.schema for name, argument in self.arguments.items()}
        return {"type": "object", "properties": properties, "additionalProperties": False}

    def run(self, person: Person, given: Any, max_records: int) -> Result:
        """Raises Denied or NotUnderstood."""
        if not may_read(person, self.kind):
            raise Denied
        arguments = validated(self.arguments, given)
        if self.needs_one_of and not arguments.keys() & self.needs_one_of:
            message = _("{tool} needs one of these arguments: {names}.")
            raise NotUnderstood(message.format(tool=self.name, names=", ".join(self.needs_one_of)))
        wanted = arguments.get("limit", max_records)
        result = self.handler(self.name, self.kind, person, arguments, min(wanted, max_records))
        if min(wanted, result.total) > max_records:
            result.notices.append(_("An answer shows {count} records at most.").format(count=max_records))
        return result


def list_tool_name(kind: Kind) -> str:
    return _LIST_NAMES.get(kind.name, f"list_{kind.name}")


def _tools() -> Iterator[Tool]:
    def only(kind: Kind, *names: str) -> dict[str, Argument]:
        return {name: arguments_of(kind)[name] for name in names}

    for kind in KINDS.values():
        description = f"Find, count, rank or group {words.kind_entry(kind, 'en')['many']}."
        yield Tool(list_tool_name(kind), kind, description, arguments_of(kind))
    for name, kind in ((name, KINDS[kind_name]) for name, kind_name in _GETTERS.items()):
        description = f"One {words.kind_entry(kind, 'en')['one']}, by its reference, number or title."
        yield Tool(
            name, kind, description, only(kind, "id", "reference", "show"), needs_one_of=("id", "reference")
        )
    frameworks = KINDS["frameworks"]
    description = "A framework's compliance rate, and its requirements counted by status."
    yield Tool(
        COMPLIANCE_SUMMARY, frameworks, description, only(frameworks, "id", "reference"), summarise_frameworks
    )


REGISTER_TOOLS = {tool.name: tool for tool in _tools()}
