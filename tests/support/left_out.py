"""A run that lacked a program ends by saying what it left out, and how to add it."""

from collections import Counter

import pytest

_PACKAGES = {"Chromium": "chromium-headless-shell", "redis-server": "redis-server"}


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_sessionfinish(session):
    yield
    terminal = session.config.pluginmanager.get_plugin("terminalreporter")
    reasons = [str(report.longrepr[-1]) for report in terminal.stats.get("skipped", ())] if terminal else []
    lacking = Counter(name for name in _PACKAGES for reason in reasons if name in reason)
    if lacking:
        counts = " and ".join(f"{count} tests that need {name}" for name, count in lacking.items())
        terminal.write_line(f"NOT RUN: {counts}. On Debian, add them with:", yellow=True, bold=True)
        terminal.write_line(f"    sudo apt-get install {' '.join(map(_PACKAGES.get, lacking))}")
