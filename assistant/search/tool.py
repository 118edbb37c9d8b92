"""The `semantic_search_requirements` tool."""

from typing import Any

from django.db.models import F
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from assistant.register.kinds import KINDS, Kind
from assistant.register.models import Person
from assistant.search.search import nearest
from assistant.tools.addresses import list_url
from assistant.tools.arguments import TEXT, Argument, arguments_of
from assistant.tools.cards import cards
from assistant.tools.catalog import SEMANTIC_SEARCH, Tool
from assistant.tools.errors import NotUnderstood
from assistant.tools.results import Chip, Result
from assistant.tools.selection import select

MOST_MATCHES = 20
_NARROWING = ("framework", "framework_not", "framework_id", "status", "status_not", "owner", "scope", "limit")


def search_requirements(
    tool: str, kind: Kind, person: Person, arguments: dict[str, Any], limit: int
) -> Result:
    if not (query := arguments["query"].strip()):
        raise NotUnderstood(_("Name the topic to search for."), ["query"])
    selection = select(person, kind, arguments)
    matches = nearest(query, selection.records, person.username, max(limit, MOST_MATCHES))
    found = selection.records.filter(embedding__in=matches.embedding_ids).annotate(row=F("embedding"))
    records = sorted(found, key=lambda record: matches.embedding_ids.index(record.row))

    chips = [
        Chip(argument="query", text=_("Closest in meaning to “{query}”").format(query=query)),
        *selection.chips,
    ]
    result = Result(
        tool=tool,
        arguments=arguments,
        kind=kind.name,
        chips=chips,
        reading=[chip.text for chip in chips],
        total=len(records),
        url=list_url(kind, {"reference": [record.reference for record in records]}) if records else None,
        records=cards(person, kind, records[:limit]),
    )
    result.phi = selection.phi or any(card.phi for card in result.records)
    if count := matches.unindexed:
        notice = ngettext(
            "{count} requirement is not in the semantic index, and was not searched.",
            "{count} requirements are not in the semantic index, and were not searched.",
            count,
        )
        result.notices.append(notice.format(count=count))
    return result


_REQUIREMENTS = KINDS["requirements"]

SEMANTIC_TOOL = Tool(
    SEMANTIC_SEARCH,
    _REQUIREMENTS,
    "The requirements closest in meaning to a topic, in any language. `query` is the topic alone.",
    {"query": Argument("query", "query", TEXT)}
    | {name: arguments_of(_REQUIREMENTS)[name] for name in _NARROWING},
    search_requirements,
    needs_one_of=("query",),
)
