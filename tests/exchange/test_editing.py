"""Creating, editing and deleting a record on its page."""

import pytest

from assistant.register.kinds import KINDS
from assistant.register.models import Risk
from tests.support.imports import imported, limited_editor, record
from tests.support.register import signed_in, tool

pytestmark = pytest.mark.django_db


def filled(client, address):
    form = client.get(address).context["form"]
    return {field.name: "" if field.value() is None else field.value() for field in form}


def edit(username, kind, target, **changes):
    """Gives the form's errors."""
    client = signed_in(username)
    address = f"{record(kind, target).get_absolute_url()}edit/" if target else f"/register/{kind}/new/"
    response = client.post(address, filled(client, address) | changes)
    return {} if response.status_code == 302 else response.context["form"].errors


def test_a_new_record_gets_the_next_reference_and_is_found():
    following = f"RISK-{Risk.objects.count() + 1}"
    assert not edit("ciso", "risks", None, title="Zebra", owner="auditor", likelihood="2", impact="3")
    risk = record("risks", following)
    assert (risk.owner_account.username, risk.level, risk.level_in_force) == ("auditor", None, 6)
    assert tool("list_risks", search="zebra")["total"] == 1
    assert set(edit("ciso", "risks", None, title="a", reference="RISK-1")) == {"reference"}


def test_saving_an_untouched_form_changes_nothing():
    imported('ID,Title,Status,Supplier,Level,Mine\nRISK-1,"a\nb",Parked,Nobody,1.25,"c\nd"\n')
    for kind in map(KINDS.get, ("risks", "scopes", "requirements", "measurements", "action_plans")):
        before = kind.model.objects.values().first()
        assert not edit("ciso", kind.name, before["reference"])
        assert kind.model.objects.values().first() == before


def test_a_form_keeps_a_link_that_its_user_cannot_see_and_stays_in_their_scopes():
    limited_editor("SCOPE-3")
    imported("ID,Title,Scope,Supplier\nMINE,a,SCOPE-3,SUP-2\nSHARED,b,,\n")
    assert not edit("lab", "risks", "MINE", title="New", supplier="")
    assert record("risks", "MINE").supplier.reference == "SUP-2"
    assert set(edit("lab", "risks", "MINE", scope="")) == {"scope"}
    assert set(edit("lab", "risks", "MINE", scope="SCOPE-2")) == {"scope"}
    assert set(edit("lab", "treatment_plans", None, title="a", risk="SHARED")) == {"risk"}
    assert set(edit("lab", "scopes", None, title="a", parent="")) == {"parent"}
    for action in ("edit", "delete"):
        for username, reference, status in (
            ("lab", "RISK-1", 404),
            ("lab", "SHARED", 403),
            ("auditor", "MINE", 403),
        ):
            address = f"{record('risks', reference).get_absolute_url()}{action}/"
            assert signed_in(username).post(address).status_code == status


def test_a_child_that_leaves_its_parent_keeps_its_protection():
    imported("ID,Sensitivity\nRISK-3,phi\n")
    assert not edit("ciso", "treatment_plans", "TP-1", risk="")
    plan = record("treatment_plans", "TP-1")
    assert (plan.risk, plan.scope, plan.sensitivity) == (None, record("risks", "RISK-3").scope, "phi")


def test_a_form_refuses_a_circle_of_scopes_and_a_number_that_is_taken():
    assert set(edit("ciso", "scopes", "SCOPE-1", parent="SCOPE-2")) == {"parent"}
    assert set(edit("ciso", "requirements", "REQ-1", number="GV.OC-02")) == {"number"}


def test_a_stale_form_does_not_undo_anothers_change():
    client, address = signed_in("ciso"), f"{record('risks', 'RISK-1').get_absolute_url()}edit/"
    stale = filled(client, address)
    edit("admin", "risks", "RISK-1", sensitivity="phi")
    assert "Someone changed" in client.post(address, stale).text
    assert record("risks", "RISK-1").sensitivity == "phi"


def test_only_what_nothing_depends_on_is_deleted():
    imported("ID,Name\nEMPTY,a\n", name="scopes.csv")
    limited_editor("EMPTY")

    def delete(kind, reference):
        return signed_in("ciso").post(f"{record(kind, reference).get_absolute_url()}delete/")

    assert "Linked treatment plans" in delete("risks", "RISK-3").text
    assert "Someone is limited" in delete("scopes", "EMPTY").text
    assert delete("treatment_plans", "TP-1").status_code == 302
    assert not KINDS["treatment_plans"].model.objects.filter(reference="TP-1").exists()


def test_a_records_page_shows_what_was_kept_as_text():
    imported("ID,Title,Supplier,<i>Mine</i>\nX-1,a,<b>Nobody</b>,c\n")
    for action in ("", "edit/"):
        page = signed_in("ciso").get(record("risks", "X-1").get_absolute_url() + action).text
        assert "&lt;b&gt;Nobody" in page and "&lt;i&gt;Mine" in page
        assert "<b>Nobody" not in page and "<i>Mine" not in page
