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


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_OFFLINE)


@pytest.fixture(scope="module")
def browser():
    """For one module only: while Playwright's event loop runs, Django refuses to use the database."""
    if not shutil.which("chromium"):
        pytest.skip("Chromium is not on the PATH")
    expect.set_options(timeout=60_000)
    with chromium() as launched:
        yield launched
