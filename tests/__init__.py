"""Tests get a home of their own and none of the developer's settings, before Django reads any."""

import atexit
import os
import shutil
import tempfile

for name in list(os.environ):
    if name.startswith(("ASKGRC_", "AI_ASSISTANT_")) or name in ("DATABASE_URL", "REDIS_URL"):
        del os.environ[name]

_home = tempfile.mkdtemp(prefix="askgrc-tests-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
os.environ.update(ASKGRC_HOME=_home, DJANGO_SETTINGS_MODULE="config.settings")
