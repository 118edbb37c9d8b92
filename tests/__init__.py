"""Tests get a home of their own and none of the developer's settings, before Django reads any.

With TEST_STACK=production, they also get a PostgreSQL and a Redis of their own.
"""

import atexit
import os
import tempfile
from contextlib import ExitStack

from tests.support.processes import new_database, postgres_server, redis_server

ON_POSTGRES = os.environ.get("TEST_STACK") == "production"

until_exit = ExitStack()
atexit.register(until_exit.close)

for name in list(os.environ):
    if name.startswith(("ASKGRC_", "AI_ASSISTANT_")) or name in ("DATABASE_URL", "REDIS_URL"):
        del os.environ[name]

# Without cached bytecode, each askgrc process that a test starts would compile all its libraries again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# Otherwise numpy starts threads in each process, and they spin.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

_home = until_exit.enter_context(
    tempfile.TemporaryDirectory(prefix="askgrc-tests-", ignore_cleanup_errors=True)
)
os.environ.update(ASKGRC_HOME=_home, DJANGO_SETTINGS_MODULE="config.settings")

if ON_POSTGRES:
    # The first process starts the server, and pytest's workers inherit its address.
    if "TEST_POSTGRES" not in os.environ:
        os.environ["TEST_POSTGRES"] = until_exit.enter_context(postgres_server())
    os.environ["DATABASE_URL"] = new_database(os.environ["TEST_POSTGRES"])
    os.environ["REDIS_URL"] = until_exit.enter_context(redis_server())
