"""Grows the risks to each size given, and prints the time and the queries of a list and a count, as JSON."""

# ruff: noqa: E402

import json
import os
import random
import statistics
import sys
import timeit

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
django.setup()

from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from assistant.engine.ask import execute
from assistant.planner.plan import Plan, Question, Step
from assistant.register.editing import lock_register, machine_user
from assistant.register.models import Person, Record
from assistant.register.writing import Writer
from assistant.web.answers import sections

CASES = {
    "a filtered list": ("ciso", {"priority": ["critical"], "status": ["identified", "analyzed"]}),
    "a count by status": ("ciso", {"priority": ["high"], "group_by": "status"}),
    "a list within one scope": ("contributor", {"priority": ["critical"]}),
}


def grow(size: int) -> None:
    chance, writer = random.Random(size), Writer(machine_user())
    columns, scopes = writer.catalog["risks"].columns, list(Record.objects.filter(list="scopes"))
    for number in range(Record.objects.filter(list="risks").count(), size):
        risk = Record(list="risks", reference=f"LOAD-{number}", own_scope=chance.choice(scopes))
        cells = {
            "title": f"Generated risk {number}",
            "description": "A sentence of about the length that people write when they describe a risk. " * 2,
            **{name: str(chance.randint(1, 5)) for name in ("likelihood", "impact")},
            **{name: chance.choice(columns[name].built_in_values) for name in ("status", "priority")},
        }
        writer.set_cells(risk, cells)
        writer.derive(risk)
    with transaction.atomic():
        lock_register()
        writer.save()
    connection.cursor().execute("VACUUM ANALYZE")


def measure(username: str, arguments: dict[str, object]) -> tuple[float, int]:
    """The cards, the total and the chart, as the palette shows them."""
    person = Person.objects.get(username=username)

    def answer() -> None:
        plan = Plan([Step(tool="list_risks", arguments=arguments)])
        [section] = sections(person, execute(person, Question(text="risks"), plan, "en"))
        assert section.result.total

    answer()
    with CaptureQueriesContext(connection) as queries:
        answer()
    return statistics.median(timeit.repeat(answer, number=1, repeat=21)), len(queries)


if __name__ == "__main__":
    for size in map(int, sys.argv[1:]):
        grow(size)
        print(json.dumps({name: measure(*case) for name, case in CASES.items()}))
