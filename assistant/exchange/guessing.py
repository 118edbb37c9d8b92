"""Which built-in kind a sheet holds, where that is clear. Any other sheet is a list of its own."""

from functools import cache
from pathlib import PurePath

from assistant.exchange.headings import Rank, candidates, people_column
from assistant.exchange.inference import is_unique
from assistant.exchange.layout import Layout
from assistant.exchange.matching import fits, match_columns
from assistant.exchange.naming import subject_of
from assistant.exchange.tables import PEOPLE, column_texts
from assistant.exchange.vocabulary import SYNONYMS, kind_titles, listed, mentions, terms
from assistant.register import meanings
from assistant.register.catalog import BUILT_IN
from assistant.register.kinds import OF_EVERY_KIND
from assistant.register.lists import List
from assistant.register.text import term_key

_NAMING = {"reference", "title", "description", "number", "value"}
_NAME_WEIGHT = 2
_ENOUGH, _LEAD = 1.0, 0.5
_ROWS_SAMPLED = 50


def kind_named_exactly(layout: Layout) -> str | None:
    """As the files of the exchange format are."""
    name = PurePath(layout.sheet.file).stem.lower()
    if name == PEOPLE:
        return name if _holds_people(layout, (name,)) else None
    return name if name in BUILT_IN and (can_hold(layout, name) or not layout.rows) else None


def guess(layout: Layout, *names: str) -> str | None:
    """`names` are the sheet's and its file's, the more telling first."""
    if _holds_people(layout, names):
        return PEOPLE
    name = next((name for name in names if subject_of(name)), "")
    said = {kind: mentions(terms(name), kind_titles(kind)) for kind in BUILT_IN.values()}
    named = [kind for kind, length in said.items() if length == max(said.values()) > 0]
    scores = {
        kind: _evidence(layout, kind, columns) + _NAME_WEIGHT * (kind in named)
        for kind in BUILT_IN.values()
        if (columns := _columns(layout, kind))
    }
    best, second, *_ = [*sorted(scores.values(), reverse=True), 0, 0]
    if best < _ENOUGH or best - second < _LEAD:
        return None
    kind = max(scores, key=scores.__getitem__)
    return kind.name if _is_about(layout, kind, name, kind in named) else None


def _holds_people(layout: Layout, names: tuple[str, ...]) -> bool:
    """A list of users for an access review has other columns, and makes no accounts."""
    columns = set(map(people_column, layout.header))
    is_named = any(terms(name) in map(terms, SYNONYMS["people"]["names"]) for name in names)
    is_plain = "role" in columns and not columns & {None, "email"}
    return "username" in columns and (is_named or is_plain)


def _is_about(layout: Layout, kind: List, name: str, is_named: bool) -> bool:
    """A sheet that only mentions a kind, in its name or in a column that links to it, is not of that kind."""
    headings = {key: heading for heading, key in _columns(layout, kind).items()}
    titled = headings.get("title") or headings.get("description") or ""
    is_titled_so = bool(mentions(terms(titled), kind_titles(kind)))
    if kind.name == "measurements" and "value" not in headings:  # "Mesures de sécurité" are no readings.
        return False
    is_in_doubt = not is_named or _is_named_otherwise(name, kind)
    if is_titled_so and is_in_doubt and not is_unique(_texts(layout, titled), 0.5):
        return False  # The column says where each row belongs, as the `Audit` of a finding does.
    if _has_another_subject(layout, kind, name, is_named, is_titled_so):
        return False
    if is_named or is_titled_so:
        return True
    keyed = headings.get("reference", "")
    if mentions(terms(keyed), kind_titles(kind)) and not is_unique(_texts(layout, keyed), 1):
        return False
    if not titled:
        return len(headings) == len(layout.header)
    if kind.name in SYNONYMS["named_kinds"] and terms(titled) in listed("summaries"):
        return False
    if not subject_of(name) or {"likelihood", "impact"} <= headings.keys():
        return True
    is_mostly_known = 2 * len(headings) > len(layout.header)
    return is_mostly_known and len(headings.keys() - OF_EVERY_KIND.keys()) > 1


def _has_another_subject(layout: Layout, kind: List, name: str, is_named: bool, is_titled_so: bool) -> bool:
    in_name, is_named_otherwise = _besides(kind, subject_of(name)), _is_named_otherwise(name, kind)
    leading = _besides(kind, terms(" ".join(layout.header[:2])))
    is_led_otherwise = mentions(leading, listed("other_subjects"))
    if is_named_otherwise and not _ends_with(name, kind):
        return bool(is_led_otherwise) or not (is_named and is_titled_so)
    if is_led_otherwise and not is_titled_so and (is_named_otherwise or not is_named):
        return True
    # Under `Applications`, a `Vendor` after each `Application` is a detail of it.
    may_be_a_detail = kind.name in SYNONYMS["named_kinds"] and (is_named_otherwise or not is_named)
    is_led_by_its_subject = any(_lists_each(layout, heading, in_name) for heading in layout.header[:2])
    return bool(may_be_a_detail) and is_led_by_its_subject


def _is_named_otherwise(name: str, kind: List) -> bool:
    return bool(mentions(_besides(kind, subject_of(name)), listed("other_subjects")))


def _besides(kind: List, said: tuple[str, ...]) -> tuple[str, ...]:
    own_words = {word for title in kind_titles(kind) for word in title}
    return tuple(word for word in said if word not in own_words)


def _lists_each(layout: Layout, heading: str, subject: tuple[str, ...]) -> bool:
    about = {word for word in terms(heading) if (word,) not in listed("keys", "own")}
    return bool(about) and about <= set(subject) and is_unique(_texts(layout, heading))


def _texts(layout: Layout, heading: str) -> list[str]:
    return column_texts(layout.rows, layout.header.index(heading))


def _ends_with(name: str, kind: List) -> bool:
    return any(subject_of(name)[-1:] == title[-1:] for title in kind_titles(kind))


def is_aside(layout: Layout) -> bool:
    """It explains the other sheets."""
    said = terms(layout.sheet.name)
    return bool(mentions(said, listed("legends"))) or said in listed("bare_legends")


def can_hold(layout: Layout, kind: str) -> bool:
    return kind not in BUILT_IN or bool(_columns(layout, BUILT_IN[kind]))


def _columns(layout: Layout, kind: List) -> dict[str, str]:
    """None, if nothing would name a record."""
    matched = match_columns(layout, kind, lambda _kind, _text: False)
    return matched if _NAMING & set(matched.values()) else {}


def _evidence(layout: Layout, kind: List, columns: dict[str, str]) -> float:
    """A heading counts for more the fewer kinds have it, and so does a value."""
    score = 0.0
    for heading, name in columns.items():
        column, rank = kind.columns[name], candidates(kind, heading).get(name)
        texts = column_texts(layout.rows[:_ROWS_SAMPLED], layout.header.index(heading))
        if name in ("reference", "title", "description"):
            score += bool(mentions(terms(heading), kind_titles(kind)))
            score += name == "reference" and bool(texts) and texts[0].startswith(f"{kind.prefix}-")
        elif column.built_in_values and texts:
            score += sum(fits(column, heading, text) / _kinds_with(name, text) for text in texts) / len(texts)
        elif texts:
            sharing = sum(bool(candidates(other, heading)) for other in BUILT_IN.values())
            score += (1 if rank is not None and rank <= Rank.LABEL else 0.5) / max(sharing, 1)
    return score


def _kinds_with(name: str, text: str) -> int:
    return max(sum(term_key(text) in known for known in _known_values(name)), 1)


@cache
def _known_values(name: str) -> list[dict[str, str]]:
    columns = (kind.columns[name] for kind in BUILT_IN.values() if name in kind.columns)
    return [meanings.synonyms(column.of.name, column.built_in_values) for column in columns]


def is_named_for(kind: str, layout: Layout, names: list[str]) -> bool:
    titled = [heading for heading, key in _columns(layout, BUILT_IN[kind]).items() if key == "title"]
    return any(mentions(terms(name), kind_titles(BUILT_IN[kind])) for name in (*names, *titled))


def is_all_known(kind: str, layout: Layout) -> bool:
    """It could be meant to update a few columns: it has no title, and no column that the kind lacks."""
    columns = _columns(layout, BUILT_IN[kind])
    return len(columns) == len(layout.header) and not {"title", "description"} & set(columns.values())
