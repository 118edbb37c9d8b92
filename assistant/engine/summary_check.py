"""Whether a model's sentence says only what the results do. In doubt, the local one is used."""

import re

from assistant.engine.grounding import UUID
from assistant.engine.summary_figures import has_false_date, has_false_number, without_dates
from assistant.planner.builtin.spelling import is_real_word
from assistant.planner.builtin.tokens import key_of, keys_of
from assistant.planner.builtin.vocabulary import known_words
from assistant.query.results import Result
from assistant.register import words as vocabulary
from assistant.register.kinds import KINDS
from assistant.register.text import fold, words

LONGEST = 600

_MARKUP = re.compile(r"<[^\s\d=]|[`*{}\\]|^#|\]\(|&#?\w+;|://|\bwww\.|\w@\w")
_CODE = re.compile(r"(?<![\w.-])[^\W\d_][\w.-]*\d(?:[\w.-]*\w)?(?:\(\w+\))*|\b\w{2,}(?:\.[^\W\d]{2,})+")
_WORD = re.compile(r"(?P<opening>^\W*|[.!?]\s\W*)?(?P<word>[^\W\d_]{2,})")
_ACTS_AS_A_PERSON = re.compile(
    r" (owns|manages|leads|gere|pilote|(is|est) (the |its |le |la )?(owner|respons|manager|in charge))"
)
_NONE = re.compile(
    r"\b(none|nothing|nobody|zero|neither|no|aucune?s?|rien|nulle?s?|pas de?|n'y (en )?a pas"
    r"|(not|\w+n't|unable to|cannot) (\w+ )?(any|find|found|exists?)|pas (ete )?trouve\w*|n'existe)\b"
)
_LACKS = re.compile(r"\b(have|has|with|ont|a|ayant) (no|pas de?|aucune?)\b")


def fault_in(sentence: str, results: list[Result], language: str) -> str | None:
    """The sort of fault, which never quotes the sentence. The last result is the one asked for."""
    if (
        len(sentence) > LONGEST
        or not sentence.isprintable()
        or _MARKUP.search(sentence)
        or UUID.search(sentence)
    ):
        return "it is not one plain sentence"
    data = " ".join(_texts(results))
    text = _without_quotations(sentence, results)
    if not set(_CODE.findall(fold(text))) <= set(_CODE.findall(fold(data))):
        return "a reference is not in the data"
    text = _CODE.sub("…", text)
    if has_false_date(text, results):
        return "a date is not in the data"
    text = without_dates(text)
    if _has_false_name(text, set(words(data))):
        return "a name is not in the data"
    if _says_none(fold(text), results[-1]):
        return "it says that there is none"
    if _has_false_status(text, results, data):
        return "a status is not in the data"
    if has_false_number(fold(text), results, language):
        return "a number is not a true count or value"
    return None


def _texts(results: list[Result]) -> list[str]:
    texts = []
    for result in results:
        kind = KINDS[result.kind or ""]
        texts += [name for language in vocabulary.LANGUAGES for name in vocabulary.kind_names(kind, language)]
        texts += [*result.reading, *(group.label for group in result.groups)]
        for card in result.records:
            texts += [card.reference, card.number or "", card.title]
            texts += [f"{fact.label} {fact.text}" for fact in card.facts]
    return texts


def _without_quotations(sentence: str, results: list[Result]) -> str:
    """A title may hold figures or "no". One that says "no" is a quotation only beside its reference."""
    quotable = set()
    for card in (card for result in results for card in result.records):
        is_cited = card.reference in sentence or (card.number and card.number in sentence)
        for text in (card.title, *(fact.text for fact in card.facts)):
            is_wordy = len(re.findall(r"[^\W\d]{2,}", text)) > 1 and not text[0].isdigit()
            if is_wordy and (is_cited or not _NONE.search(fold(text))):
                quotable.add(text.rstrip("."))
        quotable |= {code for code in (card.reference, card.number) if code and not code.isdigit()}
    labels = {
        group.label for result in results for group in result.groups if not re.search(r"\d", group.label)
    }
    for text in sorted(quotable - labels, key=len, reverse=True):
        sentence = re.sub(rf"(?<![\w-]){re.escape(text)}(?![\w-]|\.\d)", "…", sentence, flags=re.IGNORECASE)
    return sentence


def _has_false_name(text: str, known: set[str]) -> bool:
    for match in _WORD.finditer(text):
        word = match["word"]
        if word[0].isupper() and fold(word) not in known:
            is_plain_opening = match["opening"] is not None and _is_ordinary(word)
            if not is_plain_opening or _ACTS_AS_A_PERSON.match(fold(text[match.end() :])):
                return True
    return False


def _has_false_status(text: str, results: list[Result], data: str) -> bool:
    """Saying that something is finished, when nothing is, would stop its owner from acting."""
    said, known = set(keys_of(text)), set(keys_of(data))
    for kind in {KINDS[result.kind or ""] for result in results}:
        labels = (set(keys_of(kind.columns["status"].value_label(status))) for status in kind.finished)
        if any(label <= said and not label <= known for label in labels):
            return True
    return False


def _is_ordinary(word: str) -> bool:
    """The dictionary is slow to load, and most sentences do without it."""
    if any(key_of(word) in known_words(language) for language in vocabulary.LANGUAGES):
        return True
    return is_real_word(word)


def _says_none(text: str, result: Result) -> bool:
    """A sentence like "12 risks have no owner" is let through, if that is the filter and 12 the total."""
    is_about_a_lack = any(name.startswith(("empty", "lacks")) for name in result.arguments)
    if is_about_a_lack and str(result.total) in words(text):
        text = _LACKS.sub("", text)
    return bool(_NONE.search(text))
