"""A record's cells and values in SQL, alike on SQLite and PostgreSQL."""

import re
from typing import Any

from django.db.models import F, FloatField, Func, TextField

from assistant.register.column_types import NUMBER
from assistant.register.lists import Column


class Stored(Func):
    """One entry of a JSON field. Texts compare by code point, whatever the database's collation."""

    def __init__(self, field: str, key: str, is_number: bool = False):
        if not re.fullmatch(r"[a-z0-9_]+", key):
            raise ValueError(f"Not a column's key: {key!r}")
        super().__init__(F(field), output_field=FloatField() if is_number else TextField(), key=key)

    def as_sqlite(self, compiler: Any, connection: Any, **_: Any) -> Any:
        return self.as_sql(compiler, connection, template="json_extract(%(expressions)s, '$.%(key)s')")

    def as_postgresql(self, compiler: Any, connection: Any, **_: Any) -> Any:
        ending = "::float8" if isinstance(self.output_field, FloatField) else ' COLLATE "C"'
        return self.as_sql(compiler, connection, template=f"((%(expressions)s ->> '%(key)s'){ending})")


def stored_value(column: Column) -> Stored:
    return Stored("values", column.key, column.type is NUMBER)


def typed_cell(column: Column) -> Stored:
    return Stored("cells", column.key)
