"""Every phrase that the planner knows without looking at the register's records."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from assistant.planner.builtin import grammar
from assistant.planner.builtin.meaning import Meaning
from assistant.planner.builtin.roles import Role
from assistant.planner.builtin.tokens import Keys, key_of, keys_of, split
from assistant.register import words
from assistant.register.kinds import KINDS, Kind, Type
from assistant.register.words import LANGUAGES

LONGEST_PHRASE = 7

Lexicon = dict[Keys, Meaning]


@cache
def lexicon(language: str) -> Lexicon:
    """People mix languages, so the register's words in the other one count too, where they are free."""
    found: Lexicon = {}
    for other in LANGUAGES:
        found |= _register_words(other)
    own = dict(_register_words(language))
    for role, phrases in grammar.load(language)["roles"].items():
        for keys in map(keys_of, phrases):
            own[keys] = own.get(keys, Meaning()) | Meaning(roles=[Role(role)])
    negators = {keys_of(word) for word in grammar.load(language)["roles"][Role.NOT]}
    for keys, meaning in _register_words(language).items():
        rest = own.get(keys[1:], Meaning())
        if keys[:1] in negators and (
            opposites := [v for v in meaning.values if v[0] not in dict(rest.values)]
        ):
            own[keys[1:]] = rest | Meaning(opposites=opposites)
    return found | own


@cache
def _register_words(language: str) -> Lexicon:
    found: Lexicon = defaultdict(Meaning)
    labels = set()
    for name, meaning, is_label in _entries(language):
        keys = keys_of(name)
        # "Closed" is the status of that name, where there is one, and only elsewhere a synonym.
        column = meaning.values[0][0] if meaning.values else None
        if is_label:
            labels.add((keys, column))
        if is_label or (keys, column) not in labels:
            found[keys] |= meaning
    return dict(found)


def _entries(language: str) -> Iterator[tuple[str, Meaning, bool]]:
    for kind in KINDS.values():
        yield from ((name, Meaning(kinds=[kind]), False) for name in words.kind_names(kind, language))
        for column in kind.columns.values():
            if column.type is not Type.LINK or column.target is kind:
                yield from (
                    (name, Meaning(columns=[column]), False) for name in words.column_names(column, language)
                )
            names = {value: words.value_names(column, value, language) for value in column.values}
            yield from ((said[0], Meaning(values=[(column, value)]), True) for value, said in names.items())
            for value, said in names.items():
                yield from ((name, Meaning(values=[(column, value)]), False) for name in said[1:])


def _phrases(language: str) -> list[str]:
    data = grammar.load(language)
    of_grammar = (phrase for table in ("roles", "time") for group in data[table].values() for phrase in group)
    return [*(name for name, _, _ in _entries(language)), *of_grammar]


@cache
def known_words(language: str) -> dict[str, str]:
    """Each word of each phrase of one language, by its key."""
    return {key_of(word): word.lower() for phrase in reversed(_phrases(language)) for word in split(phrase)}


@cache
def _known_phrases(language: str) -> frozenset[Keys]:
    return frozenset(map(keys_of, _phrases(language)))


def _spans(keys: Keys) -> Iterator[range]:
    for start in range(len(keys)):
        yield from (range(start, end + 1) for end in range(start, min(start + LONGEST_PHRASE, len(keys))))


def detect_language(text: str, default: str = LANGUAGES[0]) -> str:
    """The language whose phrases cover more of the words."""
    keys = keys_of(text)

    def covered(language: str) -> int:
        known = _known_phrases(language)
        return len({at for span in _spans(keys) if keys[span.start : span.stop] in known for at in span})

    return max(LANGUAGES, key=lambda language: (covered(language), language == default))


def says_a_status(text: str, kind: Kind) -> bool:
    keys, known = keys_of(text), lexicon(detect_language(text))
    return any(
        {Role.OPEN, Role.FINISHED}.intersection(meaning.roles)
        or any(column is kind.columns.get("status") for column, _ in meaning.values)
        for span in _spans(keys)
        if (meaning := known.get(keys[span.start : span.stop]))
    )
