"""Real servers on loopback."""

import socket
import subprocess
import time
from contextlib import contextmanager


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
def running(command, port=None, **options):
    process = subprocess.Popen(list(map(str, command)), **options)
    try:
        wait_for(lambda: port is None or is_listening(port) or process.poll() is not None)
        assert process.poll() is None, f"{command} ended at once"
        yield process
    finally:
        process.terminate()
        process.wait(60)


@contextmanager
def redis_server(port=None):
    port = port or free_port()
    with running(
        ["redis-server", "--port", port, "--bind", "127.0.0.1", "--save", ""], port, stdout=subprocess.DEVNULL
    ):
        yield f"redis://127.0.0.1:{port}/0"
