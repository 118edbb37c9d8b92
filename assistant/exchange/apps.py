from django.apps import AppConfig
from django.db.models.signals import post_migrate


class ExchangeConfig(AppConfig):
    name = "assistant.exchange"

    def ready(self) -> None:
        post_migrate.connect(_finish_upgrade, sender=self)


def _finish_upgrade(**_: object) -> None:
    from assistant.exchange.upgrade import finish_upgrade  # Most commands never need the importer.

    finish_upgrade()
