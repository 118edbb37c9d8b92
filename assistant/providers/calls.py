"""A logical call: as many requests as retries, workarounds and batches take, each shown to a witness."""

import logging
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import partial
from time import monotonic, sleep
from typing import TypeVar

from assistant import cpu_slots
from assistant.errors import ModelError
from assistant.providers import transport
from assistant.providers.anthropic import Anthropic
from assistant.providers.dialect import Completion, Dialect, Embeddings, Ending, Prompt, Quirks, Usage, Vector
from assistant.providers.endpoints import Endpoint
from assistant.providers.failures import Refused, TooLong, failure
from assistant.providers.ollama import Ollama
from assistant.providers.openai import Mistral, OpenAI
from assistant.providers.transport import Request, Transient

log = logging.getLogger(__name__)

DIALECTS: dict[str, Dialect] = {
    "mistral": Mistral(),
    "openai": OpenAI(),
    "anthropic": Anthropic(),
    "ollama": Ollama(),
}
RETRIES = 2
FIRST_BACKOFF = 0.5
BATCH_TEXTS = 32
BATCH_CHARACTERS = 30_000
TEXT_CHARACTERS = 8_000
QUIRK_SECONDS = 3600

_UNUSABLE = {
    Ending.CUT_OFF: "The reply was cut off, perhaps by hidden reasoning. Raise AI_ASSISTANT_MAX_TOKENS.",
    Ending.REFUSED: "The model declined to answer.",
    Ending.FAILED: "The provider failed while it wrote the reply.",
}
_learned: dict[tuple[str, str, str], dict[str, float]] = {}
"""For each model, its quirks, and when each is forgotten."""


@dataclass
class Receipt:
    """Whether one request left, and what came back."""

    is_sent: bool = False
    status: int | None = None
    reply_bytes: int = 0
    usage: Usage = field(default_factory=Usage)

    def mark_sent(self) -> None:
        self.is_sent = True


Witness = Callable[[Request], AbstractContextManager[Receipt]]
"""Entered before each request is sent, and left once its reply is read."""

Reply = TypeVar("Reply", bound=Usage)


def complete(endpoint: Endpoint, prompt: Prompt, witness: Witness) -> str:
    dialect, deadline = DIALECTS[endpoint.provider], monotonic() + endpoint.settings.timeout
    model = (endpoint.provider, str(endpoint.url), endpoint.model)
    remembered = {quirk: until for quirk, until in _learned.get(model, {}).items() if until > monotonic()}
    tried: dict[str, bool] = {}
    while True:
        quirks = Quirks([*remembered, *tried])
        request = dialect.chat_request(endpoint, prompt, quirks)
        try:
            completion = _send(endpoint, request, deadline, witness, dialect.read_chat, _check_completion)
        except Refused as refusal:
            workarounds = dialect.workarounds(request, refusal)
            untried = [quirk for quirk in workarounds if quirk not in quirks]
            if not untried:
                raise
            tried[untried[0]] = workarounds[untried[0]]
        else:
            for quirk, is_named in tried.items():
                _log_workaround(endpoint, quirk, is_named)
            if named := {quirk: monotonic() + QUIRK_SECONDS for quirk, is_named in tried.items() if is_named}:
                _learned[model] = remembered | named
            return _without_reasoning(completion.text)


def _log_workaround(endpoint: Endpoint, quirk: str, is_named: bool) -> None:
    kept = (
        f"is kept for {QUIRK_SECONDS // 60} minutes"
        if is_named
        else "is not kept, as the error named no cause"
    )
    log.warning(
        "%s refused a request for '%s'. The workaround %s %s.", endpoint.address, endpoint.model, quirk, kept
    )


def embed(endpoint: Endpoint, texts: Sequence[str], witness_of: Callable[[range], Witness]) -> list[Vector]:
    """One vector a text. `witness_of` is told which texts a request holds."""
    dialect = DIALECTS[endpoint.provider]
    clipped = [text[:TEXT_CHARACTERS] if text.strip() else "-" for text in texts]
    lengths: set[int] = set()

    def vectors_of(batch: range) -> list[Vector]:
        request = dialect.embedding_request(endpoint, clipped[batch.start : batch.stop])
        deadline = monotonic() + endpoint.settings.timeout
        check = partial(_check_embeddings, len(batch), lengths)
        try:
            return _send(
                endpoint, request, deadline, witness_of(batch), dialect.read_embeddings, check
            ).vectors
        except (Refused, TooLong) as refusal:
            if half := len(batch) // 2:
                return vectors_of(batch[:half]) + vectors_of(batch[half:])
            text = clipped[batch.start]
            if isinstance(refusal, Refused) or len(text) < 500:
                raise
            clipped[batch.start] = text[: len(text) // 2]
            return vectors_of(batch)

    return [vector for batch in _batches(clipped) for vector in vectors_of(batch)]


def _batches(texts: Sequence[str]) -> Iterator[range]:
    start = size = 0
    for index, text in enumerate(texts):
        if index - start == BATCH_TEXTS or size + len(text) > BATCH_CHARACTERS:
            yield range(start, index)
            start, size = index, 0
        size += len(text)
    if texts:
        yield range(start, len(texts))


def _send(
    endpoint: Endpoint,
    request: Request,
    deadline: float,
    witness: Witness,
    read: Callable[[bytes], Reply],
    check: Callable[[Reply], None],
) -> Reply:
    retries = 0
    while True:
        try:
            with witness(request) as receipt:
                response = transport.post(endpoint, request, deadline, receipt.mark_sent)
                receipt.status, receipt.reply_bytes = response.status, len(response.content)
                if response.status != 200:
                    raise failure(endpoint, response)
                receipt.usage = reply = _read(endpoint, read, response.content)
                check(reply)
                return reply
        except Transient as error:
            backoff = FIRST_BACKOFF * 2**retries * random.uniform(0.75, 1)
            wait = backoff if error.wait is None else error.wait
            if retries == RETRIES or monotonic() + wait >= deadline:
                raise
            with cpu_slots.released():
                sleep(wait)
            retries += 1


def _read(endpoint: Endpoint, read: Callable[[bytes], Reply], content: bytes) -> Reply:
    try:
        return read(content)
    except ValueError:
        raise ModelError(
            f"The reply of {endpoint.address} is not in {endpoint.provider}'s format. "
            f"Check AI_ASSISTANT_PROVIDER and {endpoint.url_setting}."
        ) from None


def _check_completion(completion: Completion) -> None:
    if completion.ending is not Ending.COMPLETE:
        raise ModelError(_UNUSABLE[completion.ending])
    if not _without_reasoning(completion.text):
        raise ModelError("The model's reply is empty.")


def _check_embeddings(count: int, lengths: set[int], embeddings: Embeddings) -> None:
    """`lengths` gathers those of all the batches of a call."""
    lengths |= {len(vector) for vector in embeddings.vectors}
    if len(embeddings.vectors) != count or len(lengths) != 1 or 0 in lengths:
        raise ModelError("The provider did not give one vector for each text, all of one length.")


def _without_reasoning(text: str) -> str:
    """Some models think aloud in the reply, even with no opening tag."""
    return text.rpartition("</think>")[2].strip()
