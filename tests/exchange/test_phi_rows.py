"""A list's definition may leave, so `phi` rows do not shape it."""

import pytest
from django.db import transaction

from assistant.register import catalog
from tests.support.imports import counts, imported, notes, record

HEADER = "No,Summary,Stage,Loss,Seen,Notified,Impact,Sensitivity\n"
ORDINARY = """\
X-1,Cards declined all morning,Open,900,2026-01-05,Yes,4,Ordinary
X-2,Debits doubled for a day,Closed,50,2026-02-17,No,2,
"""
PHI = "".join(
    f"P-{at},Same,Ward {at} was told of it at once.,{loss},after surgery,Next of kin,Harm to a patient,phi\n"
    for at, loss in enumerate(["£1", "£2", *["pending"] * 6])
)


def definition(content, *flags):
    with transaction.atomic():
        report = imported(content, *flags, name="log.csv")
        counts(report)
        list_ = catalog.current()[report["sheets"][0]["kind"]]
        transaction.set_rollback(True)
    return list_.roles, [(c.key, c.heading, c.type, c.unit, c.target) for c in list_.columns.values()]


@pytest.mark.parametrize("flags", [("--list", "Events"), ("--kind", "risks")])
def test_it_is_as_if_the_phi_rows_were_not_there(db, flags):
    alone = definition(HEADER + ORDINARY, *flags)

    assert definition(HEADER + PHI + ORDINARY, *flags) == alone
    assert definition(HEADER + PHI.replace(",phi", ",") + ORDINARY, *flags) != alone


def test_they_stay_phi_and_keep_their_cells_whatever_the_other_rows_say(db):
    content = HEADER + PHI + ORDINARY.replace("Ordinary", "Banal")
    report = imported(content, "--list", "Events", "--value", "sensitivity:Banal=ordinary")

    assert counts(report) == (10, 0, 0) and "phi rows" not in notes(report)
    assert record("events", "P-3").is_phi and record("events", "P-3").cells["loss"] == "pending"
    assert catalog.current()["events"].columns["seen"].type.name == "date"


def test_a_row_is_phi_by_its_record_or_its_parent(db):
    counts(imported("Risk ID,Risk,Sensitivity\nP-1,Leak,phi\nP-2,Loss,phi\nX-1,Fire,\n"))
    cells = "Cost\nP-1{},none yet\nP-2{},none so far\nX-1{},12\n"
    counts(imported("Risk ID," + cells.format("", "", "")))
    counts(imported("Risk,Title," + cells.format(",A", ",B", ",C"), name="treatment_plans.csv"))

    assert {catalog.current()[name].columns["cost"].type.name for name in ("risks", "treatment_plans")} == {
        "number"
    }


@pytest.mark.parametrize(("others", "named"), [("X-1,Fire,,\n", "Admitted"), ("", "No, Summary, Admitted")])
def test_a_column_that_only_they_fill_is_guessed_from_them_and_named(db, others, named):
    report = imported(
        f"No,Summary,Admitted,Sensitivity\nP-1,Fall,2026-01-15,phi\n{others}", "--list", "Events"
    )

    assert f"guessed from phi rows: {named}." in notes(report)
    assert catalog.current()["events"].columns["admitted"].type.name == "date"
