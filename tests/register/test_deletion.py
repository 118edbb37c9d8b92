"""Deleting in one action: an own list, a sheet's records, a framework."""

import pytest

from assistant.register import catalog
from assistant.register.models import Link, Record
from tests.support.forms import Form, confirm, edit
from tests.support.imports import imported, limited_editor, linked, record
from tests.support.register import DEMO, signed_in

pytestmark = pytest.mark.django_db


def test_an_administrator_deletes_an_own_list_and_what_linked_to_it_keeps_its_text(incidents):
    imported("Code,Lesson,Incident\nL-1,Test more,INC-001\nL-2,Page sooner,INC-002\n", name="lessons.csv")
    assert linked(record("lessons", "L-1"), "incident") == ["INC-001"]
    address = "/register/incidents/delete/"
    assert signed_in("ciso").get(address).status_code == 403
    assert signed_in("admin").get("/register/risks/delete/").status_code == 403
    form = Form(signed_in("admin"), address)

    assert "Delete 4 incidents?" in form.text
    assert form.send().status_code == 302
    assert "incidents" not in catalog.current() and not Record.objects.filter(list="incidents").exists()
    assert "INC-001" in signed_in("ciso").get(record("lessons", "L-1").get_absolute_url()).text


def test_nothing_is_deleted_once_the_count_has_changed(incidents):
    form = Form(signed_in("admin"), "/register/incidents/delete/")
    edit("ciso", "incidents", None, summary="Another")
    response = form.send()

    assert (response.status_code, "Delete 5 incidents?" in response.text) == (409, True)


def headings(name):
    return {key: column.heading for key, column in catalog.current()[name].columns.items()}


def test_a_sheet_that_is_deleted_leaves_no_column_behind():
    before = headings("suppliers"), Record.objects.count()
    sheet = "Vendor ID,Vendor Name,Country,Shoe Size\nV-1,Acme,Peru,41\nV-2,Bolt,Chad,43\n"
    imported(sheet, name="Old vendors.csv")
    edit("ciso", "risks", "RISK-1", supplier="V-1")
    limited_editor("SCOPE-1")
    address = "/register/suppliers/delete/?sheet=oldvendors"
    assert signed_in("lab").post(address, {"count": 2}).status_code == 403
    form = Form(signed_in("ciso"), address)

    assert "Delete 2 suppliers?" in form.text and "1 risk" in form.text
    form.send()
    assert (headings("suppliers"), Record.objects.count()) == before
    imported(sheet, name="Old vendors.csv")
    assert linked(record("risks", "RISK-1"), "supplier") == ["V-1"]


def test_a_sheet_whose_records_protect_others_stays():
    imported("ID,Title,Sensitivity\nX-1,Flood,phi\n", name="Site risks.csv")
    edit("ciso", "treatment_plans", "TP-1", risk="X-1")
    response = confirm("ciso", "/register/risks/delete/?sheet=siterisks")

    assert (response.status_code, "Linked treatment plans: 1" in response.text) == (409, True)


def test_a_framework_goes_with_its_requirements_and_action_plans_keep_their_cells():
    link = Link.objects.filter(source__list="action_plans", column="requirement").first()
    plan, requirement = link.source, link.target
    framework = requirement.links.get().target
    count = Link.objects.filter(target=framework, source__list="requirements").count()
    form = Form(signed_in("ciso"), f"{framework.get_absolute_url()}delete/")

    assert f"Delete 1 framework, {count} requirements?" in form.text
    assert form.send().status_code == 302
    assert not Record.objects.filter(pk__in=[framework.pk, requirement.pk]).exists()
    assert record("action_plans", plan.reference).cells == plan.cells
    assert requirement.reference in signed_in("ciso").get(plan.get_absolute_url()).text
    imported(DEMO)
    assert linked(plan, "requirement") == [requirement.reference]


def test_a_requirement_of_two_frameworks_does_not_go_with_one():
    edit("ciso", "requirements", "REQ-1", framework="FW-1; FW-2")
    response = confirm("ciso", f"{record('frameworks', 'FW-1').get_absolute_url()}delete/")

    assert "Linked requirements: 1" in response.text
