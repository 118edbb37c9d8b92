"""Django's settings for `askgrc ask` and `tool`, which start sooner without the server's apps."""

from config.settings import *  # noqa: F403

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "assistant.register",
    "assistant.exchange",
    "assistant.policy",
    "assistant.search",
    "assistant.jobs",
]
