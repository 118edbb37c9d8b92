"""Log lines that hold no question and no record.

An exception's message often quotes its input, so only its type and its frames are written.
"""

import json
import logging
import os
import sys
import threading
import traceback
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

from assistant.errors import Unavailable

# These log ids, addresses and exceptions. What any other library has to say is withheld.
_TRUSTED = ("assistant", "config", "worker", "celery", "kombu", "django_celery_beat", "psycopg", "uvicorn")

_context: ContextVar[Mapping[str, str]] = ContextVar("log_context")


@contextmanager
def context(**fields: str) -> Iterator[None]:
    token = _context.set(fields)
    try:
        yield
    finally:
        _context.reset(token)


def add_context(**fields: str) -> None:
    _context.set({**_context.get({}), **fields})


def capture_everything() -> None:
    """Warnings and uncaught exceptions would reach standard error as they are."""
    log = logging.getLogger(__name__)
    warnings.showwarning = lambda message, category, filename, lineno, file=None, line=None: log.warning(
        "%s at %s:%s", category.__name__, filename, lineno
    )
    sys.excepthook = lambda kind, error, frames: log.critical("The process failed", exc_info=error)
    threading.excepthook = lambda crash: log.error("A thread failed", exc_info=crash.exc_value)


class Formatter(logging.Formatter):
    def __init__(self, as_json: bool, quotes_errors: bool = False) -> None:
        super().__init__()
        self.as_json, self.quotes_errors = as_json, quotes_errors

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        message = record.getMessage() if self.quotes_errors else _message(record)
        fields = {**_context.get({}), **({"job": record.job} if hasattr(record, "job") else {})}
        trace = ""
        if record.exc_info and (error := record.exc_info[1]):
            trace = self.formatException(record.exc_info) if self.quotes_errors else _trace(error)
        if self.as_json:
            line = {"time": time, "level": record.levelname, "logger": record.name, "message": message}
            return json.dumps(line | fields | ({"traceback": trace} if trace else {}))
        tags = "".join(f" {name}={value}" for name, value in fields.items())
        return f"{time} {record.levelname} {record.name}: {message}{tags}\n{trace}".rstrip()


def _message(record: logging.LogRecord) -> str:
    if request := getattr(record, "request", None):
        # The pattern and not the path, which may hold a sign-in token.
        route = getattr(getattr(request, "resolver_match", None), "route", "?")
        return f"HTTP {getattr(record, 'status_code', '?')} at /{route}"
    if record.name.partition(".")[0] not in _TRUSTED:
        return f"A message from {record.filename}:{record.lineno} is withheld"
    arguments: Any = record.args
    if isinstance(arguments, tuple):
        arguments = tuple(map(_without_quotes, arguments))
    elif arguments:
        arguments = {name: _without_quotes(value) for name, value in arguments.items()}
    return str(_without_quotes(record.msg)) % arguments if arguments else str(_without_quotes(record.msg))


def _without_quotes(value: Any) -> Any:
    if not isinstance(value, BaseException):
        return value
    name = f"{type(value).__module__}.{type(value).__qualname__}".removeprefix("builtins.")
    if isinstance(value, Unavailable):
        return f"{name}: {value.detail}"
    if isinstance(value, OSError) and isinstance(value.errno, int):
        return f"{name}: {os.strerror(value.errno)}"
    code = getattr(value, "sqlstate", None) or getattr(value, "sqlite_errorname", None)
    return f"{name}: {code}" if code else name


def _trace(error: BaseException | None) -> str:
    chain: list[BaseException] = []
    while error and error not in chain:
        chain.append(error)
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    return "\n".join(
        "".join(["Traceback:\n", *traceback.format_tb(each.__traceback__), _without_quotes(each)])
        for each in reversed(chain)
    )
