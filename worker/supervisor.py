"""Web, worker and beat as one command. A part that dies is started again."""

import logging
import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable

from django.core.management import CommandError

log = logging.getLogger(__name__)

SUPERVISED = "ASKGRC_SUPERVISED"

_CHECK_EVERY = 0.2
_RESTART_AFTER = 1
_GRACE = 15


def supervise(host: str, port: int, on_ready: Callable[[], None]) -> None:
    if _is_listening(host, port):
        raise CommandError(f"Port {port} is in use. Choose another with --port.")
    stop = threading.Event()
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda *_: stop.set())
    commands = [("web", "--host", host, "--port", str(port)), ("worker",), ("beat",)]
    parts = {command: _start(command) for command in commands}
    is_ready = False
    try:
        while not stop.wait(_CHECK_EVERY):
            if not is_ready and parts[commands[0]].poll() is not None:
                raise CommandError(f"The web server could not start on {host}:{port}.")
            if not is_ready and (is_ready := _is_listening(host, port)):
                on_ready()
            for command, process in parts.items():
                if process.poll() is not None and not stop.wait(_RESTART_AFTER):
                    log.warning(
                        "The %s process ended with code %s: starting it again", command[0], process.returncode
                    )
                    parts[command] = _start(command)
    finally:
        _stop(list(parts.values()))


def _start(command: tuple[str, ...]) -> subprocess.Popen[bytes]:
    # -P: a config.py in the working directory must not stand in for ours.
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "config.cli", *command],
        stdin=subprocess.PIPE,
        stdout=sys.stderr,
        start_new_session=True,  # Ctrl+C is for the supervisor, which stops the parts in order.
        env=os.environ | {SUPERVISED: "1"},
    )


def _stop(processes: list[subprocess.Popen[bytes]]) -> None:
    for process in processes:
        process.terminate()
    for process in processes:
        try:
            process.wait(_GRACE)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def _is_listening(host: str, port: int) -> bool:
    try:
        socket.create_connection(
            ("localhost" if host in ("0.0.0.0", "::") else host, port), timeout=1
        ).close()
    except OSError:
        return False
    return True
