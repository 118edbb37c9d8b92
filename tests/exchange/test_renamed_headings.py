"""A later version of a sheet that renames a heading leaves no column stale."""

from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from assistant.exchange.writing import csv_text
from assistant.register import catalog
from tests.support.imports import counts, errors, imported, notes, record, titled

pytestmark = pytest.mark.django_db
FIRST = {
    "ID": ["C-1", "C-2", "C-3", "C-4", "C-5"],
    "Name": [
        "Rotate the keys",
        "Patch the mail server",
        "Renew the lease",
        "Test the backups",
        "Sign the NDA",
    ],
    "Team": ["Network", "Network", "Legal", "Storage", "Legal"],
    "Status": ["Open", "Closed", "Open", "Open", "Closed"],
    "Due": ["2027-01-15", "2027-02-15", "2027-03-15", "2027-04-15", "2027-05-15"],
    "Tested": ["Yes", "Yes", "No", "Yes", "Yes"],
}
LATER_DAYS = [day.replace("2027", "2028") for day in FIRST["Due"]]
LISTS = pytest.mark.parametrize("name", ["chores", "action_plans"])


def load(name, columns, *flags):
    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    return imported(csv_text(list(columns), rows), *flags, name=f"{name}.csv")


def renamed(headings, **cells):
    return {headings.get(heading, heading): column for heading, column in (FIRST | cells).items()}


def keys(report):
    return [column["key"] for column in report["sheets"][0]["columns"]]


@LISTS
def test_a_column_keeps_its_key_and_role_under_a_new_heading(name):
    first, roles = load(name, FIRST), dict(catalog.current()[name].roles)
    changed = {key: [cell, *FIRST[key][1:]] for key, cell in (("Team", "Legal"), ("Due", "2027-06-15"))}
    later = renamed({"Team": "Squad", "Status": "State", "Due": "Deadline", "Name": "Wording"}, **changed)
    report = load(name, later)

    assert (counts(report), keys(report)) == ((0, 1, 4), keys(first))
    list_ = catalog.current()[name]
    assert [list_.columns[key].heading for key in keys(report)] == list(later)
    assert list_.roles == roles and record(name, "C-1").values[roles["due"]] == "2027-06-15"
    assert "column Squad: Taken as the column 'Team' under a new heading." in notes(report)
    assert keys(load(name, FIRST)) == keys(first)


@pytest.mark.parametrize("file", ["chores", "Things to do"])
def test_every_heading_may_change_at_once(file):
    first = load("chores", FIRST)
    report = load(
        file, dict(zip(["Clé", "Objet", "Pôle", "État", "Pour", "Vu"], FIRST.values(), strict=True))
    )
    assert (counts(report), keys(report)) == ((0, 0, 5), keys(first))


def test_a_column_may_move_and_be_written_another_way_in_a_sheet_with_no_references():
    load("chores", {heading: FIRST[heading] for heading in ("Name", "Team", "Due")})
    days = [f"15/0{month}/2027" for month in (6, 2, 3, 4, 5)]
    assert counts(load("chores", {"By": days, "Name": FIRST["Name"], "Team": FIRST["Team"]})) == (0, 1, 4)
    assert titled("chores", "Rotate the keys").values["due"] == "2027-06-15"


@LISTS
def test_the_same_type_values_and_place_are_enough(name):
    first = load(name, FIRST)
    others = {"ID": [f"D-{at}" for at in range(5)], "Name": [f"Paint wall {at}" for at in range(5)]}
    report = load(name, renamed({"Team": "Squad"}, **others))
    assert (counts(report), keys(report)) == ((5, 0, 0), keys(first))


@pytest.mark.parametrize(
    ("was", "heading", "cells"),
    [
        ("Due", "Deadline", LATER_DAYS),
        ("Due", "Closed on", FIRST["Due"]),
        ("Tested", "Insured", ["No", "Yes", "Yes", "Yes", "Yes"]),
    ],
)
def test_a_doubt_is_refused_with_the_flags_that_settle_it(was, heading, cells):
    first, later, key = load("chores", FIRST), renamed({was: heading}, **{was: cells}), was.lower()
    assert errors(load("chores", later)) == [(None, heading, "")]
    with pytest.raises(
        CommandError, match=f"--map '?{heading}={key}'? if so, or --map '?{heading}='? if not"
    ):
        call_command("import", Path("chores.csv"), verbosity=0)

    apart = load("chores", later, "--map", f"{heading}=", "--dry-run")
    assert not apart["errors"] and key not in keys(apart)
    counts(load("chores", later, "--map", f"{heading}={key}"))
    again = load("chores", later)
    assert (counts(again), keys(again)) == ((0, 0, 5), keys(first))


@LISTS
@pytest.mark.parametrize(
    "columns",
    [
        {"ID": FIRST["ID"], "Insured": ["Yes"] * 5, "Bought": LATER_DAYS, "Cost": ["1", "2", "3", "4", "5"]},
        renamed({"Team": "Region"}, Team=["North", "South", "North", "East", "East"]),
    ],
)
def test_a_sheet_that_lacks_columns_and_adds_unrelated_ones_changes_none(name, columns):
    load(name, FIRST)
    before = record(name, "C-1").cells
    report = load(name, columns, "--kind", name)
    assert (counts(report), report["sheets"][0]["renamings"]) == ((0, 5, 0), [])
    assert record(name, "C-1").cells.items() > before.items()


def test_a_former_heading_that_comes_back_beside_the_new_one_is_another_column():
    load("chores", FIRST)
    load("chores", renamed({"Team": "Squad"}))
    report = load("chores", {"ID": FIRST["ID"], "Team": ["Red"] * 5, "Squad": FIRST["Team"]})
    assert keys(report) == ["reference", "team_2", "team"]
    assert [column.key for column in catalog.current()["chores"].column_headed("Team")] == ["team_2"]


def test_a_renamed_sensitivity_still_protects_new_rows():
    imported("ID,Title,Sensitivity\nX-1,Fire,phi\nX-2,Flood,ordinary\n")
    counts(imported("ID,Title,Marking\nX-1,Fire,phi\nX-2,Flood,ordinary\nX-3,Leak,phi\n"))
    assert record("risks", "X-3").is_phi
