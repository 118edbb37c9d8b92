"""Where settings come from: variables under their documented names, and TOML files."""

import difflib
import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from django.core.exceptions import ImproperlyConfigured
from pydantic import ValidationError
from pydantic_settings import (
    BaseSettings,
    EnvSettingsSource,
    InitSettingsSource,
    SettingsConfigDict,
    TomlConfigSettingsSource,
)

from config.schema import AI_ALIASES, SECTIONS, Ai, Assistant, Configuration

VARIABLES = {
    **{Ai.variable(alias): f"assistant.{key}" for alias, key in AI_ALIASES.items()},
    **{cls.variable(key): f"{name}.{key}" for name, cls in SECTIONS.items() for key in cls.model_fields},
}
_EMPTY_IS_A_VALUE = {"ai.allowed_endpoints"}


class ConfigurationError(ImproperlyConfigured):
    """Its message names the setting and never its value, which may be a secret."""


class _Settings(BaseSettings, Configuration):
    model_config = SettingsConfigDict(frozen=True, env_nested_delimiter=".", enable_decoding=False)


class Variables(EnvSettingsSource):
    def __init__(self, given: Mapping[str, str | None]) -> None:
        self.given = given
        super().__init__(_Settings)

    def _load_env_vars(self) -> dict[str, str | None]:
        # Ignoring a slip such as ASKGRC_AI_MOED=off would let records leave.
        for name in self.given.keys() - VARIABLES.keys():
            is_ours = name.startswith((Ai.prefix, Assistant.prefix))
            if is_ours and (near := difflib.get_close_matches(name, VARIABLES, n=1, cutoff=0.85)):
                raise ConfigurationError(f"{name} is not a setting. Did you mean {near[0]}?")
        found = ((key, self.given.get(name)) for name, key in VARIABLES.items())
        return {key: value for key, value in found if value or (value == "" and key in _EMPTY_IS_A_VALUE)}


class Files(TomlConfigSettingsSource):
    """A later file wins."""

    def __init__(self, files: list[Path], read: Callable[[Path], str]) -> None:
        self.texts = {file: read(file) for file in files}
        super().__init__(_Settings, files, deep_merge=True)

    def _read_file(self, file: Any) -> dict[str, Any]:
        try:
            tables = tomllib.loads(self.texts[file])
        except tomllib.TOMLDecodeError as error:
            raise ConfigurationError(f"{file} is not valid TOML: {error}.") from None
        for name, table in tables.items():
            if name not in SECTIONS or not isinstance(table, dict):
                raise ConfigurationError(f"{file}: '{name}' is not one of the tables {', '.join(SECTIONS)}.")
        for alias in AI_ALIASES.keys() & tables.get("ai", {}).keys():
            tables.setdefault("assistant", {})[AI_ALIASES[alias]] = tables["ai"].pop(alias)
        return tables


def configuration(home: Path, *strongest_first: Variables | Files) -> Configuration:
    sources = InitSettingsSource(_Settings, {"home": home}), *strongest_first
    try:
        return _Settings(_build_sources=(sources, {}))
    except ValidationError as error:
        raise ConfigurationError("\n".join(map(_named, error.errors()))) from None


def _named(problem: Any) -> str:
    section, key = map(str, problem["loc"][:2])
    message = "no such setting" if problem["type"] == "extra_forbidden" else problem["msg"]
    return f"{SECTIONS[section].variable(key)} ([{section}] {key}): {message.removeprefix('Value error, ')}."
