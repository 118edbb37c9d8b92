"""The time of queries and questions on a large list, as ratios within one run.

    python -m ops.benchmarks.queries [--rows 100000] [--keep FOLDER] [--databases SMALL_URL LARGE_URL]

The rows are those of importing.py: risks with 15 columns, six of them their owner's. A tenth as many go in
a second register. Each figure is the best of several turns. On SQLite it is processor time, which other
programs hardly change. It exits with 1 if a target is missed.
"""

import argparse
import multiprocessing
import os
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import django

from ops.benchmarks.importing import HEADER, SUPPLIERS, rows

TURNS = 5
MAX_OWN, MAX_GROWTH, MAX_AFTER_EDIT = 3, 12, 2


def field(column: str, *via: str) -> dict[str, Any]:
    return {"type": "field", "column": column, "via": via}


def among(column: str, value: str) -> dict[str, Any]:
    return {"type": "among", "column": column, "values": [value]}


def above(column: str, bound: int) -> dict[str, Any]:
    constant = {"type": "constant", "value": bound}
    return {"where": {"type": "compare", "left": field(column), "operator": ">", "right": constant}}


def top(value: dict[str, Any]) -> dict[str, Any]:
    return {"order": {"by": value, "descending": True}, "limit": 10}


BUILT_IN_AND_OWN = {
    "filter on a choice": ({"where": among("status", "Closed")}, {"where": among("Site", "Site 3")}),
    "filter on a number": (above("likelihood", 4), above("Annual loss", 200_000)),
    "top 10": (top(field("level")), top(field("Annual loss"))),
    "grouping": ({"by": [field("status")]}, {"by": [field("Site")]}),
}
OTHERS = {
    "filter on a link": {"where": among("supplier", "SUP-7")},
    "grouping by a link": {"by": [field("supplier")]},
    "average by two columns": {
        "by": [field("Site"), field("status")],
        "measures": [{"type": "aggregate", "function": "average", "of": field("impact")}],
    },
    "suppliers with no such risk": {
        "list": "suppliers",
        "where": {"type": "linked", "link": "risks", "quantifier": "none", **above("Annual loss", 249_900)},
    },
    "suppliers with the most risks": {"list": "suppliers", **top({"type": "aggregate", "over": "risks"})},
}
QUESTIONS = ("open risks by site", "top 10 risks by annual loss", "who owns R-77?")


def set_up(home: Path, database: str, count: int) -> None:
    os.environ.update(ASKGRC_HOME=str(home), DJANGO_SETTINGS_MODULE="config.settings", DATABASE_URL=database)
    os.environ.update(
        AI_ASSISTANT_ENABLED="true", AI_ASSISTANT_PROVIDER="builtin", ASKGRC_AI_ENVIRONMENT="dev"
    )
    django.setup()
    from django.core.management import call_command
    from django.db import connection

    from assistant.exchange.importer import File, Import
    from assistant.exchange.writing import write_rows
    from assistant.query import limits
    from assistant.register.models import Person

    limits.SECONDS = 600  # The limit is in wall time, which a busy machine stretches.
    call_command("migrate", verbosity=0)
    if Person.objects.filter(username="asker").exists():
        return
    suppliers = write_rows("csv", ["ID", "Name"], ([f"SUP-{n}", f"S{n}"] for n in range(SUPPLIERS)))
    risks = write_rows("csv", HEADER, ([str(cell) for cell in row] for row in rows(count, False)))
    Import().of_files([File("suppliers.csv", suppliers)])
    assert Import().of_files([File("risks.csv", risks)]).created == count
    Person.objects.create(username="asker", name="Asker", role="auditor")
    if connection.vendor == "postgresql":  # as autovacuum soon would
        connection.cursor().execute("VACUUM ANALYZE")


def seconds(action: Callable[[], object]) -> float:
    from django.db import connection

    clock = time.process_time if connection.vendor == "sqlite" else time.perf_counter
    started = clock()
    action()
    return clock() - started


def time_of_query(query: dict[str, Any]) -> float:
    from assistant.register.models import Person
    from assistant.tools.catalog import REGISTER_TOOLS

    return seconds(partial(REGISTER_TOOLS["query"].run, Person.objects.get(), {"list": "risks"} | query, 5))


def edit(adds_a_value: bool) -> None:
    """A value that is new to its column makes every process read the lists' definitions again."""
    from django.db import transaction

    from assistant.register.editing import lock_register, machine_user
    from assistant.register.models import Record
    from assistant.register.writing import Writer

    with transaction.atomic():
        lock_register()
        writer, record = Writer(machine_user()), Record.objects.get(list="risks", reference="R-1")
        writer.set_cells(record, {"owner" if adds_a_value else "description": f"Edit {time.time_ns()}"})
        writer.derive(record)
        writer.save()


def times_of_question(text: str, adds_a_value: bool) -> tuple[float, float]:
    """The first after an edit, and the next."""
    from assistant.engine.ask import ask
    from assistant.planner.plan import Question
    from assistant.register.models import Person

    def answer() -> None:
        found = ask(Person.objects.get(), Question(text=text))
        assert found.outcome == "answered", found.summary

    edit(adds_a_value)
    return seconds(answer), seconds(answer)


def report(name: str, slow: float, fast: float, target: int) -> bool:
    is_met = slow <= target * fast
    figures = f"{slow * 1000:.0f} ms against {fast * 1000:.0f} ms, {slow / fast:.2f} times"
    print(f"{'ok  ' if is_met else 'MISS'}  {name}: {figures} (target: {target})", flush=True)
    return is_met


def measure(small: Any, large: Any) -> list[bool]:
    def grows_evenly(name: str, query: dict[str, Any]) -> float:
        turns = [[each.apply(time_of_query, (query,)) for each in (large, small)] for _ in range(TURNS)]
        at_large, at_small = map(min, zip(*turns, strict=True))
        met.append(report(f"{name}, ten times the rows", at_large, at_small, MAX_GROWTH))
        return at_large

    met: list[bool] = []
    for name, (built_in, own) in BUILT_IN_AND_OWN.items():
        times = grows_evenly(f"{name}, own", own), grows_evenly(f"{name}, built in", built_in)
        met.append(report(f"{name}, own against built in", *times, MAX_OWN))
    for name, query in OTHERS.items():
        grows_evenly(name, query)
    for text, adds_a_value in product(QUESTIONS, (False, True)):
        turns = [large.apply(times_of_question, (text, adds_a_value)) for _ in range(TURNS)]
        first, warm = map(min, zip(*turns, strict=True))
        change = "a new value" if adds_a_value else "an edit"
        met.append(report(f"“{text}” after {change}, against warm", first, warm, MAX_AFTER_EDIT))
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, help="keep the registers there, to run again without importing")
    parser.add_argument("--databases", nargs=2, default=("", ""), help="two empty PostgreSQL databases")
    options = parser.parse_args()
    processes = multiprocessing.get_context("spawn")
    with TemporaryDirectory() as scratch, processes.Pool(1) as small, processes.Pool(1) as large:
        sizes = (options.rows // 10, options.rows)
        for pool, database, count in zip((small, large), options.databases, sizes, strict=True):
            pool.apply(set_up, (Path(options.keep or scratch, str(count)), database, count))
        return 0 if all(measure(small, large)) else 1


if __name__ == "__main__":
    sys.exit(main())
