import re

import pytest
from django.test import Client

from tests.support.imports import record
from tests.support.register import person, run_command, signed_in, tool

pytestmark = pytest.mark.django_db

PASSWORD = "a long enough passphrase"


@pytest.fixture(autouse=True)
def quick_hashing(settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]


def is_signed_in(client):
    return client.get("/").status_code == 200


def sign_in(password, address="127.0.0.1"):
    client = Client(REMOTE_ADDR=address)
    client.post("/sign-in/", {"username": "ciso", "password": password})
    return is_signed_in(client)


def choose_password():
    client = Client()
    client.get(run_command("link", "ciso").strip(), headers={"host": "127.0.0.1"})
    client.post("/account/", {"new_password1": PASSWORD, "new_password2": PASSWORD})


def test_nobody_has_a_password_until_they_choose_one():
    assert not person("ciso").has_usable_password()
    choose_password()

    assert sign_in(PASSWORD)


def test_a_link_works_once():
    link, first, second = run_command("link", "ciso").strip(), Client(), Client()
    first.get(link)
    second.get(link)

    assert (is_signed_in(first), is_signed_in(second)) == (True, False)


def test_guessing_is_throttled_without_locking_the_owner_out():
    choose_password()
    for _ in range(5):
        sign_in("wrong")

    assert not sign_in(PASSWORD)
    assert sign_in(PASSWORD, address="127.0.0.2")


def test_a_post_without_its_csrf_token_is_refused():
    client = Client(enforce_csrf_checks=True)
    client.force_login(person("ciso"))

    assert client.post("/api/assistant/ask/", {"q": "risks"}).status_code == 403


def test_an_expired_session_tells_htmx_where_to_sign_in():
    response = Client().post("/api/assistant/ask/", {"q": "risks"}, headers={"HX-Request": "true"})

    assert (response.status_code, response["X-Sign-In"]) == (401, "/sign-in/")


def test_an_administrator_adds_a_person_limited_to_a_scope():
    form = {"name": "New Colleague", "username": "new", "role": "contributor", "is_active": "on"}
    form["scopes"] = record("scopes", "SCOPE-5").pk

    assert signed_in("ciso").post("/administration/people/new/", form).status_code == 403
    page = signed_in("admin").post("/administration/people/new/", form).text
    newcomer = Client()
    newcomer.get(re.search(r'id="link"[^>]* value="([^"]+)"', page)[1])

    assert is_signed_in(newcomer)
    assert tool("list_risks", "new")["total"] == 4


def test_the_last_administrator_stays_one():
    form = {"name": "Nadia Belkacem", "username": "admin", "role": "viewer", "is_active": "on"}
    page = signed_in("admin").post(f"/administration/people/{person('admin').pk}/", form).text

    assert "There must always be an administrator" in page
    assert person("admin").role == "admin"


def test_a_renamed_person_keeps_their_records():
    owned, ciso = tool("list_risks", owner="me")["total"], person("ciso")
    ciso.name = "Claire Fontaine-Roy"
    ciso.save()

    assert tool("list_risks", owner="me")["total"] == owned
    assert record("risks", "RISK-3").cells["owner"] == "Claire Fontaine-Roy"
