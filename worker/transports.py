"""Kombu's transports, mended where a fault would end the worker."""

import logging
import time
import uuid
from pathlib import Path
from queue import Empty
from typing import Any

import redis
from kombu.transport import filesystem
from kombu.transport import redis as kombu_redis
from kombu.utils import json

log = logging.getLogger(__name__)


class _FileChannel(filesystem.Channel):
    """The stock channel can read a message before it is fully written, and then exits."""

    def __init__(self, *args: Any, **options: Any):
        super().__init__(*args, **options)
        self.folder = Path(self.data_folder_out)
        self.folder.mkdir(exist_ok=True)

    def _put(self, queue: str, payload: Any, **kwargs: Any) -> None:  # type: ignore[override]
        draft = self.folder / f"{time.time_ns()}_{uuid.uuid4()}.tmp"
        draft.write_text(json.dumps(payload), encoding="utf-8")
        draft.replace(draft.with_suffix(f".{queue}.msg"))

    def _get(self, queue: str, timeout: Any = None) -> Any:
        for message in sorted(self.folder.glob(f"*.{queue}.msg")):
            try:
                taken = message.replace(message.with_suffix(".taken"))
            except FileNotFoundError:
                continue  # another worker has it
            try:
                return json.loads(taken.read_bytes())
            except ValueError:
                log.warning("Dropped the unreadable message %s", message.name)
            finally:
                taken.unlink()
        raise Empty

    def _size(self, queue: str) -> int:
        return sum(1 for _ in self.folder.glob(f"*.{queue}.msg"))


class FileTransport(filesystem.Transport):
    Channel = _FileChannel

    def drain_events(self, connection: Any, timeout: float | None = None) -> None:  # type: ignore[override]
        """A worker looks for an order to stop only between two of these calls."""
        super().drain_events(connection, timeout and min(timeout, 0.2))


class _RedisChannel(kombu_redis.Channel):
    """If Redis stops while a message is held, the stock channel raises an error that ends the worker."""

    def _connparams(self, asynchronous: bool = False) -> Any:
        if self.connection is None or self.connection.client is None:
            raise redis.ConnectionError("The connection is already closed.")
        return super()._connparams(asynchronous)


class RedisTransport(kombu_redis.Transport):
    Channel = _RedisChannel
