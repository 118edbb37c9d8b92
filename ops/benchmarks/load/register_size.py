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

from django.db import connection
from django.test.utils import CaptureQueriesContext

from assistant.engine.ask import execute
from assistant.planner.plan import Plan, Question, Step
from assistant.register.kinds import KINDS
from assistant.register.models import Person, Revision, Risk, Scope
from assistant.web.answers import sections

CASES = {
    "a filtered list": ("ciso", {"priority": ["critical"], "status": ["identified", "analyzed"]}),
    "a count by status": ("ciso", {"priority": ["high"], "group_by": "status"}),
    "a list within one scope": ("contributor", {"priority": ["critical"]}),
}


def grow(size: int) -> None:
    chance, columns, scopes = random.Random(size), KINDS["risks"].columns, list(Scope.objects.all())
    risks = [
        Risk(
            reference=f"LOAD-{number}",
            title=f"Generated risk {number}",
            description="A sentence of about the length that people write when they describe a risk. " * 2,
            scope=chance.choice(scopes),
            likelihood=chance.randint(1, 5),
            impact=chance.randint(1, 5),
            **{name: chance.choice(list(columns[name].values)) for name in ("status", "priority")},
        )
        for number in range(Risk.objects.count(), size)
    ]
    for risk in risks:
        risk.derive()
    Risk.objects.bulk_create(risks, batch_size=2000)
    Revision.advance(KINDS["risks"])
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
