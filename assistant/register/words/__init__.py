"""What people call the built-in kinds, columns and values, by language. The first name is the label."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from django.utils.text import capfirst
from django.utils.translation import get_language

LANGUAGES = ("en", "fr")


def active_language() -> str:
    language = (get_language() or "")[:2]
    return language if language in LANGUAGES else LANGUAGES[0]


@cache
def load(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))


def kind_entry(kind: str, language: str | None = None) -> dict[str, Any]:
    return load(language or active_language())["kinds"].get(kind, {})


def kind_names(kind: str, language: str | None = None) -> list[str]:
    entry = kind_entry(kind, language)
    return [entry["one"], entry["many"], *entry.get("also", [])]


def column_names(kind: str, key: str, target: str = "", language: str | None = None) -> list[str]:
    """A link with no name of its own has that of the kind that it leads to."""
    return _names("columns", kind, key, language) or [capfirst(kind_entry(target, language)["one"])]


def value_names(kind: str, value: str, language: str | None = None) -> list[str]:
    return _names("values", kind, value, language)


def _names(table: str, kind: str, key: str, language: str | None) -> list[str]:
    shared = load(language or active_language())[table].get(key, [])
    return shared + kind_entry(kind, language).get(table, {}).get(key, [])
