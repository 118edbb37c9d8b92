"""The few expressions that the ORM lacks, or that SQLite and PostgreSQL write differently."""

from collections.abc import Mapping
from itertools import chain
from typing import Any

from django.db.models import Field, FloatField, Func, TextField, lookups

from assistant.register.column_types import SEPARATOR
from assistant.register.text import natural_key


class _ByVendor(Func):
    sqlite = postgresql = ""

    def as_sql(self, compiler: Any, connection: Any, *_: Any, **__: Any) -> Any:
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


class NaturalKey(_ByVendor):
    """`natural_key` of a stored text, which sorts A.8.2 before A.8.10."""

    sqlite = "natural_key(%(expressions)s)"
    # Each number gets a mark and 8 zeros. One of 9 digits or more loses them; any other is cut to 9 digits.
    postgresql = (
        r"(regexp_replace(regexp_replace(regexp_replace(lower(%(expressions)s), "
        r"'[0-9]+', chr(30) || '00000000\&', 'g'), "
        r"chr(30) || '0{8}([0-9]{9,})', '\1', 'g'), "
        r"""chr(30) || '0*([0-9]{9})', '\1', 'g') COLLATE "C")"""
    )
    output_field = TextField()

    def as_sqlite(self, compiler: Any, connection: Any, **_: Any) -> Any:
        connection.ensure_connection()
        if getattr(connection, "with_natural_key", None) is not connection.connection:
            connection.connection.create_function(
                "natural_key", 1, lambda text: text and natural_key(text), deterministic=True
            )
            connection.with_natural_key = connection.connection
        return self.as_sql(compiler, connection)


class Chained(Func):
    """Texts end to end. Unlike `Concat`, it is null if one of them is."""

    template, arg_joiner = "(%(expressions)s)", " || "
    output_field = TextField()


class Mapped(Func):
    """A text looked up in a table, and null if it is not there. The text is computed only once."""

    def __init__(self, key: Any, table: Mapping[str, float | str], output_field: Field):
        super().__init__(key, output_field=output_field)
        self.table = table

    def as_sql(self, compiler: Any, connection: Any, *_: Any, **__: Any) -> Any:
        key, params = compiler.compile(self.source_expressions[0])
        branches = " WHEN %s THEN %s" * len(self.table)
        return f"CASE {key}{branches} END", (*params, *chain.from_iterable(self.table.items()))


class Differs(lookups.Exact):
    def get_rhs_op(self, connection: Any, rhs: str) -> str:
        return f"<> {rhs}"
