"""The folder that holds an instance's own files."""

import secrets
from pathlib import Path
from typing import Any

import tomlkit
from filelock import FileLock

from config.env import FILE_NAME

DEMO_HOME = "~/.askgrc-demo"
_DEMO_MARK = "demo"


def secret_key(home: Path) -> str:
    file = home / "secret_key"
    with FileLock(home / "secret_key.lock"):
        if not file.exists() or not file.stat().st_size:
            file.touch(mode=0o600)
            file.write_text(secrets.token_urlsafe(50))
        return file.read_text()


def save_settings(home: Path, tables: dict[str, dict[str, Any]]) -> Path:
    """Adds to the home's askgrc.toml, and keeps the rest of it, comments included."""
    file = home / FILE_NAME
    document = tomlkit.parse(file.read_text(encoding="utf-8-sig") if file.exists() else "")
    for name, values in tables.items():
        document.setdefault(name, {}).update(values)
    file.write_text(tomlkit.dumps(document), encoding="utf-8")
    return file


def is_demo(home: Path) -> bool:
    return (home / _DEMO_MARK).exists()


def mark_as_demo(home: Path) -> None:
    (home / _DEMO_MARK).touch()
