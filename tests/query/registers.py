"""Small registers made by chance, both as plain rows and in the database.

`sites` and `incidents` have the same columns, and both link to `sites`.
"""

from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from assistant.register.catalog import Catalog
from assistant.register.column_types import TYPES
from assistant.register.editing import machine_user
from assistant.register.models import Link, Person, Record
from assistant.register.writing import Writer

LISTS = ("sites", "incidents")
SCOPES = {"Z1": None, "Z2": "Z1", "Z3": None}
"""Each with its parent."""
ASKER = "Ada Asker"
RANKS = ["Low", "Medium", "High", "Critical"]
FINISHED = ["Closed", "Won't Fix"]
STRAY = "Rolling"
DAYS = [(timezone.localdate() + timedelta(days)).isoformat() for days in (-400, -95, -31, -1, 0, 1, 45)]
NUMBERS = [-2, 0, 0.5, 1, 2, 3, 10, 1250.25]
COLUMNS = {
    "name": ("text", ["Backup failure", "Backups lost", "AI policy", "Maintenance", "Policies élevées"]),
    "code": ("text", ["A.8", "a.8", "A.8.1", "A.80", "B 1", "b1", "100%", "_"]),
    "status": ("choice", ["Open", "In Progress", *FINISHED]),
    "severity": ("choice", RANKS),
    "region": ("choice", ["Île de France", "Nord", "A+", "A", "50%"]),
    "tags": ("choices", ["PII", "Payment", "Pay", "x_y"]),
    "paged": ("yes_no", ["yes", "no"]),
    "lead": ("person", [ASKER, "Jean-Luc Roy", "Jean Luc Roy", "Roy"]),
    "cost": ("number", NUMBERS),
    "goal": ("number", NUMBERS),
    "due": ("date", DAYS),
    "day": ("date", DAYS),
    "site": ("link", []),
}
ROLES = {"title": "name", "status": "status", "owner": "lead", "due": "due", "expiry": "day", "event": "day"}
ROLES |= {"target": "goal", "actual": "cost"}
UNMATCHED = ["Backup", "Elsewhere"]
"""Parts of a link's cell that name no record, though the first is a word of some titles."""


@dataclass(frozen=True)
class Reader:
    scopes: tuple[str, ...] = ()
    sees_phi: bool = True

    def sees(self, row):
        scope = row.get("scope")
        is_within = not self.scopes or not scope or {scope, SCOPES[scope]} & set(self.scopes)
        return bool(is_within) and (self.sees_phi or row["sensitivity"] != "phi")

    def person(self):
        asker = Person.objects.get(username="ada")
        asker.scopes.set(Record.objects.filter(list="scopes", reference__in=self.scopes))
        return asker if self.sees_phi else asker.without_phi()


def some_reader(chance):
    return Reader(chance.choice([(), (), ("Z1",), ("Z2",), ("Z2", "Z3")]), chance.random() < 0.6)


def some_rows(chance):
    """By list. A cell is absent where it is empty."""
    sites = [f"S-{number}" for number in range(8, 8 + chance.randint(0, 5))]
    incidents = [f"I-{number}" for number in range(7, 7 + chance.randint(2, 9))]
    most_links = chance.choice([1, 1, 3])
    return {
        name: [some_row(chance, reference, sites, most_links) for reference in references]
        for name, references in zip(LISTS, (sites, incidents), strict=True)
    }


def some_row(chance, reference, sites, most_links):
    row = {key: chance.choice(pool) for key, (_, pool) in COLUMNS.items() if pool and chance.random() < 0.8}
    row["tags"] = chance.sample(COLUMNS["tags"][1], chance.randint(0, 3))
    row["site"] = chance.sample(sites, min(len(sites), chance.randint(chance.randint(0, 1), most_links)))
    row["unmatched"] = chance.sample(UNMATCHED, int(chance.random() < 0.2))
    row["strays"] = [key for key in ("cost", "due") if key not in row and chance.random() < 0.4]
    row["scope"] = chance.choice([None, *SCOPES])
    row["sensitivity"] = "phi" if chance.random() < 0.2 else "ordinary"
    return row | {"reference": reference}


def define():
    """The lists, the scopes and the asker. The order of the severities is a setting of the list."""
    Person.objects.create(username="ada", name=ASKER, role="auditor")
    writer = Writer(machine_user())
    for name in LISTS:
        list_ = writer.catalog.add_list(name.title())
        list_.roles, list_.better = dict(ROLES), "lower"
        for key, (type_, _) in COLUMNS.items():
            list_.add_column(key.title(), TYPES[type_]).target = "sites" if type_ == "link" else ""
        for text in RANKS:
            list_.columns["severity"].learn(text)
    scopes = {reference: Record(list="scopes", reference=reference) for reference in SCOPES}
    for reference, record in scopes.items():
        writer.set_cells(record, {"title": f"Zone {reference}"})
        writer.links[record.pk, "parent"] = [scopes[each].pk for each in [SCOPES[reference]] if each]
        writer.derive(record)
    writer.save()


@contextmanager
def stored(rows):
    with transaction.atomic():
        writer = Writer(machine_user(), Catalog.load())
        write(writer, rows, {})
        writer.save()
        assert Link.objects.filter(column="site").count() == sum(
            len(row["site"]) for on in LISTS for row in rows[on]
        )
        yield
        transaction.set_rollback(True)


def write(writer, rows, there):
    """`there` are the stored records, by reference. Gives those of the rows."""
    scopes = dict(Record.objects.filter(list="scopes").values_list("reference", "pk"))
    written = [
        (there.get(row["reference"]) or Record(list=name, reference=row["reference"]), row)
        for name in LISTS
        for row in rows[name]
    ]
    for record, row in written:
        cells = {key: str(row.get(key, "")) for key in (*COLUMNS, "sensitivity")}
        cells |= {"tags": "; ".join(row["tags"]), "site": "; ".join(row["site"] + row["unmatched"])}
        cells |= {"scope": row["scope"] or ""} | dict.fromkeys(row["strays"], STRAY)
        writer.set_cells(record, cells, {"cost": "point", "goal": "point"})
        record.own_scope_id = scopes.get(row["scope"])
        writer.derive(record)
    writer.directory.plan(
        writer.catalog["sites"], [record for record, _ in written if record.list == "sites"]
    )
    for record, _ in written:
        writer.link(record, writer.catalog[record.list].columns["site"])
    return [record for record, _ in written]
