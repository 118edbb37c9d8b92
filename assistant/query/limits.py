"""A query's time limit, and the database's own limits on a statement's size."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from math import ceil
from time import monotonic
from typing import Any

from django.db import OperationalError, connection, transaction
from django.utils.translation import gettext as _

from assistant.query.errors import NotUnderstood, too_large

SECONDS: float = 20
_STEPS_BETWEEN_CHECKS = 200_000
_CANCELLED = "57014"
_TOO_LARGE_FOR_SQLITE = (
    "parser stack overflow",
    "too many",
    "is too large",
    "too complex",
    "Recursion limit",
)

_is_limited = ContextVar("is_limited", default=False)


@contextmanager
def time_limit() -> Iterator[None]:
    """Raises NotUnderstood. Within another, it shares that one's time."""
    if _is_limited.get():
        yield
        return
    deadline = monotonic() + SECONDS

    def unless_late(execute: Callable[..., Any], *arguments: Any) -> Any:
        if monotonic() > deadline:
            raise _too_slow()
        return execute(*arguments)

    interruptible = _on_sqlite(deadline) if connection.vendor == "sqlite" else _on_postgresql()
    token = _is_limited.set(True)
    try:
        with interruptible, connection.execute_wrapper(unless_late):
            yield
    except OperationalError as error:
        if str(error) == "interrupted" or getattr(error.__cause__, "sqlstate", "") == _CANCELLED:
            raise _too_slow() from None
        if connection.vendor == "sqlite" and any(sign in str(error) for sign in _TOO_LARGE_FOR_SQLITE):
            raise too_large() from None
        raise
    finally:
        _is_limited.reset(token)


def _too_slow() -> NotUnderstood:
    return NotUnderstood(_("That takes too long to compute. Ask about fewer records."))


@contextmanager
def _on_sqlite(deadline: float) -> Iterator[None]:
    connection.ensure_connection()
    connection.connection.set_progress_handler(lambda: monotonic() > deadline, _STEPS_BETWEEN_CHECKS)
    try:
        yield
    finally:
        connection.connection.set_progress_handler(None, 0)


@contextmanager
def _on_postgresql() -> Iterator[None]:
    # With too little memory to hash it, NOT IN reads its whole subquery again for each row.
    settings = {"statement_timeout": ceil(SECONDS * 1000), "work_mem": "'64MB'", "jit": "off"}
    with transaction.atomic():
        connection.cursor().execute("; ".join(f"SET LOCAL {name} = {to}" for name, to in settings.items()))
        yield
