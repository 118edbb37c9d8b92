from django.apps import AppConfig
from django.conf import settings
from django.core import checks

from assistant.policy.effective import current_policy
from config.env import ConfigurationError


class PolicyConfig(AppConfig):
    name = "assistant.policy"

    def ready(self) -> None:
        from assistant.policy.checks import check_ai_settings

        checks.register(check_ai_settings)
        # Not a check, since an ASGI server runs none. Debug pages show settings and records.
        if settings.DEBUG and current_policy().production:
            raise ConfigurationError("ASKGRC_DEBUG ([server] debug) is refused on a production instance.")
