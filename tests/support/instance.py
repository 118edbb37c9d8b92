"""askgrc as people run it: its own home, its own processes."""

import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path

import httpx
import psycopg
import pytest
from filelock import FileLock

from tests import ON_POSTGRES, until_exit
from tests.support.migrated import copy_migrated_into
from tests.support.processes import free_port, new_database, redis_server, running, wait_for
from tests.support.register import follow_link


class Instance:
    def __init__(self, home, **variables):
        if ON_POSTGRES and "DATABASE_URL" not in variables:
            variables["DATABASE_URL"] = new_database(_migrated_database(), copy=True)
        if ON_POSTGRES and "REDIS_URL" not in variables:
            variables["REDIS_URL"] = until_exit.enter_context(redis_server())
        self.home, self.port = home, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("ASKGRC_", "AI_ASSISTANT_"))}
        self.env = (
            inherited | {"ASKGRC_HOME": str(home), "AI_ASSISTANT_SEMANTIC_ENABLED": "false"} | variables
        )
        self.log = home.with_suffix(".log")

    def run(self, *arguments, check=True, input=None, **variables):
        done = subprocess.run(
            self._command(arguments),
            env=self.env | variables,
            cwd=self.home.parent,
            input=input,
            capture_output=True,
            text=True,
        )
        assert not check or done.returncode == 0, done.stderr
        return done

    @contextmanager
    def start(self, name, *arguments):
        port = self.port if name in ("serve", "web", "demo") else None
        command = self._command([name, *arguments, *(["--port", port] if port else [])])
        with (
            self.log.open("a") as log,
            running(command, port, env=self.env, cwd=self.home.parent, stdout=log, stderr=log) as process,
        ):
            yield process

    def link(self, username):
        return self.run("link", username, "--port", self.port).stdout.strip()

    def session(self, username):
        client = httpx.Client(base_url=self.url, follow_redirects=True, timeout=60)
        follow_link(client, self.link(username)).raise_for_status()
        client.headers["X-CSRFToken"] = client.cookies["csrftoken"]
        return client

    def sql(self, statement):
        url = self.env.get("DATABASE_URL")
        database = psycopg.connect(url) if url else sqlite3.connect(self.home / "askgrc.sqlite3", 30)
        with closing(database):
            cursor = database.execute(statement)
            rows = cursor.fetchall() if cursor.description else []
            database.commit()
        return rows

    def _command(self, arguments):
        return [sys.executable, "-m", "config.cli", *map(str, arguments)]


@cache
def _migrated_database():
    url = new_database(os.environ["DATABASE_URL"])
    Instance(Path(os.environ["ASKGRC_HOME"], "migrating"), DATABASE_URL=url, REDIS_URL="").run("migrate")
    return url


def palette_answer(session, question):
    """Asks as the palette does, and polls until there is nothing more to wait for."""
    partial = session.post("/api/assistant/ask/", data={"q": question}).raise_for_status().text
    if not (address := re.search(r'data-url="([^"]+)"', partial)):
        return partial
    return wait_for(lambda: (text := session.get(address[1]).text) and "hx-trigger" not in text and text)


def _shared_demo(folder):
    """The first of pytest's workers makes it for all."""
    folder = folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder
    demo = Instance(folder / "demo")
    with FileLock(folder / "demo.lock"):
        if not demo.home.exists():
            demo.home.mkdir()
            with closing(sqlite3.connect(demo.home / "askgrc.sqlite3")) as database:
                copy_migrated_into(database)
            demo.run("demo", "--no-serve")
    return demo


@pytest.fixture(scope="session")
def new_demo(tmp_path_factory):
    """Makes an Instance with a copy of the demo's home."""
    if ON_POSTGRES:
        original = Instance(tmp_path_factory.mktemp("demo") / "home")
        original.run("demo", "--no-serve")
    else:
        original = _shared_demo(tmp_path_factory.getbasetemp())

    def make(**variables):
        if ON_POSTGRES:
            variables["DATABASE_URL"] = new_database(original.env["DATABASE_URL"], copy=True)
        return Instance(
            shutil.copytree(original.home, tmp_path_factory.mktemp("instance") / "home"), **variables
        )

    return make


@pytest.fixture(scope="session")
def served(new_demo):
    """One running demo for all tests that do not change it."""
    instance = new_demo(AI_ASSISTANT_RATE_LIMIT="0")
    with instance.start("serve"):
        yield instance
