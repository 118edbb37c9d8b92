"""Which records a limited reader could see at one moment, to tell later whether any is now hidden.

Totals, groups and conditions through a link rest on records beyond an answer's cards, in any list.
"""

import copy
import hashlib
from collections.abc import Collection
from functools import lru_cache
from typing import Any

import numpy as np
from django.utils import timezone

from assistant.jobs.models import Sight
from assistant.register.access import readable_lists, visible
from assistant.register.models import Person, Revision

_MARK = np.dtype("<u8")


def is_limited(reader: Person) -> bool:
    """Whether a change to a record can hide it from this reader."""
    return reader.reach is not None or not reader.sees_phi


def remember(reader: Person, earlier: str = "") -> str:
    """The key of what the reader sees now, together with an `earlier` sight."""
    marks = _seen_by(reader)
    if earlier:
        marks = np.union1d(marks, _read(Sight.objects.get(pk=earlier)))
    key = _key(marks)
    if not Sight.objects.filter(pk=key).update(used=timezone.now()):
        Sight.objects.bulk_create([Sight(key=key, marks=marks.tobytes())], ignore_conflicts=True)
    return key


def still_in_view(reader: Person, keys: Collection[str]) -> set[str]:
    """Those of the sights that hold no record now hidden from the reader. A deleted one is not hidden."""
    seen = _seen_by(reader)
    in_view = {_key(seen)} & set(keys)
    if others := set(keys) - in_view:
        hidden = np.setdiff1d(_seen_by(_without_limits(reader)), seen, assume_unique=True)
        sights = Sight.objects.filter(pk__in=others).iterator(chunk_size=10)
        in_view |= {sight.key for sight in sights if not np.isin(_read(sight), hidden).any()}
    return in_view


def keep(key: str) -> None:
    Sight.objects.filter(pk=key).update(is_kept=True)


def _without_limits(reader: Person) -> Person:
    unlimited = copy.copy(reader)
    unlimited.reach, unlimited.sees_phi = None, True
    return unlimited


def _seen_by(reader: Person) -> np.ndarray:
    kinds = readable_lists(reader)
    found = _cached(Revision.current(), tuple(kind.name for kind in kinds), reader.reach, reader.sees_phi)
    if "marks" not in found:
        ids = (pk for kind in kinds for pk in visible(reader, kind).order_by().values_list("pk", flat=True))
        marks = b"".join(hashlib.blake2b(str(pk).encode(), digest_size=_MARK.itemsize).digest() for pk in ids)
        found["marks"] = np.unique(np.frombuffer(marks, _MARK))
    return found["marks"]


@lru_cache(maxsize=32)
def _cached(*revision_and_rights: Any) -> dict[str, np.ndarray]:
    """People with the same rights share one reading of each revision."""
    return {}


def _read(sight: Sight) -> np.ndarray:
    return np.frombuffer(sight.marks, _MARK)


def _key(marks: np.ndarray) -> str:
    return hashlib.sha256(marks.tobytes()).hexdigest()
