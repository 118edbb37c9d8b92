"""What the model reads: instructions that never vary, then the lists in question, and the question."""

import json
from collections.abc import Iterator
from functools import partial
from typing import Any

from django.utils import timezone

from assistant.planner.builtin.reading import Parse
from assistant.planner.model.names import StandIns
from assistant.planner.plan import Step
from assistant.query.paths import hops
from assistant.register.lists import List
from assistant.tools.describing import describe_list

_MOST_LISTS = 8
_json = partial(json.dumps, ensure_ascii=False, separators=(",", ":"))

_INSTRUCTIONS = """\
You turn a question about a register of lists, in English or French, into read-only queries. Reply with JSON \
only: {"steps":[{"tool":"query","arguments":QUERY}],"small_talk":[]}. One step nearly always does; MAX_STEPS at most.

QUERY: {"list", "said", "where":CONDITION, "by":[VALUE, at most 2], "measures":[VALUE], "having":CONDITION, \
"test":CONDITION, "order":{"by":VALUE,"descending","said"}, "limit", "per":VALUE, "show":[column]}. Only "list" is needed.
A result always has its count. "by" groups; "order", "limit" and "having" then apply to the groups. "per" applies \
the limit within each group. "test" answers yes or no, by comparing aggregates. "list":"*" asks every list, by roles (owner, due).

CONDITION, by its "type":
all, any {"of":[CONDITION]}; not {"of":CONDITION}
among {"column","values":[...]}: values, people ("me" is the asker), or for a link, scope or reference, names of records
compare {"left":VALUE,"operator":"= != < <= > >=","right":VALUE}; empty {"column"}; starts {"column","text"}
is {"state"}: one of the list's states
words {"text"}: words of the record's text; about {"topic"}: requirements near in meaning
linked {"link","quantifier":"some|none|every","where":CONDITION}: link is a link column, or one of linked_from
within {"query":QUERY}: among the records of another query of the same list, such as its top five

VALUE, by its "type":
field {"column","via":[link column]}; constant {"value": number, "YYYY-MM-DD" or a ranked value}; today {"days","months"}
part {"part":"month|quarter|year","of":field}; difference {"left","right"}: in days, of dates
aggregate {"function":"count|distinct|sum|average|median|min|max|latest","of":VALUE,"where":CONDITION,"over":link}: \
of a group, or with "over", of the records linked to each record
share {"where":CONDITION,"among":CONDITION}: a percentage; overall {"of":aggregate}: of the whole list

Rules:
- Give the query, and each condition, grouping, measure and order, a "said": the exact words of the question that \
it stands for. The query's own has the words that name the list, and those for count, limit and show.
- Every word that could change the answer is in some "said". Put greetings and asides in "small_talk".
- Write a value or a name as the question types it. Copy stand-ins like "@1".
- Use every condition of the question, and no other. If the lists cannot answer it, or it asks for a change, an \
opinion or a forecast, reply {"steps":[],"small_talk":[]}. Never answer a nearby question.
- "Read as" is a parser's reading. Keep it if it is right.

Question: "Morning! Which 2 owners have the most objectives that got binned?"
{"steps":[{"tool":"query","arguments":{"list":"objectives","said":"2 objectives","where":{"type":"among",\
"said":"got binned","column":"status","values":["cancelled"]},"by":[{"type":"field","said":"owners","column":"owner"}],\
"order":{"said":"the most","by":{"type":"aggregate"},"descending":true},"limit":2}}],"small_talk":["Morning"]}

Question: "a-t-on un risque de niveau 12 ou plus sans plan ?"
{"steps":[{"tool":"query","arguments":{"list":"risks","said":"un risque","where":{"type":"all","of":[\
{"type":"compare","said":"niveau 12 ou plus","left":{"type":"field","column":"level"},"operator":">=","right":\
{"type":"constant","value":12}},{"type":"linked","said":"sans plan","link":"treatment_plans.risk","quantifier":"none"}]},\
"test":{"type":"compare","said":"a-t-on","left":{"type":"aggregate"},"operator":">","right":{"type":"constant","value":0}}}}],"small_talk":[]}"""


def instructions(max_steps: int) -> str:
    return _INSTRUCTIONS.replace("MAX_STEPS", str(max_steps))


def message(parse: Parse, stand_ins: StandIns, found: list[Step], previous: list[Step]) -> str:
    context = parse.context
    offered = _lists_in_question(parse)
    lines = [_signature(describe_list(context.names, list_, with_values=False)) for list_ in offered]
    if others := [list_.name for list_ in context.filled if list_ not in offered]:
        lines.append(f"Other lists: {', '.join(others)}")
    lines.append(f"Today: {timezone.localdate():%A %Y-%m-%d}")
    if not context.can_embed:
        lines.append('"about" is not available.')
    lines += [
        f"Previous query, which the question may edit: {_json(stand_ins.hidden(s.arguments))}"
        for s in previous[:1]
    ]
    if context.record:
        lines.append(f"On screen, among the {context.record.kind}: {_json(context.record.reference)}")
    lines += stand_ins.hints()
    lines += [
        f"Read as: {_json(stand_ins.hidden(step.arguments))}" for step in found[:2] if step.tool == "query"
    ]
    return "\n".join([*lines, f"Question: {_json(context.text)}"])


def _lists_in_question(parse: Parse) -> list[List]:
    """Those that its words point to most, and then their neighbours, so that fifty lists still make a short prompt."""
    context = parse.context
    leaves = parse.spans.leaves(widely=False)
    evidence = dict.fromkeys(context.lists, 0.0)
    for span in leaves:
        list_ = getattr(span.value, "list", None) or getattr(getattr(span.value, "column", None), "of", None)
        if list_ in evidence:
            evidence[list_] += (
                (span.end - span.start)
                * (3 if type(span.value).__name__ in ("Noun", "Rec") else 1)
                / max(span.cost, 10)
            )
    ranked = sorted((each for each in evidence if each in context.filled), key=lambda each: -evidence[each])
    linked = [
        hop.to
        for list_ in ranked[:2]
        for hop in hops(list_)
        if hop.to in context.filled and hop.link.key != "scope"
    ]
    return list(dict.fromkeys([*ranked[:4], *linked, *ranked]))[:_MOST_LISTS]


def _signature(described: dict[str, Any]) -> str:
    def parts(column: dict[str, Any]) -> Iterator[str]:
        yield column["name"]
        if (heading := column.get("heading", "")) and heading.lower().replace(" ", "_") != column["name"]:
            yield _json(heading)
        yield (
            f"→{column['target']}"
            if "target" in column
            else "|".join(column.get("values", ())) or column["type"]
        )
        yield from (word for word in ("ranked" * column.get("ranked", False), column.get("unit", "")) if word)
        yield from (f"({role})" for role in column.get("roles", ()) if role != column["name"])

    columns = "; ".join(" ".join(parts(column)) for column in described["columns"])
    extras = "".join(
        f" {name}: {', '.join(described[name])}." for name in ("states", "linked_from") if described[name]
    )
    return f"List {described['name']}: {columns}.{extras}"
