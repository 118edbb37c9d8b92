from django.apps import AppConfig


class DigestsConfig(AppConfig):
    name = "assistant.digests"

    def ready(self) -> None:
        from assistant.register.erasure import erasing

        erasing.connect(_forget)


def _forget(name: str, references: set[str], is_whole_list: bool, **_: object) -> None:
    from assistant.digests.erasure import forget  # Models cannot be imported beside their app.

    forget(name, references, is_whole_list)
