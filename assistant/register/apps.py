from django.apps import AppConfig


class RegisterConfig(AppConfig):
    name = "assistant.register"
