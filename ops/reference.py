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
    from assistant.register.kinds import KINDS, OF_EVERY_KIND, Declared, Kind

    def described(key: str, column: Declared) -> str:
        detail = column.target or ", ".join(column.values)
        return code([key]) + (f" ({detail})" if detail else "")

    def row(kind: Kind) -> list[str]:
        status = kind.columns.get("status", Declared("choice"))
        marked = (f"{value}†" if value in status.finished else value for value in status.values)
        own = (described(*each) for each in kind.columns.items() if each[0] not in (*OF_EVERY_KIND, "status"))
        return [code([kind.name]), ", ".join(marked), ", ".join(own)]

    return table(["Kind", "`status`", "Other columns"], map(row, KINDS.values()))


def tools() -> str:
    from assistant.register.kinds import KINDS
    from assistant.tools.catalog import REGISTER_TOOLS, SEMANTIC_TOOL, NamedTool

    rows = (
        [code([tool.name]), code([KINDS[tool.kind].permission]), code(tool.only) or "The list language"]
        for tool in (*REGISTER_TOOLS.values(), SEMANTIC_TOOL)
        if isinstance(tool, NamedTool)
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
