"""The authorization-code flow. The official MCP client and a browser also run it, in their own tests."""

import base64
import hashlib
from datetime import timedelta
from urllib.parse import parse_qsl, urlsplit

import pytest
import time_machine
from django.test import Client
from django.utils import timezone
from oauth2_provider.models import AccessToken, Application, RefreshToken

from assistant.api import registration
from assistant.register.models import Person
from config.sign_in import CALLBACKS
from tests.support.register import run_command, signed_in
from tests.support.sign_in import edit_person

pytestmark = pytest.mark.django_db

CALLBACK = "http://127.0.0.1:7777/callback"
VERIFIER = "v" * 50
CHALLENGE = base64.urlsafe_b64encode(hashlib.sha256(VERIFIER.encode()).digest()).rstrip(b"=").decode()


@pytest.fixture
def client_id():
    fields = {"name": "Reports", "client_id": "reports", "client_type": "public", "redirect_uris": CALLBACK}
    assert signed_in("admin").post("/admin/oauth2_provider/application/add/", fields).status_code == 302
    return "reports"


def consent(client_id, allow="true", **changes):
    """What the client is sent back."""
    request = {
        "client_id": client_id,
        "response_type": "code",
        "redirect_uri": CALLBACK,
        "code_challenge": CHALLENGE,
        "code_challenge_method": "S256",
    } | changes
    browser = signed_in("ciso")
    response = browser.get("/oauth/authorize/", {name: value for name, value in request.items() if value})
    if response.status_code == 200:
        form = {name: value for name, value in response.context["form"].initial.items() if value}
        response = browser.post("/oauth/authorize/", form | {"allow": allow})
    return dict(parse_qsl(urlsplit(response.get("Location", "")).query))


def exchange(client_id, **fields):
    return Client().post("/oauth/token/", {"client_id": client_id, **fields}).json()


def tokens(client_id, verifier=VERIFIER, **changes):
    code = consent(client_id, **changes)["code"]
    return exchange(
        client_id, grant_type="authorization_code", code=code, redirect_uri=CALLBACK, code_verifier=verifier
    )


def refresh(client_id, granted, **fields):
    return exchange(client_id, grant_type="refresh_token", refresh_token=granted["refresh_token"], **fields)


def status(granted):
    return (
        Client()
        .get("/api/v1/search/", headers={"Authorization": f"Bearer {granted['access_token']}"})
        .status_code
    )


def register(*addresses, **fields):
    return Client().post("/oauth/register/", {"redirect_uris": addresses, **fields}, "application/json")


def test_a_grant_works_and_is_stored_as_a_hash(client_id):
    granted = tokens(client_id)
    assert (status(granted), granted["scope"]) == (200, "api")
    assert granted["access_token"] not in str(AccessToken.objects.values().get())


def test_pkce_and_consent_are_needed(client_id):
    assert tokens(client_id, verifier="w" * 50)["error"] == "invalid_grant"
    assert "code" not in consent(client_id, code_challenge=None, code_challenge_method=None)
    assert "code" not in consent(client_id, code_challenge_method="plain")
    assert "code" not in consent(client_id, redirect_uri="http://127.0.0.1:7777/elsewhere")
    assert consent(client_id, allow="")["error"] == "access_denied"


def test_windows_that_share_a_refresh_token_each_get_a_pair_and_a_later_use_ends_the_grant(client_id):
    first = tokens(client_id)
    second, third = refresh(client_id, first), refresh(client_id, first)
    assert [status(first), status(second), status(third), third["scope"]] == [401, 200, 200, "api"]
    assert third["refresh_token"] not in str(list(RefreshToken.objects.values()))

    with time_machine.travel(timezone.now() + timedelta(seconds=61)):
        fourth = refresh(client_id, third)
        assert status(fourth) == 200
        assert refresh(client_id, first)["error"] == "invalid_grant"
        assert [status(second), status(fourth)] == [401, 401]
        assert "error" in refresh(client_id, third)


@pytest.mark.parametrize("kind", ["access_token", "refresh_token"])
def test_the_grace_brings_no_revoked_token_back(client_id, kind):
    first = tokens(client_id)
    second, third = refresh(client_id, first), refresh(client_id, first)
    Client().post("/oauth/revoke/", {"client_id": client_id, "token": second[kind]})

    assert ["error" in refresh(client_id, each) for each in (first, second, third)] == [True] * 3


def test_the_grace_is_for_the_tokens_own_client(client_id):
    first = tokens(client_id)
    refresh(client_id, first)

    assert refresh(register(CALLBACK).json()["client_id"], first)["error"] == "invalid_grant"


def test_a_second_use_keeps_the_tokens_audience(client_id):
    first = tokens(client_id, scope="api mcp", resource="http://testserver/mcp")

    assert [status(refresh(client_id, first)) for _ in range(2)] == [401, 401]


@pytest.mark.parametrize("scope", ["api mcp", "mcp offline_access", "offline_access"])
def test_scopes_are_narrowed_and_reported(scope):
    client_id = register(CALLBACK).json()["client_id"]
    granted = tokens(client_id, scope=scope)

    assert (granted["scope"], status(granted)) == ("mcp", 403)
    assert refresh(client_id, granted, scope=f"mcp {scope}")["scope"] == "mcp"


def test_every_redirect_names_the_issuer(client_id):
    issuer = Client().get("/.well-known/oauth-authorization-server").json()["issuer"]
    changes = [{}, {"allow": ""}, {"scope": "other"}, {"code_challenge": None}, {"resource": "nowhere"}]

    assert [consent(client_id, **each).get("iss") for each in changes] == [issuer] * 5


@pytest.mark.parametrize("name", CALLBACKS)
def test_a_hosted_clients_callback_works_exactly_and_only_while_it_is_listed(monkeypatch, name):
    callback = CALLBACKS[name][0]
    assert "ASKGRC_OAUTH_CALLBACKS" in register(callback).json()["error_description"]
    monkeypatch.setenv("ASKGRC_OAUTH_CALLBACKS", name)
    client_id = register(callback).json()["client_id"]

    assert "error" in register(f"{callback}/", f"{callback}?next=a").json()
    assert "code" in consent(client_id, redirect_uri=callback)
    assert "iss" in consent(client_id, redirect_uri=callback, scope="api")
    monkeypatch.delenv("ASKGRC_OAUTH_CALLBACKS")
    assert consent(client_id, redirect_uri=callback) == consent(client_id, redirect_uri=None) == {}


def test_a_person_ends_a_client_and_a_deactivation_ends_it_for_good(client_id):
    granted, owner = tokens(client_id), signed_in("ciso")
    assert "Reports" in owner.get("/account/").text
    signed_in("auditor").post("/account/end/", {"client": client_id})
    assert status(granted) == 200
    owner.post("/account/end/", {"client": client_id})
    assert (status(granted), refresh(client_id, granted)["error"]) == (401, "invalid_grant")

    granted = tokens(client_id)
    for is_active in (False, True):
        edit_person(signed_in("admin"), "ciso", is_active=is_active)
    assert (status(granted), refresh(client_id, granted)["error"]) == (401, "invalid_grant")


def test_a_grant_ends_by_its_client_by_the_command_or_with_its_user(client_id):
    granted = tokens(client_id)
    Client().post("/oauth/revoke/", {"client_id": client_id, "token": granted["access_token"]})
    assert status(granted) == 401

    granted = tokens(client_id)
    run_command("token", "ciso", "--revoke", "all")
    assert status(granted) == 401
    assert "error" in refresh(client_id, granted)

    granted = tokens(client_id)
    Person.objects.filter(username="ciso").update(is_active=False)
    assert status(granted) == 401


def test_a_token_for_mcp_does_not_open_the_api(client_id):
    assert status(tokens(client_id, scope="mcp")) == 403
    assert status(tokens(client_id, scope="api mcp", resource="http://testserver/mcp")) == 401


def test_a_client_that_registers_itself_gets_loopback_and_mcp_only():
    registered = register("https://editor.example/callback", CALLBACK).json()
    assert registered["redirect_uris"] == [CALLBACK]
    assert tokens(registered["client_id"])["scope"] == "mcp"
    assert consent(registered["client_id"], scope="api")["error"] == "invalid_scope"
    for address in ("https://editor.example/", "http://localhost.example/", f"{CALLBACK} https://a.example/"):
        assert register(address).json()["error"] == "invalid_redirect_uri"
    assert register(CALLBACK, client_name=7).json()["error"] == "invalid_client_metadata"


def test_unused_registrations_do_not_pile_up(monkeypatch):
    monkeypatch.setattr(registration, "MOST_UNUSED", 1)
    used = register(CALLBACK).json()["client_id"]
    tokens(used)
    *_, newest = (register(CALLBACK).json()["client_id"] for _ in range(3))
    assert set(Application.objects.values_list("client_id", flat=True)) == {used, newest}
