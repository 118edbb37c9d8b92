from django.apps import AppConfig


class SearchConfig(AppConfig):
    name = "assistant.search"
    label = "semantic"  # as its tables and migrations were released

    def ready(self) -> None:
        from assistant.register.models import records_changed, records_erased
        from assistant.search.freshness import on_records_changed
        from assistant.search.words import drop_removed_words

        records_changed.connect(on_records_changed)
        records_erased.connect(drop_removed_words)
