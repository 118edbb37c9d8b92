"""compose.yaml without Docker: its own commands, variables, health checks and restart policy, on loopback."""

import os
import re
import secrets
import signal
import subprocess
import sys
import threading
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import psycopg
import yaml
from redis import Redis

from tests.support.processes import (
    free_port,
    is_listening,
    on_loopback,
    postgres_cluster,
    postgres_program,
    wait_for,
)

ROOT = Path(__file__).resolve().parents[2]
SERVICES = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]
SECRETS = ("POSTGRES_PASSWORD", "REDIS_PASSWORD", "ASKGRC_SECRET_KEY", "ASKGRC_FLOWER_PASSWORD")
DAEMONS = ("web", "worker", "bulk-worker", "beat", "flower")
_RESTART_SECONDS = 0.5


class Container:
    """A process that is started again when it ends, unless it was stopped."""

    def __init__(
        self, command: list[str], log: Path, stop_with: int = signal.SIGTERM, **options: Any
    ) -> None:
        self.command, self.log, self.stop_with, self.options = command, log, stop_with, options
        self.start()

    def start(self) -> None:
        self.stopped, self.restarts = threading.Event(), 0
        self._spawn()
        self.watcher = threading.Thread(target=self._watch, daemon=True)
        self.watcher.start()

    def stop(self, how: int | None = None) -> None:
        self.stopped.set()
        while self.watcher.is_alive():
            self.process.send_signal(signal.SIGCONT)
            self.process.send_signal(how or self.stop_with)
            self.watcher.join(80)
            how = signal.SIGKILL

    def _spawn(self) -> None:
        with self.log.open("a") as log:
            self.process = subprocess.Popen(self.command, stdout=log, stderr=log, **self.options)

    def _watch(self) -> None:
        while self.process.wait() is not None and not self.stopped.wait(_RESTART_SECONDS):
            self.restarts += 1
            self._spawn()


class Stack:
    """`dotenv` stands for the operator's .env file."""

    def __init__(self, **dotenv: str) -> None:
        self.dotenv = {name: secrets.token_hex(32) for name in (*SECRETS, "ASKGRC_METRICS_TOKEN")} | dotenv
        self.ports = {port: free_port() for port in ("5432", "6379", "8000", "5555")}
        self.port = self.ports["8000"]
        self.containers: dict[str, Container] = {}
        self._exit = ExitStack()

    def __enter__(self) -> Self:
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the processes are stopped too
        with self._exit as undo:
            self.folder = Path(undo.enter_context(TemporaryDirectory(prefix="askgrc-stack-")))
            self._start_stores()
            self.run("init", "--environment", "prod", "--admin", "admin")
            self.run("import", str(ROOT / "assistant" / "register" / "demo"))
            self._exit = undo.pop_all()
        return self

    def __exit__(self, *exception: Any) -> None:
        self._exit.close()

    def __getitem__(self, name: str) -> Container:
        return self.containers[name]

    def up(self, *names: str, **variables: str) -> None:
        """A second container of a service is named like `worker.2`."""
        for name in names:
            self._start(
                name, self._localised(name, _service(name)["command"]), env=self.env(name) | variables
            )
        for name in names:
            wait_for(lambda name=name: self.is_healthy(name))

    def is_healthy(self, name: str) -> bool:
        kind, *command = self._localised(name, _service(name)["healthcheck"]["test"])
        checked = subprocess.run(command, shell=kind == "CMD-SHELL", env=self.env(name), capture_output=True)
        return checked.returncode == 0

    def run(self, *arguments: str, program: str = "askgrc", **variables: str) -> str:
        """As `docker compose exec web askgrc ...` would."""
        done = subprocess.run(
            [program, *arguments],
            env=self.env("web") | variables,
            cwd=self.folder,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def env(self, name: str) -> dict[str, str]:
        path = [
            str(Path(sys.executable).parent),
            str(postgres_program("postgres").parent),
            os.environ["PATH"],
        ]
        own = _service(name)["environment"]
        localised = dict(zip(own, self._localised(name, list(own.values())), strict=True))
        return {"PATH": os.pathsep.join(path), "LANG": "C.UTF-8"} | self.dotenv | localised

    def database(self) -> psycopg.Connection[Any]:
        return psycopg.connect(self.env("web")["DATABASE_URL"], autocommit=True)

    def rows(self, query: Any, *values: Any) -> list[tuple[Any, ...]]:
        with self.database() as connection:
            return connection.execute(query, values or None).fetchall()

    def redis(self) -> Redis:
        return Redis.from_url(self.env("web")["REDIS_URL"])

    def _start_stores(self) -> None:
        cluster = self._exit.enter_context(postgres_cluster("askgrc", self.dotenv["POSTGRES_PASSWORD"]))
        program, *options = SERVICES["postgres"]["command"]
        command = [str(postgres_program(program)), *options, *on_loopback(self.ports["5432"])]
        self._start("postgres", command, stop_with=signal.SIGINT, **cluster)
        wait_for(lambda: self.is_healthy("postgres"))
        with psycopg.connect(self.env("web")["DATABASE_URL"], dbname="postgres", autocommit=True) as server:
            server.execute("CREATE DATABASE askgrc")
        self.up("redis")
        self.run(*SERVICES["migrate"]["command"][1:])

    def _start(self, name: str, command: list[str], **options: Any) -> None:
        (self.folder / f"{name}.pulse").unlink(missing_ok=True)
        self.containers[name] = Container(
            command, self.folder / f"{name}.log", **{"cwd": self.folder} | options
        )
        self._exit.callback(self.containers[name].stop)

    def _localised(self, name: str, texts: list[str]) -> list[str]:
        here = {
            "@postgres:": "@127.0.0.1:",
            "@redis:": "@127.0.0.1:",
            "0.0.0.0": "127.0.0.1",
            "/var/lib/askgrc": str(self.folder / "home"),
            "/tmp/pulse": str(self.folder / f"{name}.pulse"),
        } | {port: str(ours) for port, ours in self.ports.items()}
        pattern = "|".join([r"\$\{(\w+):([?-])([^}]*)\}", *map(re.escape, here)])

        def replacement(found: re.Match[str]) -> str:
            if not found[1]:
                return here[found[0]]
            return self.dotenv[found[1]] if found[2] == "?" else self.dotenv.get(found[1], found[3])

        return [re.sub(pattern, replacement, text) for text in texts]


class Embedded(Stack):
    """`askgrc serve`, on SQLite and the file queue."""

    def env(self, name: str) -> dict[str, str]:
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        return {"PATH": path, "LANG": "C.UTF-8", "ASKGRC_HOME": str(self.folder / "home")} | self.dotenv

    def serve(self) -> None:
        self._start("serve", ["askgrc", "serve", "--port", str(self.port)], env=self.env("serve"))
        wait_for(lambda: is_listening(self.port))

    def _start_stores(self) -> None:
        pass


def _service(name: str) -> dict[str, Any]:
    return SERVICES[name.partition(".")[0]]
