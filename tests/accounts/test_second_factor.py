from datetime import timedelta

import pytest
import time_machine
from allauth.mfa.models import Authenticator
from django.utils import timezone

from tests.support.register import person, run_command, signed_in
from tests.support.sign_in import (
    PASSWORD,
    add_app,
    api_status,
    app_code,
    by_link,
    by_password,
    choose_password,
    edit_person,
    give_code,
    who,
)

pytestmark = pytest.mark.django_db

DOORS = ["/", "/account/", "/admin/", "/admin/login/", "/oauth/authorize/?client_id=a", "/api/v1/search/?q=a"]


def later(**time):
    return time_machine.travel(timezone.now() + timedelta(**time))


@pytest.fixture
def enrolled():
    client = by_link("admin")
    choose_password(client)
    client.secret, client.codes = add_app(client)
    return client


@pytest.mark.parametrize("first_step", [by_password, by_link])
def test_once_added_it_is_asked_for_on_every_way_in(enrolled, first_step):
    client = first_step("admin")
    assert {client.get(door).status_code for door in DOORS} == {302, 401}

    give_code(client, "not a code")
    assert who(client) is None
    give_code(client, app_code(enrolled.secret))
    assert who(client) == "admin"


def test_a_code_works_once_and_its_secret_is_encrypted(enrolled):
    for code in (app_code(enrolled.secret), enrolled.codes[0]):
        clients = [by_password("admin"), by_password("admin")]
        for client in clients:
            give_code(client, code)
        assert [who(client) for client in clients] == ["admin", None]

    assert enrolled.secret not in str(list(Authenticator.objects.values()))
    assert enrolled.codes[1] not in enrolled.get("/account/codes/").text


def test_guessing_codes_is_throttled_from_all_addresses_together(enrolled):
    for number in range(5):
        give_code(by_password("admin", address=f"127.0.1.{number}"), "0")

    assert "Too many" in give_code(by_password("admin"), app_code(enrolled.secret)).text


def test_where_it_is_required_nothing_opens_before_it_is_added(configure):
    token = run_command("token", "admin").strip()
    configure(require_second_factor=True)
    client = by_link("admin")

    assert {client.get(door, follow=True).request["PATH_INFO"] for door in DOORS[:-1]} == {
        "/account/second-factor/"
    }
    assert client.get(DOORS[-1]).status_code == 401
    assert (
        client.post("/api/assistant/ask/", {"q": "risks"}, headers={"HX-Request": "true"}).status_code == 401
    )
    assert "Add a second factor" in client.get("/", follow=True).text
    assert len(add_app(client)[1]) == 10
    assert [client.get(door).status_code for door in ("/", "/admin/", DOORS[-1])] == [200] * 3
    assert api_status(token) == 200

    client.post("/account/app/remove/")
    assert client.get("/").url == "/account/second-factor/"


def test_requiring_it_ends_the_sessions_that_showed_none(configure):
    old, before_enrolment, enrolling = by_link("auditor"), by_link(), by_link()
    add_app(enrolling)
    configure(require_second_factor=True)

    assert before_enrolment.get("/account/app/").url.startswith("/sign-in/")
    with later(minutes=11):
        assert old.get("/account/app/").url.startswith("/sign-in/")
        assert who(enrolling) == "ciso"


def test_changing_it_takes_a_recent_proof(enrolled):
    with later(minutes=11):
        confirmation = enrolled.post("/account/app/remove/", {"sent": 1}).url
        enrolled.post(confirmation, {"password": "wrong"})
        assert Authenticator.objects.exists()
        enrolled.post(confirmation, {"password": PASSWORD})
        assert not Authenticator.objects.exists()


def test_a_new_password_is_no_way_round_that_proof():
    client = by_link()
    add_app(client)
    with later(minutes=11):
        assert choose_password(client).url == "/account/confirm/code/?next=/account/"

    assert not person("ciso").has_usable_password()
    assert "passphrase" not in str(dict(client.session))


def test_someone_with_nothing_to_confirm_with_is_told_what_to_do():
    client = by_link()
    with later(minutes=11):
        assert "Choose a new password" in client.get("/account/app/", follow=True).text


def test_a_sign_in_that_is_half_done_ends_with_a_deactivation():
    secret, _ = add_app(by_link())
    client = by_link()
    for is_active in (False, True):
        edit_person(signed_in("admin"), "ciso", is_active=is_active)
    give_code(client, app_code(secret))

    assert who(client) is None


def test_the_operator_recovers_a_lost_factor_even_after_wrong_codes(enrolled, configure):
    guesser = by_password("admin")
    for _ in range(5):
        give_code(guesser, "0")
    configure(require_second_factor=True)
    client = by_link("admin", "--reset-second-factor")

    assert (who(enrolled), who(client)) == (None, None)
    add_app(client)
    assert who(client) == "admin"


def test_an_administrator_resets_it_after_a_recent_sign_in():
    add_app(by_link())
    address, form = f"/administration/people/{person('ciso').pk}/end/", {"end": "second-factor"}

    assert signed_in("admin").post(address, form).url.startswith("/account/confirm/")
    assert who(by_link()) is None
    by_link("admin").post(address, form)
    assert who(by_link()) == "ciso"
