"""Which kind of record a question asks for."""

from collections.abc import Iterator

from assistant.planner.builtin.meaning import Fit, Phrase
from assistant.planner.builtin.roles import Role
from assistant.planner.builtin.rules.names import kind_word_of
from assistant.planner.builtin.sentence import Sentence, Target, has, is_plural
from assistant.register.kinds import KINDS


def subjects(phrases: list[Phrase], language: str) -> Iterator[list[Target]]:
    """The likeliest first. Rivals for one phrase, as for "assets", come together."""
    yield from said_subjects(phrases, language)
    says_a_kind = any(phrase.meaning.kinds and not phrase.is_soft for phrase in phrases)
    for at, phrase in enumerate(phrases):
        if not phrase.is_soft:
            yield from _named_subjects(phrases, at, says_a_kind)
        # Only requirements can be "non-compliant", so that need not be said.
        kinds = {column.kind for column, _ in phrase.meaning.values}
        if (
            len(kinds) == 1
            and phrase.meaning.values[0][0].name == "status"
            and not phrase.is_soft
            and not says_a_kind
        ):
            yield [Target(kinds.pop(), len(phrases))]
        if phrase.has(Role.RATE):
            yield [Target(KINDS["frameworks"], len(phrases))]


def said_subjects(phrases: list[Phrase], language: str) -> Iterator[list[Target]]:
    unbound = Sentence(phrases, language, Target(KINDS["scopes"], -1))
    names = unbound.free(lambda phrase: phrase.meaning.records and not phrase.is_soft)
    labels = {kind_word_of(unbound, at) for at in names}

    def unlikeliness(at: int) -> tuple[bool, ...]:
        following = next((phrase for phrase in phrases[at + 1 :] if not phrase.has(Role.ARTICLE)), None)
        is_modifier = language == "en" and bool(following and following.meaning.kinds)  # "supplier risks"
        is_label = at in labels and not is_plural(phrases[at], language)  # "the supplier Labtessa"
        is_grouping = unbound.next_to(at, -1, has(Role.BY))
        is_asked = unbound.beside(at, -1, has(Role.WHICH, Role.COUNT)) is not None
        return is_modifier, is_label, is_grouping, not is_asked

    for at in sorted(unbound.free(lambda phrase: phrase.meaning.kinds), key=unlikeliness):
        is_singular = not (is_plural(phrases[at], language) or phrases[at].has(Role.DIRECT))
        yield [Target(kind, at, is_singular) for kind in phrases[at].meaning.kinds]


def _named_subjects(phrases: list[Phrase], at: int, says_a_kind: bool) -> Iterator[list[Target]]:
    records = phrases[at].meaning.records
    yield [Target(named.kind, at, is_singular=True) for named in records if named.fit is Fit.FULL]
    # Part of a title is the subject only if nothing else is asked for.
    if not says_a_kind:
        yield [Target(named.kind, at, is_singular=True) for named in records if named.fit is Fit.STRONG]
    # "The latest phishing click rate" is one of that indicator's measurements.
    indicators = (named for named in records if named.kind.name == "indicators")
    if any(named.fit > Fit.WEAK and len(named.references) == 1 for named in indicators):
        yield [Target(KINDS["measurements"], len(phrases), is_singular=True)]
