"""What the four wire formats have in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from assistant.providers.endpoints import Endpoint
from assistant.providers.failures import Refused
from assistant.providers.transport import Request

Schema = dict[str, Any]
Vector = list[float]
Quirks = frozenset[str]
"""The ways in which a model was found to differ from its provider's usual format."""


@dataclass(frozen=True)
class Prompt:
    instructions: str
    """The same from one call to the next, so that providers cache it."""
    message: str
    schema: Schema | None = None


class Ending(Enum):
    COMPLETE = auto()
    CUT_OFF = auto()
    REFUSED = auto()
    FAILED = auto()


@dataclass(frozen=True, kw_only=True)
class Usage:
    input_tokens: int | None = None
    output_tokens: int | None = None


@dataclass(frozen=True)
class Completion(Usage):
    text: str
    ending: Ending


@dataclass(frozen=True)
class Embeddings(Usage):
    vectors: list[Vector]


class Dialect(ABC):
    """Writes requests and reads replies, and sends nothing. A reader raises ValueError on another format."""

    @abstractmethod
    def chat_request(self, endpoint: Endpoint, prompt: Prompt, quirks: Quirks) -> Request: ...

    @abstractmethod
    def read_chat(self, content: bytes) -> Completion: ...

    @abstractmethod
    def workarounds(self, request: Request, refusal: Refused) -> dict[str, bool]:
        """The quirks that could explain a refusal, likeliest first, and whether it names their cause."""

    def embedding_request(self, endpoint: Endpoint, texts: Sequence[str]) -> Request:
        raise NotImplementedError

    def read_embeddings(self, content: bytes) -> Embeddings:
        raise NotImplementedError


def messages(prompt: Prompt) -> list[dict[str, str]]:
    return [{"role": "system", "content": prompt.instructions}, {"role": "user", "content": prompt.message}]
