"""Django's settings for `askgrc assist` and `ai-policy`, which need no home, key or database."""

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "assistant.register",
    "assistant.policy",
    "assistant.search",
    "assistant.jobs",
    "assistant.assist",
]
AUTH_USER_MODEL = "register.Person"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
