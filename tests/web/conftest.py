import pytest

from tests.support.imports import counts, imported
from tests.web.pages import Visitor

INCIDENTS = """\
Incident No,Summary,Severity,Date Detected,Date Closed,Loss GBP,Reported to FCA,Root Cause,Status
INC-1,Cards declined,SEV1,2026-01-16,2026-01-23,900,Yes,Supplier failure,Resolved
INC-2,Duplicate debits,SEV3,2026-01-23,2026-02-20,50,No,Software defect,Resolved
INC-3,Codes not delivered,SEV2,2026-02-02,2026-02-04,200,No,Supplier failure,Resolved
INC-4,Statement misdirected,SEV3,2026-04-27,,10,No,Human error,Investigating
INC-5,Payments queued,SEV1,2026-05-12,,700,No,Supplier failure,Investigating
INC-6,Laptop lost,SEV3,2026-05-20,2026-05-21,30,Yes,Human error,Resolved
INC-7,Certificate expired,SEV2,,,400,No,Software defect,Investigating
"""


@pytest.fixture
def ciso(builtin, monkeypatch):
    monkeypatch.setenv("AI_ASSISTANT_RATE_LIMIT", "0")
    return Visitor()


@pytest.fixture
def incidents(db):
    assert counts(imported(INCIDENTS, name="incidents.csv")) == (7, 0, 0)
