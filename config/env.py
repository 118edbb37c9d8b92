"""The one place where settings are read.

From weakest to strongest: defaults, the home's askgrc.toml, the working directory's (or the one that
ASKGRC_CONFIG names), each followed by its environments/<name>.toml, then .env, then the environment.
"""

import difflib
import logging
import os
import tomllib
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from io import BytesIO, StringIO, TextIOWrapper
from pathlib import Path
from typing import Any, NamedTuple

from django.core.exceptions import ImproperlyConfigured
from dotenv import dotenv_values
from pydantic import ValidationError

from config.schema import AI_ALIASES, SECTIONS, Ai, Assistant, Configuration

log = logging.getLogger(__name__)

FILE_NAME = "askgrc.toml"
DEFAULT_HOME = "~/.askgrc"

Layer = dict[tuple[str, str], Any]
Content = bytes | type[OSError] | None
"""A file's bytes, why it cannot be read, or None if there is no such file."""

_VARIABLES = {
    **{Ai.variable(key): ("ai", key) for key in AI_ALIASES},
    **{cls.variable(key): (name, key) for name, cls in SECTIONS.items() for key in cls.model_fields},
}
_NAMES = (*_VARIABLES, "ASKGRC_HOME", "ASKGRC_CONFIG", "HOME")
_EMPTY_IS_A_VALUE = {("ai", "allowed_endpoints")}


class ConfigurationError(ImproperlyConfigured):
    """Its message names the setting and never its value, which may be a secret."""


class _Reading(NamedTuple):
    process: object
    contents: dict[Path, Content]
    configuration: Configuration


_last: _Reading | None = None
_is_serving = False


def outlive_mistakes() -> None:
    """From now on, a bad edit of a settings file turns AI off and leaves the register up."""
    global _is_serving
    _is_serving = True


def current(config_file: Path | None = None) -> Configuration:
    """The settings as they are now, so that a policy change needs no restart."""
    global _last
    process = config_file, Path.cwd(), [os.environ.get(name) for name in _NAMES]
    # A question asks for them a dozen times, and looking for a change costs far less than validating.
    last = _last
    if last and last.process == process and all(_content(file) == was for file, was in last.contents.items()):
        return last.configuration
    contents: dict[Path, Content] = {}
    try:
        configuration = _load(config_file, lambda file: contents.setdefault(file, _content(file)))
    except ConfigurationError as error:
        if not (_is_serving and last):
            raise
        log.error("AI is off until the settings are mended. %s", str(error))
        off = last.configuration.ai.model_copy(update={"mode": "off"})
        configuration = last.configuration.model_copy(update={"ai": off, "mistake": str(error)})
    _last = _Reading(process, contents, configuration)
    return configuration


def _load(config_file: Path | None, content_of: Callable[[Path], Content]) -> Configuration:
    read = partial(_read, content_of=content_of)
    dotenv = _parse_dotenv(read(Path(".env")))
    home = Path(variable("ASKGRC_HOME") or DEFAULT_HOME).expanduser().absolute()
    named = config_file or variable("ASKGRC_CONFIG")
    if named and content_of(Path(named)) is None:
        raise ConfigurationError(f"There is no configuration file at {named}.")
    files = [home / FILE_NAME, Path(named or FILE_NAME)]
    variables = _from_variables(dotenv) | _from_variables(os.environ)

    values = _merge(files, read) | variables
    if environment := values.get(("ai", "environment")):
        overlay = Path("environments", f"{environment}.toml")
        values = _merge([path for file in files for path in (file, file.parent / overlay)], read) | variables
    return _validate(home, values)


def personal() -> Configuration:
    """The settings without the working directory's files, which on a workstation may be anyone's."""
    home = Path(os.environ.get("ASKGRC_HOME") or DEFAULT_HOME).expanduser().absolute()
    files = [home / FILE_NAME, Path(os.environ.get("ASKGRC_CONFIG") or home / FILE_NAME)]
    return _validate(home, _merge(files, _read) | _from_variables(os.environ))


def variable(name: str) -> str | None:
    return os.environ.get(name) or _parse_dotenv(_read(Path(".env"))).get(name)


def _content(path: Path) -> Content:
    try:
        return path.read_bytes() if path.is_file() else None
    except OSError as error:
        return type(error)


def _read(path: Path, content_of: Callable[[Path], Content] = _content) -> str:
    content = content_of(path) or b""
    if not isinstance(content, bytes):
        raise ConfigurationError(f"{path} cannot be read ({content.__name__}).")
    try:
        return TextIOWrapper(BytesIO(content), "utf-8-sig").read()
    except UnicodeError:
        raise ConfigurationError(f"{path} is not UTF-8 text. Save it in that encoding.") from None


@lru_cache(maxsize=4)
def _parse_dotenv(text: str) -> dict[str, str | None]:
    return dotenv_values(stream=StringIO(text), interpolate=False)


def _from_variables(variables: Mapping[str, str | None]) -> Layer:
    # Ignoring a slip such as ASKGRC_AI_MOED=off would let records leave.
    for name in variables.keys() - _VARIABLES.keys():
        is_ours = name.startswith((Ai.prefix, Assistant.prefix))
        if is_ours and (near := difflib.get_close_matches(name, _VARIABLES, n=1, cutoff=0.85)):
            raise ConfigurationError(f"{name} is not a setting. Did you mean {near[0]}?")
    found = ((key, variables.get(name)) for name, key in _VARIABLES.items())
    return {
        _canonical(*key): value for key, value in found if value or (value == "" and key in _EMPTY_IS_A_VALUE)
    }


def _merge(files: list[Path], read: Callable[[Path], str]) -> Layer:
    return {key: value for file in files for key, value in _parse_toml(file, read(file)).items()}


@lru_cache(maxsize=16)
def _parse_toml(file: Path, text: str) -> Layer:
    try:
        tables = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise ConfigurationError(f"{file} is not valid TOML: {error}.") from None
    for name, table in tables.items():
        if name not in SECTIONS or not isinstance(table, dict):
            raise ConfigurationError(f"{file}: '{name}' is not one of the tables {', '.join(SECTIONS)}.")
    return {_canonical(name, key): value for name, table in tables.items() for key, value in table.items()}


def _canonical(section: str, key: str) -> tuple[str, str]:
    return ("assistant", AI_ALIASES[key]) if section == "ai" and key in AI_ALIASES else (section, key)


def _validate(home: Path, values: Layer) -> Configuration:
    tables: dict[str, Any] = {"home": home}
    for (section, key), value in values.items():
        tables.setdefault(section, {})[key] = value
    try:
        return Configuration.model_validate(tables)
    except ValidationError as error:
        problems = []
        for problem in error.errors():
            section, key = map(str, problem["loc"][:2])
            message = "no such setting" if problem["type"] == "extra_forbidden" else problem["msg"]
            message = message.removeprefix("Value error, ")
            problems.append(f"{SECTIONS[section].variable(key)} ([{section}] {key}): {message}.")
        raise ConfigurationError("\n".join(problems)) from None
