"""Every test runs on the same day, on which the demo has both overdue and coming work. The clock ticks."""

import os
import time
from datetime import UTC, datetime
from pathlib import Path

import time_machine

MORNING = datetime(2026, 12, 31, 9, tzinfo=UTC)


def pytest_sessionstart():
    path = [str(Path(__file__).with_name("clock")), *filter(None, [os.environ.get("PYTHONPATH")])]
    os.environ["PYTHONPATH"] = os.pathsep.join(path)
    os.environ["TEST_CLOCK_SHIFT"] = str(MORNING.timestamp() - time.time())
    time_machine.travel(MORNING.timestamp()).start()
    time.time()  # It ticks from its first reading.
