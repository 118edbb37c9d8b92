from django.apps import AppConfig


class FeedbackConfig(AppConfig):
    name = "assistant.feedback"

    def ready(self) -> None:
        from assistant.register.erasure import erasing

        erasing.connect(_withdraw_answers)


def _withdraw_answers(name: str, references: set[str], **_: object) -> None:
    from assistant.feedback.erasure import withdraw_answers  # Most commands never need the engine.

    withdraw_answers(name, references)
