"""What holds of every query about history, on registers whose past is made by chance."""

from contextlib import contextmanager
from dataclasses import replace
from datetime import date, timedelta

import pytest
from django.db import transaction

from assistant.query import tree as t
from assistant.query.errors import NotUnderstood
from assistant.register.editing import machine_user
from assistant.register.models import Means, Record, Write
from assistant.register.removal import remove
from assistant.register.writing import Writer
from tests.query import registers
from tests.query.naive import Naive, holds, key_of
from tests.query.registers import COLUMNS, LISTS, RANKS, Reader, some_reader, some_row, some_rows
from tests.query.test_properties import answered, assert_figures, examples, references, told
from tests.query.trees import Trees

DAYS = [date(2024, 1, 31), date(2024, 2, 29), date(2024, 3, 15), date(2024, 4, 30)]
COMPARED = ["status", "severity", "lead", "cost", "due", "name"]


@pytest.fixture(autouse=True)
def lists(db):
    registers.define()


def some_past(chance):
    """The rows on each of DAYS. Incidents come, go and change, in scope and sensitivity too."""
    past = [some_rows(chance)]
    sites = [row["reference"] for row in past[0]["sites"]]
    for at in range(1, len(DAYS)):
        kept = [row for row in past[-1]["incidents"] if chance.random() < 0.85]
        rows = [edited(chance, row, sites) if chance.random() < 0.6 else row for row in kept]
        rows += [some_row(chance, f"I-{20 + at}", sites, 1)]
        past.append({"sites": past[0]["sites"], "incidents": rows})
    return past


def edited(chance, row, sites):
    other, keys = some_row(chance, row["reference"], sites, 1), {*COMPARED, "scope", "sensitivity", "site"}
    keys = set(chance.sample(sorted(keys), 3))
    new = {key: cell for key, cell in row.items() if key not in keys} | {
        k: other[k] for k in keys & other.keys()
    }
    return new | {"strays": [key for key in row["strays"] if key not in new]}


@contextmanager
def stored(past):
    with transaction.atomic():
        for day, rows in zip(DAYS, past, strict=True):
            writer = Writer(machine_user())
            there = {record.reference: record for record in Record.objects.filter(list__in=LISTS)}
            written = registers.write(writer, rows, there)
            writer.recording.first_seen = {record.pk for record in written if day == DAYS[0]}
            remove(writer, [record for record in there.values() if record not in written])
            writer.save(Write(means=Means.IMPORT, as_of=day))
        yield
        transaction.set_rollback(True)


class NaivePast:
    """A state is seen if it could have been then, and its record's last state can be."""

    def __init__(self, past, reader):
        self.reader = reader
        self.days = [{row["reference"]: row for row in rows["incidents"]} for rows in past]
        self.last = {reference: row for rows in self.days for reference, row in rows.items()}
        self.sites = past[0]["sites"]

    def sees(self, row):
        return self.reader.sees(row) and self.reader.sees(self.last[row["reference"]])

    def on(self, at):
        rows = [self.as_sensitive_as_now(row) for row in self.days[at].values() if self.sees(row)]
        return Naive({"sites": self.sites, "incidents": rows}, self.reader)

    def as_sensitive_as_now(self, row):
        return row | {"sensitivity": "phi"} if self.last[row["reference"]]["sensitivity"] == "phi" else row

    def days_of(self, reference, changed):
        first, last = (date.fromisoformat(end.value) for end in (changed.first, changed.last))
        steps = [
            (DAYS[at], self.days[at - 1].get(reference), self.days[at].get(reference)) for at in (1, 2, 3)
        ]
        seen = [step for step in steps if all(map(self.sees, filter(None, step[1:])))]
        return [day for day, old, new in seen if first <= day <= last and self.is_it(changed, old, new)]

    def is_it(self, changed, old, new):
        if not (old and new):
            return bool(old or new) and changed.how in ("any", "added" if new else "removed")
        was_open, is_open = (row.get("status") not in registers.FINISHED for row in (old, new))
        before, after = (size(changed.column, row) for row in (old, new))
        return {
            "any": cells(old) != cells(new),
            "changed": before != after if changed.column else cells(old) != cells(new),
            "closed": was_open and not is_open,
            "reopened": is_open and not was_open,
            "rose": changed.how == "rose" and holds(after, ">", before),
            "fell": changed.how == "fell" and holds(after, "<", before),
        }.get(changed.how, False)


def cells(row):
    return {key: row.get(key) for key in (*COLUMNS, "strays", "unmatched", "scope", "sensitivity")}


def size(key, row):
    cell = row.get(key)
    return RANKS.index(cell) if key == "severity" and cell else key_of(cell)


def on(day):
    return t.Constant(day.isoformat())


def some_change(chance):
    how = chance.choice(
        ["changed", "changed", "rose", "fell", "closed", "reopened", "added", "removed", "any"]
    )
    pools = {"changed": [None, *COMPARED], "rose": ["cost", "due", "severity"], "fell": ["cost", "severity"]}
    first, last = sorted(chance.choice(DAYS[1:]) - timedelta(chance.randint(0, 1)) for _ in range(2))
    return t.Changed(how, chance.choice(pools.get(how, [None])), on(first), on(last))


def is_of_cells_alone(query):
    """The naive evaluator knows one today."""
    return not any(
        isinstance(node, t.Today) or node in (t.Is("overdue"), t.Is("expired")) for node in t.walk(query)
    )


def within_history(person, naive, queries):
    """Someone who saw no record on the first day is told that history begins later."""
    for query in queries:
        try:
            yield from answered(person, naive, [query])
        except AssertionError as failure:
            assert isinstance(failure.__context__, NotUnderstood)
            assert any(said in failure.__context__.message for said in ("history", "that you can see"))
            assert not (naive.rows["incidents"] and naive.rows["sites"])


@examples(4)
def test_a_query_as_of_a_day_equals_a_naive_evaluation_of_that_days_rows(chance):
    past, reader = some_past(chance), some_reader(chance)
    with stored(past):
        for at in chance.sample(range(len(DAYS)), 2):
            naive = NaivePast(past, reader).on(at)
            trees = Trees(chance, naive.rows, naive.scopes)
            queries = [chance.choice([trees.listing, trees.figures])("incidents", 2) for _ in range(5)]
            day = on(DAYS[at] + timedelta(chance.choice([0, 9])))
            queries = [replace(query, as_of=day) for query in queries if is_of_cells_alone(query)]
            for query, result in within_history(reader.person(), naive, queries):
                found = naive.records(query)
                assert references(result.records) == references(naive.cards(query, found))
                assert_figures(naive, query, found, result.figures[bool(query.test) :])


@examples(4)
def test_changes_their_days_and_their_series_equal_a_naive_evaluation(chance):
    past, reader = some_past(chance), some_reader(chance)
    naive = NaivePast(past, reader)
    present = references(naive.on(-1).rows["incidents"])
    with stored(past):
        for changed in (some_change(chance) for _ in range(5)):
            days = {name: found for name in naive.last if (found := naive.days_of(name, changed))}
            times = t.Aggregate("sum", t.Changes("count", changed))
            queries = [
                t.Query(
                    "incidents", changed, measures=(times, t.Aggregate("min", t.Changes("first", changed)))
                ),
                t.Query("incidents", t.Not(changed)),
                t.Query("incidents", changed, by=(t.Periods("month", on(DAYS[1]), on(DAYS[3])),)),
            ]
            results = [result for _query, result in within_history(reader.person(), naive.on(0), queries)]
            if len(results) < len(queries):
                continue
            found, others, series = results
            every_day = sorted(str(day) for each in days.values() for day in each)
            assert sorted(references(found.records)) == sorted(days)
            assert [figure.value for figure in found.figures] == [
                len(every_day) or None,
                min(every_day, default=None),
            ]
            assert references(others.records) == [name for name in present if name not in days]
            assert all(g.count == sum(day.startswith(g.value) for day in every_day) for g in series.groups)


def some_queries(chance, past):
    trees = Trees(chance, past[0])
    dated = [replace(trees.query(), as_of=on(chance.choice(DAYS))) for _ in range(3)]
    was = t.Compare(t.Field("cost"), ">", t.Was("cost", on(chance.choice(DAYS))))
    series = t.Query("incidents", t.Is("open"), by=(t.Periods("month"),))
    return [
        *dated,
        t.Query("incidents", was),
        series,
        *(t.Query("incidents", some_change(chance)) for _ in range(3)),
    ]


@examples(4)
def test_what_a_reader_could_not_see_changes_no_result_and_no_refusal(chance):
    past, reader = some_past(chance), Reader(chance.choice([("Z1",), ("Z2",), ()]), chance.random() < 0.4)
    naive, queries = NaivePast(past, reader), some_queries(chance, past)

    def scrambled(row):
        place = {key: row[key] for key in ("scope", "sensitivity")}
        return row if naive.sees(row) else some_row(chance, row["reference"], [], 1) | place

    def everything(past):
        with stored(past):
            return [told(reader.person(), query) for query in queries]

    assert everything(past) == everything(
        [rows | {"incidents": [*map(scrambled, rows["incidents"])]} for rows in past]
    )


@examples(4)
def test_a_result_that_is_not_classed_as_phi_would_be_the_same_with_no_phi_state(chance):
    past = some_past(chance)
    chance.choice(chance.choice(past)["incidents"])["sensitivity"] = "phi"
    with stored(past):
        person = Reader().person()
        for query in some_queries(chance, past):
            said = told(person, query)
            assert '"phi":false}' not in said[-12:] or said == told(person.without_phi(), query)
