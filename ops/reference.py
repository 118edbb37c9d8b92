"""Rewrites the tables of the docs that are derived from the code: python -m ops.reference

In a page, such a table stands between `<!-- NAME -->` and `<!-- end -->`.
"""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal, get_args, get_origin

import django
from pydantic import SecretStr

from config.schema import SECTIONS

DOCS = Path(__file__).resolve().parent.parent / "docs"
_DERIVED = re.compile(r"<!-- (\w+) -->\n.*?<!-- end -->", re.DOTALL)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))


def code(names: Iterable[Any]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def settings() -> str:
    def default(value: Any) -> str:
        value = value.get_secret_value() if isinstance(value, SecretStr) else value
        return (
            ""
            if value in (None, "", ())
            else code([str(value).lower() if isinstance(value, bool) else value])
        )

    def effect(field: Any) -> str:
        types = (field.annotation, *get_args(field.annotation))
        values = [value for each in types if get_origin(each) is Literal for value in get_args(each)]
        return " ".join(field.description.split()) + (f" One of {code(values)}." if values else "")

    return "\n".join(
        f"## `[{name}]`\n\n"
        + table(
            ["Variable", "Key", "Default", "Effect"],
            (
                [code([cls.variable(key)]), code([key]), default(f.default), effect(f)]
                for key, f in cls.model_fields.items()
            ),
        )
        for name, cls in SECTIONS.items()
    )


def kinds() -> str:
    from assistant.register.kinds import KINDS, Column, Type

    def described(column: Column) -> str:
        detail = column.target.name if column.type is Type.LINK else ", ".join(column.values)
        return code([column.name]) + (f" ({detail})" if detail else "")

    def row(kind: Any) -> list[str]:
        statuses = kind.columns["status"].values if "status" in kind.columns else ()
        own = [column for column in list(kind.columns.values())[6:] if column.name != "status"]
        marked = (f"{status}†" if status in kind.finished else status for status in statuses)
        return [code([kind.name]), ", ".join(marked), ", ".join(map(described, own))]

    return table(["Kind", "`status`", "Other columns"], map(row, KINDS.values()))


def tools() -> str:
    from assistant.search.tool import SEMANTIC_TOOL

    from assistant.tools.catalog import REGISTER_TOOLS

    every = [*REGISTER_TOOLS.values(), SEMANTIC_TOOL]
    rows = (
        [
            code([tool.name]),
            code([tool.kind.permission]),
            "The list language" if tool.name.startswith("list_") else code(tool.arguments),
        ]
        for tool in every
    )
    return table(["Tool", "Permission", "Arguments"], rows)


def commands() -> str:
    from config.cli import own_commands

    return table(["Command", "Does"], ([code([name]), text] for name, text in own_commands().items()))


def refreshed(page: str) -> str:
    writers = {writer.__name__: writer for writer in (settings, kinds, tools, commands)}
    return _DERIVED.sub(lambda found: f"<!-- {found[1]} -->\n{writers[found[1]]()}<!-- end -->", page)


if __name__ == "__main__":
    with TemporaryDirectory() as home:
        os.environ.update(ASKGRC_HOME=home, DJANGO_SETTINGS_MODULE="config.settings")
        django.setup()
        for file in DOCS.glob("*.md"):
            file.write_text(refreshed(file.read_text(encoding="utf-8")), encoding="utf-8")
