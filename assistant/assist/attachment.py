"""The open file as context: code only, with no secret, and cut where the reader is told."""

import csv
import re
from dataclasses import dataclass
from io import TextIOWrapper
from itertools import islice
from pathlib import Path
from typing import BinaryIO, get_args

from pydantic import SecretStr

from assistant.assist.errors import CannotAssist
from config.schema import SECTIONS

# What is not known to be code stays out: no list of data formats would ever be complete.
_CODE = re.compile(
    r".*\.(py|pyi|[cm]?[jt]sx?|sh|bash|zsh|ps1|bat|go|rs|java|kt|scala|cs|c|h|cpp|hpp|rb|php|pl|r|lua|swift"
    r"|toml|ya?ml|jsonc?|xml|xsd|xslt?|ini|cfg|conf|tf|hcl|rego|proto|graphql|http|mk|service"
    r"|html|css|j2|jinja|vue|md|rst|txt|po)|(make|docker|container|jenkins|just)file"
)
# Anywhere in a name, so that risks.csv.txt and .env.sh count.
_DATA = re.compile(r"\.(csv|tsv|xl[st][xmb]?|f?ods|sqlite3?|dump|jsonl|ndjson|parquet)(\.|$)|^\.env")
_HEADING = re.compile(r"[^\W\d][\w ’'()/%°.-]*|")
_JSON_RECORDS = re.compile(r'\A\s*\[\s*\{|"records"\s*:\s*\[\s*\{')
_SAMPLE_CHARACTERS = 20_000
_SAMPLE_ROWS = 6

_SECRET_SETTINGS = [
    (key, section.variable(key))
    for section in SECTIONS.values()
    for key, field in section.model_fields.items()
    if SecretStr in (field.annotation, *get_args(field.annotation))
]
_SECRET_NAMES = "|".join(["password", "secret", *(key for key, _ in _SECRET_SETTINGS)])
_SECRET_VARIABLES = "|".join(variable for _, variable in _SECRET_SETTINGS)
_BEFORE_A_SECRET = [
    (rf"""(?i:{_SECRET_NAMES})["']?[ \t]*[:=][ \t]*"{{1,3}}""", r'[^"\n]+'),
    (rf"""(?i:{_SECRET_NAMES})["']?[ \t]*[:=][ \t]*'{{1,3}}""", r"[^'\n]+"),
    (rf"(?:{_SECRET_VARIABLES})(?:=|: +)", r"""[^\s"'$]\S*"""),
    (r"Bearer ", r"[\w.~+/=-]{20,}"),
    (r"://[^\s/:@]*:", r"[^\s/@]+(?=@)"),
]


@dataclass(frozen=True)
class Attachment:
    name: str
    text: str
    notices: list[str]


def attach(path: Path, limit: int, unsaved: BinaryIO | None = None) -> Attachment:
    """`unsaved` stands for the file's content, as an editor has it."""
    try:
        names = [path.name.lower(), path.resolve().name.lower()]
        if any(map(_DATA.search, names)):
            raise _never(path, "is a data file")
        text = _read(path, unsaved, max(limit + 1, _SAMPLE_CHARACTERS))
    except (OSError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or "its links form a loop"
        raise CannotAssist(f"{path} cannot be read: {cause}.") from None
    if not (text.startswith("#!") or all(map(_CODE.fullmatch, names))):
        raise _never(path, "is not a known kind of code or configuration")
    if _holds_records(text[:_SAMPLE_CHARACTERS]):
        raise _never(path, "holds rows of data")

    kept = head(text, limit)
    masked, secrets = without_secrets(kept)
    notices = [f"Values that look like secrets are left out of {path.name}: {secrets}."] if secrets else []
    if kept != text:
        cut = f"{path.name} is cut after {len(kept):,} characters, at the context limit of {limit:,}."
        notices.append(cut)
        masked = masked.removesuffix("\n") + f"\n[truncated: {cut}]"
    return Attachment(path.name, masked, notices)


def head(text: str, limit: int) -> str:
    """The whole lines that fit. Minified JSON has no line boundary to cut on, and is cut at the limit."""
    if len(text) <= limit:
        return text
    return text[: text.rfind("\n", 0, limit) + 1 or limit]


def without_secrets(text: str) -> tuple[str, int]:
    total = 0
    for before, secret in _BEFORE_A_SECRET:
        text, count = re.subn(f"({before}){secret}", r"\1…", text)
        total += count
    return text, total


def _read(path: Path, unsaved: BinaryIO | None, characters: int) -> str:
    if not unsaved and path.exists() and not path.is_file():
        raise CannotAssist(f"{path} is not a file.")
    try:
        with TextIOWrapper(unsaved or path.open("rb"), encoding="utf-8-sig") as file:
            if "\0" not in (text := file.read(characters)):
                return text
    except UnicodeError:
        pass
    raise _never(path, "is not UTF-8 text")


def _holds_records(sample: str) -> bool:
    """A table or a JSON list of records, whatever its file is called."""
    lines = [line for line in sample.split("\n") if line]
    for delimiter in ",;\t":
        heading, *rows = list(islice(csv.reader(lines, delimiter=delimiter), _SAMPLE_ROWS)) or [[]]
        is_heading = sum(map(bool, heading)) > 1 and all(map(_HEADING.fullmatch, heading))
        if is_heading and {len(row) for row in rows} == {len(heading)}:
            return True
    return sample.lstrip().startswith(("[", "{")) and bool(_JSON_RECORDS.search(sample))


def _never(path: Path, why: str) -> CannotAssist:
    return CannotAssist(f"{path.name} {why}, and only code is ever attached. Nothing was sent.")
