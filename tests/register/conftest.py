# ruff: noqa: E501
import pytest

from tests.support.imports import counts, imported

INCIDENTS = """\
Incident No,Summary,Severity,Site,Systems,Loss,Date Detected,Date Closed,Reported,Incident Owner,Vendor,Status,Notes
INC-001,Cards declined,Major,Leeds,Cards; Ledger,"£1,200",2026-01-16,2026-01-23,Yes,Ann Lee,SUP-2,Resolved,"Two
lines"
INC-002,Debits doubled,Minor,York,Ledger,£40,2026-02-20,Rolling,No,Bob Ray,,Gnarly,
INC-003,Codes not delivered,Minor,Leeds,Cards; Mobile,£75.50,2026-03-14,2026-03-15,No,Ann Lee,SUP-3,Open,
INC-004,Ledger late,Major,Hull,Ledger,£9,2026-04-18,2026-04-19,No,Bob Ray,SUP-2,Open,
"""


@pytest.fixture
def incidents(db):
    """An own list with a column of each type. Gives what imports its file again."""

    def load(content=INCIDENTS):
        return imported(content, name="incidents.csv")

    assert counts(load()) == (4, 0, 0)
    return load
