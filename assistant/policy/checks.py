"""What is wrong with the AI settings, or worth knowing about them, found without any network."""

from collections.abc import Callable, Iterator
from typing import Any

from django.core.checks import CheckMessage, Info, Warning

from assistant.errors import Unavailable
from assistant.policy import gate
from assistant.policy.addresses import ALLOWLIST, parse_entry
from assistant.policy.effective import IN_PROCESS, Policy, current_policy, may_leave, posture_problem
from assistant.providers.endpoints import Endpoint, chat_endpoint, embedding_endpoint, embedding_provider
from config import env
from config.schema import Assistant, Configuration


def check_ai_settings(**options: Any) -> list[CheckMessage]:
    """None is an error: the register and ordinary search must work whatever the provider's state."""
    configuration = env.current()
    policy, assistant = current_policy(configuration), configuration.assistant
    messages = [*_policy(configuration, policy)]
    if policy.mode == "off":
        return messages
    if assistant.enabled and assistant.provider not in IN_PROCESS:
        messages += _provider(configuration, chat_endpoint, "Questions cannot be answered")
    if assistant.semantic_enabled and embedding_provider(assistant) not in IN_PROCESS:
        messages += _provider(configuration, embedding_endpoint, "Semantic search cannot work", False)
    return messages


def _policy(configuration: Configuration, policy: Policy) -> Iterator[CheckMessage]:
    if (problem := posture_problem(policy)) and (policy.environment or configuration.assistant.enabled):
        yield Warning(problem, hint="Until then the data scope is code_only.", id="askgrc.W001")
    elif policy.reason and configuration.ai.data_scope:
        yield Info(policy.reason, id="askgrc.I001")
    for entry in configuration.ai.allowed_endpoints or ():
        if not parse_entry(entry):
            hint = "Write each entry as host or host:port, with no scheme, path or wildcard."
            yield Warning(f"An entry of {ALLOWLIST} allows nothing.", hint=hint, id="askgrc.W002")
    if policy.data_class == "phi":
        yield Info(
            "data_class is phi: the register holds real data, which askgrc does not encrypt at rest.",
            hint="Keep the database, the home and their backups on encrypted storage.",
            id="askgrc.I002",
        )


def _provider(
    configuration: Configuration, endpoint_of: Callable[[Assistant], Endpoint], effect: str, *phi: bool
) -> Iterator[CheckMessage]:
    try:
        endpoint = endpoint_of(configuration.assistant)
        if not (problem := gate.refusal(configuration, endpoint, phi)):
            endpoint.check_key()
    except Unavailable as error:
        problem = error.detail
    if problem:
        yield Warning(f"{effect}.", hint=problem, id="askgrc.W003")
        return

    if endpoint.provider in ("anthropic", "ollama") and endpoint.model == Assistant().model:
        message = f"{endpoint.provider} does not serve the default model, {endpoint.model}."
        yield Warning(message, hint=f"Set {endpoint.model_setting}.", id="askgrc.W004")
    if endpoint.is_ollama_cloud:
        message = f"Ollama forwards calls for {endpoint.model} to its own hosted service."
        yield Warning(message, hint="For data to stay on your host, choose a local model.", id="askgrc.W005")
    policy = current_policy(configuration)
    if policy.data_class == "phi" and may_leave(policy, phi=False):
        yield Info(
            f"data_class is phi, and real records are sent to {endpoint.address} ({endpoint.model}).",
            hint="Mark records that hold health data as phi, or set ASKGRC_AI_DATA_SCOPE to code_only.",
            id="askgrc.I003",
        )
