"""The policy's rules, as pure functions of their arguments."""

from dataclasses import dataclass
from typing import get_args

from config.schema import DataClass, DataScope, Mode

SCOPES: tuple[DataScope, ...] = get_args(DataScope)
"""From the least sensitive to the most."""


@dataclass(frozen=True)
class Posture:
    """What kind of instance this is. None is a fact that nobody stated."""

    production: bool | None = None
    data_class: DataClass | None = None


@dataclass(frozen=True)
class Resolution:
    mode: Mode
    data_scope: DataScope
    reason: str | None


KNOWN_ENVIRONMENTS = {
    "dev": Posture(production=False, data_class="synthetic"),
    "staging": Posture(production=False, data_class="phi"),
    "prod": Posture(production=True, data_class="phi"),
}


def resolve_posture(environment: str | None, stated: Posture) -> Posture:
    derived = KNOWN_ENVIRONMENTS.get(environment or "", Posture())
    return Posture(
        production=derived.production if stated.production is None else stated.production,
        data_class=stated.data_class or derived.data_class,
    )


def resolve_effective_policy(mode: Mode, data_scope: DataScope, production: bool | None) -> Resolution:
    """Lower the scope, rule after rule, and say why. `production` is None for an unresolved posture."""
    reasons = []
    for rule in (_ceiling, _deidentified, _off):
        if (clamp := rule(mode, data_scope, production)) and is_wider(data_scope, clamp[0]):
            reasons.append(f"data_scope is lowered from {data_scope} to {clamp[0]}: {clamp[1]}.")
            data_scope = clamp[0]
    return Resolution(mode, data_scope, " ".join(reasons) or None)


def is_wider(scope: DataScope, other: DataScope) -> bool:
    return SCOPES.index(scope) > SCOPES.index(other)


def is_managed(mode: Mode) -> bool:
    """Whether the server itself may call a provider."""
    return mode.startswith("managed_")


Clamp = tuple[DataScope, str] | None


def _ceiling(mode: Mode, scope: DataScope, production: bool | None) -> Clamp:
    """It leaves `phi` to managed_claude_baa alone."""
    if production is None:
        return "code_only", "the posture is unresolved, so the strictest ceiling applies"
    if not production:
        return "synthetic", "that is the ceiling of a non-production instance"
    if mode == "managed_claude_baa" or (scope == "records" and is_managed(mode)):
        return None
    needed = "a managed mode" if scope == "records" else "the managed_claude_baa mode"
    return "code_only", f"under the production ceiling, {scope} needs {needed}"


def _deidentified(mode: Mode, scope: DataScope, production: bool | None) -> Clamp:
    return ("code_only", "nothing de-identifies records") if scope == "deidentified" else None


def _off(mode: Mode, scope: DataScope, production: bool | None) -> Clamp:
    return ("code_only", "AI is off") if mode == "off" else None
