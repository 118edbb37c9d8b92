import pytest
import time_machine

from assistant.register.models import Person
from tests.digests.desk import ACTIONS, WEDNESDAY, Desk
from tests.support.imports import counts, imported
from tests.support.receivers import MailServer, WebhookReceiver


@pytest.fixture
def clock():
    with time_machine.travel(WEDNESDAY) as traveller:
        yield traveller


@pytest.fixture
def ciso(builtin, clock, monkeypatch, settings):
    """With a small list of actions, which contributors read too."""
    monkeypatch.setenv("AI_ASSISTANT_RATE_LIMIT", "0")
    settings.SESSION_COOKIE_AGE = 10 * 365 * 24 * 3600
    assert counts(imported(ACTIONS, "--list", "Chores", name="chores.csv")) == (6, 0, 0)
    Desk.let_read("chores", "ciso", "auditor", "contributor")
    for person in Person.objects.all():
        person.email = f"{person.username}@example.org"
        person.save()
    return Desk("ciso")


@pytest.fixture
def mail(monkeypatch):
    with MailServer() as server:
        monkeypatch.setenv("ASKGRC_MAIL_URL", server.url)
        yield server


@pytest.fixture
def hook(monkeypatch):
    with WebhookReceiver() as receiver:
        monkeypatch.setenv("ASKGRC_WEBHOOK_HOSTS", receiver.host)
        yield receiver
