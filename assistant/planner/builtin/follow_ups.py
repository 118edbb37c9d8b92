"""A question that refines the last answer: "only the overdue ones", "and their treatment plans?"."""

from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from assistant.planner.builtin.binding import bind
from assistant.planner.builtin.meaning import Phrase
from assistant.planner.builtin.roles import Role
from assistant.planner.builtin.rules.links import link_between
from assistant.planner.builtin.sentence import Target
from assistant.planner.builtin.steps import SHAPING, steps_of
from assistant.planner.builtin.subjects import said_subjects
from assistant.planner.plan import Step, steps_referred_to
from assistant.register.kinds import Kind
from assistant.tools.arguments import arguments_of
from assistant.tools.catalog import COMPLIANCE_SUMMARY, SEMANTIC_SEARCH, Tool

_PRONOUNS = (Role.THEM, Role.THEIR)
_ACCUMULATING = ("empty", "filled", "has", "lacks")


def needs_the_last_answer(phrases: list[Phrase]) -> bool:
    """It has a pronoun, and names nothing that the pronoun could stand for."""
    return any(phrase.has(*_PRONOUNS) for phrase in phrases) and not any(map(_names_something, phrases))


def points_back(phrases: list[Phrase]) -> bool:
    opening = list(takewhile(lambda phrase: not _names_something(phrase), phrases))
    return opening == phrases or phrases[0].has(Role.AND) or any(phrase.has(*_PRONOUNS) for phrase in opening)


def _names_something(phrase: Phrase) -> bool:
    is_also_a_status = any(column.name == "status" for column, _ in phrase.meaning.values)  # "actifs"
    return bool(phrase.meaning.kinds or phrase.meaning.records) and not (phrase.is_soft or is_also_a_status)


def follow_ups(
    phrases: list[Phrase], language: str, previous: list[Step], tool: Tool
) -> Iterator[list[Step]]:
    """`tool` is that of the last step of `previous`."""
    *earlier, last = previous
    said = [target for rivals in said_subjects(phrases, language) for target in rivals]
    said = [target for target in said if _names_something(phrases[target.at])]
    own = next((target for target in said if target.kind is tool.kind), None)
    has_a_pronoun = any(phrase.has(*_PRONOUNS) for phrase in phrases)
    narrows = any(phrase.has(Role.WITH, Role.WITHOUT, Role.BY) for phrase in phrases)

    if said and not own and has_a_pronoun and not narrows:  # "and their treatment plans?"
        for target in said:
            link = _link_to_earlier(target.kind, tool.kind, last)
            if link and (step := _read(phrases, language, target)):
                yield [*earlier, Step(tool=step.tool, arguments=step.arguments | link)]
    elif points_back(phrases) or (narrows and not own):
        pronouns = (at for at, phrase in enumerate(phrases) if phrase.has(Role.THEM))
        step = _read(phrases, language, own or Target(tool.kind, next(pronouns, -1)))
        if step and (step.arguments or has_a_pronoun):
            arguments = _refined(tool.kind, last.arguments, step.arguments)
            stays = tool.name == SEMANTIC_SEARCH or (
                tool.name == COMPLIANCE_SUMMARY and "reference" in step.arguments
            )
            refined = Step(tool=tool.name if stays else step.tool, arguments=arguments)
            yield [*earlier, refined] if steps_referred_to(arguments) else [refined]


def _read(phrases: list[Phrase], language: str, subject: Target) -> Step | None:
    sentence = bind(phrases, language, subject)
    if not sentence or not all(phrase.has(Role.THEM) for phrase in sentence.leftover):
        return None
    steps = steps_of(sentence)
    return steps[0] if steps and len(steps) == 1 else None


def _refined(kind: Kind, old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    """What is said anew about a column replaces what was said of it. Exclusions add up."""
    columns = {name: argument.column for name, argument in arguments_of(kind).items()}
    adding = {name for name in new if name.endswith("_not") or name in _ACCUMULATING}
    replaced = {columns[name] for name in new.keys() - adding} - {None}
    kept = {
        name: value for name, value in old.items() if columns.get(name) not in replaced and name != "show"
    }
    merged = (
        kept | new | {name: list(dict.fromkeys([*_listed(kept.get(name)), *new[name]])) for name in adding}
    )
    if "show" in new and merged.keys() & {"limit", "reference", "id"}:
        merged.pop("group_by", None)
    return merged


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _link_to_earlier(kind: Kind, earlier: Kind, last: Step) -> dict[str, Any] | None:
    if "limit" in last.arguments or last.tool == SEMANTIC_SEARCH:
        return None  # the first few of a list are no filter
    filters = {name: value for name, value in last.arguments.items() if name not in SHAPING}
    if (link := link_between(kind, earlier)) and link.name != "scope":
        return {f"{link.name}_where": filters} if filters else {"filled": [link.name]}
    if earlier.name in kind.incoming:
        return {f"has_{earlier.name}": filters} if filters else {"has": [earlier.name]}
    return None
