"""The tools: `query`, `lists`, and the named ones, which are adapters to the query tree. All only read."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from django.utils.translation import gettext as _

from assistant.query import tree
from assistant.query.errors import NotUnderstood
from assistant.query.names import Names
from assistant.query.results import Result
from assistant.query.run import QUERY, run
from assistant.query.selection import Selection
from assistant.query.serial import from_json, json_schema, to_json
from assistant.register import words
from assistant.register.access import readable_lists, visible
from assistant.register.catalog import BUILT_IN
from assistant.register.kinds import KINDS
from assistant.register.lists import List
from assistant.register.models import Person
from assistant.tools.adapter import named_chips, query_of
from assistant.tools.arguments import OFFSET, TEXT, Argument, Schema, arguments_of
from assistant.tools.compliance import add_rates
from assistant.tools.describing import describe_list
from assistant.tools.validation import validated

COMPLIANCE_SUMMARY = "get_framework_compliance_summary"
SEMANTIC_SEARCH = "semantic_search_requirements"
LISTS = "lists"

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
_NARROWING = ("framework", "framework_not", "framework_id", "status", "status_not", "owner", "scope")
_OF_LISTS = {"list": Argument("list", TEXT)}
_PAGING = {"offset": Argument("offset", OFFSET)}


@dataclass(frozen=True)
class Tool:
    name: str
    description: str

    @property
    def schema(self) -> Schema:
        raise NotImplementedError

    def run(self, person: Person, given: Any, max_records: int) -> Result:
        """Raises Denied or NotUnderstood."""
        raise NotImplementedError


class QueryTool(Tool):
    @property
    def schema(self) -> Schema:
        schema = json_schema()
        return schema | {"properties": schema["properties"] | {"offset": OFFSET}}

    def run(self, person: Person, given: Any, max_records: int) -> Result:
        if not isinstance(given, dict):
            raise NotUnderstood(_("The arguments must be an object."))
        offset = validated(_PAGING, {"offset": given.get("offset")}).get("offset", 0)
        query = from_json({name: value for name, value in given.items() if name != "offset"})
        return run(Selection(person, query, may_embed=True), max_records, offset)


class ListsTool(Tool):
    @property
    def schema(self) -> Schema:
        return _schema(_OF_LISTS)

    def run(self, person: Person, given: Any, max_records: int) -> Result:
        arguments, names = validated(_OF_LISTS, given), Names(person)
        lists = [Names(person).list_named(arguments["list"])] if arguments else readable_lists(person)
        counts = {list_: visible(person, list_).count() for list_ in lists}
        described = [
            describe_list(names, list_, with_values=True) | {"records": count}
            for list_, count in counts.items()
            if count or arguments
        ]
        has_phi = visible(person, *lists).filter(is_phi=True).exists()
        return Result(tool=self.name, arguments=arguments, total=len(described), lists=described, phi=has_phi)


@dataclass(frozen=True)
class NamedTool(Tool):
    kind: str
    only: tuple[str, ...] = ()
    """The arguments of the list language that it takes, if not all."""
    needs_one_of: tuple[str, ...] = ()

    def arguments(self, list_: List) -> dict[str, Argument]:
        known = arguments_of(list_) | {"query": Argument("query", TEXT)}
        return {name: known[name] for name in self.only} if self.only else arguments_of(list_)

    @property
    def schema(self) -> Schema:
        return _schema(self.arguments(BUILT_IN[self.kind]))

    def run(self, person: Person, given: Any, max_records: int) -> Result:
        list_ = Names(person).list_named(self.kind)
        arguments = validated(self.arguments(list_), given)
        if self.needs_one_of and not arguments.keys() & self.needs_one_of:
            message = _("{tool} needs one of these arguments: {names}.")
            raise NotUnderstood(message.format(tool=self.name, names=", ".join(self.needs_one_of)))
        query = query_of(person, list_, arguments)
        if "query" in arguments:
            if not arguments["query"].strip():
                raise NotUnderstood(_("Name the topic to search for."), ["query"])
            query = replace(
                query, where=tree.all_of(tree.About(arguments["query"], said="query"), query.where)
            )
        selection = Selection(person, query, is_lenient=True, may_embed=True)
        wanted = arguments.get("limit", max_records)
        result = run(selection, min(wanted, max_records), arguments.get("offset", 0))
        result.tool, result.arguments, result.chips = self.name, arguments, named_chips(query, result.chips)
        if query.by and query.order:  # Here the order is the cards', which a tree with groups cannot say.
            result.query = to_json(replace(selection.asked, order=None))
        if min(wanted, result.total) > max_records:
            result.notices.append(_("An answer shows {count} records at most.").format(count=max_records))
        if self.name == COMPLIANCE_SUMMARY:
            add_rates(person, Names(person).list_named("requirements"), result)
        return result


def _schema(arguments: dict[str, Argument]) -> Schema:
    properties = {name: argument.schema for name, argument in arguments.items()}
    return {"type": "object", "properties": properties, "additionalProperties": False}


def list_tool_name(kind: str) -> str:
    return _LIST_NAMES.get(kind, f"list_{kind}")


def _tools() -> Iterator[Tool]:
    for kind in KINDS:
        description = f"Find, count, rank or group {words.kind_entry(kind, 'en')['many']}."
        yield NamedTool(list_tool_name(kind), description, kind)
    for name, kind in _GETTERS.items():
        description = f"One {words.kind_entry(kind, 'en')['one']}, by its reference, number or title."
        yield NamedTool(name, description, kind, ("id", "reference", "show"), ("id", "reference"))
    description = "A framework's compliance rate, and its requirements counted by status."
    yield NamedTool(COMPLIANCE_SUMMARY, description, "frameworks", ("id", "reference"))
    yield QueryTool(
        QUERY, "Filter, rank, group or compute on any list, own ones too. `lists` gives the names."
    )
    yield ListsTool(LISTS, "The lists that you may ask about, with their columns, values, states and links.")


REGISTER_TOOLS = {tool.name: tool for tool in _tools()}
SEMANTIC_TOOL = NamedTool(
    SEMANTIC_SEARCH,
    "The requirements closest in meaning to a topic, in any language. `query` is the topic alone.",
    "requirements",
    ("query", *_NARROWING, "limit", "offset"),
    ("query",),
)
