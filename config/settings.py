"""Django's settings, derived from askgrc's own (config/schema.py)."""

from operator import methodcaller
from pathlib import Path
from typing import Any

import dj_database_url

from config import apps, env, home

_configuration = env.current()
_server = _configuration.server

BASE_DIR = Path(__file__).resolve().parent.parent
HOME = _configuration.home
HOME.mkdir(mode=0o700, parents=True, exist_ok=True)

DEBUG = _server.debug
SECRET_KEY = _server.secret_key.get_secret_value() if _server.secret_key else home.secret_key(HOME)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *([_server.url.host] if _server.url else [])]
ROOT_URLCONF = "config.urls"

INSTALLED_APPS = apps.INSTALLED_APPS

MIDDLEWARE = [
    "assistant.web.crowds.middleware",  # First, so that those who wait hold no thread.
    "django.middleware.security.SecurityMiddleware",
    "servestatic.middleware.ServeStaticMiddleware",
    "assistant.monitoring.probes.middleware",
    "assistant.web.middleware.protective_headers",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "assistant.web.middleware.SignInRequired",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "assistant.web.middleware.on_one_thread",
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [BASE_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["django.templatetags.i18n", "django.templatetags.static"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "assistant.web.navigation.frame",
            ],
        },
    }
]

if _server.database_url:
    _database: Any = dj_database_url.parse(
        _server.database_url.get_secret_value(), engine="config.postgresql"
    )
    _database.setdefault("OPTIONS", {}).update(
        pool={
            "min_size": 1,
            "max_size": _server.database_connections,
            "timeout": 10,
            # Its pauses between reconnections double until it gives up. So it gives up soon, and starts over.
            "reconnect_timeout": 2,
            "reconnect_failed": methodcaller("check"),
        },
        connect_timeout=5,
    )
else:
    _database = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": HOME / "askgrc.sqlite3",
        # Several processes write: take the lock at BEGIN, where SQLite can wait for it.
        "OPTIONS": {
            "timeout": 60,
            "transaction_mode": "IMMEDIATE",
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA secure_delete=ON",
        },
    }
DATABASES = {"default": _database}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

AUTH_USER_MODEL = "register.Person"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 12}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
PASSWORD_RESET_TIMEOUT = 24 * 3600  # for the sign-in links of version 0.1
SESSION_COOKIE_AGE = 12 * 3600
CSRF_FAILURE_VIEW = "assistant.web.stale_pages.csrf_failure"
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000  # a list's settings have two for each value of each column

ACCOUNT_ADAPTER = "assistant.accounts.adapters.AccountAdapter"
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_USER_MODEL_EMAIL_FIELD = None
ACCOUNT_SIGNUP_FIELDS = ["username*", "password1*"]  # Nobody signs up, but the sign-in form follows these.
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_REAUTHENTICATION_METHODS = ["password", "mfa"]
ACCOUNT_RATE_LIMITS = {
    "login": "120/m/ip",
    # Lower for one address, so that a stranger's guesses do not lock the owner out at once.
    "password_from_here": "5/15m/key,30/m/ip",
    "password_from_anywhere": "25/15m/key",
    "login_failed": "5/15m/key,30/d/key",  # of a second factor
    "change_password": "10/15m/user",
}
MFA_ADAPTER = "assistant.accounts.adapters.SecondFactorAdapter"
MFA_SUPPORTED_TYPES = ["totp", "webauthn", "recovery_codes"]
MFA_PASSKEY_LOGIN_ENABLED = MFA_RECOVERY_CODES_SHOW_ONCE = True
MFA_TOTP_ISSUER = "askgrc"
MFA_TOTP_TOLERANCE = 1
SOCIALACCOUNT_ADAPTER = "assistant.accounts.oidc.Adapter"
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "accounts_cacheentry",
        "OPTIONS": {"MAX_ENTRIES": 10**9},  # A full cache would forget wrong guesses. Beat purges it.
    }
}

if _server.url:
    CSRF_TRUSTED_ORIGINS = [str(_server.url).rstrip("/")]
if _server.url and _server.url.scheme == "https":
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_REDIRECT_EXEMPT = [r"^(healthz|readyz|metrics)/?$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "assistant.api.authentication.BearerAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser", "rest_framework.parsers.FormParser"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "assistant.api.errors.handle",
    "URL_FORMAT_OVERRIDE": None,
    "UNICODE_JSON": False,  # an error may quote half a surrogate pair, which UTF-8 cannot hold
}
SPECTACULAR_SETTINGS = {
    "TITLE": "askgrc",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": ["assistant.api.schema.add_refusals", "assistant.api.schema.add_examples"],
}
OAUTH2_PROVIDER = {
    "SCOPES_BACKEND_CLASS": "assistant.api.oauth.Scopes",
    "OAUTH2_VALIDATOR_CLASS": "assistant.api.oauth_validator.Validator",
    "ACCESS_TOKEN_EXPIRE_SECONDS": 3600,
    "REFRESH_TOKEN_EXPIRE_SECONDS": 30 * 24 * 3600,
    "REFRESH_TOKEN_REUSE_PROTECTION": True,
    "ALLOW_LOCALHOST_LOOPBACK": True,
    "DCR_ENABLED": True,
    "OAUTH2_GRANT_TYPES_SUPPORTED": ["authorization_code", "refresh_token"],
    "OAUTH2_TOKEN_ENDPOINT_AUTH_METHODS_SUPPORTED": ["none", "client_secret_basic", "client_secret_post"],
    "COMPLIANT_BCP_RFC9700_IMPLICIT_GRANT": True,
    "COMPLIANT_BCP_RFC9700_PASSWORD_GRANT": True,
    "COMPLIANT_BCP_RFC9700_PKCE_METHOD": True,
    "COMPLIANT_BCP_RFC9700_ACCESS_TOKEN_TRANSPORT": True,
    "COMPLIANT_BCP_RFC9700_AUTHZ_RESPONSE_ISS": True,
    "COMPLIANT_BCP_RFC9700_TOKEN_STORAGE": True,
}
# It objects to `http` redirects, which desktop clients need for loopback (RFC 8252).
SILENCED_SYSTEM_CHECKS = ["oauth2_provider.W008"]

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("fr", "Français")]
LOCALE_PATHS = [BASE_DIR / "assistant" / "locale"]
TIME_ZONE = _server.time_zone.key

STATIC_URL = "/static/"
# Served from the installed packages, so there is nothing to collect.
SERVESTATIC_USE_FINDERS = True
SERVESTATIC_MAX_AGE = 0

_log_format, _log_level = ("json", "INFO") if _server.redis_url else ("text", "WARNING")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "no_content": {
            "()": "config.logs.Formatter",
            "as_json": (_server.log_format or _log_format) == "json",
            "quotes_errors": DEBUG,
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "no_content"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        **{name: {"level": _server.log_level or _log_level} for name in ("assistant", "worker")},
    },
}
