"""The records that a question names. They are looked up each time, so an edit invalidates nothing."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from operator import or_

from django.db.models import Q, QuerySet
from django.db.models.lookups import In

from assistant.planner.builtin import likeness, words
from assistant.planner.builtin.columns import is_naming
from assistant.planner.builtin.grammar import WORD, Span
from assistant.planner.builtin.index import Found, Index, Name
from assistant.planner.builtin.items import Rec, Val
from assistant.planner.builtin.tokens import Token, key_of
from assistant.planner.builtin.vocabulary import words_of
from assistant.register.catalog import Catalog
from assistant.register.column_types import TEXT
from assistant.register.models import Record
from assistant.register.storage import Stored
from assistant.register.text import fold, name_key, natural_key, value_key
from assistant.search.words import has_a_word_beginning

_PART_OF_A_TITLE = 14
_LONGEST_TITLE = 16
_LONGEST_NAME = 7
_TITLED_IN_SENTENCES = (
    "risks",
    "treatment_plans",
    "risk_acceptances",
    "action_plans",
    "requirements",
    "decisions",
)
_MOST_READ = 300
_MOST_NAMED = 12


def named_exactly(
    records: QuerySet[Record], catalog: Catalog, tokens: Sequence[Token], passable: Sequence[bool]
) -> Iterator[Span]:
    """By a reference, a requirement's number or a whole title."""
    codes, titles = defaultdict(list), defaultdict(list)
    for start, token in enumerate(tokens):
        if any(map(str.isdigit, token.text)):
            codes[natural_key(token.text)].append((start, start + 1))
            if start and tokens[start - 1].text.isalpha() and token.text.isdigit():  # risk 12
                codes[natural_key(f"{tokens[start - 1].text}-{token.text}")].append((start - 1, start + 1))
        for end in range(start + 1, min(start + _LONGEST_TITLE, len(tokens)) + 1):
            if not all(passable[start:end]):
                titles[name_key(" ".join(each.text for each in tokens[start:end]))].append((start, end))
    numbers = {
        value_key(t.text): at
        for at, t in enumerate(tokens)
        if any(map(str.isdigit, t.text)) and not t.text.isdigit()
    }
    found = defaultdict(list)
    for places, field in ((codes, "sort_key"), (titles, "title_key"))[0 if codes else 1 :]:
        named = records.filter(**{f"{field}__in": places}).order_by()
        for name, reference, key in named.values_list("list", "reference", field)[:_MOST_READ]:
            for place in places[key]:
                found[*place, name, field].append(reference)
    number = Stored("values", "number")
    numbered = records.filter(In(number, list(numbers)), list="requirements")
    for reference, key in numbered.values_list("reference", number) if numbers else ():
        found[numbers[key], numbers[key] + 1, "requirements", "number"].append(reference)
    for (start, end, name, field), references in found.items():
        is_a_number = end == start + 1 and tokens[start].text.isdigit()
        cost = WORD + (30 if is_a_number else 3 if field == "title_key" else 0)
        yield Span(start, end, Rec(catalog[name], tuple(sorted(references))), cost)


def named_in_part(
    records: QuerySet[Record],
    catalog: Catalog,
    tokens: Sequence[Token],
    passable: Sequence[bool],
    clues: Sequence[int],
) -> Iterator[Span]:
    """By some words of a title, or by all of a short text. `clues` are the words to look for."""
    beginnings = {
        fold(form)[: 6 if len(form) > 8 else 5]
        for at in clues
        for form in (tokens[at].text, *likeness.synonyms(tokens[at].text), *_spelt_out(tokens[at].word))
        if len(form) > 1 and form[0].isalnum()
    }
    if not beginnings:
        return
    has_a_clue = has_a_word_beginning(beginnings)
    in_title = reduce(or_, (Q(title_key__contains=name_key(each)) for each in beginnings))
    candidates = list(
        records.filter(has_a_clue, in_title)
        .exclude(list="measurements")
        .order_by()
        .only("list", "reference", "title", "cells")[:_MOST_READ]
    )
    is_complete = len(candidates) < _MOST_READ
    yield from _titles(candidates if is_complete else [], catalog, tokens, passable, clues)
    yield from _texts(
        records.filter(has_a_clue).order_by().values_list("list", "cells")[:_MOST_READ], catalog, tokens
    )


def _spelt_out(word: str) -> list[str]:
    return words.load("concepts")["abbreviations"].get(word, "").split()


def _titles(
    candidates: list[Record],
    catalog: Catalog,
    tokens: Sequence[Token],
    passable: Sequence[bool],
    clues: Sequence[int],
) -> Iterator[Span]:
    names = []
    for record in candidates:
        said = words_of(record.title)
        short = [
            s for s, long in words.load("concepts")["abbreviations"].items() if long in name_key(record.title)
        ]
        version = words_of(record.cells.get("version", "")) if record.list == "frameworks" else ()
        names.append(Name(record, (*said, *short, *version)))
    best: dict[tuple[int, int, str], list[Found]] = defaultdict(list)
    for found in Index(names).find(tokens, passable):
        if any(found.start <= at < found.end for at in clues):
            best[found.start, found.end, found.name.meaning.list].append(found)
    for (start, end, name), matches in best.items():
        clear = [found for found in matches if _is_clear(found, tokens)]
        references = tuple(sorted({found.name.meaning.reference for found in clear or matches}))
        if len(references) <= _MOST_NAMED:
            cost = WORD + _PART_OF_A_TITLE + min(found.cost for found in matches) // 2
            cost += all(fold(found.name.words[0]) != fold(tokens[start].text) for found in matches)
            yield Span(start, end, Rec(catalog[name], references, is_exact=False, is_vague=not clear), cost)


def _is_clear(found: Found, tokens: Sequence[Token]) -> bool:
    """Much of the title, or a proper name in it. One common word could be there by chance."""
    said = [token.text for token in tokens[found.start : found.end]]
    title = found.name.words
    is_a_name = len(title) <= _LONGEST_NAME and found.name.meaning.list not in _TITLED_IN_SENTENCES
    is_capitalised = any(
        word[0].isupper() and (found.start or word.isupper()) and word in title for word in said
    )
    is_proper = title[-1][0].isupper() or title[0].isupper()
    begins_it = key_of(said[0]) == key_of(title[0]) and (is_proper or found.share == 0.5)
    is_literal = any(key_of(word) in map(key_of, title) for word in said)
    return found.share > 0.5 or (is_a_name and is_literal and (is_capitalised or begins_it or len(said) > 1))


def _texts(
    rows: Iterable[tuple[str, dict[str, str]]], catalog: Catalog, tokens: Sequence[Token]
) -> Iterator[Span]:
    runs = {
        name_key(" ".join(token.text for token in tokens[start:end])): (start, end)
        for start in range(len(tokens))
        for end in range(min(start + _LONGEST_TITLE, len(tokens)), start, -1)
    }
    found = {}
    for name, cells in rows:
        list_ = catalog[name]
        for column in list_.columns_of(TEXT):
            key = name_key(cells.get(column.key, ""))
            if key and key in runs and column.key != "number" and not is_naming(column):
                found[column, key] = Span(*runs[key], Val(column, (cells[column.key],)), WORD + 4)
    yield from found.values()
