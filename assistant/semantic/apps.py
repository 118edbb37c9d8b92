from django.apps import AppConfig


class SemanticConfig(AppConfig):
    name = "assistant.semantic"

    def ready(self) -> None:
        from assistant.register.models import records_changed
        from assistant.semantic.freshness import on_records_changed

        records_changed.connect(on_records_changed)
