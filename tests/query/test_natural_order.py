"""Numbers within a text sort as numbers, alike on SQLite and PostgreSQL."""

import random

import pytest
from django.db.models import Value

from assistant.query.sql import NaturalKey
from assistant.register.models import Person
from assistant.register.text import natural_key
from tests.support.imports import imported
from tests.support.register import tool
from tests.web.pages import Visitor

pytestmark = pytest.mark.django_db

CLAUSES = ["A.8", "A.8.2", "a.8.9", "A.8.10", "A.10.1", "AC-2(3)", "AC-2(11)", "AC-10"]
ZONES = ["Zone 2", "Zone 9", "Zone 10", "Zone 100"]


def test_the_database_makes_the_same_key_as_python():
    chance = random.Random(0)
    parts = ["0", "00", "7", "10", "12345678", "123456789", "a", "Z", ".", "-", "\\1", "%", "ø"]
    texts = ["", *("".join(chance.choices(parts, k=chance.randint(1, 6))) for _ in range(300))]

    assert Person.objects.values_list(*(NaturalKey(Value(text)) for text in texts))[0] == tuple(
        map(natural_key, texts)
    )


def test_records_and_groups_sort_by_the_numbers_in_their_texts():
    rows = [f"C-{at},Check the lock {at + 6},{clause},{ZONES[at // 2]}" for at, clause in enumerate(CLAUSES)]
    imported("\n".join(["Check ID,Title,Clause,Zone", *rows[::-1]]), name="checks.csv")
    in_order = [f"C-{at}" for at in range(len(rows))]

    def checks(column, descending=False, **query):
        order = {"by": {"type": "field", "column": column}, "descending": descending}
        return tool("query", list="checks", order=order, **query)

    for column in ("title", "clause", "zone"):
        assert [card["reference"] for card in checks(column, limit=8)["records"]] == in_order
    assert [card["reference"] for card in checks("clause", True, limit=2)["records"]] == ["C-7", "C-6"]
    for column, labels in (("clause", CLAUSES), ("zone", ZONES)):
        groups = checks(column, by=[{"type": "field", "column": column}])["groups"]
        assert [group["label"] for group in groups] == labels


def test_the_page_of_requirements_sorts_by_number():
    rows = Visitor().download("/register/requirements/export.csv?order_by=number")

    assert [row["Number"] for row in rows if row["Number"].startswith("A.8.")] == [
        f"A.8.{n}" for n in range(1, 13)
    ]
