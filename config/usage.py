"""Django's settings for `--help`: every command, and no home, stored key or database."""

import secrets

from config import apps

INSTALLED_APPS = apps.INSTALLED_APPS
AUTH_USER_MODEL = "register.Person"
SECRET_KEY = secrets.token_urlsafe()  # It signs nothing, but a library reads it when imported.
MIDDLEWARE = ["allauth.account.middleware.AccountMiddleware"]  # allauth does not load without it.
