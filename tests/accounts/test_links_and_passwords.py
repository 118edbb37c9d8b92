from datetime import timedelta
from importlib import import_module

import pytest
import time_machine
from django.apps import apps
from django.contrib.auth.tokens import default_token_generator
from django.test import Client
from django.utils import timezone

from assistant.accounts.models import CacheEntry
from assistant.register.models import Person
from tests.support.register import follow_link, person, signed_in
from tests.support.sign_in import PASSWORD, by_link, by_password, choose_password, link, who
from worker.tasks.housekeeping import purge

pytestmark = pytest.mark.django_db


def test_nobody_has_a_password_until_they_choose_one():
    assert who(by_password()) is None
    choose_password(by_link())

    assert who(by_password()) == who(by_password("CISO")) == "ciso"


def test_a_link_outlives_a_mail_scanner_and_works_once():
    address, scanner, first, second = link(), Client(), Client(enforce_csrf_checks=True), Client()

    assert (scanner.head(address).status_code, scanner.get(address).status_code) == (200, 200)
    assert Client(enforce_csrf_checks=True).post(address).status_code == 403
    assert follow_link(first, address).url == "/"
    assert (second.get(address).status_code, second.post(address).status_code) == (410, 410)
    assert [who(scanner), who(first), who(second)] == [None, "ciso", None]


def test_a_link_ends_with_the_next_one_and_after_a_day():
    first, second = link(), link()
    forged = [second[:-2] + "é/", second.replace(f"/{person('ciso').pk}/", f"/{10**30}/")]

    assert [Client().get(each).status_code for each in (first, second, *forged)] == [410, 200, 410, 410]
    with time_machine.travel(timezone.now() + timedelta(hours=24, seconds=1)):
        assert Client().post(second).status_code == 410


def test_a_link_replaces_whoever_was_signed_in():
    client = by_link("admin")
    follow_link(client, link("viewer"))

    assert who(client) == "viewer"


def test_a_browser_that_holds_a_dead_session_can_sign_in():
    client = by_link("viewer")
    Person.objects.filter(username="viewer").update(is_active=False)
    follow_link(client, link())

    assert who(client) == "ciso"


def test_guessing_is_throttled_without_locking_the_owner_out():
    choose_password(by_link())
    assert [who(by_password()) for _ in range(6)] == ["ciso"] * 6
    for spelling in ("ciso", "CISO", "Ciso", " ciso", "ｃiso"):
        by_password(spelling, "wrong")

    assert "Too many wrong passwords" in by_password().page.text
    assert who(by_password(address="127.0.0.2")) == "ciso"
    with time_machine.travel(timezone.now() + timedelta(minutes=16)):
        purge()
        assert not CacheEntry.objects.exists()
        assert who(by_password()) == "ciso"


def test_after_a_lock_out_a_link_offers_a_password_that_works_at_once():
    choose_password(by_link())
    for number in range(25):
        by_password(password="wrong", address=f"127.0.1.{number // 5}")
    assert who(by_password(address="127.0.0.2")) is None

    client = by_link()
    assert "Choose a new password" in client.get("/").text
    choose_password(client, "another long passphrase")
    assert who(by_password(password="another long passphrase", address="127.0.1.0")) == "ciso"
    assert "Choose a new password" not in client.get("/").text


def test_changing_a_password_takes_the_old_one_and_ends_other_sessions():
    other = by_link()
    choose_password(other)
    client, new = (
        by_password(),
        {"new_password1": "a newer passphrase", "new_password2": "a newer passphrase"},
    )

    assert client.post("/account/", new).status_code == 200
    assert client.post("/account/", new | {"old_password": PASSWORD}).status_code == 302
    assert (who(client), who(other)) == ("ciso", None)


def test_the_admin_site_has_no_password_page_of_its_own():
    assert by_link("admin").post("/admin/password_change/").url == "/account/"


def test_twins_from_an_earlier_version_each_keep_their_account():
    for username in ("Zoe", "zoe"):
        Person.objects.create(username=username, name=username, role="viewer")
        choose_password(by_link(username))

    assert [who(by_password(each)) for each in ("Zoe", "zoe", "ZOE")] == ["Zoe", "zoe", None]


def test_an_earlier_versions_link_and_session_outlive_the_upgrade():
    ciso, client = person("ciso"), signed_in("auditor")
    address = f"/sign-in/{ciso.pk}/{default_token_generator.make_token(ciso)}/"
    session = client.session
    session["_auth_user_backend"] = "assistant.web.sign_in.ThrottledBackend"
    session.save()
    import_module("assistant.accounts.migrations.0002_open_sessions_stay_open").name_the_new_backend(
        apps, None
    )

    assert who(client) == "auditor"
    assert [follow_link(Client(), address).status_code for _ in range(2)] == [302, 410]


def test_signing_in_leads_to_no_other_site():
    choose_password(by_link())
    form = {"username": "ciso", "password": PASSWORD}
    reached = [
        Client().post("/sign-in/", form | {"next": each}).url
        for each in ("//a.example/", "//localhost:9/", "/teach/")
    ]

    assert reached == ["/", "/", "/teach/"]
