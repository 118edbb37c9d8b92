"""The developer's settings. The working directory may be anyone's project, so it is trusted with less."""

from dataclasses import dataclass

from assistant.assist.errors import CannotAssist
from assistant.assist.gating import Policy
from assistant.policy.effective import current_policy
from config import env
from config.schema import Assist, Configuration

_DESTINATIONS = {"token": ("server",), "api_key": ("provider", "base_url")}


@dataclass(frozen=True)
class Workstation:
    settings: Assist
    local_policy: Policy | None
    notices: list[str]


def read_workstation(server: str | None) -> Workstation:
    personal = env.personal().assist
    try:
        configuration = env.current()
    except env.ConfigurationError as error:
        # A broken askgrc.toml is just what a developer may ask about.
        settings, local_policy, notices = personal, None, [f"This folder's settings are ignored. {error}"]
    else:
        settings, local_policy, notices = configuration.assist, _stated_policy(configuration), []

    chosen = {"cache": personal.cache} | ({"server": server} if server else {})
    settings, personal = settings.model_copy(update=chosen), personal.model_copy(update=chosen)
    for secret, keys in _DESTINATIONS.items():
        is_personal = getattr(personal, secret) and getattr(personal, secret) == getattr(settings, secret)
        for key in keys:
            if is_personal and getattr(settings, key) != getattr(personal, key):
                raise CannotAssist(
                    f"This folder's settings change [assist] {key}, which decides where your "
                    f"{Assist.variable(secret)} goes. If you agree, set {Assist.variable(key)} yourself."
                )
    return Workstation(settings, local_policy, notices)


def _stated_policy(configuration: Configuration) -> Policy | None:
    """Defaults alone are no policy: they would turn `byo` on wherever the server is out of reach."""
    if configuration.ai.model_fields_set or configuration.assistant.enabled:
        return Policy(**current_policy(configuration).as_json())
    return None
