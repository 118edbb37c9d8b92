"""The form of an own list's record, and a form whose session ends."""

import pytest
from django.test import Client

from assistant.register import catalog
from assistant.register.column_types import TYPES
from assistant.register.models import Record
from tests.support.forms import Form, edit, record_form
from tests.support.imports import counts, imported, linked, record
from tests.support.register import follow_link, person, run_command

pytestmark = pytest.mark.django_db

TYPED = {
    "summary": "Portal down",
    "severity": "Major",
    "site": "Bath",
    "systems": "Portal; Cards",
    "loss": "2.5k",
    "date_detected": "2026-05-06",
    "reported": "yes",
    "incident_owner": "auditor",
    "vendor": "SUP-3; SUP-4",
    "notes": "One\r\nTwo",
}


@pytest.mark.parametrize("target", [None, "INC-002"])
def test_every_type_of_column_can_be_filled_in(incidents, ask, target):
    columns = catalog.current()["incidents"].columns
    assert {columns[key].type.name for key in (*TYPED, "reference")} == set(TYPES)

    assert not edit("ciso", "incidents", target, **TYPED)

    saved = record("incidents", target or "INC-005")
    assert (saved.title, saved.owner_account.username) == ("Portal down", "auditor")
    assert (saved.values["loss"], saved.cells["reported"], saved.cells["notes"]) == (2500, "Yes", "One\nTwo")
    assert linked(saved, "vendor") == ["SUP-3", "SUP-4"]
    [result] = ask("incidents in Bath with a loss over 2000").results
    assert [card.reference for card in result.records] == [saved.reference]


def test_an_untouched_form_keeps_each_cell_as_typed(incidents):
    stored = Record.objects.filter(list="incidents").values()
    before = list(stored)
    for each in before:
        assert not edit("ciso", "incidents", each["reference"])

    assert list(stored.all()) == before


def test_a_cell_that_its_type_cannot_read_is_an_error_and_the_rest_stays_typed(incidents):
    form = record_form("ciso", "incidents", "INC-001")
    wrong = {"loss": "a lot", "date_detected": "2026-13-45", "vendor": "SUP", "reported": "maybe"}
    response = form.send(wrong, summary="Kept")

    assert set(response.context["form"].errors) == set(wrong)
    assert Form(form.client, form.address, response)["summary"] == "Kept"
    assert edit("ciso", "incidents", None)


def test_a_point_is_a_decimal_one_in_a_list_that_writes_commas(tmp_path):
    imported("Code;Site;Poids\nP-1;Lyon;1,5\nP-2;Nice;2,25\n", name="colis.csv")
    assert not edit("ciso", "colis", "P-1", poids="1.234")
    run_command("export", tmp_path / "out")

    assert record("colis", "P-1").values["poids"] == 1.234
    assert counts(imported(tmp_path / "out"))[:2] == (0, 0)


def open_form():
    client = Client(enforce_csrf_checks=True)
    follow_link(client, run_command("link", "ciso").strip())
    return Form(client, f"{record('risks', 'RISK-1').get_absolute_url()}edit/")


@pytest.mark.parametrize("signs_in_first", [False, True])
def test_a_form_outlives_its_session(signs_in_first):
    form = open_form()
    form.client.session.delete()
    if signs_in_first:
        follow_link(form.client, run_command("link", "ciso").strip())
    response = form.send(description="An hour of typing")
    if not signs_in_first:
        assert "what you typed is kept" in form.client.get(response.url).text
        response = follow_link(form.client, run_command("link", "ciso").strip())
    again = Form(form.client, response.url)

    assert again["description"] == "An hour of typing" != record("risks", "RISK-1").cells["description"]
    assert not again.errors()
    assert record("risks", "RISK-1").cells["description"] == "An hour of typing"


def test_a_draft_is_its_authors_alone():
    form = open_form()
    form.client.session.delete()
    form.send(description="Private")
    form.client.force_login(person("admin"))

    assert "Private" not in form.client.get(form.address).text
    assert form.send({"csrfmiddlewaretoken": "", "form-author": "1"}).status_code == 403
