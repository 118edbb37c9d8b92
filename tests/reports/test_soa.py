"""The statement of applicability, read back from its file."""

import pytest
from django.core.management import CommandError
from openpyxl import load_workbook

from tests.support.imports import counts, imported, record
from tests.support.register import demo_rows, tool

OWN = """Annex A,Control,Applicable (Y/N),Reason for inclusion,Reason for exclusion,Status,Evidence
A.5.10,Acceptable use,Y,Legal,N/A,Implemented,=HYPERLINK("x")
A.5.2,Roles,N,,No staff\x07,,#N/A here
A.6.1,Screening,Partly,Legal,Not for temps,Not implemented,
A.6.2,Terms,Y,,,N/A,
"""


def test_it_has_every_requirement_and_the_palettes_rate(soa):
    summary, rows = soa("--framework", "orvelane information security policy")
    given = {row["number"]: row for row in demo_rows("requirements") if row["framework"] == "FW-2"}
    rate = tool("get_framework_compliance_summary", id=str(record("frameworks", "FW-2").pk))["figures"][0]

    assert list(rows) == list(given)
    assert [row["Justification"] for row in rows.values()] == [row["justification"] for row in given.values()]
    assert [number for number, row in rows.items() if row["Applies"] == "No"] == ["A.8.12"]
    assert rows["A.5.3"]["Owner"] == "Inès Carvalho"
    assert [plan.split()[0] for plan in rows["A.5.3"]["Action plans"].splitlines()] == ["AP-1", "AP-2"]
    assert (summary["In all"], summary["Excluded"], summary["Compliance rate"]) == (30, 1, rate["text"])


def test_it_holds_only_what_its_author_may_see(soa):
    _summary, rows = soa("--framework", "FW-2", "--language", "fr", username="contributor")
    assert rows["A.5.3"]["Plans d’action"].startswith("AP-2 ") and "\n" not in rows["A.5.3"]["Plans d’action"]
    assert "Action plans" not in soa("--framework", "FW-2", username="viewer")[1]["A.5.3"]
    for name in ("FW-3", "FW-9"):
        with pytest.raises(CommandError, match=r"Choose among: FW-1 [^;]*; FW-2 [^;]*$"):
            soa("--framework", name, username="contributor")
    with pytest.raises(CommandError, match="your role does not read"):
        soa("--framework", "FW-2", username="operator")


def test_a_sheet_of_ones_own_is_read_by_its_headings_and_stays_text(soa):
    with pytest.raises(CommandError, match="Name a framework"):
        soa()
    counts(imported(OWN, "--kind", "requirements", name="SoA.csv"))

    summary, rows = soa()

    assert [(number, row["Applies"], row["Justification"]) for number, row in rows.items()] == [
        ("A.5.2", "No", "No staff_x0007_"),
        ("A.5.10", "Yes", "Legal"),
        ("A.6.1", "To confirm", "Reason for inclusion: Legal\nReason for exclusion: Not for temps"),
        ("A.6.2", "To confirm", None),
    ]
    assert rows["A.5.10"]["Evidence"] == '=HYPERLINK("x")'
    assert {
        cell.data_type for row in load_workbook("soa.xlsx").worksheets[1] for cell in row if cell.value
    } == {"s"}
    assert (summary["With a justification"], summary["Implemented"]) == (3, 1)


def test_a_control_that_is_excluded_counts_in_no_rate_and_its_framework_needs_no_record(soa, pack, ask):
    sheet = """Number,Control,Framework,Applicable (Y/N),Status
1,Roles,Annex Z,Y,Implemented
2,Screening,Annex Z,Y,Not implemented
3,Outsourced development,Annex Z,N,Not implemented
4,Cabling,Annex Z,N,
"""
    counts(imported(sheet, "--kind", "requirements", name="SoA.csv"))

    summary, _rows = soa("--framework", "Annex Z")

    assert (summary["Excluded"], summary["Compliance rate"]) == (2, "50% (1 of 2)")
    assert "50% (1 of 2)" in ask("compliance rate of Annex Z").summary
    assert "Outsourced development" not in pack().text
