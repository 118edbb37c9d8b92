"""The few expressions that SQLite and PostgreSQL write differently, and a query's time limit."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any

from django.db import OperationalError, connection, transaction
from django.db.models import FloatField, Func, TextField
from django.utils.translation import gettext as _

from assistant.query.errors import NotUnderstood
from assistant.register.column_types import SEPARATOR

SECONDS = 20
_STEPS_BETWEEN_CHECKS = 200_000
_CANCELLED = "57014"


class _ByVendor(Func):
    sqlite = postgresql = ""

    def as_sql(self, compiler: Any, connection: Any, **_: Any) -> Any:  # type: ignore[override]
        return super().as_sql(compiler, connection, template=getattr(self, connection.vendor))


class DayNumber(_ByVendor):
    sqlite, postgresql = "julianday(%(expressions)s)", "((%(expressions)s)::date - date '2000-01-01')"
    output_field = FloatField()


class Joined(_ByVendor):
    """All of a subquery's texts, as several values."""

    sqlite = f"group_concat(%(expressions)s, char({ord(SEPARATOR)}))"
    postgresql = f"string_agg((%(expressions)s)::text, chr({ord(SEPARATOR)}))"
    output_field = TextField()


class ByCodePoint(_ByVendor):
    sqlite, postgresql = "%(expressions)s", '((%(expressions)s) COLLATE "C")'
    output_field = TextField()


@contextmanager
def time_limit() -> Iterator[None]:
    try:
        with _on_sqlite() if connection.vendor == "sqlite" else _on_postgresql():
            yield
    except OperationalError as error:
        if str(error) != "interrupted" and getattr(error.__cause__, "sqlstate", "") != _CANCELLED:
            raise
        raise NotUnderstood(_("That takes too long to compute. Ask about fewer records.")) from None


@contextmanager
def _on_sqlite() -> Iterator[None]:
    deadline = monotonic() + SECONDS
    connection.ensure_connection()
    connection.connection.set_progress_handler(lambda: monotonic() > deadline, _STEPS_BETWEEN_CHECKS)
    try:
        yield
    finally:
        connection.connection.set_progress_handler(None, 0)


@contextmanager
def _on_postgresql() -> Iterator[None]:
    with transaction.atomic():
        # With too little memory to hash it, NOT IN reads its whole subquery again for each row.
        connection.cursor().execute(
            f"SET LOCAL statement_timeout = {SECONDS * 1000}; SET LOCAL work_mem = '64MB'; SET LOCAL jit = off"
        )
        yield
