from django.apps import AppConfig


class PolicyConfig(AppConfig):
    name = "assistant.policy"
