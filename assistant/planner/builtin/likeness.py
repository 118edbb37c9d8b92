"""How near a word of a question is to a word of a name."""

from collections import defaultdict
from functools import cache, lru_cache

from assistant.planner.builtin import words
from assistant.planner.builtin.lexicon import stem
from assistant.planner.builtin.tokens import Keys, key_of, keys_of
from assistant.register.text import fold, name_key
from assistant.register.words import LANGUAGES

SAME, OTHER_FORM, SYNONYM, LOOK_ALIKE = 0, 2, 5, 6
_LOOK_ALIKE_LETTERS = 6
_VERB_ENDINGS = ("ing", "ed", "ent", "ant", "er", "ait")


@cache
def _groups() -> dict[str, set[int]]:
    found = defaultdict(set)
    for number, group in enumerate(words.load("concepts")["groups"]):
        for word in group.split():
            found[key_of(word)].add(number)
    return found


@lru_cache(maxsize=100_000)
def senses(word: str) -> dict[object, int]:
    """Two words are alike if they share a sense, at the dearer of its two costs."""
    key, folded = key_of(word), fold(word)
    found: dict[object, int] = {key: SAME}
    if not word.isalpha():
        return {"".join(filter(str.isalnum, folded)) or folded: SAME}
    stems = {stem(word, language) for language in LANGUAGES} if len(word) > 3 else set()
    found |= {("stem", each): OTHER_FORM for each in stems if len(each) > 3}
    bare = [
        key.removesuffix(ending) + e for ending in _VERB_ENDINGS for e in ("", "e") if key.endswith(ending)
    ]
    groups = _groups().get(key) or {
        group for form in bare if len(form) > 2 for group in _groups().get(key_of(form), ())
    }
    found |= dict.fromkeys(groups, SYNONYM)
    if len(folded) >= _LOOK_ALIKE_LETTERS + 1 or (len(folded) == _LOOK_ALIKE_LETTERS and not groups):
        found["like", folded.replace("qu", "c").replace("y", "i")[:_LOOK_ALIKE_LETTERS]] = LOOK_ALIKE
    return found


def synonyms(word: str) -> list[str]:
    groups = words.load("concepts")["groups"]
    return [each for number in sorted(_groups().get(key_of(word), ())) for each in groups[number].split()]


@cache
def _phrases() -> dict[Keys, list[str]]:
    groups = (group.split("|") for group in words.load("concepts")["phrases"])
    return {
        keys_of(phrase): [each for each in group if each != phrase] for group in groups for phrase in group
    }


def other_phrases(said: tuple[str, ...]) -> list[str]:
    return _phrases().get(tuple(map(key_of, said)), [])


@cache
def listed(name: str) -> frozenset[str]:
    return frozenset(map(key_of, words.load("concepts")[name]))


def means(text: str, name: str) -> bool:
    """Whether some word of a heading is one of the listed concepts."""
    wanted = {
        sense
        for word in words.load("concepts")[name]
        for sense, cost in senses(word).items()
        if cost != LOOK_ALIKE
    }
    return any(wanted & senses(word).keys() for word in name_key(text).split())
