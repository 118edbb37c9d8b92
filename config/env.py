"""The one place where settings are read.

From weakest to strongest: defaults, the home's askgrc.toml, the working directory's (or the one that
ASKGRC_CONFIG names), each followed by its environments/<name>.toml, then .env, then the environment.
"""

import logging
import os
from collections.abc import Callable
from functools import partial
from io import BytesIO, StringIO, TextIOWrapper
from pathlib import Path
from typing import NamedTuple

from dotenv import dotenv_values

from config import sources
from config.schema import Configuration
from config.sources import VARIABLES, ConfigurationError, Files, Variables

log = logging.getLogger(__name__)

FILE_NAME = "askgrc.toml"
DEFAULT_HOME = "~/.askgrc"

Content = bytes | type[OSError] | None
"""A file's bytes, why it cannot be read, or None if there is no such file."""

_NAMES = (*VARIABLES, "ASKGRC_HOME", "ASKGRC_CONFIG", "HOME")


class _Loaded(NamedTuple):
    process: object
    contents: dict[Path, Content]
    configuration: Configuration


_last: _Loaded | None = None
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
    _last = _Loaded(process, contents, configuration)
    return configuration


def _load(config_file: Path | None, content_of: Callable[[Path], Content]) -> Configuration:
    read = partial(_read, content_of=content_of)
    dotenv = _parse_dotenv(read(Path(".env")))
    home = Path(variable("ASKGRC_HOME") or DEFAULT_HOME).expanduser().absolute()
    named = config_file or variable("ASKGRC_CONFIG")
    if named and content_of(Path(named)) is None:
        raise ConfigurationError(f"There is no configuration file at {named}.")
    files = [home / FILE_NAME, Path(named or FILE_NAME)]
    variables = Variables(os.environ), Variables(dotenv)
    tables = [source() for source in (*variables, Files(files, read))]
    environment = next(filter(None, (each.get("ai", {}).get("environment") for each in tables)), None)
    if environment:
        overlay = Path("environments", f"{environment}.toml")
        files = [path for file in files for path in (file, file.parent / overlay)]
    return sources.configuration(home, *variables, Files(files, read))


def personal() -> Configuration:
    """The settings without the working directory's files, which on a workstation may be anyone's."""
    home = Path(os.environ.get("ASKGRC_HOME") or DEFAULT_HOME).expanduser().absolute()
    files = [home / FILE_NAME, Path(os.environ.get("ASKGRC_CONFIG") or home / FILE_NAME)]
    return sources.configuration(home, Variables(os.environ), Files(files, _read))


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


def _parse_dotenv(text: str) -> dict[str, str | None]:
    return dotenv_values(stream=StringIO(text), interpolate=False)
