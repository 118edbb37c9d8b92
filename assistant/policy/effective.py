"""The policy that the settings give now, and what it refuses. Each refusal names the setting to change."""

from dataclasses import dataclass
from typing import Any

from assistant.policy.resolver import Posture, is_managed, resolve_effective_policy, resolve_posture
from config import env
from config.schema import Configuration, DataClass, DataScope, Mode

NOT_ENABLED = "The assistant is not enabled: set AI_ASSISTANT_ENABLED to true."
OFF = "AI is turned off by policy: ASKGRC_AI_MODE ([ai] mode) is off."
OFF_BY_MISTAKE = "AI is off until a mistake in the settings is mended. The AI policy page names it."
IN_PROCESS = ("builtin", "local")
"""The planner and the embedder that send nothing anywhere."""


@dataclass(frozen=True)
class Policy:
    mode: Mode
    data_scope: DataScope
    environment: str | None
    production: bool | None
    data_class: DataClass | None
    reason: str | None
    posture_resolved: bool
    baa_attested: bool = False
    is_off_by_mistake: bool = False

    def as_json(self, assist_permitted: bool | None = None) -> dict[str, Any]:
        """What `GET /ai/policy` and `askgrc ai-policy` give."""
        return {
            "mode": self.mode,
            "data_scope": self.data_scope,
            "environment": self.environment,
            "assist_permitted": assist_permitted,
            "reason": self.reason,
        }


def current_policy(configuration: Configuration | None = None) -> Policy:
    configuration = configuration or env.current()
    ai, assistant = configuration.ai, configuration.assistant
    opted_in = assistant.enabled and assistant.provider not in IN_PROCESS
    posture = resolve_posture(ai.environment, Posture(ai.production, ai.data_class))
    resolved = None not in (ai.environment, posture.production, posture.data_class)
    resolution = resolve_effective_policy(
        ai.mode or ("managed_endpoint" if opted_in else "byo"),
        ai.data_scope or ("records" if opted_in else "code_only"),
        posture.production if resolved else None,
    )
    return Policy(
        mode=resolution.mode,
        data_scope=resolution.data_scope,
        environment=ai.environment,
        production=posture.production,
        data_class=posture.data_class,
        reason=OFF_BY_MISTAKE if configuration.mistake else resolution.reason,
        posture_resolved=resolved,
        baa_attested=ai.baa_attested,
        is_off_by_mistake=bool(configuration.mistake),
    )


def assistant_refusal(configuration: Configuration | None = None) -> str | None:
    """Why no question may be asked with the configured provider, if that is so."""
    configuration = configuration or env.current()
    if not configuration.assistant.enabled:
        return NOT_ENABLED
    return provider_refusal(current_policy(configuration), configuration.assistant.provider)


def provider_refusal(policy: Policy, provider: str) -> str | None:
    """Why the mode forbids this planner or embedder, if it does."""
    if reason := why_off(policy):
        return reason
    if provider in IN_PROCESS or policy.mode == "managed_endpoint":
        return None
    if not is_managed(policy.mode):
        return (
            f"The server calls no provider while ASKGRC_AI_MODE ([ai] mode) is {policy.mode}: "
            f"set it to managed_endpoint to use {provider}."
        )
    if provider != "anthropic":
        return f"ASKGRC_AI_MODE ([ai] mode) is {policy.mode}, which allows anthropic and not {provider}."
    if policy.mode == "managed_claude_baa" and not policy.baa_attested:
        return "The managed_claude_baa mode needs ASKGRC_AI_BAA_ATTESTED ([ai] baa_attested) set to true."
    return None


def record_refusal(policy: Policy, *, phi: bool) -> str | None:
    """Why a record may not reach a model, be it a provider or an MCP client, if it may not."""
    if reason := why_off(policy):
        return reason
    if phi:
        if policy.data_scope == "phi" and policy.baa_attested:
            return None
        return (
            "A record marked phi reaches a model only on a production instance whose [ai] settings are "
            "mode = managed_claude_baa, data_scope = phi and baa_attested = true."
        )
    if policy.data_scope in ("records", "phi"):
        return None
    if policy.data_scope == "synthetic" and policy.data_class == "synthetic":
        return None
    return (
        f"No record may reach a model: the effective data_scope is {policy.data_scope}. In [ai], a "
        "production instance needs data_scope = records and a managed mode, such as mode = "
        "managed_endpoint; any other needs data_scope = synthetic and data_class = synthetic."
    )


def why_off(policy: Policy) -> str | None:
    if policy.mode != "off":
        return None
    return OFF_BY_MISTAKE if policy.is_off_by_mistake else OFF


def may_leave(policy: Policy, *, phi: bool) -> bool:
    return record_refusal(policy, phi=phi) is None


def posture_problem(policy: Policy) -> str | None:
    """What is missing from the posture, without which `serve` does not start."""
    if policy.posture_resolved:
        return None
    if not policy.environment:
        return (
            "No environment is named: set ASKGRC_AI_ENVIRONMENT ([ai] environment) to dev, staging or prod."
        )
    missing = [
        setting
        for setting, value in (
            ("ASKGRC_AI_PRODUCTION ([ai] production: true or false)", policy.production),
            ("ASKGRC_AI_DATA_CLASS ([ai] data_class: synthetic or phi)", policy.data_class),
        )
        if value is None
    ]
    return f"The environment '{policy.environment}' is not dev, staging or prod: set {' and '.join(missing)}."
