import hashlib
import json
from datetime import datetime
from functools import lru_cache
from typing import Self

from django.db.models import Max
from django.utils import timezone
from pydantic import BaseModel

from assistant.engine.answer import Answer
from assistant.jobs.sight import is_limited, remember, still_in_view
from assistant.planner.plan import tree_of
from assistant.query import tree
from assistant.query.errors import NotUnderstood
from assistant.query.footing import lists_used
from assistant.query.serial import from_json
from assistant.register import catalog
from assistant.register.access import readable_lists, visible_past
from assistant.register.catalog import describe
from assistant.register.lists import List
from assistant.register.models import Means, Person, Revision, Version, Write
from config import env


class Provenance(BaseModel):
    """What an answer was made with. Settings, rights and records may have changed by the time it is read."""

    provider: str
    model: str
    reach: list[str] | None
    """The scopes that the asker was limited to."""
    kinds: list[str]
    """Those that the asker could read."""
    at: datetime | None = None
    revision: str = ""
    last_version: int = 0
    """The number of the newest state of any record."""
    definitions: dict[str, str] = {}
    """A digest of the columns and values of each list that the answer rests on."""
    sight: str = ""
    """The key of the records that the asker could see, unless that was all of them."""

    @classmethod
    def now(cls, reader: Person) -> Self:
        assistant = env.current().assistant
        return cls(
            provider=assistant.provider,
            model="" if assistant.provider == "builtin" else assistant.model,
            reach=_reach(reader),
            kinds=_kinds(reader),
            at=timezone.now(),
            revision=_revision(),
            last_version=Version.objects.aggregate(last=Max("pk", default=0))["last"],
            definitions={list_.name: _digest(list_) for list_ in readable_lists(reader)},
            sight=remember(reader) if is_limited(reader) else "",
        )

    def catch_up(self, reader: Person) -> None:
        """A record that came into view while the question was planned may be in its answer."""
        if self.sight and self.revision != _revision():
            self.sight = remember(reader, self.sight)

    def narrow_to(self, names: set[str]) -> None:
        self.definitions = {name: digest for name, digest in self.definitions.items() if name in names}

    def is_untouched_for(self, reader: Person) -> bool:
        """The quick case: nothing at all has changed."""
        return self.revision == _revision() and self._has_same_day_and_rights(reader)

    def is_current_for(self, reader: Person) -> bool:
        """For one that `is_open_to` the reader. A change that they cannot see is none."""
        lists = [list_ for list_ in readable_lists(reader) if list_.name in self.definitions]
        return (
            self._has_same_day_and_rights(reader)
            and bool(lists)
            and self.definitions == {list_.name: _digest(list_) for list_ in lists}
            and not visible_past(reader, *lists).filter(number__gt=self.last_version).exists()
        )

    def _has_same_day_and_rights(self, reader: Person) -> bool:
        """What is overdue depends on the day."""
        is_from_today = self.at is not None and timezone.localdate(self.at) == timezone.localdate()
        return is_from_today and (self.kinds, self.reach) == (_kinds(reader), _reach(reader))

    def is_open_to(self, reader: Person) -> bool:
        """Whether the reader may still see all that the answer could rest on."""
        if not set(self.kinds) <= set(_kinds(reader)):
            return False
        if (reach := _reach(reader)) is not None and (self.reach is None or set(self.reach) - set(reach)):
            return False
        erasures = Write.objects.filter(means=Means.ERASURE, label__in=self.definitions)
        if self.at and erasures.filter(at__gte=self.at).exists():
            return False
        return not is_limited(reader) or bool(still_in_view(reader, [self.sight]))


def lists_behind(answer: Answer) -> set[str]:
    """Those that its queries read and its cards name. All of them, if that can no longer be told."""
    lists = catalog.current()
    names = {result.kind for result in answer.results if result.kind}
    queries = [*map(tree_of, answer.results), *(from_json(step.arguments) for step in answer.queries)]
    try:
        for query in filter(None, queries):
            names.update(each.name for each in lists_used(lists[query.list], query))
            names.update(column.target for column in lists[query.list].card if column.is_link)
            names.update(node.like for node in tree.walk(query) if isinstance(node, tree.About) and node.like)
    except (KeyError, NotUnderstood):
        return set(lists)
    return names or set(lists)


@lru_cache(maxsize=256)
def _digest(list_: List) -> str:
    return hashlib.sha256(json.dumps(describe(list_), sort_keys=True).encode()).hexdigest()[:16]


def _revision() -> str:
    return str(Revision.current())


def _reach(reader: Person) -> list[str] | None:
    return None if reader.reach is None else sorted(map(str, reader.reach))


def _kinds(reader: Person) -> list[str]:
    return sorted(kind.name for kind in readable_lists(reader))
