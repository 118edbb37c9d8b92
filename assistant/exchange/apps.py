from django.apps import AppConfig


class ExchangeConfig(AppConfig):
    name = "assistant.exchange"
