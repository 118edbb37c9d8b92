"""Binding the phrases of one cut to the columns of a subject, rule by rule."""

from contextlib import suppress

from assistant.planner.builtin.meaning import Phrase
from assistant.planner.builtin.roles import Role
from assistant.planner.builtin.rules import (
    choices,
    columns,
    dates,
    links,
    names,
    numbers,
    people,
    ranking,
    sorting,
)
from assistant.planner.builtin.sentence import Sentence, Target, Unbindable, has
from assistant.register.kinds import Kind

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
    choices.bind_opposites,
    choices.bind_states,
    people.bind_people,
    names.bind_names,
    columns.bind_blanks,
    sorting.bind_sorting,
    columns.bind_groups,
    columns.bind_asked,
    ranking.bind_plain_limit,
)


def bind(phrases: list[Phrase], language: str, subject: Target) -> Sentence | None:
    """None if the cut cannot be read with this subject. Words may still be left over."""
    sentence = Sentence(phrases, language, subject)
    if 0 <= subject.at < len(phrases) and not _also_narrows(phrases[subject.at], subject.kind):
        sentence.take(subject.at)
    if sentence.says(Role.MOST, Role.LEAST):
        sentence.echo(*sentence.free(has(Role.EVER)))
    # A pronoun after the subject stands for it: "risks, except those that are closed".
    sentence.echo(*(at for at in sentence.free(has(Role.THEM)) if at > subject.at))
    sentence.echo(*(at for at in sentence.free(has(Role.GENERIC)) if _is_empty_noun(sentence, at)))
    with suppress(Unbindable):
        for rule in _RULES:
            rule(sentence)
        _take_remarks(sentence)
        return sentence
    return None


def _also_narrows(phrase: Phrase, kind: Kind) -> bool:
    """A name says both the kind and the record, and "hardware" both the kind and the type."""
    is_a_name = any(named.kind is kind for named in phrase.meaning.records)
    return is_a_name or kind.columns.get("type") in phrase.values_in(kind)


def _is_empty_noun(sentence: Sentence, at: int) -> bool:
    """It is in "risks in the register", but not in "suppliers that keep records"."""
    before = next((p for p in reversed(sentence.phrases[:at]) if not p.has(Role.ARTICLE)), None)
    is_an_object = before is not None and before.has(Role.WITH, Role.WITHOUT, Role.NOT, Role.FILLER)
    return at <= sentence.subject.at or not is_an_object


def _take_remarks(sentence: Sentence) -> None:
    """Words that add nothing, once the rest is known."""
    arguments, last_bound = sentence.subject.arguments, max(sentence.taken, default=0)
    may_be_a_topic = sentence.subject.kind.name == "requirements" and "framework" not in arguments
    for at in sentence.free(has(Role.ABOUT)):
        if "reference" in arguments or (at < last_bound and not may_be_a_topic):
            sentence.take(at)
    if any(sentence[at].has(Role.OR) for at in sentence.taken):
        sentence.take(next(sentence.free(has(Role.EITHER)), None))
    if arguments:
        sentence.take(*sentence.free(has(Role.THEM)))
    if "group_by" in arguments:
        sentence.take(*sentence.free(has(Role.BY)))
