"""The state of the index, for its operator. It tells of no record."""

from dataclasses import dataclass

from assistant.errors import Unavailable
from assistant.search.embedders import current_embedder
from assistant.search.models import Embedding, Upkeep
from assistant.search.sources import searchable


@dataclass(frozen=True)
class IndexStatus:
    upkeep: Upkeep
    total: int
    indexed: int = 0
    withheld: int = 0
    """Marked phi, which the policy keeps from the provider."""
    provider: str = ""
    model: str = ""
    problem: str = ""
    """Why nothing can be embedded, with the setting to change."""

    @property
    def is_complete(self) -> bool:
        return self.indexed + self.withheld >= self.total


def index_status() -> IndexStatus:
    upkeep, total = Upkeep.load(), searchable().count()
    try:
        embedder = current_embedder()
    except Unavailable as error:
        return IndexStatus(upkeep, total, problem=error.detail)
    return IndexStatus(
        upkeep,
        total,
        indexed=Embedding.objects.filter(space__fingerprint=embedder.fingerprint).count(),
        withheld=0 if embedder.takes_phi else searchable().filter(is_phi=True).count(),
        provider=embedder.provider,
        model=embedder.model,
    )
