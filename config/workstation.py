"""Django's settings for `askgrc assist`: the kinds' declarations, and no home, key or database."""

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "assistant.register",
    "assistant.assist",
]
AUTH_USER_MODEL = "register.Person"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
