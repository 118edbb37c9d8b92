"""What people call kinds, columns and values, by language. The first name of each is its label."""

import tomllib
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.utils.text import capfirst
from django.utils.translation import get_language

if TYPE_CHECKING:
    from assistant.register.kinds import Column, Kind

LANGUAGES = ("en", "fr")


def active_language() -> str:
    language = (get_language() or "")[:2]
    return language if language in LANGUAGES else LANGUAGES[0]


@cache
def _load(language: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{language}.toml").read_text(encoding="utf-8"))


def kind_entry(kind: "Kind", language: str | None = None) -> dict[str, Any]:
    return _load(language or active_language())["kinds"][kind.name]


def kind_names(kind: "Kind", language: str | None = None) -> list[str]:
    entry = kind_entry(kind, language)
    return [entry["one"], entry["many"], *entry.get("also", [])]


def column_names(column: "Column", language: str | None = None) -> list[str]:
    names = _names("columns", column.kind, column.name, language)
    return names or [capfirst(kind_entry(column.target, language)["one"])]


def value_names(column: "Column", value: str, language: str | None = None) -> list[str]:
    return _names("values", column.kind, value, language)


def _names(table: str, kind: "Kind", key: str, language: str | None) -> list[str]:
    shared = _load(language or active_language())[table].get(key, [])
    return shared + kind_entry(kind, language).get(table, {}).get(key, [])
