"""From one cut of a question to the steps of a plan."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from assistant.planner.builtin.meaning import Fit, Phrase, Role
from assistant.planner.builtin.rules import choices, columns, dates, links, names, numbers, people, ranking
from assistant.planner.builtin.sentence import Sentence, Target, Unbindable, has, is_plural
from assistant.planner.plan import Step
from assistant.register.kinds import KINDS, Kind
from assistant.tools.arguments import arguments_of
from assistant.tools.catalog import COMPLIANCE_SUMMARY, list_tool_name

# A rule sees only what the earlier ones left: "50% done" and "held in May" are gone before statuses are read.
_RULES = (
    names.bind_kind_words,
    links.bind_linked_kinds,
    dates.bind_durations,
    numbers.bind_numbers,
    dates.bind_periods,
    dates.bind_past_dates,
    ranking.bind_superlatives,
    choices.bind_values,
    choices.bind_states,
    people.bind_people,
    names.bind_names,
    columns.bind_blanks,
    ranking.bind_sorting,
    columns.bind_groups,
    columns.bind_asked,
    ranking.bind_plain_limit,
)
SHAPING = {"order_by", "group_by", "show", "limit"}


def subjects(phrases: list[Phrase], language: str) -> Iterator[list[Target]]:
    """What the question may be about, the likeliest first. Rivals for one phrase come together."""
    blank = Sentence(phrases, language, Target(KINDS["scopes"], -1))
    named = [at for at, phrase in enumerate(phrases) if phrase.meaning.records and not phrase.is_soft]
    labels = {names.kind_word_of(blank, at) for at in named}

    def unlikeliness(at: int) -> tuple[bool, ...]:
        is_label = at in labels and not is_plural(phrases[at], language)
        is_asked = blank.beside(at, -1, has(Role.WHICH, Role.COUNT)) is not None
        head = blank.gather(
            at, 1, kind=lambda phrase: phrase.meaning.kinds, joint=lambda p: not p.has(Role.ARTICLE)
        )
        is_modifier = language == "en" and head.get("kind", len(phrases)) < head.get("joint", len(phrases))
        is_grouping = blank.next_to(at, -1, has(Role.BY))
        return is_modifier, is_label, is_grouping, not is_asked

    for at in sorted(blank.free(lambda phrase: phrase.meaning.kinds), key=unlikeliness):
        yield [Target(kind, at, not is_plural(phrases[at], language)) for kind in phrases[at].meaning.kinds]
    for at in named:
        for fit in (Fit.FULL, Fit.STRONG):
            kinds = [record.kind for record in phrases[at].meaning.records if record.fit is fit]
            yield [Target(kind, at, is_singular=True) for kind in kinds]
        # "The latest phishing click rate" is one of that indicator's measurements.
        if any(
            record.kind.name == "indicators" and record.fit > Fit.WEAK and len(record.references) == 1
            for record in phrases[at].meaning.records
        ):
            yield [Target(KINDS["measurements"], len(phrases), is_singular=True)]


def bind(phrases: list[Phrase], language: str, subject: Target) -> Sentence | None:
    """None if the cut cannot be read with this subject. Words may still be left over."""
    sentence = Sentence(phrases, language, subject)
    if 0 <= subject.at < len(phrases) and not any(
        n.kind is subject.kind for n in phrases[subject.at].meaning.records
    ):
        sentence.take(subject.at)
    with suppress(Unbindable):
        for rule in _RULES:
            rule(sentence)
        _take_remarks(sentence)
        return sentence
    return None


def _take_remarks(sentence: Sentence) -> None:
    """Words that add nothing, once the rest is known."""
    subject = sentence.subject
    if subject.kind.name != "requirements" or subject.arguments.keys() & {"reference", "framework"}:
        leads_on = (at for at in sentence.free(has(Role.ABOUT)) if at < max(sentence.taken, default=0))
        sentence.take(*(sentence.free(has(Role.ABOUT)) if "reference" in subject.arguments else leads_on))
    # "The overdue ones" needs something said before it in this very question.
    sentence.take(*(at for at in sentence.free(has(Role.THEM)) if at > subject.at or subject.arguments))
    sentence.take(*(at for at in sentence.free(has(Role.BY)) if "group_by" in subject.arguments))


def steps_of(sentence: Sentence) -> list[Step] | None:
    steps: list[Step] = []
    subject = sentence.subject
    try:
        for target in reversed(sentence.linked):
            _fold_into_host(target, steps)
    except Unbindable:
        return None
    if sentence.asks_rate:
        return [Step(tool=COMPLIANCE_SUMMARY, arguments=subject.arguments)]
    return [
        *steps,
        Step(tool=list_tool_name(subject.kind), arguments=_as_lookup(subject.kind, subject.arguments)),
    ]


def _fold_into_host(target: Target, steps: list[Step]) -> None:
    host, arguments = target.host, dict(target.arguments)
    assert host
    if arguments.keys() & SHAPING:
        if arguments.get("limit") != 1 or "group_by" in arguments:
            raise Unbindable
        steps.append(Step(tool=list_tool_name(target.kind), arguments=arguments))
        arguments = {"id": f"${len(steps)}.id"}
    link = links.link_between(host.kind, target.kind)
    if link is None:
        verb = "lacks" if target.is_negated else "has"
        host.set(f"{verb}_{target.kind.name}", arguments) if arguments else host.add(verb, target.kind.name)
    elif not arguments:
        host.add("empty" if target.is_negated else "filled", link.name)
    elif arguments.keys() == {"reference"}:
        host.set(link.name + "_not" * target.is_negated, arguments["reference"])
    elif target.is_negated or (link.name == "scope" and "id" not in arguments):
        raise Unbindable
    elif "id" in arguments:
        host.set(f"{link.name}_id", arguments["id"])
    else:
        host.set(f"{link.name}_where", arguments)


def _as_lookup(kind: Kind, arguments: dict[str, Any]) -> dict[str, Any]:
    """ "Is RISK-3 critical?" is answered with its priority, whichever it is."""
    if len(arguments.get("reference", [])) != 1:
        return arguments
    states: dict[str, Any] = {"open": ["status"], "overdue": ["status", kind.due], "expired": [kind.expiry]}
    kept, shown = {}, list(arguments.get("show", []))
    for name, value in arguments.items():
        column = arguments_of(kind)[name].column
        if name in states or name in ("empty", "filled"):
            shown += states.get(name, value)
        elif column and column.kind is kind and name != "reference" and not isinstance(value, dict):
            shown.append(column.name)
        else:
            kept[name] = value
    return kept | ({"show": list(dict.fromkeys(shown))} if shown else {})
