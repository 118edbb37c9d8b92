"""The demo register in the test database, and its people."""

import csv
import json
import re
import sqlite3
from contextlib import closing
from io import StringIO

import pytest
from django.core.management import call_command
from django.db import connection
from django.test import Client

from assistant import command
from assistant.engine.ask import ask as engine_ask
from assistant.planner.plan import Question
from assistant.register import catalog
from assistant.register.models import Person
from tests import ON_POSTGRES
from tests.support.migrated import ROOT, copy_migrated_into

DEMO = ROOT / "assistant" / "register" / "demo"


def demo_rows(kind):
    with (DEMO / f"{kind}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def person(username):
    return Person.objects.get(username=username)


def run_command(*arguments):
    out = StringIO()
    call_command(*map(str, arguments), stdout=out, stderr=StringIO())
    return out.getvalue()


def tool(name, username="ciso", **arguments):
    return json.loads(
        run_command("tool", "--as", username, json.dumps({"tool": name, "arguments": arguments}))
    )


def follow_link(client, link):
    """Opens it and presses its button, with Django's client or with httpx."""
    page = client.get(link)
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', page.text)
    return client.post(link, data={"csrfmiddlewaretoken": token[1]}) if page.status_code == 200 else page


def signed_in(username):
    client = Client()
    client.force_login(person(username))
    return client


@pytest.fixture(scope="session")
def django_db_modify_db_settings(django_db_modify_db_settings):
    """Django then finds its in-memory database migrated. It lasts as long as a connection to it."""
    if ON_POSTGRES:
        yield
        return
    with closing(sqlite3.connect(connection.creation._get_test_db_name(), uri=True)) as in_memory:
        copy_migrated_into(in_memory)
        yield


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, django_db_blocker):
    """Loaded once. Each test's changes are rolled back, so no test may use `transactional_db`."""
    with django_db_blocker.unblock():
        run_command("import", DEMO)
        demo_catalog = catalog.current()
    with pytest.MonkeyPatch.context() as patch:
        # Each command would read every migration again, and each rollback would cost a new vocabulary.
        patch.setattr(command, "prepare_database", lambda: None)
        yield demo_catalog


@pytest.fixture(autouse=True)
def starting_from_the_demos_catalog(request):
    if "django_db_setup" in request.fixturenames:
        catalog._current = request.getfixturevalue("django_db_setup")


@pytest.fixture
def builtin(db, monkeypatch):
    monkeypatch.setenv("AI_ASSISTANT_ENABLED", "true")
    monkeypatch.setenv("AI_ASSISTANT_PROVIDER", "builtin")


@pytest.fixture
def ask(builtin):
    return lambda text, username="ciso", **context: engine_ask(
        person(username), Question(text=text, **context)
    )
