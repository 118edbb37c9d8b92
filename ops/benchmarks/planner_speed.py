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
MOST_MILLISECONDS, MOST_GROWTH = 25, 3
LONGEST_QUESTIONS = ("open risks or " * 142, "risks not " * 30, "plans with risks of suppliers or " * 10)


def write_copies(folder: Path) -> None:
    """Each copy's titles are the demo's words shuffled, so a common word is in 100 times as many."""
    from assistant.register.catalog import BUILT_IN

    shuffle = random.Random(0).sample
    for name, kind in BUILT_IN.items():
        with (DEMO / f"{name}.csv").open(encoding="utf-8", newline="") as file:
            rows = list(csv.DictReader(file))
        words = [word for row in rows for word in row["title"].split()]
        links = ["reference", *(key for key in rows[0] if kind.columns[key].is_link)]
        with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, rows[0].keys())
            writer.writeheader()
            for copy in range(1, COPIES):
                for row in rows:
                    title = " ".join([*shuffle(words, len(row["title"].split())), f"n{copy}"])
                    writer.writerow(row | {c: f"{row[c]}.{copy}" for c in links if row[c]} | {"title": title})


def timed(question: str, username: str = "ciso") -> float:
    """In milliseconds."""
    from assistant.planner.builtin.planner import BuiltInPlanner
    from assistant.planner.plan import Question
    from assistant.query.errors import NotUnderstood
    from assistant.register.models import Person

    person = Person.objects.get(username=username)
    start = time.process_time()
    with suppress(NotUnderstood):
        BuiltInPlanner(person, Question(text=question)).plan()
    return 1000 * (time.process_time() - start)


def p95() -> tuple[float, float]:
    """With the time of the first plan, which reads the names."""
    lines = (ROOT / "ops/questions/core.jsonl").read_text("utf-8").splitlines()
    cases = [(case["question"], case["user"]) for case in map(json.loads, lines)]
    first, *_ = [timed(*case) for case in cases]
    return quantiles([timed(*case) for case in cases], n=20)[-1], first


def main() -> int:
    with TemporaryDirectory() as home, TemporaryDirectory() as copies:
        os.environ.update(ASKGRC_HOME=home, DJANGO_SETTINGS_MODULE="config.settings", DATABASE_URL="")
        django.setup()
        call_command("import", DEMO, stdout=StringIO())
        small, _ = p95()
        longest = max(map(timed, LONGEST_QUESTIONS))
        write_copies(Path(copies))
        call_command("import", copies, stdout=StringIO())
        large, first = p95()
    print(f"demo register:  {small:.1f} ms a plan (p95)")
    print(f"{COPIES} times that: {large:.1f} ms, {large / small:.1f} times as long; {first:.0f} ms at first")
    print(f"the slowest of the longest questions: {longest:.0f} ms")
    return int(longest > 1000 or small > MOST_MILLISECONDS or large > MOST_GROWTH * small)


if __name__ == "__main__":
    sys.exit(main())
