"""For a word that names nothing, the owner's word that means the same."""

from dataclasses import dataclass, field

from assistant.planner.builtin.context import Context
from assistant.planner.builtin.lexicon import PARTICIPLES
from assistant.planner.builtin.spans.all import Spans
from assistant.planner.builtin.spelling import is_real_word
from assistant.planner.builtin.vocabulary import words_of
from assistant.register.column_types import CHOICE
from assistant.search.near_words import nearest_words

_TRANSLATES, _RESEMBLES = 0.88, 0.80
_MOST_UNKNOWN, _MOST_KNOWN, _MOST_CHOICES, _SHORTEST = 2, 600, 15, 4


@dataclass(frozen=True)
class Glosses:
    meant: dict[str, str] = field(default_factory=dict)
    """By each unknown word, or empty."""
    are_translations: bool = False
    """Within a language, near words are often not the same: "drivers" and "carriers"."""


def glosses_of(spans: Spans) -> Glosses:
    context = spans.context
    unknown = list(dict.fromkeys(context.tokens[at].text for at in spans.unknown))
    are_words = all(len(word) >= _SHORTEST and is_real_word(word, [context.language]) for word in unknown)
    if not (context.can_embed and 0 < len(unknown) <= _MOST_UNKNOWN and are_words):
        return Glosses()
    nearest = nearest_words(unknown, _words_of_names(context))
    if not nearest or any(cosine < _RESEMBLES for _word, cosine in nearest.values()):
        return Glosses()
    return Glosses(
        {said: word for said, (word, _cosine) in nearest.items()},
        all(
            cosine >= _TRANSLATES and _could_translate(said, word, context.language)
            for said, (word, cosine) in nearest.items()
        ),
    )


def _could_translate(said: str, word: str, language: str) -> bool:
    """ "Réparés" selects records, and the "repair" of `Repair Cost` does not."""
    is_foreign = is_real_word(word) and not is_real_word(word, [language])
    return is_foreign and said.lower().endswith(PARTICIPLES) == word.endswith(PARTICIPLES)


def _words_of_names(context: Context) -> tuple[str, ...]:
    """The owner's own. askgrc knows its built-in names in both languages."""
    own = [each for list_ in context.filled for each in list_.columns.values() if not each.declared]
    names = [*(list_.title for list_ in context.filled), *(column.heading for column in own)]
    choices = (column for column in own if column.type is CHOICE and len(column.values) <= _MOST_CHOICES)
    names += [each.text for column in choices for each in context.names.values(column) if each.text.isalpha()]
    found = {word.lower() for name in names for word in words_of(name) if word.isalpha()}
    words = tuple(sorted(word for word in found if len(word) >= _SHORTEST))
    return words if len(words) <= _MOST_KNOWN else ()
