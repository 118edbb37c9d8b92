"""What askgrc knows of a cell's word: the built-in value that it stands for, its rank, whether it is done."""

import re
from collections.abc import Iterable
from functools import cache

from assistant.register import words
from assistant.register.text import name_key, term_key

_KNOWN = words.load("cells")
_FEMININE = {"en": "enne", "el": "elle", "ul": "ulle", "if": "ive", "as": "asse", "eux": "euse", "c": "que"}


def _keys(names: Iterable[str]) -> set[str]:
    """With the French feminines that change more than a last letter: `moyenne`, `basse`, `significative`."""
    forms = set(names)
    for ending, feminine in _FEMININE.items():
        forms |= {name.removesuffix(ending) + feminine for name in forms if name.endswith(ending)}
    return set(map(term_key, forms))


_NUMBERED_WORD = re.compile(r"(\d+)\s*[-–.:=(/ ]\s*([^\d]+|\d+)|([^\d]+?)\s*[-–:=(]\s*(\d+)\)?")
_RANGE = re.compile(r"(\d+)\s*(?:-|–|to|à)\s*(\d+)")
_STEP = re.compile(r"([a-z]+) ?(\d)(?: \D*)?")
_PLACEHOLDERS = {"", *map(name_key, _KNOWN["placeholders"])}
_ANSWERS = {name_key(word) or word: answer for answer in ("yes", "no") for word in _KNOWN[answer]}
_RANKS = {key: rank for rank, names in enumerate(_KNOWN["ranks"]) for key in _keys(names)}
_STATUSES = {name: _keys(listed) for name, listed in _KNOWN["statuses"].items()}


def is_placeholder(text: str) -> bool:
    return name_key(text) in _PLACEHOLDERS and text not in _ANSWERS


def yes_or_no(text: str) -> str | None:
    return _ANSWERS.get(name_key(text) or text)


def stated_range(heading: str) -> tuple[int, int] | None:
    """The ends of `Likelihood (1-5)`."""
    found = _RANGE.search(heading)
    low, high = map(int, found.groups()) if found else (0, 0)
    return (low, high) if low <= 1 < high <= 100 else None


@cache
def labelled(kind: str, values: tuple[str, ...]) -> dict[str, str]:
    """By `term_key`, the built-in value that has it as its label in some language."""
    labels = (
        (label, value)
        for value in reversed(values)
        for label in (value, *(words.value_names(kind, value, language)[0] for language in words.LANGUAGES))
    )
    return {term_key(label): value for label, value in labels}


@cache
def synonyms(kind: str, values: tuple[str, ...]) -> dict[str, str]:
    found = dict(labelled(kind, values))
    for value in values:
        names = [name for language in words.LANGUAGES for name in words.value_names(kind, value, language)]
        names += _KNOWN["kinds"].get(kind, {}).get("values", {}).get(value, [])
        for key in _keys(names + _KNOWN["values"].get(value, [])):
            found.setdefault(key, value)
    return found


def built_in_value(kind: str, values: tuple[str, ...], text: str) -> str | None:
    known = synonyms(kind, values)
    return known.get(term_key(text)) or known.get(term_key(_word_of(text)))


def step_among(values: tuple[str, ...], heading: str, text: str) -> str | None:
    """A bare number is a priority only where the file says which way its scale runs."""
    tier = re.fullmatch(r"(?:tier|rang) ?(\d)", name_key(text))
    if not tier and not re.fullmatch(r"\d\d?", text, re.ASCII):
        return None
    number, said = int(tier[1] if tier else text), set(name_key(heading).split())
    if tier or said & set(map(name_key, _KNOWN["first_is_critical"])):
        return values[-number] if 1 <= number <= len(values) else None
    ends = stated_range(heading)
    if ends and said & set(map(name_key, _KNOWN["last_is_critical"])):
        low, high = ends
        if low <= number <= high and 1 < high - low < 5:
            # Counted down from the top, which on a scale of three is only `high`.
            top = min(high - low, len(values) - 1)
            return values[max(top - (high - number), 0)]
    return None


def rank_of(text: str) -> float | None:
    if step := _STEP.fullmatch(name_key(text)):
        if step[1] in map(name_key, _KNOWN["first_is_highest"]):
            return 9 - int(step[2])
        if step[1] in _KNOWN["last_is_highest"]:
            return int(step[2])
    return _RANKS.get(term_key(text), _RANKS.get(term_key(_word_of(text))))


def is_finished(kind: str, status: str) -> bool | None:
    """None for a word that must be asked about."""
    key, spaced = term_key(_word_of(status)), name_key(_word_of(status)) + " "
    if key in _STATUSES["finished"] or (kind == "risks" and key in _STATUSES["finished_for_risks"]):
        return True
    if key in _STATUSES["open"] or is_placeholder(status):
        return False
    for name, finished in (("open_beginnings", False), ("finished_beginnings", True)):
        if any(spaced.startswith(name_key(beginning) + " ") for beginning in _KNOWN["statuses"][name]):
            return finished
    endings = tuple(f" {end} " for end in _KNOWN["statuses"]["open_endings"])
    is_under_way = spaced.endswith("ing ") and spaced.count(" ") == 1  # Assessing
    return False if spaced.endswith(endings) or is_under_way else None


def outlives(status: str, due_heading: str) -> bool:
    """An approved policy is not finished with: its next review can be overdue."""
    recurs = not _STATUSES["recurring"].isdisjoint(map(term_key, name_key(due_heading).split()))
    return recurs and term_key(_word_of(status)) in _STATUSES["in_good_standing"]


@cache
def scale(column: str) -> dict[str, int]:
    """By `term_key`, the number that a word stands for in a built-in column. Most have none."""
    steps = _KNOWN["scales"].get(column, [])
    return {key: number for number, names in enumerate(steps, 1) for key in _keys(names)}


def on_scale(column: str, text: str) -> float | None:
    """`Likely`, `4 - Likely`, `High (16)`, `4/5` or EBIOS's `G3`."""
    found = _NUMBERED_WORD.fullmatch(text)
    if found and ("/" in text or not (found[2] or "").isdigit()):
        return float(found[1] or found[4])
    if scale(column) and re.fullmatch(r"[A-Z][1-9]", text):
        return float(text[1])
    return scale(column).get(term_key(text))


def _word_of(text: str) -> str:
    numbered = _NUMBERED_WORD.fullmatch(text)
    return (numbered[2] or numbered[3]) if numbered else text
