"""Four monthly copies of one sheet of findings."""

import pytest

from tests.support.imports import imported

HEADER = "Ref,Finding,Severity,Owner,Score,Target Date,Status\n"
COPIES = {
    "2025-01-31": """\
F-1,Shared admin password,High,Ann Lee,12,2025-03-15,Open
F-2,No backup test,Low,Bob Ray,4,2025-02-10,Open
F-3,Door left unlocked,Medium,Ann Lee,6,2025-06-30,In Progress
F-4,Expired certificate,Low,Bob Ray,2,2025-01-10,Closed
""",
    "2025-02-28": """\
F-1,Shared admin password,High,Ann Lee,16,2025-04-30,Open
F-2,No backup test,Low,Bob Ray,4,2025-02-10,Closed
F-3,Door left unlocked,Medium,Ann Lee,6,2025-06-30,In Progress
F-4,Expired certificate,Low,Bob Ray,2,2025-01-10,Closed
F-5,Unpatched firewall,Critical,Bob Ray,20,2025-03-20,Open
""",
    "2025-03-31": """\
F-1,Shared admin password,High,Bob Ray,16,2025-05-31,Open
F-2,No backup test,Low,Bob Ray,4,2025-02-10,Closed
F-4,Expired certificate,High,Bob Ray,9,2025-01-10,Open
F-5,Unpatched firewall,Critical,Bob Ray,20,2025-03-20,Open
""",
    "2025-04-30": """\
F-1,Shared admin password,High,Bob Ray,16,2025-05-31,Closed
F-2,No backup test,Low,Bob Ray,4,2025-02-10,Closed
F-4,Expired certificate,High,Bob Ray,9,2025-01-10,Open
F-5,Unpatched firewall,Medium,Bob Ray,10,2025-03-20,Open
F-6,Visitors not logged,Low,Ann Lee,3,2025-09-01,Open
""",
}


def copy_of(day, rows=None, *flags):
    return imported(HEADER + (rows or COPIES[day]), "--as-of", day, *flags, name=f"findings {day[:7]}.csv")


@pytest.fixture
def copies(db):
    """The numbers of the four imports."""
    return [number for day in COPIES for number in copy_of(day)["imports"]]
