"""The local sentence: written from the results alone, so it cannot be wrong about them."""

from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.utils.translation import ngettext, pgettext

from assistant.planner.plan import Step, parent_steps
from assistant.query.describe import lower_first
from assistant.query.results import Card, Fact, Figure, Group, Result
from assistant.register import catalog, words
from assistant.register.formats import format_number
from assistant.register.lists import List
from assistant.tools.catalog import COMPLIANCE_SUMMARY
from assistant.tools.compliance import RATE

_GROUPS_SAID = 8
_RECORDS_SAID = 5
_LONGEST_TEXT = 240


def local_sentence(steps: list[Step], results: list[Result]) -> str:
    parents, lists = parent_steps(steps), catalog.current()
    asked = [result for number, result in enumerate(results, 1) if number not in parents and not result.error]
    if len(asked) > 2:
        return _across(asked)
    return " ".join(_describe(result, lists[result.kind or ""]) for result in asked)


def _across(results: list[Result]) -> str:
    lists = catalog.current()
    found = [lists[result.kind or ""].counted(result.total) for result in results if result.total]
    if not found:
        return _("Nothing matches in any list ({conditions}).").format(conditions=_conditions(results[0]))
    return _("Found: {counts}.").format(counts=", ".join(found))


def _describe(result: Result, list_: List) -> str:
    query = result.query or {}
    if "test" in query:
        return _verdict(result, list_)
    if not result.total:
        return _none(result, list_)
    if result.tool == COMPLIANCE_SUMMARY:
        return " ".join(_with_facts(card, [RATE]) for card in result.records)
    if "'about'" in repr(query.get("where")):
        return _("Nearest in meaning: {records}.").format(records="; ".join(map(_name, result.records[:3])))
    if "by" in query and (result.total > 1 or result.figures):
        return _grouped(result, list_)
    if "order" in query and "per" not in query:
        return f"{_counted(result, list_)} {_ranked(result)}"
    if result.figures:
        return f"{_counted(result, list_)} {_figures(result.figures)}"
    if result.total == 1 and result.records:
        is_named = (
            result.arguments.keys() & {"reference", "id"}
            or query.get("where", {}).get("column") == "reference"
        )
        facts = _with_facts(result.records[0], query.get("show"))
        return facts if is_named else f"{_counted(result, list_)} {facts}"
    shown = (
        [_with_facts(card, query["show"]) for card in result.records[:_RECORDS_SAID]]
        if "show" in query
        else []
    )
    return " ".join([_counted(result, list_), *shown])


def _verdict(result: Result, list_: List) -> str:
    verdict = f"{result.figures[0].text}."
    if not result.total:
        return f"{verdict} {_none(result, list_)}"
    if result.total == 1 and result.records:
        return f"{verdict} {_with_facts(result.records[0], None)}"
    return " ".join(
        [verdict, _counted(result, list_), *([_figures(result.figures[1:])] if result.figures[1:] else [])]
    )


def _chip(result: Result, place: str) -> str:
    return next((chip.text for chip in result.chips if chip.place == place), "")


def _conditions(result: Result) -> str:
    said = [chip.text for chip in result.chips if chip.place.startswith(("where", "per", "having"))]
    if _chip(result, "per"):
        said.insert(-1, _chip(result, "order"))
    return "; ".join(map(lower_first, said if result.chips else result.reading))


def _none(result: Result, list_: List) -> str:
    is_feminine = words.kind_entry(list_.name).get("feminine")
    none = pgettext("feminine", "No {kind}") if is_feminine else pgettext("masculine", "No {kind}")
    subject = (
        none.format(kind=list_.singular)
        if list_.kind
        else _("No record of “{list}”").format(list=list_.title)
    )
    if conditions := _conditions(result):
        return _("{none} matches ({conditions}).").format(none=subject, conditions=conditions)
    return _("{none} is in the register that you can see.").format(none=subject)


def _counted(result: Result, list_: List) -> str:
    count = max(result.total, result.matching)
    records = list_.counted(count)
    if conditions := _conditions(result):
        pattern = ngettext("{records} matches ({conditions}).", "{records} match ({conditions}).", count)
        return pattern.format(records=records, conditions=conditions)
    return ngettext("There is {records}.", "There are {records}.", count).format(records=records)


def _figures(figures: list[Figure]) -> str:
    said = (f"{figure.text} ({figure.base})" if figure.base else figure.text for figure in figures)
    return " ".join(
        _("{heading}: {items}.").format(heading=f.label, items=text)
        for f, text in zip(figures, said, strict=True)
    )


def _grouped(result: Result, list_: List) -> str:
    def size(group: Group) -> str:
        return ", ".join(figure.text for figure in group.figures) or format_number(group.count)

    counts = [f"{group.label} ({size(group)})" for group in result.groups[:_GROUPS_SAID]]
    if len(result.groups) > _GROUPS_SAID:
        counts.append(_("{count} more").format(count=len(result.groups) - _GROUPS_SAID))
    heading = ", ".join(filter(None, [_chip(result, "by.0"), lower_first(_chip(result, "order"))]))
    groups = _("{heading}: {items}.").format(heading=heading, items=", ".join(counts) or _("none"))
    return " ".join(filter(None, [_counted(result, list_), _figures(result.figures), groups]))


def _ranked(result: Result) -> str:
    query = result.query or {}
    key = query["order"]["by"].get("column", "") if "via" not in query["order"]["by"] else ""
    items: list[str] = []
    for card in result.records[: min(query.get("limit") or result.arguments.get("limit", 1), 10)]:
        computed = [fact.name for fact in card.facts if fact.name.startswith("computed_")]
        values = ", ".join(_text(fact) for fact in _facts(card, [key, *computed, *query.get("show", [])]))
        name = card.reference if items else _name(card)
        items.append(f"{name} ({values})" if values else name)
    return _("{heading}: {items}.").format(heading=_chip(result, "order"), items="; ".join(items))


def _with_facts(card: Card, names: list[str] | None) -> str:
    facts = _facts(card, names or []) or card.facts
    said = [
        _("{label} is {value}").format(label=lower_first(fact.label), value=_text(fact)) for fact in facts
    ]
    return (
        _("{heading}: {items}.").format(heading=_name(card), items=", ".join(said))
        if said
        else f"{_name(card)}."
    )


def _facts(card: Card, names: list[str]) -> list[Fact]:
    return [fact for name in dict.fromkeys(names) for fact in card.facts if fact.name == name]


def _text(fact: Fact) -> str:
    return Truncator(fact.text.rstrip(".")).chars(_LONGEST_TEXT) or _("not set")


def _name(card: Card) -> str:
    reference = card.number or card.reference
    return (
        reference
        if reference == card.title
        else _("{reference} “{title}”").format(reference=reference, title=card.title)
    )
