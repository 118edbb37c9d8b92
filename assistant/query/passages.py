"""The part of a record's text that shows why a search found it."""

import re
from collections.abc import Sequence

from assistant.query import tree
from assistant.query.results import Card, Passage
from assistant.register.column_types import CHOICE, CHOICES, PROSE, TEXT
from assistant.register.kinds import SHEET
from assistant.register.lists import List
from assistant.register.models import Record
from assistant.register.text import fold, words
from assistant.search.inflections import forms
from assistant.search.thesaurus import phrase_of, terms_of

_LENGTH, _LEAD = 220, 60
_READ = 20_000
_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f])+")
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|\n+")


def add_passages(
    cards: Sequence[Card], records: Sequence[Record], list_: List, where: tree.Condition | None
) -> None:
    searches = [leaf for leaf in _affirmed(where) if isinstance(leaf, tree.Words | tree.About)]
    if not searches:
        return
    stems = {form: word for search in searches for word in _words_of(search) for form in forms(word)}
    is_by_meaning = any(isinstance(search, tree.About) for search in searches)
    for card, record in zip(cards, records, strict=False):
        card.passage = _passage(card, record, list_, stems, is_by_meaning)


def _affirmed(where: tree.Condition | None) -> list[tree.Condition]:
    if isinstance(where, tree.All | tree.AnyOf):
        return [leaf for part in where.of for leaf in _affirmed(part)]
    return [where] if where else []


def _words_of(search: tree.Words | tree.About) -> list[str]:
    if isinstance(search, tree.Words):
        return words(search.text)
    terms = () if search.like else terms_of(search.topic)
    others = (phrase_of(each) for term in terms for s in term.subjects for each in (*s.calling, *s.signs))
    return [*(word for term in terms for word in term.said), *(each[0] for each in others if not each[1:])]


def _passage(
    card: Card, record: Record, list_: List, stems: dict[str, str], is_by_meaning: bool
) -> Passage | None:
    """The sentence with the most of the words. Where only the meaning matched, the first one."""
    shown = {card.title, card.reference, *(fact.text for fact in card.facts)}
    columns = [
        each
        for type_ in (PROSE, TEXT, CHOICE, CHOICES)
        for each in list_.columns_of(type_)
        if each.key != SHEET
    ]
    sentences = [
        (column, sentence)
        for column in columns
        if (text := record.cells.get(column.key, "")) not in shown
        for sentence in _SENTENCE_END.split(text[:_READ])
        if sentence.strip()
    ]
    held = [
        len({stems[word] for word in words(sentence) if word in stems}) for _column, sentence in sentences
    ]
    if not sentences or not (max(held) or (is_by_meaning and sentences[0][0].type is PROSE)):
        return None
    column, sentence = sentences[held.index(max(held))]
    text = _excerpt(sentence, next(iter(_marks(sentence, stems)), (0, 0))[0])
    return Passage(label=column.label, text=text, marks=_marks(text, stems))


def _marks(text: str, stems: dict[str, str]) -> list[tuple[int, int]]:
    return [word.span() for word in _WORD.finditer(text) if fold(word[0]) in stems]


def _excerpt(sentence: str, at: int) -> str:
    if len(sentence) <= _LENGTH:
        return sentence
    start = sentence.rfind(" ", 0, max(at - _LEAD, 0)) + 1
    text = sentence[start : start + _LENGTH]
    is_cut = start + _LENGTH < len(sentence)
    return "…" * bool(start) + (text.rpartition(" ")[0] or text if is_cut else text) + "…" * is_cut
