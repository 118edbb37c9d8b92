"""Which column each heading of a sheet is, from its words and from what stands under it."""

import re
from collections.abc import Callable, Mapping

from assistant.exchange import vocabulary
from assistant.exchange.headings import Rank, candidates
from assistant.exchange.inference import CODE, infer_type, is_unique
from assistant.exchange.layout import Layout
from assistant.exchange.tables import column_texts
from assistant.exchange.vocabulary import terms
from assistant.register import dates, meanings
from assistant.register.column_types import CHOICE, DATE, NUMBER, YES_NO, Uncomputed
from assistant.register.lists import Column, List
from assistant.register.meanings import is_placeholder
from assistant.register.translations import is_translation
from assistant.register.writing import TITLE_LENGTH

_HEALTH = re.compile(r"health|patient|medical|sant[eé]|m[eé]dic|phi\b", re.IGNORECASE)
_SCORES = ("likelihood", "impact", "level")
_MONEY = re.compile(r"[€$£¥]|\b(eur|usd|gbp|chf)\b", re.IGNORECASE)
_ROWS_SAMPLED = 500
_WORDS_IN_A_VALUE = 3
_ENOUGH_TO_TELL = 3
"""With this many texts and no date or number among them, it is another column, and not mistyped."""

IsKnown = Callable[[str, str | None], bool]
"""Whether a text names a record of a kind or, given none, whether the kind has records."""


def match_columns(
    layout: Layout, kind: List, is_known: IsKnown, chosen: Mapping[str, str] | None = None
) -> dict[str, str]:
    """By heading, its column. `chosen` comes first, where an empty name leaves a heading unmatched."""
    chosen = chosen or {}
    sample = layout.rows[:_ROWS_SAMPLED]
    texts = {heading: column_texts(sample, position) for position, heading in enumerate(layout.header)}
    options = [
        (rank, name == "reference" and 2 * len(set(texts[heading])) < len(sample), position, name, heading)
        for position, heading in enumerate(layout.header)
        if heading not in chosen
        for name, rank in candidates(kind, heading).items()
        if _is_borne_out(kind.columns[name], rank, heading, texts[heading], is_known)
        and not (name in _SCORES and _MONEY.search(layout.units.get(heading, "")))
    ]
    matched = {heading: name for heading, name in chosen.items() if name and heading in texts}
    for *_, name, heading in sorted(options, key=_order):
        if heading not in matched and name not in matched.values():
            matched[heading] = name

    open_texts = {heading: found for heading, found in texts.items() if heading not in chosen}
    _reconsider(kind, matched, open_texts)
    _last_resort(matched, open_texts, len(sample))
    return matched


def _reconsider(kind: List, matched: dict[str, str], texts: dict[str, list[str]]) -> None:
    """The headings whose sense depends on what else the sheet has."""
    for heading in texts:
        taken, name = set(matched.values()), matched.get(heading, "")
        is_paragraph = any(len(text) > TITLE_LENGTH or "\n" in text for text in texts[heading])
        is_the_kind = candidates(kind, heading).get("title") is Rank.THE_KIND
        if name == "title" and is_the_kind and is_paragraph and "description" not in taken:
            matched[heading] = "description"
        # Beside a framework, "Control ID" is unique only within it.
        lacks_number = "framework" in taken and "number" not in taken
        if name == "reference" and lacks_number and "number" in candidates(kind, heading):
            matched[heading] = "number"
        lacks_impact = "likelihood" in taken and "impact" not in taken
        if lacks_impact and vocabulary.mentions(terms(heading), vocabulary.listed("severity")):
            is_residual = "priority" not in candidates(kind, heading)
            if not is_residual and _share(kind.columns["impact"], heading, texts[heading]) >= 0.5:
                matched[heading] = "impact"


def _last_resort(matched: dict[str, str], texts: dict[str, list[str]], rows: int) -> None:
    # A file with references and no title may mean to update a few columns, and not the titles.
    if {"reference", "title", "description"} & set(matched.values()):
        return
    for name, words in vocabulary.SYNONYMS["last_resort"].items():
        # A key in a later column is more often another record's.
        for heading in list(texts)[: 1 if name == "reference" else None]:
            is_free = heading not in matched and name not in matched.values()
            is_own = name == "description" or len(set(texts[heading])) == rows
            has_the_word = vocabulary.mentions(terms(heading), map(terms, words))
            if is_free and is_own and has_the_word and not is_translation(heading):
                matched[heading] = name


def _order(option: tuple[Rank, bool, int, str, str]) -> tuple[int, bool, int, bool]:
    rank, repeats, position, name, _heading = option
    if name == "reference" and position == 0 and not repeats and rank <= Rank.SYNONYM:
        rank = min(rank, Rank.LABEL)
    # A key that mostly repeats yields to another, and "Clause" is a number before it is a reference.
    return Rank.SYNONYM if repeats and rank else rank, repeats, position, name != "number"


def _is_borne_out(column: Column, rank: Rank, heading: str, texts: list[str], is_known: IsKnown) -> bool:
    """`Impact` above sentences is no score, and `Department` is a scope only if it names scopes."""
    is_sure = rank <= Rank.OF_THE_KIND
    if rank is Rank.NAME:
        return True
    if column.declared and column.declared.yields and infer_type(heading, texts) in (YES_NO, DATE, NUMBER):
        return False
    if column.key == "scope":
        # Where scopes limit people, one that is unknown must be an error, and not a column like any other.
        is_guarded = is_sure and is_known(column.target, None)
        return is_guarded or any(is_known(column.target, text) for text in set(texts))
    if column.key == "sensitivity" and is_sure:
        return not texts or any(fits(column, heading, text) or _HEALTH.search(text) for text in set(texts))
    if column.key == "reference" and rank > Rank.NAME and texts and not is_unique(texts, 0.5):
        return False
    if column.is_link and not is_sure and texts and column is not column.of.parent:
        names_it = vocabulary.mentions(terms(heading), vocabulary.kind_titles(column.linked))
        return bool(names_it) or any(is_known(column.target, text) for text in set(texts))
    if not texts:
        return is_sure or column.type is DATE
    if rank >= Rank.THE_KIND:  # Under "Control" may stand A.5.1 as well as a title.
        return all(map(CODE.fullmatch, texts)) == (column.key == "reference")
    if not (column.type.is_ordered or column.built_in_values):
        return True
    share = _share(column, heading, texts)
    is_short = all(len(text.split()) <= _WORDS_IN_A_VALUE for text in texts)
    if column.type is not CHOICE and not share and len(texts) >= _ENOUGH_TO_TELL:
        return False
    if column.key in _SCORES and _is_money(heading, texts):
        return False
    if column.type is NUMBER:
        # A level in words is a priority, and progress in words a status.
        has_one_sense = len(candidates(column.of, heading)) == 1
        return share >= 0.5 or (rank is Rank.LABEL and is_short and has_one_sense)
    return is_sure or share >= 0.5 or (column.key == "status" and share > 0)


def _is_money(heading: str, texts: list[str]) -> bool:
    return bool(_MONEY.search(heading)) or 2 * sum(bool(_MONEY.search(text)) for text in texts) > len(texts)


def fits(column: Column, heading: str, text: str) -> bool:
    if column.type is DATE:
        return bool(dates.readings(text))
    if column.type is NUMBER:
        return bool(NUMBER.readings(column, text)) or meanings.on_scale(column.key, text) is not None
    if meanings.built_in_value(column.of.name, column.built_in_values, text):
        return True
    return column.is_ranked and bool(meanings.step_among(column.built_in_values, heading, text))


def _share(column: Column, heading: str, texts: list[str]) -> float:
    fitting = {text: fits(column, heading, text) for text in set(texts)}
    given = [t for t in texts if fitting[t] or not (is_placeholder(t) or isinstance(t, Uncomputed))]
    return sum(fitting[text] for text in given) / len(given) if given else 1
