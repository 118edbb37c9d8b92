import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

_OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


def executable():
    """The headless build does the same with far less work."""
    return shutil.which("chromium-headless-shell") or shutil.which("chromium")


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable(), args=_OFFLINE)


@pytest.fixture(scope="module")
def browser():
    """For one module only: while Playwright's event loop runs, Django refuses to use the database."""
    if not executable():
        pytest.skip("Chromium is not on the PATH")
    expect.set_options(timeout=60_000)
    with chromium() as launched:
        yield launched
