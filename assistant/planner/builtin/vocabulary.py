"""The names of the register's lists, columns and values. They are read again only when those change."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache, partial

from assistant.planner.builtin import columns, likeness, words
from assistant.planner.builtin.index import Index, Name
from assistant.planner.builtin.lexicon import lexicon
from assistant.planner.builtin.tokens import key_of, keys_of, split, word_of
from assistant.register import words as register_words
from assistant.register.catalog import Catalog
from assistant.register.column_types import CHOICE, DATE, NUMBER, PERSON
from assistant.register.countries import country_names
from assistant.register.joint_names import people_in
from assistant.register.kinds import SHEET
from assistant.register.lists import Column, List, Value
from assistant.register.text import CAMEL_HUMP, name_key
from assistant.register.words import LANGUAGES

_MOST_VALUES = 3000
_UNIT = re.compile(r"\([^()]*\)\s*$")
_OURS = 2
"""The owner's word beats askgrc's."""


@lru_cache(maxsize=4)
def vocabulary(catalog: Catalog, language: str) -> Index:
    names = [name for list_ in catalog.values() for name in _names(list_, language)]
    return Index([*names, *(other for name in names for other in _rephrased(name))])


def _rephrased(name: Name) -> Iterator[Name]:
    for phrase in () if name.is_fixed else likeness.other_phrases(name.words):
        yield Name(name.meaning, words_of(phrase), name.cost + 3, is_fixed=True)


def words_of(text: str) -> tuple[str, ...]:
    return tuple(word for word in split(text.replace("_", " ")) if word[0].isalnum())


def _without(concept: str, said: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(word for word in said if key_of(word) not in likeness.listed(concept))


def _names(list_: List, language: str) -> Iterator[Name]:
    yield from _list_names(list_, language)
    costs = (
        column for column in columns.numbers_about(list_, "cost") if not columns.is_about(column, "cost")
    )
    yield from (Name(column, ("cost",), _OURS) for column in costs)
    if duration := columns.duration_of(list_):
        yield from (
            Name(duration, (word,), _OURS, is_fixed=True) for word in words.load("concepts")["duration"]
        )
    for column in list_.columns.values():
        yield from _column_names(column, language)
        if len(column.values) <= _MOST_VALUES and (column.key != SHEET or len(column.values) > 1):
            for value in column.values.values():
                yield from _value_names(column, value, language)
    yield from (Name((list_, phrase), words_of(phrase), is_fixed=True) for phrase in list_.conditions)


def _in_both_languages(
    meaning: object, names: Callable[[str], list[str]], language: str, cost: int = _OURS
) -> Iterator[Name]:
    for each in LANGUAGES:
        for at, text in enumerate(names(each)):
            yield Name(meaning, words_of(text), cost + (at > 1) + 4 * (each != language), is_fixed=True)


def _list_names(list_: List, language: str) -> Iterator[Name]:
    if list_.kind:
        # "Hardware" is some of the assets, and not another name for them all.
        types = list_.columns["type"].built_in_values if "type" in list_.columns else ()
        values = {
            name_key(n) for each in LANGUAGES for v in types for n in register_words.value_names("", v, each)
        }
        names = _in_both_languages(list_, partial(register_words.kind_names, list_.name), language)
        yield from (name for name in names if name_key(" ".join(name.words)) not in values)
    sheets = [value.text for value in list_.columns[SHEET].values.values()]
    # With several sheets, the name of one selects its records.
    for text in filter(None, (list_.title, *list_.names, *(sheets if len(sheets) == 1 else ()))):
        said = words_of(text)
        yield Name(list_, said, is_fixed=True)
        yield from [Name(list_, said, 1)] if said[2:] else []  # the "improvement plan"
        yield from (
            Name(list_, _without("containers", each) or each, 1)
            for each in dict.fromkeys([said, _spelt_out(said)])
        )
        others = [*likeness.other_phrases(said[:2])] if said[2:] else []  # "Main courante SSI"
        others += likeness.other_phrases(said[:1]) if len(said) == 2 and not list_.kind else []
        yield from (Name(list_, words_of(other), 4, is_fixed=True) for other in others)
        initials = "".join(word[0] for word in said if not _is_small(word))
        if len(initials) > 1 and initials.isalpha() and not _is_small(initials):
            yield Name(list_, (initials,), 6, is_fixed=True)
    headings = [list_.columns["reference"].heading, *(link.heading for link in list_.incoming)]
    for heading in headings:
        noun = _without("keys", words_of(CAMEL_HUMP.sub(" ", heading)))
        if noun and (noun != words_of(heading) or "#" in heading or not list_.kind):
            yield Name(list_, noun, 2 if heading == headings[0] else 5)
    title = list_.role("title")
    if title and len(words_of(title.heading)) == 1 and _without("keys", words_of(title.heading)):
        yield Name(list_, words_of(title.heading), 4, is_fixed=True)
    if not (title or list_.kind):
        yield from _noun_of_its_sorts(list_)


def _noun_of_its_sorts(list_: List) -> Iterator[Name]:
    """Where records have no titles, and `Vehicle Type` comes right after their key, they are vehicles."""
    headed = (each for each in list_.columns.values() if each.heading and each.key != "reference")
    said = words_of(next((each.heading for each in headed), ""))
    noun = _without("joints", _without("sorts", said))
    if len(noun) == 1 and _without("sorts", said) != said:
        yield Name(list_, noun, 3, is_fixed=True)


def _column_names(column: Column, language: str) -> Iterator[Name]:
    for text in filter(None, (column.heading, *column.names)):
        said = words_of(CAMEL_HUMP.sub(" ", text))
        yield from (
            Name(column, each)
            for each in dict.fromkeys([said, words_of(text), _spelt_out(said, column.type is NUMBER)])
        )
        if "&" in text:
            yield Name(column, tuple(split(_UNIT.sub("", text))), is_fixed=True)
        if column.type is DATE and (in_full := _as_another_date_spells_it(column, said)) != said:
            yield Name(column, in_full)
        if column.type is NUMBER and (bare := words_of(_UNIT.sub("", text))) not in ((), words_of(text)):
            yield Name(column, bare)
        if column.type is CHOICE and (rest := _without_its_lists_name(column, said)):
            yield Name(column, rest, _OURS, is_fixed=True)
    if column.declared:
        is_unused = column.of.is_imported and not column.heading and column.key not in ("level", "reference")
        cost = _OURS + 14 * is_unused + 4 * bool(column.heading)
        others = (each for each in column.of.columns.values() if each is not column)
        taken = {key_of(word) for other in others for word in words_of(other.heading)}
        for name in _in_both_languages(column, column.built_in_names, language, cost):
            is_the_owners = not column.heading and taken >= set(map(key_of, name.words))
            yield replace(name, cost=name.cost + 12 * is_the_owners)
        if column.type is DATE and not column.heading:  # "held", for the date on which it was
            yield Name(column, words_of(column.built_in_names(language)[0]), 3 + 14 * is_unused)


def _without_its_lists_name(column: Column, said: tuple[str, ...]) -> tuple[str, ...]:
    """In the `NC Log`, "type" is the `NC Type`."""
    return said[1:] if said and key_of(said[0]) in keys_of(column.of.title) else ()


def _as_another_date_spells_it(column: Column, said: tuple[str, ...]) -> tuple[str, ...]:
    """`Cal Due`, beside `Last Calibrated`."""
    known = [word for other in column.of.columns_of(DATE) for word in words_of(other.heading)]

    def in_full(short: str) -> str:
        longer = (word for word in known if word.lower().startswith(short.lower()) and word[len(short) + 2 :])
        return next(longer, short) if short[2:] else short

    return tuple(map(in_full, said))


def _spelt_out(name: tuple[str, ...], is_a_number: bool = False) -> tuple[str, ...]:
    """`Est. Cost`, `No. of Homes`, `Audit Recs`."""
    forms = words.load("concepts")["short_forms"] | ({"no": "number"} if is_a_number else {})
    return tuple(forms.get(word.lower()) or forms.get(key_of(word), word) for word in name)


def _value_names(column: Column, value: Value, language: str) -> Iterator[Name]:
    meaning = (column, value)
    if value.meaning and (value.is_used or not column.heading):
        extra = 0 if value.meaning == value.key else 4
        names = partial(register_words.value_names, column.of.name, value.meaning)
        yield from _in_both_languages(
            meaning, names, language, _OURS + extra + 14 * (not value.is_used and column.of.is_imported)
        )
    is_ours = value.meaning == value.key and not column.heading
    for text in filter(None, value.names if is_ours else (value.text, *value.names)):
        said = words_of(text)
        if column.key == SHEET:
            said = _without("containers", said)
        yield Name(meaning, said, is_fixed=(column.type is PERSON and len(said) > 1) or not said)
        if "&" in text:
            yield Name(meaning, tuple(split(text)), is_fixed=True)
        if column.type is PERSON and people_in(text)[1:]:
            yield from (Name(meaning, words_of(each), is_fixed=True) for each in people_in(text))
        if column.type is PERSON and len(said) > 1:
            yield from (
                Name(meaning, (word,), 3, is_fixed=True)
                for word in said
                if len(word) > 2 and not _is_small(word)
            )
        if re.fullmatch(r"[^\W\d]+ ?\d", text):  # SEV1 and SEV 1
            yield Name(
                meaning, (text.replace(" ", ""),) if " " in text else (text[:-1], text[-1]), is_fixed=True
            )
        others = country_names().get(name_key(text), ())
        yield from (Name(meaning, words_of(other), _OURS, is_fixed=True) for other in others)


def _is_small(word: str) -> bool:
    return any(word_of(word) in lexicon(language).small for language in LANGUAGES)
