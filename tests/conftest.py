import gc

import django
import pytest
from django.utils import translation
from hypothesis import HealthCheck, settings

gc.set_threshold(50_000)
django.setup()
# Otherwise each test client would list all the static files. The browser's tests have real servers.
django.conf.settings.SERVESTATIC_USE_FINDERS = django.conf.settings.SERVESTATIC_USE_STATIC_ROOT = False

pytest_plugins = [
    "tests.support.today",
    "tests.support.left_out",
    "tests.support.register",
    "tests.support.instance",
    "tests.support.browser",
    "tests.support.provider_fixtures",
]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A worker takes a whole file or, where a folder's files share a server, the whole folder."""
    for item in items:
        folder = item.path.parent.name
        item.add_marker(
            pytest.mark.xdist_group(folder if folder in ("api", "assist") else f"{folder}.{item.path.stem}")
        )


def pytest_collection_finish():
    """Otherwise each full collection goes through all that is loaded."""
    gc.freeze()


@pytest.fixture(autouse=True)
def away_from_the_checkout(tmp_path, monkeypatch):
    """A .env or askgrc.toml in the checkout must not reach the tests."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def in_english():
    """The test client leaves its request's language active."""
    translation.deactivate()
