"""Django's settings, derived from askgrc's own (config/schema.py)."""

from pathlib import Path
from typing import Any

import dj_database_url

from config import env, home

_configuration = env.current()
_server = _configuration.server

BASE_DIR = Path(__file__).resolve().parent.parent
HOME = _configuration.home
HOME.mkdir(mode=0o700, parents=True, exist_ok=True)

DEBUG = _server.debug
SECRET_KEY = _server.secret_key.get_secret_value() if _server.secret_key else home.secret_key(HOME)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *([_server.url.host] if _server.url else [])]
ROOT_URLCONF = "config.urls"

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_celery_beat",
    "django_celery_results",
    "django_htmx",
    "rest_framework",
    "assistant.register",
    "assistant.policy",
]

if _server.database_url:
    _database: Any = dj_database_url.parse(_server.database_url.get_secret_value(), conn_health_checks=True)
    _database.setdefault("OPTIONS", {}).update(
        pool={"min_size": 1, "max_size": 10, "timeout": 10}, connect_timeout=5
    )
else:
    _database = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": HOME / "askgrc.sqlite3",
        # Several processes write: take the lock at BEGIN, where SQLite can wait for it.
        "OPTIONS": {
            "timeout": 20,
            "transaction_mode": "IMMEDIATE",
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA secure_delete=ON",
        },
    }
DATABASES = {"default": _database}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

AUTH_USER_MODEL = "register.Person"

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("fr", "Français")]
LOCALE_PATHS = [BASE_DIR / "assistant" / "locale"]
TIME_ZONE = _server.time_zone.key

STATIC_URL = "/static/"
