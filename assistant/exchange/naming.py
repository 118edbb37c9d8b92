"""Names for what a file leaves unnamed: its list, and a row with no reference."""

import hashlib
import re
from pathlib import PurePath

from django.utils.translation import gettext as _

from assistant.exchange.tables import Sheet
from assistant.exchange.vocabulary import listed, terms
from assistant.register import dates
from assistant.register.lists import List
from assistant.register.text import name_key

_DIGEST_LENGTH = 10
_LONGEST_TITLE = 80
_EDITION = re.compile(r"(?:v|rev|q|t|fy|h|s|sheet|feuil|feuille|book|classeur)?\d[\d.]*", re.IGNORECASE)
_JOINTS = ("of", "de", "des", "du", "d")


def sheet_title(sheet: Sheet, is_alone: bool) -> str:
    """What its owner calls the sheet, without its date, "export", "v2" and the like."""
    file, tab = _without_edition(PurePath(sheet.file).stem), _without_edition(sheet.name)
    return (file or tab if is_alone and not subject_of(tab) else tab or file) or _("Records")


def list_title(title: str) -> str:
    """`Audit Findings Log` holds audit findings. A `Policy Library` stays one."""
    kept = [word for word in title.split() if terms(word) not in listed("containers")]
    while kept and name_key(kept[0]) in _JOINTS:
        del kept[0]
    is_plural = any(word.endswith(("s", "x")) for word in kept)
    return " ".join(kept) if is_plural else title


def subject_of(name: str) -> tuple[str, ...]:
    """The words of a name that say what it is about."""
    empty = {*listed("containers"), *listed("clutter")}
    return tuple(word for word in terms(name) if (word,) not in empty and not _EDITION.fullmatch(word))


def _without_edition(name: str) -> str:
    parts = [part for part in re.split(r"[\s_\-–()\[\]]+", name) if part]
    kept = [
        part
        for at, part in enumerate(parts)
        if not (_EDITION.fullmatch(part) and not re.fullmatch(r"\d{5}", part))
        and not dates.month_of(" ".join(parts[at : at + 2]))
        and (
            terms(part) not in listed("clutter")
            or (at + 1 < len(parts) and name_key(part) in ("data", "new"))
        )
    ]
    if len(kept) > 1 and name_key(kept[0]) in _JOINTS:  # Copy of…
        del kept[0]
    return " ".join(kept)[:_LONGEST_TITLE]


def reference_from(list_: List, identity: list[str]) -> str:
    """The same row always gets the same one."""
    digest = hashlib.sha256("\n".join(name_key(part) or part for part in identity).encode()).hexdigest()
    return f"{list_.prefix}-{digest[:_DIGEST_LENGTH].upper()}"
