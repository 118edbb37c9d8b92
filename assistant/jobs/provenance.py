from typing import Self

from pydantic import BaseModel

from assistant.register.access import readable_lists
from assistant.register.models import Person
from config import env


class Provenance(BaseModel):
    """What an answer was made with. Settings and rights may have changed by the time it is rated."""

    provider: str
    model: str
    reach: list[str] | None
    """The scopes that the asker was limited to."""
    kinds: list[str]
    """Those that the asker could read."""

    @classmethod
    def now(cls, person: Person) -> Self:
        assistant = env.current().assistant
        return cls(
            provider=assistant.provider,
            model="" if assistant.provider == "builtin" else assistant.model,
            reach=None if person.reach is None else sorted(map(str, person.reach)),
            kinds=sorted(kind.name for kind in readable_lists(person)),
        )
