"""Scores `askgrc ask` on questions about the demo register. ops/questions/README.md gives the rules.

    python -m ops.benchmarks.accuracy ops/questions/core.jsonl [--every 3] [--show]

ASKGRC_HOME must hold the demo, and its settings decide who plans.
"""

import argparse
import csv
import json
import sqlite3
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from datetime import date
from itertools import accumulate
from pathlib import Path
from typing import Any

from ops.benchmarks.judging import verdict

DEMO = Path(__file__).resolve().parents[2] / "assistant" / "register" / "demo"
NUMBERS = {"likelihood", "impact", "level", "progress", "compliance_level", "target", "value"}

Case = Answer = dict[str, Any]


def read_cases(file: Path) -> list[Case]:
    return [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]


def demo_tables() -> sqlite3.Connection:
    """Straight from the CSV files, so that what is expected owes nothing to the product."""
    database = sqlite3.connect(":memory:")
    for path in DEMO.glob("*.csv"):
        with path.open(encoding="utf-8", newline="") as file:
            header, *rows = csv.reader(file)
        columns = ", ".join(f'"{name}" {"NUMERIC" if name in NUMBERS else "TEXT"}' for name in header)
        database.execute(f"CREATE TABLE {path.stem} ({columns})")
        insert = f"INSERT INTO {path.stem} VALUES ({', '.join('?' * len(header))})"
        database.executemany(insert, ([cell or None for cell in row] for row in rows))
    return database


def answers(cases: list[Case]) -> Iterator[tuple[Case, Answer]]:
    for user in sorted({case["user"] for case in cases}):
        theirs = [case for case in cases if case["user"] == user]
        command = [sys.executable, "-m", "config.cli", "ask", "--as", user, "--json", "-"]
        talks = [[*case.get("after", []), case["question"]] for case in theirs]
        questions = "".join("\n+ ".join(talk) + "\n" for talk in talks)
        output = subprocess.run(command, input=questions, stdout=subprocess.PIPE, encoding="utf-8").stdout
        lines = output.splitlines()
        ends = accumulate(map(len, talks))
        yield from ((case, json.loads(lines[end - 1])) for case, end in zip(theirs, ends, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth question")
    parser.add_argument("--show", action="store_true", help="print each answer that is not right")
    options = parser.parse_args()

    tables = demo_tables()
    for file in options.files:
        counts: Counter[str] = Counter()
        for case, answer in answers(read_cases(file)[:: options.every]):
            counts[found := verdict(case, answer, tables, date.today())] += 1
            if options.show and found != "right":
                print(f"{found:8} {case['question']}\n         {answer['summary']}")
        shares = (
            f"{100 * counts[name] / counts.total():.1f}% {name}" for name in ("right", "declined", "wrong")
        )
        print(f"{file.name}: {counts.total()} questions, {', '.join(shares)}")


if __name__ == "__main__":
    main()
