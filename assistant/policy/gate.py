"""The one door to a provider. Each entry point resolves the policy afresh, and raises Unavailable.

`username` is whom the audit names: empty for the server's own work.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from assistant.errors import AssistantDisabled
from assistant.policy.addresses import allowlist_refusal, cleartext_refusal
from assistant.policy.audit import Trail
from assistant.policy.effective import NOT_ENABLED, current_policy, provider_refusal, record_refusal
from assistant.policy.models import Outcome, Purpose
from assistant.policy.payloads import Passage, Statement, numbered, without_identifiers
from assistant.providers import calls
from assistant.providers.dialect import Prompt, Schema, Vector
from assistant.providers.endpoints import Endpoint, chat_endpoint, embedding_endpoint
from config import env
from config.schema import Assistant, Configuration

T = TypeVar("T")


@dataclass(frozen=True)
class Reply:
    """What a model said. The audit calls it a success, so whoever does not use it must say so."""

    text: str
    discard: Callable[[], None]

    def read(self, parse: Callable[[str], T]) -> T:
        """Discards it if `parse` raises."""
        try:
            return parse(self.text)
        except Exception:
            self.discard()
            raise


def plan(
    instructions: str, message: str, schema: Schema, *, username: str, references: Sequence[str] = ()
) -> Reply:
    """It takes no record, so every scope allows it. `references` are those that the question holds."""
    endpoint, trail = _admit(Purpose.PLAN, chat_endpoint, username)
    witness = partial(trail.witness, (), bare_references=references)
    return Reply(
        calls.complete(endpoint, Prompt(instructions, message, schema), witness), trail.discard_reply
    )


def summarise(instructions: str, statements: Sequence[Statement], request: str, *, username: str) -> Reply:
    """A count tells of records too, so a statement that names none needs the same scope."""
    endpoint, trail = _admit(Purpose.SUMMARY, chat_endpoint, username, [each.phi for each in statements])
    prompt = Prompt(instructions, f"{numbered(statements)}\n\n{without_identifiers(request)}")
    references = list(dict.fromkeys(reference for each in statements for reference in each.references))
    return Reply(calls.complete(endpoint, prompt, partial(trail.witness, references)), trail.discard_reply)


def embed(passages: Sequence[Passage], *, username: str = "") -> list[Vector]:
    """All or nothing: leave out beforehand the records that `effective.may_leave` refuses."""
    endpoint, trail = _admit(Purpose.EMBEDDING, embedding_endpoint, username, [each.phi for each in passages])
    return calls.embed(
        endpoint,
        [without_identifiers(passage.text) for passage in passages],
        lambda batch: partial(trail.witness, _references(passages[index] for index in batch)),
    )


def embed_query(text: str, *, username: str) -> Vector:
    """A query is of use only against embedded records, so it needs the scope that they do."""
    endpoint, trail = _admit(Purpose.EMBEDDING, embedding_endpoint, username, [False])
    return calls.embed(endpoint, [without_identifiers(text)], lambda batch: partial(trail.witness, ()))[0]


def chat(instructions: str, prompt: str, *, username: str) -> str:
    """The code assistant's prompt, which is `code_only` whatever the scope."""
    endpoint, trail = _admit(Purpose.CHAT, chat_endpoint, username)
    return calls.complete(endpoint, Prompt(instructions, prompt), partial(trail.witness, ()))


def refusal(configuration: Configuration, endpoint: Endpoint, phi: Iterable[bool] = ()) -> str | None:
    """Why the settings forbid sending records of these classes there, if they do. It uses no network."""
    policy = current_policy(configuration)
    reasons = [
        provider_refusal(policy, endpoint.provider),
        *(record_refusal(policy, phi=each) for each in sorted(set(phi))),
        allowlist_refusal(endpoint, configuration.ai.allowed_endpoints),
    ]
    return next(filter(None, reasons), None)


def _references(passages: Iterable[Passage]) -> list[str]:
    """The index's fixed probes have none: they are not records."""
    return list(dict.fromkeys(passage.reference for passage in passages if passage.reference))


def _admit(
    purpose: Purpose, endpoint_of: Callable[[Assistant], Endpoint], username: str, phi: Iterable[bool] = ()
) -> tuple[Endpoint, Trail]:
    configuration = env.current()
    # The code assistant and the index have switches of their own.
    if purpose in (Purpose.PLAN, Purpose.SUMMARY) and not configuration.assistant.enabled:
        raise AssistantDisabled(NOT_ENABLED)
    endpoint = endpoint_of(configuration.assistant)
    policy = current_policy(configuration)
    trail = Trail(username, purpose, policy, endpoint.provider, endpoint.model, endpoint.address)
    if reason := refusal(configuration, endpoint, phi) or cleartext_refusal(endpoint):
        trail.write(outcome=Outcome.BLOCKED)
        raise AssistantDisabled(reason)
    endpoint.check_key()
    return endpoint, trail
