"""The local sentence: written from the results alone, so it cannot be wrong about them."""

from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.utils.translation import ngettext, pgettext

from assistant.planner.plan import Step, parent_steps
from assistant.query.results import Card, Fact, Result
from assistant.register.display import format_number
from assistant.register.kinds import KINDS, Kind
from assistant.tools.catalog import COMPLIANCE_SUMMARY, SEMANTIC_SEARCH
from assistant.tools.compliance import RATE

_GROUPS_SAID = 8
_LONGEST_TEXT = 240


def local_sentence(steps: list[Step], results: list[Result]) -> str:
    parents = parent_steps(steps)
    asked = (result for number, result in enumerate(results, 1) if number not in parents and not result.error)
    return " ".join(_describe(result, KINDS[result.kind or ""]) for result in asked)


def _describe(result: Result, kind: Kind) -> str:
    arguments = result.arguments
    if not result.total:
        return _none(result, kind)
    if result.tool == COMPLIANCE_SUMMARY:
        return " ".join(_with_facts(card, [RATE]) for card in result.records)
    if result.tool == SEMANTIC_SEARCH:
        return _("Nearest in meaning: {records}.").format(records="; ".join(map(_name, result.records[:3])))
    if "group_by" in arguments and result.total > 1:
        return _grouped(result, kind)
    if result.total == 1 and (arguments.keys() & {"reference", "id", "show"}):
        return _with_facts(result.records[0], arguments.get("show"))
    if "order_by" in arguments:
        return f"{_counted(result, kind)} {_ranked(result, kind)}"
    if "show" in arguments:
        return " ".join(
            [_counted(result, kind), *(_with_facts(card, arguments["show"]) for card in result.records)]
        )
    if result.total == 1:
        return f"{_counted(result, kind)} {_with_facts(result.records[0], None)}"
    return _counted(result, kind)


def _conditions(result: Result) -> str:
    shaping = {chip.text for chip in result.chips if chip.argument in ("order_by", "group_by")}
    return "; ".join(_lower_first(text) for text in result.reading if text not in shaping)


def _none(result: Result, kind: Kind) -> str:
    none = pgettext("feminine", "No {kind}") if kind.is_feminine else pgettext("masculine", "No {kind}")
    subject = none.format(kind=kind.singular)
    if conditions := _conditions(result):
        return _("{none} matches ({conditions}).").format(none=subject, conditions=conditions)
    return _("{none} is in the register that you can see.").format(none=subject)


def _counted(result: Result, kind: Kind) -> str:
    records = _number_of(result.total, kind)
    if conditions := _conditions(result):
        pattern = ngettext(
            "{records} matches ({conditions}).", "{records} match ({conditions}).", result.total
        )
        return pattern.format(records=records, conditions=conditions)
    return ngettext("There is {records}.", "There are {records}.", result.total).format(records=records)


def _number_of(count: int, kind: Kind) -> str:
    return f"{format_number(count)} {kind.singular if count == 1 else kind.plural}"


def _grouped(result: Result, kind: Kind) -> str:
    counts = [f"{group.label} ({format_number(group.count)})" for group in result.groups[:_GROUPS_SAID]]
    if len(result.groups) > _GROUPS_SAID:
        counts.append(_("{count} more").format(count=len(result.groups) - _GROUPS_SAID))
    heading = next(chip.text for chip in result.chips if chip.argument == "group_by")
    return _("{counted} {heading}: {items}.").format(
        counted=_counted(result, kind), heading=heading, items=", ".join(counts)
    )


def _ranked(result: Result, kind: Kind) -> str:
    names = [result.arguments["order_by"].lstrip("-"), kind.rank or "", *result.arguments.get("show", [])]
    items: list[str] = []
    for card in result.records[: result.arguments.get("limit", 1)]:
        values = ", ".join(_text(fact) for fact in _facts(card, names))
        name = card.reference if items else _name(card)
        items.append(f"{name} ({values})" if values else name)
    heading = next(chip.text for chip in result.chips if chip.argument == "order_by")
    return _("{heading}: {items}.").format(heading=heading, items="; ".join(items))


def _with_facts(card: Card, names: list[str] | None) -> str:
    facts = _facts(card, names or []) or card.facts
    said = [
        _("{label} is {value}").format(label=_lower_first(fact.label), value=_text(fact)) for fact in facts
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
    return _("{reference} “{title}”").format(reference=card.number or card.reference, title=card.title)


def _lower_first(text: str) -> str:
    return text if text[:2].isupper() else text[:1].lower() + text[1:]
