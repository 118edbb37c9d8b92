"""Names for what a file leaves unnamed: its list, and a row with no reference."""

import hashlib
import re
from collections.abc import Sequence
from datetime import date
from itertools import pairwise
from pathlib import PurePath

from django.utils import timezone
from django.utils.translation import gettext as _

from assistant.exchange.tables import Sheet
from assistant.exchange.vocabulary import SYNONYMS, listed, terms
from assistant.register import dates
from assistant.register.lists import List
from assistant.register.text import name_key

_DIGEST_LENGTH = 10
_LONGEST_TITLE = 80
_EDITION = re.compile(
    r"(?:v|rev|q|t|fy|h|s|w|wk|week|m|sheet|feuil|feuille|book|classeur)?\d[\d.]*|\d{4}[qthswm]\d\d?",
    re.IGNORECASE,
)
_CLUTTER = set(map(name_key, SYNONYMS["clutter"]))
_JOINTS = ("of", "de", "des", "du", "d")


def sheet_title(sheet: Sheet, header: Sequence[str], is_alone: bool) -> str:
    """What its owner calls the sheet, without its date, "export", "v2" and the like."""
    file, tab = _without_edition(PurePath(sheet.file).stem), _without_edition(sheet.name)
    title = (file or tab) if is_alone and not subject_of(tab) else (tab or file)
    return title or _title_from_headings(header)


def list_title(title: str) -> str:
    """`Audit Findings Log` holds audit findings. A `Policy Library` stays one."""
    kept = [word for word in title.split() if terms(word) not in listed("containers")]
    while kept and name_key(kept[0]) in _JOINTS:
        del kept[0]
    is_plural = any(word.endswith(("s", "x")) for word in kept)
    return " ".join(kept) if is_plural else title


def subject_of(name: str) -> tuple[str, ...]:
    """The words of a name that say what it is about."""
    said = terms(" ".join(word for word in _words(name) if not _is_clutter(word)))
    return tuple(
        word for word in said if (word,) not in listed("containers") and not _EDITION.fullmatch(word)
    )


def _title_from_headings(header: Sequence[str]) -> str:
    """For a sheet whose name says nothing: `Finding ID` heads a list of findings."""
    leading = (word for heading in header[:2] for word in _words(heading))
    noun = next((word for word in leading if terms(word) in listed("other_subjects")), "")
    if not noun:
        return _("Records")
    stem = re.sub(r"(?<![aeiou])y$", "ie", noun.capitalize())
    return stem if stem.endswith("s") else stem + ("es" if stem.endswith("ch") else "s")


def _words(name: str) -> list[str]:
    return [word for word in re.split(r"[\s_\-–()\[\]]+", name) if word]


def _is_clutter(word: str) -> bool:
    """Only in the singular: a file named `Templates` or `Reports` holds them."""
    return name_key(word) in _CLUTTER


def _without_edition(name: str) -> str:
    parts = _words(name)
    kept = [part for at, part in enumerate(parts) if not _is_edition(part, parts[at + 1 : at + 2])]
    if len(kept) > 1 and name_key(kept[0]) in _JOINTS:  # Copy of…
        del kept[0]
    return " ".join(kept)[:_LONGEST_TITLE]


def _is_edition(word: str, following: list[str]) -> bool:
    if _EDITION.fullmatch(word):
        return not re.fullmatch(r"\d{5}", word)  # ISO 27001
    if following and name_key(word) in ("data", "new"):  # Data breaches
        return False
    month = re.sub(r"^\d\d?(?=\D)", "", word)  # 31Jan2025
    said = (" ".join([month, *following]), *([] if following else [f"{month} 2000"]))
    return _is_clutter(word) or any(map(dates.month_of, said))


def reference_from(list_: List, identity: list[str]) -> str:
    """The same row always gets the same one."""
    digest = hashlib.sha256("\n".join(name_key(part) or part for part in identity).encode()).hexdigest()
    return f"{list_.prefix}-{digest[:_DIGEST_LENGTH].upper()}"


def days_in_names(names: Sequence[str]) -> dict[str, str]:
    """By file, the day that its name gives, if these are several dated copies of the same sheets."""
    days = {name: day.isoformat() for name in names if (day := _day_in(PurePath(name).stem))}
    copies = {(_without_edition(PurePath(name).stem).lower(), day) for name, day in days.items()}
    has_copies = len({title for title, _day in copies}) < len(copies)
    return days if has_copies and len(days) == len(names) else {}


def _day_in(name: str) -> date | None:
    """A month stands for its last day, or for today while it lasts."""
    if found := re.search(r"(?<!\d)(20\d\d)[-_. ]?(\d\d)[-_. ]?(\d\d)(?!\d)", name):
        return dates.readings("-".join(found.groups())).get(dates.DAY_FIRST)
    pairs = (pair for pair in pairwise(_words(name)) if any(re.fullmatch(r"20\d\d", word) for word in pair))
    months = (dates.month_of(joint.join(pair)) for pair in pairs for joint in "- ")
    last, today = next(filter(None, months), None), timezone.localdate()
    return today if last and last.replace(day=1) <= today < last else last
