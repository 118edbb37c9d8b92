from datetime import datetime
from typing import Self

from django.utils import timezone
from pydantic import BaseModel

from assistant.jobs.sight import is_limited, remember, still_in_view
from assistant.register.access import readable_lists
from assistant.register.models import Person, Revision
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
            sight=remember(reader) if is_limited(reader) else "",
        )

    def catch_up(self, reader: Person) -> None:
        """A record that came into view while the question was planned may be in its answer."""
        if self.sight and self.revision != _revision():
            self.sight = remember(reader, self.sight)

    def is_current_for(self, reader: Person) -> bool:
        """Whether nothing that the answer depends on has changed. What is overdue depends on the day."""
        is_from_today = self.at is not None and timezone.localdate(self.at) == timezone.localdate()
        then, now = (self.revision, self.kinds, self.reach), (_revision(), _kinds(reader), _reach(reader))
        return is_from_today and then == now

    def is_open_to(self, reader: Person) -> bool:
        """Whether the reader may still see all that the answer could rest on."""
        if not set(self.kinds) <= set(_kinds(reader)):
            return False
        if (reach := _reach(reader)) is not None and (self.reach is None or set(self.reach) - set(reach)):
            return False
        return not is_limited(reader) or bool(still_in_view(reader, [self.sight]))


def _revision() -> str:
    return str(Revision.current())


def _reach(reader: Person) -> list[str] | None:
    return None if reader.reach is None else sorted(map(str, reader.reach))


def _kinds(reader: Person) -> list[str]:
    return sorted(kind.name for kind in readable_lists(reader))
