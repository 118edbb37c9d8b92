"""Which columns give askgrc's words their meaning on a list, from their headings and types."""

from collections.abc import Callable, Mapping, Sequence

from assistant.exchange.inference import CODE, is_unique
from assistant.exchange.naming import subject_of
from assistant.exchange.vocabulary import kind_titles, listed, mentions, place_in, terms
from assistant.register import meanings
from assistant.register.catalog import BUILT_IN
from assistant.register.column_types import CHOICE, DATE, NUMBER, PERSON, PROSE, TEXT, YES_NO, ColumnType
from assistant.register.kinds import ColumnRole
from assistant.register.lists import Column, List

Texts = Mapping[str, Sequence[str]]
"""By heading, its cells that are not empty."""

# A column that fills one of these roles is the built-in column, under another heading.
PLAIN_COLUMNS = ("title", "owner", "status", "due_date")
_TYPES = {
    ColumnRole.STATUS: (CHOICE,),
    ColumnRole.CLOSED: (DATE,),
    ColumnRole.DUE: (DATE,),
    ColumnRole.EXPIRY: (DATE,),
    ColumnRole.EVENT: (DATE,),
    ColumnRole.ACTIVE: (YES_NO,),
    ColumnRole.TARGET: (NUMBER,),
    ColumnRole.RANK: (NUMBER, CHOICE),
}
_PAST = terms("last previous dernier dernière")
_PLANNED = terms("target planned scheduled expected prévu prévue cible")


def reference_heading(title: str, texts: Texts, rows: int, is_link: Callable[[str], bool]) -> str | None:
    """The first column if it holds keys, or else one that is headed as nothing but a key."""
    keys, subject = listed("keys", "own"), set(subject_of(title))
    for position, (heading, cells) in enumerate(texts.items()):
        said = terms(heading.replace("#", " no"))
        rest = tuple(word for word in said if (word,) not in keys)
        is_coded = all(CODE.fullmatch(text) or meanings.is_placeholder(text) for text in cells[:200])
        has_letters = all(any(map(str.isalpha, text)) for text in cells[:200])
        is_key = rest != said or (is_coded and has_letters)
        is_anothers = not subject & set(rest) and any(
            mentions(rest, kind_titles(k)) for k in BUILT_IN.values()
        )
        is_placed = position == 0 or (rest != said and set(rest) <= subject and (position < 3 or is_coded))
        is_filled = 2 * len(cells) >= rows and is_unique(cells, 0.7)
        is_a_mention = is_anothers and _names_a_thing(title)
        if is_key and is_placed and is_filled and not is_a_mention and not is_link(heading):
            return heading
    return None


def names_something_else(heading: str, title: str) -> bool:
    about, subject = _without_keys(terms(heading)), subject_of(title)
    subject = _without_keys(subject) or subject
    return bool(about) and subject[-1:] != about[:1] and not set(subject) <= set(about)


def _without_keys(said: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(word for word in said if (word,) not in listed("keys", "own"))


def _names_a_thing(title: str) -> bool:
    return bool(mentions(terms(title), listed("other_subjects"))) and not any(
        mentions(terms(title), kind_titles(kind)) for kind in BUILT_IN.values()
    )


def title_heading(title: str, texts: Texts, types: Mapping[str, ColumnType]) -> str | None:
    worded = [h for h, type_ in types.items() if type_ in (TEXT, PROSE, CHOICE) and is_unique(texts[h], 0.5)]
    worded = [h for h in worded if not all(map(CODE.fullmatch, texts[h][:200]))] or worded
    titles, subject = listed("titles", "own"), set(subject_of(title))

    def fit(heading: str) -> tuple[int, float] | None:
        place = place_in(heading, titles)
        is_plain = {word for word in terms(heading) if (word,) not in titles} <= subject
        if is_plain:
            return 0, len(titles) - 1.5 if place is None else place
        if place is not None:
            return 1, place
        may_name = types[heading] is not CHOICE or heading == next(iter(types))
        return (2, not is_unique(texts[heading])) if may_name else None

    fitting = [(found, at, heading) for at, heading in enumerate(worded) if (found := fit(heading))]
    return min(fitting)[2] if fitting else None


def roles_by_heading(texts: Texts, types: Mapping[str, ColumnType]) -> dict[str, str]:
    """By role, its heading. A column has one role at most, but for the rank."""
    found: dict[str, str] = {}
    for role, allowed in _TYPES.items():
        options = [
            (place, len(terms(heading)), at, heading)
            for at, (heading, type_) in enumerate(types.items())
            if type_ in allowed and heading not in found.values() and _may_fill(role, heading, texts[heading])
            if (place := place_in(heading, listed(role, "roles"))) is not None
        ]
        if options:
            found[role] = min(options)[-1]
    days = [heading for heading, type_ in types.items() if type_ is DATE and heading not in found.values()]
    dated = [heading for heading in days if not (set(terms(heading)) & {*_PAST, *_PLANNED} or _ends(heading))]
    if ColumnRole.EVENT not in found and len(dated) == 1:
        found[ColumnRole.EVENT] = dated[0]
    if owner := _owner(types):
        found[ColumnRole.OWNER] = owner
    if ColumnRole.STATUS not in found and (status := _status_by_values(texts, types)):
        found[ColumnRole.STATUS] = status
    return found


def _ends(heading: str) -> bool:
    return place_in(heading, listed(ColumnRole.EXPIRY, "roles")) is not None


def _may_fill(role: str, heading: str, cells: Sequence[str]) -> bool:
    said = set(terms(heading))
    if role == ColumnRole.CLOSED:
        return not said & {*_PLANNED, "due", *_PAST}
    if role == ColumnRole.ACTIVE:
        return len(said - {"is"}) == 1
    if role == ColumnRole.RANK:
        is_ranked = all(t[0].isdigit() or meanings.rank_of(t) is not None for t in set(cells[:200]))
        return is_ranked and place_in(heading, listed("target", "roles")) is None
    if role == ColumnRole.STATUS:  # "Patch status" and "DPIA status" are about something else.
        return len(said) == 1 or any(meanings.is_finished("", text) is not None for text in set(cells))
    return not said & set(_PAST)


def _owner(types: Mapping[str, ColumnType]) -> str | None:
    people = listed("people", "own")
    options = [
        (len(people) if (place := place_in(heading, people)) is None else place, at, heading)
        for at, (heading, type_) in enumerate(types.items())
        if type_ is PERSON and _names_an_owner(terms(heading))
    ]
    return min(options)[-1] if options else None


def _names_an_owner(said: tuple[str, ...]) -> bool:
    return bool(mentions(said, listed("owned_by", "own"))) or not mentions(said, listed("not_owners", "own"))


def _status_by_values(texts: Texts, types: Mapping[str, ColumnType]) -> str | None:
    for heading in (heading for heading, type_ in types.items() if type_ is CHOICE):
        known = [meanings.is_finished("", text) for text in set(texts[heading])]
        is_a_phase = True in known and place_in(heading, listed("phases", "own")) is not None
        if is_a_phase or ({True, False} == set(known) and len(known) > 2):
            return heading
    return None


def pair_with_target(list_: List) -> None:
    """Finds the value that a list's target is for, and which way is better, where the headings tell."""
    if not (target := list_.role(ColumnRole.TARGET)) or list_.role(ColumnRole.ACTUAL):
        return
    about = {word for word in terms(target.label) if (word,) not in listed("target", "roles")}

    def fit(column: Column) -> tuple[int, bool]:
        is_actual = place_in(column.label, listed("actual", "roles")) is not None
        return len({word[:5] for word in about} & {word[:5] for word in terms(column.label)}), is_actual

    others = [column for column in list_.columns_of(NUMBER) if column.heading and column is not target]
    best = [column for column in others if fit(column) == max(map(fit, others)) and any(fit(column))]
    if not (best or about):  # A bare `Target` is for the figure beside it.
        best = [each for each in others if _is_beside(each, target) and target.unit in ("", each.unit)]
    if len(best) != 1:
        return
    list_.roles[ColumnRole.ACTUAL] = best[0].key
    said = terms(" ".join([target.label, best[0].label, *best[0].key.split("_")]))
    said += ("hour",) if "h" in (target.unit, best[0].unit) else ()  # and not the "H" of "H&S"
    is_a_service_level = "sla" in said and "%" in (target.unit, best[0].unit)  # In hours, it is a deadline.
    if is_a_service_level or mentions(said, listed("higher_is_better", "own")):
        list_.better = list_.better or "higher"
    elif mentions(said, listed("lower_is_better", "own")) or list_.name == "risks":
        list_.better = list_.better or "lower"


def _is_beside(one: Column, other: Column) -> bool:
    headed = [column for column in one.of.columns.values() if column.heading]
    return other in headed and abs(headed.index(one) - headed.index(other)) == 1
