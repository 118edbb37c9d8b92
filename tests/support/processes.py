"""Real servers on loopback. Nothing here loads Django."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psycopg
from psycopg import sql


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s in vain"
        time.sleep(0.05)
    return found


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running(command, port=None, stop_with=signal.SIGTERM, **options):
    process = subprocess.Popen(list(map(str, command)), **options)
    try:
        wait_for(lambda: port is None or is_listening(port) or process.poll() is not None)
        assert process.poll() is None, f"{command} ended at once"
        yield process
    finally:
        process.send_signal(stop_with)
        try:
            process.wait(60)
        finally:
            process.kill()


@contextmanager
def redis_server(port=None):
    """Skips the test where Redis is not installed."""
    if not shutil.which("redis-server"):
        import pytest

        pytest.skip("redis-server is not on the PATH")
    port = port or free_port()
    with running(
        ["redis-server", "--port", port, "--bind", "127.0.0.1", "--save", ""], port, stdout=subprocess.DEVNULL
    ):
        yield f"redis://127.0.0.1:{port}/0"


def postgres_program(name):
    """Debian keeps the server's programs off the PATH."""
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not initdb:
        raise SystemExit("PostgreSQL is needed, and its initdb is not on the PATH.")
    return Path(initdb).resolve().with_name(name)


@contextmanager
def postgres_cluster(user, password):
    """Yields the options with which to start its server. PostgreSQL refuses to run as root."""
    with tempfile.TemporaryDirectory(prefix="askgrc-postgres-") as folder:
        options = {"cwd": folder, "env": os.environ | {"PGDATA": f"{folder}/data"}}
        if os.geteuid() == 0:
            shutil.chown(folder, "nobody")
            options["user"] = "nobody"
        Path(folder, "password").write_text(password)
        # A language's collation, as in production: under C, an order that depends on it would pass.
        locale = ["--encoding=UTF8", "--locale=C.UTF-8", "--locale-provider=icu", "--icu-locale=en-US"]
        access = [f"--username={user}", "--pwfile=password", "--auth=scram-sha-256"]
        subprocess.run(
            [postgres_program("initdb"), "--no-sync", *locale, *access],
            check=True,
            stdout=subprocess.DEVNULL,
            **options,
        )
        yield options


def on_loopback(port):
    return ["-p", str(port), "-h", "127.0.0.1", "-k", ""]


def accepts_queries(url):
    try:
        psycopg.connect(url, connect_timeout=5).close()
    except psycopg.OperationalError:
        return False
    return True


@contextmanager
def postgres_server():
    port, password = free_port(), os.urandom(12).hex()
    url = f"postgresql://askgrc:{password}@127.0.0.1:{port}/postgres"
    command = [postgres_program("postgres"), *on_loopback(port), "-F", "-N", 300]
    with (
        postgres_cluster("askgrc", password) as options,
        running(command, port, signal.SIGINT, stderr=subprocess.DEVNULL, **options),
    ):
        wait_for(lambda: accepts_queries(url))
        yield url


def new_database(like, copy=False):
    """The URL of another database on the same server, empty or a copy."""
    (server, _, original), name = like.rpartition("/"), f"askgrc_{os.urandom(6).hex()}"
    statement = sql.SQL("CREATE DATABASE {} TEMPLATE {}")
    with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
        connection.execute(statement.format(*map(sql.Identifier, (name, original if copy else "template0"))))
    return f"{server}/{name}"
