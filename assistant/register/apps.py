from django.apps import AppConfig


class RegisterConfig(AppConfig):
    name = "assistant.register"

    def ready(self) -> None:
        from assistant.register.models import person_renamed
        from assistant.register.writing import rename_owner

        person_renamed.connect(rename_owner)
