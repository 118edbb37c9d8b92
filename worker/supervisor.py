"""Web, worker and beat as one command. A part that dies is started again."""

import logging
import multiprocessing
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from multiprocessing.process import BaseProcess
from typing import Any

from django.core.management import CommandError, execute_from_command_line
from django.db import connection

log = logging.getLogger(__name__)

_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
_CHECK_EVERY = 0.2
_RESTART_AFTER = 1
_GRACE = 15


def supervise(host: str, port: int, on_ready: Callable[[], None]) -> None:
    if _is_listening(host, port):
        raise CommandError(f"Port {port} is in use. Choose another with --port.")
    stop = threading.Event()
    for number in _STOP_SIGNALS:
        signal.signal(number, lambda *_: stop.set())
    commands = [("web", "--host", host, "--port", str(port)), ("worker",), ("beat",)]
    parts = {command: _start(command) for command in commands}
    is_ready = False
    try:
        while not stop.wait(_CHECK_EVERY):
            if not is_ready and not parts[commands[0]].is_alive():
                raise CommandError(f"The web server could not start on {host}:{port}.")
            if not is_ready and (is_ready := _is_listening(host, port)):
                on_ready()
            for command, process in parts.items():
                if not process.is_alive() and not stop.wait(_RESTART_AFTER):
                    log.warning(
                        "The %s process ended with code %s: starting it again", command[0], process.exitcode
                    )
                    parts[command] = _start(command)
    finally:
        _stop(list(parts.values()))


def run_apart(*command: str) -> bool:
    """Whether it succeeded. What it loads goes with its process, and its output goes to standard error."""
    process = _start(command)
    try:
        process.join()
    finally:
        _stop([process])
    return process.exitcode == 0


def is_supervised() -> bool:
    return multiprocessing.parent_process() is not None


def _leave_the_database() -> None:
    connection.close()
    if connection.vendor == "postgresql":
        connection.close_pool()  # type: ignore[attr-defined]


def _start(command: tuple[str, ...]) -> BaseProcess:
    """A fork starts at once and shares the loaded code. The supervisor has no other thread, so it is safe."""
    _leave_the_database()
    context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    process: BaseProcess = context.Process(target=_run, args=command)
    process.start()
    return process


def _run(*command: str) -> None:
    if hasattr(os, "setsid"):
        os.setsid()  # Ctrl+C is for the supervisor, which stops the parts in order.
    for number in _STOP_SIGNALS:
        signal.signal(number, signal.SIG_DFL)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    threading.Thread(target=_end_with_the_supervisor, daemon=True).start()
    try:
        execute_from_command_line(["askgrc", *command])
    except Exception:
        log.exception("The process failed")  # multiprocessing would print it, with what it quotes.
        sys.exit(1)


def _end_with_the_supervisor() -> None:
    """Even if it is killed. A later fork holds the pipe open, and on Windows the parent's id stays."""
    supervisor = multiprocessing.parent_process()
    while supervisor and supervisor.is_alive() and os.getppid() == supervisor.pid:
        time.sleep(_CHECK_EVERY)
    os.kill(os.getpid(), signal.SIGTERM)


def _stop(processes: list[BaseProcess]) -> None:
    for process in processes:
        process.terminate()
    for process in processes:
        process.join(_GRACE)
        process.kill()
        process.join()


def _is_listening(host: str, port: int) -> bool:
    try:
        socket.create_connection(
            ("localhost" if host in ("0.0.0.0", "::") else host, port), timeout=1
        ).close()
    except OSError:
        return False
    return True
