from django.apps import AppConfig


class AccountsConfig(AppConfig):
    name = "assistant.accounts"

    def ready(self) -> None:
        from assistant.accounts import checks, receivers  # noqa: F401
