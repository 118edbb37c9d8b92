"""Files and folders as tables."""

import csv
from pathlib import Path

from assistant.register.exchange.tables import Table, UnreadableFile
from assistant.register.frameworks.tables import framework_tables, is_framework_file
from assistant.register.kinds import KINDS

PEOPLE = "people"


def read(path: Path, kind: str | None = None) -> list[Table]:
    if not path.exists():
        raise UnreadableFile(str(path), "there is no such file or folder.")
    if path.is_file() and is_framework_file(path.name):
        return framework_tables(path.name, path.read_bytes())
    files = sorted(path.glob("*.csv")) if path.is_dir() else [path]
    if not files:
        raise UnreadableFile(str(path), "this folder holds no CSV file.")
    return [_read_csv(file, kind or file.stem.lower()) for file in files]


def _read_csv(file: Path, kind: str) -> Table:
    if kind not in (*KINDS, PEOPLE):
        raise UnreadableFile(
            file.name, f"'{kind}' is not a kind. Use --kind with one of: {', '.join(KINDS)}."
        )
    try:
        with file.open(encoding="utf-8-sig", newline="") as lines:
            rows = [(line, row) for line, row in enumerate(csv.reader(lines), 1) if any(row)]
    except (UnicodeError, csv.Error) as error:
        raise UnreadableFile(file.name, f"it is not a UTF-8 CSV file ({error}).") from None
    if not rows:
        raise UnreadableFile(file.name, "it is empty.")
    return Table(file.name, kind, [heading.strip() for heading in rows[0][1]], rows[1:])
