import re

import pytest
from django.test import Client

from assistant.accounts import links
from assistant.register.models import Person
from tests.support.forms import Form
from tests.support.imports import imported, record
from tests.support.register import follow_link, person, run_command, signed_in, tool
from tests.support.sign_in import api_status, by_link, by_password, choose_password, edit_person, link, who

pytestmark = pytest.mark.django_db

NEW = "/administration/people/new/"


def add(client, username, **fields):
    form = {"name": "New Colleague", "username": username, "role": "contributor", "is_active": "on"}
    return client.post(NEW, form | fields)


def link_on(page):
    return re.search(r'id="link"[^>]* value="([^"]+)"', page.text)[1]


def log_of(username):
    page = signed_in("admin").get(f"/administration/people/{person(username).pk}/log/")
    return [(event.label, event.detail, str(event.author)) for event in reversed(page.context["page"])]


def test_an_administrator_adds_a_person_limited_to_a_scope_and_can_reload_the_link():
    admin, newcomer = signed_in("admin"), Client()
    assert add(signed_in("ciso"), "new").status_code == 403
    page = add(admin, "new", scopes=record("scopes", "SCOPE-5").pk).url
    address = link_on(admin.get(page))

    assert link_on(admin.get(page)) == address
    follow_link(newcomer, address)
    assert (who(newcomer), tool("list_risks", "new")["total"]) == ("new", 4)
    assert admin.get(page).status_code == 302


def test_a_link_is_shown_to_its_maker_alone():
    link("ciso", "--rescue")

    assert signed_in("admin").get(f"/administration/people/{person('ciso').pk}/link/").status_code == 302


@pytest.mark.parametrize(("first", "second"), [("zoe", "Zoe"), ("zoé", "ZOÉ"), ("zoe", "ｚoe")])
def test_user_names_that_differ_by_case_are_one(first, second):
    admin, before = signed_in("admin"), Person.objects.count()
    add(admin, first)

    assert f"already has the user name {first}" in add(admin, second).text
    assert edit_person(admin, "viewer", username=second).status_code == 200
    imported(f"username,name,role\n{second},Zoe,viewer\n", name="people.csv")
    assert Person.objects.count() == before + 1


def test_twins_from_an_earlier_version_can_still_be_edited():
    Person.objects.bulk_create(Person(username=each, name=each, role="viewer") for each in ("Zoe", "zoe"))

    assert edit_person(signed_in("admin"), "Zoe", role="auditor").status_code == 302


def test_the_last_administrator_stays_one():
    for change in ({"role": "viewer"}, {"is_active": None}):
        assert (
            "There must always be an administrator" in edit_person(signed_in("admin"), "admin", **change).text
        )
    assert (person("admin").role, person("admin").is_active) == ("admin", True)


def test_a_renamed_person_keeps_their_records():
    owned, ciso = tool("list_risks", owner="me")["total"], person("ciso")
    ciso.name = "Claire Fontaine-Roy"
    ciso.save()

    assert tool("list_risks", owner="me")["total"] == owned
    assert record("risks", "RISK-3").cells["owner"] == "Claire Fontaine-Roy"


@pytest.mark.parametrize("means", ["form", "import"])
def test_what_a_deactivation_ends_stays_ended(means):
    session, address, token = by_link(), link(), run_command("token", "ciso").strip()
    for is_active in (False, True):
        if means == "form":
            edit_person(signed_in("admin"), "ciso", is_active=is_active)
        else:
            imported(f"username,active\nciso,{is_active}\n", name="people.csv")
        assert person("ciso").is_active == is_active

    assert (who(session), Client().get(address).status_code, api_status(token)) == (None, 410, 401)
    assert who(by_link()) == "ciso"


def test_a_form_that_was_left_open_undoes_no_later_change():
    admin, scope = signed_in("admin"), record("scopes", "SCOPE-5")
    left_open = Form(admin, f"/administration/people/{person('ciso').pk}/")
    edit_person(admin, "ciso", is_active=None, role="viewer", scopes=scope.pk)
    left_open.send(name="Claire Roy")
    ciso = person("ciso")

    assert (ciso.name, ciso.is_active, ciso.role, list(ciso.scopes.all())) == (
        "Claire Roy",
        False,
        "viewer",
        [scope],
    )


def test_changes_to_people_and_their_rights_are_logged_with_their_author():
    admin = signed_in("admin")
    add(admin, "new", scopes=record("scopes", "SCOPE-5").pk)
    edit_person(admin, "new", role="auditor", is_active=None)
    imported("username,active\nnew,yes\n", name="people.csv")
    run_command("token", "new", "--name", "report")

    assert log_of("new") == [
        ("Added", "Contributor", "admin"),
        ("Scopes ticked", "SCOPE-5", "admin"),
        ("Sign-in link made", "", "admin"),
        ("Role", "Contributor → Auditor", "admin"),
        ("Deactivated", "", "admin"),
        ("Scopes unticked", "SCOPE-5", "admin"),
        ("Reactivated", "", "A command"),
        ("Token made", "report", "A command"),
    ]
    assert signed_in("ciso").get("/administration/people/log/").status_code == 403


def test_an_administrator_sets_a_mail_address_which_is_logged_and_signs_nobody_in():
    admin = signed_in("admin")
    assert edit_person(admin, "ciso", email="claire").status_code == 200
    edit_person(admin, "ciso", email="claire@example.org")
    edit_person(admin, "ciso", name="Claire Roy")
    assert (person("ciso").email, person("viewer").email) == ("claire@example.org", "")
    assert log_of("ciso")[-2] == ("Mail address", "claire@example.org", "admin")

    choose_password(by_link())
    assert who(by_password("claire@example.org")) is None


def test_a_persons_language_is_that_of_their_sign_in_or_their_later_choice():
    client = Client(headers={"Accept-Language": "fr-CA"})
    follow_link(client, link())
    assert person("ciso").language == "fr"
    client.post("/language/", {"language": "en"})
    assert person("ciso").language == "en"


def test_a_person_ends_their_own_sessions_and_tokens_and_nobody_elses():
    first, second, third, stranger = by_link(), by_link(), by_link(), by_link("auditor")
    token = run_command("token", "ciso").strip()
    page = third.get("/account/")
    ids = {"session": page.context["sessions"][-1].id, "token": page.context["tokens"][0].pk}
    assert first.session.session_key not in page.text

    stranger.post("/account/end/", ids)
    assert (who(first), api_status(token)) == ("ciso", 200)
    third.post("/account/end/", ids)
    assert (who(first), who(second), api_status(token)) == (None, "ciso", 401)
    third.post("/account/end/", {"session": "others"})
    assert (who(second), who(third), who(stranger)) == (None, "ciso", "auditor")
    third.post("/account/end/", {"session": page.context["sessions"][0].id})
    assert who(third) is None


def test_an_administrator_ends_all_of_someones_access():
    session, token = by_link(), run_command("token", "ciso").strip()
    address = f"/administration/people/{person('ciso').pk}/end/"

    assert signed_in("auditor").post(address, {"end": "access"}).status_code == 403
    signed_in("admin").post(address, {"end": "access"})
    assert (who(session), api_status(token)) == (None, 401)


@pytest.mark.parametrize("change", [{"is_active": None}, {"role": "auditor"}])
def test_a_link_ends_when_its_maker_stops_being_an_administrator(change):
    maker = Person.objects.create(username="eve", name="Eve", role="admin")
    address = links.path_of(links.make(person("admin"), made_by=maker))
    assert Client().get(address).status_code == 200

    edit_person(signed_in("admin"), "eve", **change)

    assert Client().get(address).status_code == 410


def test_a_password_is_logged_however_it_is_set(monkeypatch):
    monkeypatch.setattr("getpass.getpass", lambda prompt: "a rather long password")
    run_command("changepassword", "ciso")

    assert log_of("ciso")[-1] == ("Password chosen", "", "A command")
