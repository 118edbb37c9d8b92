"""An empty SQLite database, migrated once for as long as the migrations stay the same."""

import hashlib
import os
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from functools import cache
from importlib.metadata import distributions
from pathlib import Path

from filelock import FileLock

ROOT = Path(__file__).resolve().parents[2]


def copy_migrated_into(database):
    with closing(sqlite3.connect(_template())) as template:
        template.backup(database)


@cache
def _template():
    sources = [path.read_bytes() for path in sorted(ROOT.glob("assistant/*/migrations/*.py"))]
    packages = sorted(f"{each.name} {each.version}".encode() for each in distributions())
    folder = ROOT / ".pytest_cache" / "migrated"
    folder.mkdir(parents=True, exist_ok=True)
    template = folder / f"{hashlib.sha256(b''.join(sources + packages)).hexdigest()}.sqlite3"
    with FileLock(folder / "lock"):
        if not template.exists():
            with tempfile.TemporaryDirectory(dir=folder) as home:
                variables = {"ASKGRC_HOME": home, "PYTHONPATH": str(ROOT), "PATH": os.environ["PATH"]}
                command = [sys.executable, "-m", "config.cli", "migrate", "--skip-checks", "-v", "0"]
                subprocess.run(command, env=variables, cwd=home, check=True)
                with closing(sqlite3.connect(Path(home, "askgrc.sqlite3"))) as migrated:
                    migrated.execute("VACUUM INTO ?", [f"{home}/whole"])
                Path(home, "whole").replace(template)
    return template
