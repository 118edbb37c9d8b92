"""A lock across processes that its holder's death frees: in Redis in production, and a file otherwise."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

import filelock
from redis import Redis, RedisError
from redis.exceptions import LockError

from config import env
from config.redis_url import split_tls

EXPIRY_SECONDS = 15.0

Check = Callable[[], None]
"""Raises LockLost if the lock is no longer held. Call it between steps."""


class LockBusy(Exception):
    pass


class LockLost(Exception):
    pass


def exclusive(name: str, wait: bool = False) -> AbstractContextManager[Check]:
    """Entering it raises LockBusy if another holds it, unless told to wait."""
    configuration = env.current()
    if redis_url := configuration.server.redis_url:
        url, tls = split_tls(redis_url.get_secret_value())
        client = Redis.from_url(url, socket_connect_timeout=2, socket_timeout=5, **tls)
        return redis_lock(client, name, wait)
    return file_lock(configuration.home / f"{name}.lock", wait)


@contextmanager
def file_lock(path: Path, wait: bool = False) -> Iterator[Check]:
    try:
        held = filelock.FileLock(path).acquire(blocking=wait)
    except filelock.Timeout:
        raise LockBusy from None
    with held:
        yield lambda: None


@contextmanager
def redis_lock(
    client: Redis, name: str, wait: bool = False, expiry: float = EXPIRY_SECONDS
) -> Iterator[Check]:
    lock = client.lock(f"askgrc:lock:{name}", timeout=expiry, thread_local=False)
    if not lock.acquire(blocking=wait):
        raise LockBusy
    released = threading.Event()

    def renew() -> None:
        while not released.wait(expiry / 3):
            with suppress(LockError, RedisError):
                lock.reacquire()

    def check() -> None:
        if not lock.owned():
            raise LockLost

    threading.Thread(target=renew, name=f"renew {name}", daemon=True).start()
    try:
        yield check
    finally:
        released.set()
        with suppress(LockError, RedisError):
            lock.release()
