"""Against a real OpenID Connect server, on loopback."""

import socket

import pytest
from django.core import checks
from django.test import Client
from django.utils import timezone

from assistant.digests import delivery
from assistant.digests.models import Digest, SavedQuestion, Schedule
from assistant.register.models import Person
from config import env
from tests.support.register import follow_link, person, run_command, tool
from tests.support.sign_in import (
    add_app,
    api_status,
    app_code,
    by_link,
    by_password,
    choose_password,
    edit_person,
    give_code,
    link,
    who,
)

ROLES = "grc-admins=admin,grc-audit=auditor,grc-staff=contributor"


def connecting(client):
    return client.post("/account/connect/")


def following(address):
    return lambda client: follow_link(client, address)


def rights(username):
    return person(username).role, sorted(scope.reference for scope in person(username).scopes.all())


def test_nobody_gets_an_account_unless_a_group_is_mapped(sso, configure):
    before = Person.objects.count()
    assert "No account here is connected" in sso.sign_in("ann", groups=["admin"]).page.text
    configure(oidc_roles=ROLES)
    for groups in (["admin", "GRC-ADMINS"], "grc", None, [{"grc-admins": 1}]):
        assert "None of your groups" in sso.sign_in("ann", groups=groups).page.text

    assert Person.objects.count() == before


def test_groups_give_the_role_and_scopes_at_each_sign_in(sso, configure):
    configure(oidc_roles=ROLES, oidc_scopes="lab=SCOPE-5,ward=SCOPE-3,grc-audit=*")
    client = sso.sign_in("1", preferred_username="ann", name="Ann Lee", groups=["grc-staff", "lab"])
    assert (who(client), person("ann").name, tool("list_risks", "ann")["total"]) == ("ann", "Ann Lee", 4)

    sso.sign_in("1", preferred_username="renamed", groups=["grc-staff", "lab", "ward"])
    assert rights("ann") == ("contributor", ["SCOPE-3", "SCOPE-5"])
    sso.sign_in("1", groups=["grc-staff", "lab", "grc-audit"])
    assert rights("ann") == ("auditor", [])
    assert "The provider" in by_link("admin").get("/administration/people/log/").text


def test_no_scope_never_means_every_scope(sso, configure):
    configure(oidc_roles=ROLES, oidc_scopes="lab=SCOPE-99")

    assert "None of your groups" in sso.sign_in("ann", groups=["grc-staff"]).page.text
    assert "ASKGRC_OIDC_SCOPES names" in sso.sign_in("ann", groups=["grc-staff", "lab"]).page.text
    assert not Person.objects.filter(username="ann").exists()


def test_leaving_the_groups_ends_all_access_and_a_password_is_no_way_round(sso, configure):
    configure(oidc_roles=ROLES)
    client, token = by_link(), run_command("token", "ciso").strip()
    choose_password(client)
    assert who(sso.sign_in("c", client, connecting, groups=["grc-audit"])) == "ciso"
    assert rights("ciso") == ("auditor", [])

    assert who(sso.sign_in("c", groups=[])) is None
    assert (who(client), api_status(token), who(by_password()), who(by_link())) == (None, 401, None, None)


def test_leaving_the_groups_ends_digests_until_the_next_sign_in(sso, configure):
    configure(oidc_roles=ROLES)
    sso.sign_in("ann", groups=["grc-audit"])
    question = SavedQuestion.objects.create(author=person("ann"), name="Risks", queries=[{"list": "risks"}])
    own = {"question": question, "person": person("ann"), "kind": "digest", "language": "en"}
    schedule = Schedule.objects.create(**own, next_at=timezone.now())
    for groups, digests in (([], 0), (["grc-audit"], 1)):
        sso.sign_in("ann", groups=groups)
        Schedule.objects.update(next_at=schedule.next_at)
        while delivery.step():
            pass
        assert Digest.objects.count() == digests


@pytest.mark.parametrize(
    "claims",
    [
        {"preferred_username": "ann@example.org"},
        {"preferred_username": "ANN@example.org"},
        {"email": "ann@example.org", "email_verified": True},
        {"email": "ann@example.org", "email_verified": False, "name": "Ann Lee"},
    ],
)
def test_an_equal_name_or_address_takes_no_account_over(sso, configure, claims):
    Person.objects.create(username="ann@example.org", name="Ann Lee", role="admin")
    configure(oidc_roles=ROLES)

    assert who(sso.sign_in("other", groups=["grc-staff"], **claims)) in (None, "other")
    assert rights("ann@example.org") == ("admin", [])


def test_another_issuers_subject_is_someone_else(sso, configure):
    sso.sign_in("c", by_link(), connecting)
    assert who(sso.sign_in("c")) == "ciso"
    configure(oidc_issuer=sso.url.replace("127.0.0.1", "localhost"))

    assert who(sso.sign_in("c")) is None


def test_groups_may_be_nested_or_a_verified_address(sso, configure):
    configure(oidc_groups_claim="realm_access.roles", oidc_roles=ROLES)
    assert who(sso.sign_in("ann", realm_access={"roles": ["grc-audit"]})) == "ann"

    configure(oidc_groups_claim="email", oidc_roles="bob@example.org=viewer")
    assert who(sso.sign_in("b", email="bob@example.org")) is None
    assert who(sso.sign_in("b", email="bob@example.org", email_verified=True)) == "bob@example.org"


def test_only_a_verified_address_becomes_the_accounts(sso, configure):
    configure(oidc_roles=ROLES)
    for name, is_verified in (("ann", True), ("bob", False)):
        claims = {"preferred_username": name, "email": f"{name}@example.org", "email_verified": is_verified}
        sso.sign_in(name, groups=["grc-audit"], **claims)

    assert (person("ann").email, person("bob").email) == ("ann@example.org", "")


def test_an_identity_has_one_account_until_an_administrator_disconnects_it(sso):
    sso.sign_in("c", by_link(), connecting)
    assert "belongs to another account" in sso.sign_in("c", by_link("viewer"), connecting).page.text

    by_link("admin").post(f"/administration/people/{person('ciso').pk}/end/", {"end": "identity"})
    assert who(sso.sign_in("c")) is None


@pytest.mark.parametrize("is_replaced", [False, True])
def test_an_identity_that_is_taken_off_an_account_keeps_no_way_into_it(sso, configure, is_replaced):
    stranger, token = sso.sign_in("wrong", by_link(), connecting), run_command("token", "ciso").strip()
    choose_password(stranger)
    assert who(stranger) == who(by_password()) == "ciso"

    if is_replaced:
        configure(require_single_sign_on=True)
        assert who(sso.sign_in("right", start=following(link()))) == "ciso"
        configure(require_single_sign_on=False)
    else:
        by_link("admin").post(f"/administration/people/{person('ciso').pk}/end/", {"end": "identity"})

    assert (who(stranger), who(by_password()), api_status(token)) == (None, None, 401)


def test_someone_whose_groups_cannot_be_applied_keeps_none_of_their_rights(sso, configure):
    configure(oidc_roles=ROLES, oidc_scopes="grc-admins=*,lab=SCOPE-99")
    client = sso.sign_in("mia", groups=["grc-admins"])
    token = run_command("token", "mia").strip()

    assert "ASKGRC_OIDC_SCOPES names" in sso.sign_in("mia", groups=["grc-staff", "lab"]).page.text
    assert (who(client), api_status(token)) == (None, 401)


def test_a_deactivation_holds_and_the_last_administrator_stays_one(sso, configure):
    configure(oidc_roles=ROLES)
    sso.sign_in("ann", groups=["grc-audit"])
    edit_person(by_link("admin"), "ann", is_active=None)

    assert "deactivated" in sso.sign_in("ann", groups=["grc-audit"]).page.text
    assert (
        "always be an administrator"
        in sso.sign_in("a", by_link("admin"), connecting, groups=["grc-audit"]).page.text
    )
    assert rights("admin") == ("admin", [])


def test_where_it_is_required_it_is_the_only_way_in(sso, configure):
    choose_password(by_link("admin"))
    earlier = [by_password("admin") for _ in range(3)]
    configure(require_single_sign_on=True)
    doors = ["/admin/", "/oauth/authorize/?client_id=a", "/api/v1/search/?q=a"]

    assert [client.get(door).status_code for client, door in zip(earlier, doors, strict=True)] == [
        302,
        302,
        401,
    ]
    assert (who(by_password("admin")), who(by_link("admin"))) == (None, None)
    assert 'name="password"' not in Client().get("/sign-in/").text

    address = link("admin")
    assert who(sso.sign_in("a", start=following(address))) == who(sso.sign_in("a")) == "admin"
    assert Client().get(address).status_code == 410


def test_a_link_connects_nothing_before_the_second_factor_or_once_it_is_ended(sso, configure):
    secret, _ = add_app(by_link())
    configure(require_single_sign_on=True)
    late = Client()
    page = follow_link(late, link())
    client = sso.sign_in("c", start=following(link()))

    assert "That link has been used" in late.get(sso.answer(page, sub="late"), follow=True).text
    assert "No account here is connected" in sso.sign_in("c").page.text
    give_code(client, app_code(secret))
    assert who(client) == "ciso"
    assert sso.sign_in("c").page.request["PATH_INFO"] == "/sign-in/second-factor/"


def test_a_required_second_factor_holds_unless_the_provider_is_said_to_check_one(sso, configure):
    configure(oidc_roles=ROLES, require_second_factor=True)
    client = sso.sign_in("ann", groups=["grc-audit"])
    assert who(client) is None

    configure(oidc_checks_second_factor=True)
    assert (who(client), who(by_link())) == ("ann", None)


def test_with_the_provider_down_the_cause_is_named_and_a_rescue_link_works(sso, configure):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        port = not_listening.getsockname()[1]
        configure(require_single_sign_on=True, oidc_issuer=f"http://127.0.0.1:{port}")

        assert "cannot be reached" in Client().post("/sign-in/oidc/", follow=True).text
        assert who(by_link("admin", "--rescue")) == "admin"


def test_a_reply_works_only_in_the_browser_that_asked(sso, configure):
    configure(oidc_roles=ROLES)
    sso.knows("ann", groups=["grc-audit"])
    asker, other = Client(), Client()
    page = asker.post("/sign-in/oidc/", {"next": "/register/risks/"})
    reply = sso.answer(page, sub="ann")

    assert "code_challenge_method=S256" in page["Refresh"]
    assert "cancelled, refused or took too long" in other.get(reply, follow=True).text
    assert asker.get(reply).url == "/register/risks/"


def test_with_no_provider_there_is_no_such_way_in(db):
    assert Client().post("/sign-in/oidc/").status_code == 404
    assert Client().get("/sign-in/oidc/callback/?code=a").status_code == 404


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"require_single_sign_on": True}, "ASKGRC_OIDC_ISSUER is not set"),
        ({"oidc_issuer": "http://sso.example", "oidc_client_id": "a"}, "expected an https address"),
        ({"oidc_issuer": "https://sso.example"}, "ASKGRC_OIDC_CLIENT_ID"),
        ({"oidc_roles": "auditors"}, "group=value"),
        ({"oauth_callbacks": "https://*.example/"}, "an exact address"),
    ],
)
def test_a_bad_setting_is_named(configure, variables, cause):
    configure(**variables)

    with pytest.raises(env.ConfigurationError, match=cause):
        env.current()


def test_mappings_may_be_tables_and_an_unknown_role_is_reported(tmp_path):
    tables = '[sign_in.oidc_roles]\n"cn=a,dc=b" = "boss"\n[sign_in.oidc_scopes]\nlab = ["S-1", "S-2"]\n'
    (tmp_path / "askgrc.toml").write_text(tables)

    assert env.current().sign_in.oidc_scopes == (("lab", "S-1"), ("lab", "S-2"))
    assert [error.id for error in checks.run_checks(tags=["accounts"])] == ["accounts.E001"]
