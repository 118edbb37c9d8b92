"""The built-in planner's time for one plan, on the demo register and on one 100 times its size.

    python -m ops.benchmarks.planner_speed

Both are measured once the process has read the register's names. It exits with 1 if a target is missed.
"""

import csv
import json
import os
import random
import sys
import time
from contextlib import suppress
from io import StringIO
from pathlib import Path
from statistics import quantiles
from tempfile import TemporaryDirectory

import django
from django.core.management import call_command

ROOT = Path(__file__).resolve().parents[2]
DEMO = ROOT / "assistant" / "register" / "demo"
COPIES = 100
MOST_MILLISECONDS, MOST_GROWTH = 50, 3


def write_copies(folder: Path) -> None:
    """Each copy's titles are the demo's words shuffled, so a common word is in 100 times as many."""
    from assistant.register.kinds import KINDS, Type

    shuffle = random.Random(0).sample
    for name, kind in KINDS.items():
        with (DEMO / f"{name}.csv").open(encoding="utf-8", newline="") as file:
            rows = list(csv.DictReader(file))
        words = [word for row in rows for word in row["title"].split()]
        links = ["reference", *(column.name for column in kind.columns_of(Type.LINK))]
        with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, rows[0].keys())
            writer.writeheader()
            for copy in range(1, COPIES):
                for row in rows:
                    title = " ".join([*shuffle(words, len(row["title"].split())), f"n{copy}"])
                    writer.writerow(row | {c: f"{row[c]}.{copy}" for c in links if row[c]} | {"title": title})


def p95() -> tuple[float, float]:
    """In milliseconds, with the time of the first plan, which reads the names."""
    from assistant.engine.catalog import offered_tools
    from assistant.planner.builtin.planner import Reading
    from assistant.planner.plan import Question
    from assistant.query.errors import NotUnderstood
    from assistant.register.models import Person

    def timed(case: dict) -> float:
        person, tools = Person.objects.get(username=case["user"]), offered_tools()
        start = time.process_time()
        with suppress(NotUnderstood):
            Reading(person, Question(text=case["question"]), tools).plan()
        return 1000 * (time.process_time() - start)

    cases = [json.loads(line) for line in (ROOT / "ops/questions/core.jsonl").read_text("utf-8").splitlines()]
    first, *_ = [timed(case) for case in cases]
    return quantiles([timed(case) for case in cases * 3], n=20)[-1], first


def main() -> int:
    with TemporaryDirectory() as home, TemporaryDirectory() as copies:
        os.environ.update(ASKGRC_HOME=home, DJANGO_SETTINGS_MODULE="config.settings", DATABASE_URL="")
        django.setup()
        call_command("import", DEMO, stdout=StringIO())
        small, _ = p95()
        write_copies(Path(copies))
        call_command("import", copies, stdout=StringIO())
        large, first = p95()
    print(f"demo register:  {small:.1f} ms a plan (p95)")
    print(f"{COPIES} times that: {large:.1f} ms, {large / small:.1f} times as long; {first:.0f} ms at first")
    return int(small > MOST_MILLISECONDS or large > MOST_GROWTH * small)


if __name__ == "__main__":
    sys.exit(main())
