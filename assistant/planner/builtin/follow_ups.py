"""A question that refines the last answer: "only the overdue ones", "and their treatment plans?"."""

from collections.abc import Iterator
from typing import Any

from assistant.planner.builtin.binding import bind
from assistant.planner.builtin.meaning import Phrase, Role
from assistant.planner.builtin.rules.links import link_between
from assistant.planner.builtin.sentence import Target
from assistant.planner.builtin.steps import SHAPING, steps_of
from assistant.planner.builtin.subjects import said_subjects
from assistant.planner.plan import Step, steps_referred_to
from assistant.register.kinds import Kind
from assistant.tools.arguments import arguments_of
from assistant.tools.catalog import COMPLIANCE_SUMMARY, REGISTER_TOOLS, list_tool_name


def points_back(phrases: list[Phrase]) -> bool:
    """It starts with "and", names no kind, or has a pronoun before any."""
    kinds = (at for at, phrase in enumerate(phrases) if phrase.meaning.kinds or phrase.meaning.records)
    opening = phrases[: next(kinds, len(phrases))]
    return (
        phrases[0].has(Role.AND)
        or opening == phrases
        or any(phrase.has(Role.THEM, Role.THEIR) for phrase in opening)
    )


def follow_ups(phrases: list[Phrase], language: str, previous: list[Step]) -> Iterator[list[Step]]:
    *earlier, last = previous
    tool = REGISTER_TOOLS.get(last.tool)
    if tool is None:
        return
    said = [target for rivals in said_subjects(phrases, language) for target in rivals]
    refers = any(phrase.has(Role.THEM, Role.THEIR) for phrase in phrases)
    own = next((target for target in said if target.kind is tool.kind), None)
    has_link_words = any(phrase.has(Role.WITH, Role.WITHOUT, Role.BY) for phrase in phrases)

    if said and not own and refers and not has_link_words:
        for target in said:
            if (link := _link_to_earlier(target.kind, tool.kind, last)) and (
                step := _read(phrases, language, target)
            ):
                yield [*earlier, Step(tool=step.tool, arguments=step.arguments | link)]
    elif own or not said or has_link_words or points_back(phrases):
        pronouns = (at for at, phrase in enumerate(phrases) if phrase.has(Role.THEM))
        subject = own or Target(tool.kind, next(pronouns, -1))
        if (step := _read(phrases, language, subject)) and (step.arguments or refers):
            arguments = _refined(tool.kind, last.arguments, step.arguments)
            stays = last.tool == COMPLIANCE_SUMMARY and arguments.keys() <= tool.arguments.keys()
            name = (
                COMPLIANCE_SUMMARY if stays or step.tool == COMPLIANCE_SUMMARY else list_tool_name(tool.kind)
            )
            yield [*(earlier if steps_referred_to(arguments) else []), Step(tool=name, arguments=arguments)]


def _read(phrases: list[Phrase], language: str, subject: Target) -> Step | None:
    if not (sentence := bind(phrases, language, subject)):
        return None
    if any(not phrase.has(Role.THEM) for phrase in sentence.leftover):
        return None
    steps = steps_of(sentence)
    return steps[0] if steps and len(steps) == 1 else None


def _refined(kind: Kind, old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    """What is said anew about a column replaces what was said of it; the rest stays."""
    known = arguments_of(kind)
    replaced = {known[name].column for name in new if not name.endswith("_not")} - {None}
    kept = {
        name: value
        for name, value in old.items()
        if name in known and known[name].column not in replaced and name != "show"
    }
    added = {name for name in new if name.endswith("_not") or name in ("empty", "filled", "has", "lacks")}
    merged = kept | new | {name: list(dict.fromkeys([*kept.get(name, []), *new[name]])) for name in added}
    if "show" in new and merged.keys() & {"limit", "reference", "id"}:
        merged.pop("group_by", None)
    return merged


def _link_to_earlier(kind: Kind, earlier: Kind, last: Step) -> dict[str, Any] | None:
    if "limit" in last.arguments:
        return None
    filters = {name: value for name, value in last.arguments.items() if name not in SHAPING}
    if (link := link_between(kind, earlier)) and link.name != "scope":
        return {f"{link.name}_where": filters} if filters else {"filled": [link.name]}
    if earlier.name in kind.incoming:
        return {f"has_{earlier.name}": filters} if filters else {"has": [earlier.name]}
    return None
