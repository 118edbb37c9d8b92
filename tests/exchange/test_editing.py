"""Creating, editing and deleting a record on its page."""

import pytest

from assistant.register.models import Record
from tests.support.forms import Form, confirm, edit, record_form
from tests.support.imports import counts, imported, limited_editor, linked, notes, record
from tests.support.register import signed_in, tool

pytestmark = pytest.mark.django_db


def delete_page(kind, reference):
    return f"{record(kind, reference).get_absolute_url()}delete/"


def test_a_new_record_gets_the_next_reference_and_is_found():
    following = f"RISK-{Record.objects.filter(list='risks').count() + 1}"
    assert not edit("ciso", "risks", None, title="Zebra", owner="auditor", likelihood="2", impact="3")
    risk = record("risks", following)
    assert (risk.owner_account.username, risk.cells.get("level"), risk.values["level"]) == (
        "auditor",
        None,
        6,
    )
    assert tool("list_risks", search="zebra")["total"] == 1
    assert set(edit("ciso", "risks", None, title="a", reference="RISK-1")) == {"reference"}


def test_a_reference_that_was_deleted_or_changed_is_not_given_again():
    last = Record.objects.filter(list="risks").count()
    edit("ciso", "risks", None, title="Deleted")
    confirm("ciso", delete_page("risks", f"RISK-{last + 1}"))
    edit("ciso", "risks", None, title="Renamed")
    edit("ciso", "risks", f"RISK-{last + 2}", reference="X")
    edit("ciso", "risks", None, title="Third")

    assert Record.objects.get(title="Third").reference == f"RISK-{last + 3}"


def test_saving_an_untouched_form_changes_nothing():
    imported('ID,Title,Status,Supplier,Level,Mine\nX-1,"a\nb",Parked,Nobody,1.25,"c\nd"\n')
    kinds = ("risks", "scopes", "requirements", "measurements", "action_plans")
    for each in [record("risks", "X-1"), *(Record.objects.filter(list=kind).first() for kind in kinds)]:
        stored = Record.objects.filter(pk=each.pk).values()
        before = stored.get()
        assert not edit("ciso", each.list, each.reference)
        assert stored.get() == before


def test_a_form_keeps_a_link_that_its_user_cannot_see_and_stays_in_their_scopes():
    limited_editor("SCOPE-3")
    imported("ID,Title,Scope,Supplier\nMINE,a,SCOPE-3,SUP-2\nSHARED,b,,\n")
    assert "SUP-2" not in record_form("lab", "risks", "MINE").text
    assert not edit("lab", "risks", "MINE", title="New", supplier="")
    assert linked(record("risks", "MINE"), "supplier") == ["SUP-2"]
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
    assert (linked(plan, "risk"), plan.scope, plan.is_phi) == ([], record("risks", "RISK-3").scope, True)


def test_a_form_refuses_a_circle_of_scopes_and_a_number_that_is_taken():
    assert set(edit("ciso", "scopes", "SCOPE-1", parent="SCOPE-2")) == {"parent"}
    assert set(edit("ciso", "requirements", "REQ-1", number="GV.OC-02")) == {"number"}


def test_a_double_click_makes_one_record_and_a_form_sent_again_with_changes_another():
    form = record_form("ciso", "risks")
    first, second = (form.send(title="Zebra", reference="Z-1").url for _ in range(2))
    third = form.send(title="Yak").url

    assert first == second != third
    assert Record.objects.filter(title__in=["Zebra", "Yak"]).count() == 2


def test_two_tabs_that_edit_different_fields_keep_both_edits():
    stale = record_form("ciso", "risks", "RISK-1")
    edit("admin", "risks", "RISK-1", sensitivity="phi")

    assert not stale.errors(title="Retitled")
    assert (record("risks", "RISK-1").is_phi, record("risks", "RISK-1").title) == (True, "Retitled")


def test_a_conflict_shows_both_values_and_keeps_what_was_typed():
    stale = record_form("ciso", "risks", "RISK-1")
    edit("admin", "risks", "RISK-1", title="Theirs", status="treatment_planned")
    again = Form(stale.client, stale.address, stale.send(title="Mine", status="closed", description="Long"))

    assert "changed this to “Theirs”" in again.text and "changed this to “Treatment planned”" in again.text
    assert (again["title"], again["description"], record("risks", "RISK-1").title) == (
        "Mine",
        "Long",
        "Theirs",
    )
    assert not again.errors()
    assert record("risks", "RISK-1").cells.items() >= {"title": "Mine", "description": "Long"}.items()


@pytest.mark.parametrize("text", ["1e200", "1e999", "nan", "many", "1\x00"])
def test_what_is_no_number_is_an_error_on_its_field(text):
    assert set(edit("ciso", "risks", "RISK-1", likelihood=text)) == {"likelihood"}


def test_an_edit_survives_the_unchanged_file_and_loses_to_a_change_in_it():
    file = "ID,Title,Owner,Impact,Site\nX-1,Flood,Ann Lee,2,Leeds\n"
    imported(file)
    assert not edit("ciso", "risks", "X-1", title="Big flood", owner="", impact="4", site="York")
    edited = record("risks", "X-1").cells

    assert counts(imported(file)) == (0, 0, 1)
    assert record("risks", "X-1").cells == edited
    assert "York" in notes(imported(file.replace("Leeds", "Hull")))
    assert record("risks", "X-1").cells == edited | {"site": "Hull"}


def test_a_level_that_was_the_product_follows_likelihood_and_impact():
    file = "ID,Title,Likelihood,Impact,Level\nX-1,Flood,2,3,6\nX-2,Fire,2,3,11\nX-3,Theft,0.1,3,0.3\n"
    imported(file)
    for reference in ("X-1", "X-2", "X-3"):
        edit("ciso", "risks", reference, impact="5")
    imported(file)

    assert [record("risks", each).values["level"] for each in ("X-1", "X-2", "X-3")] == [10, 11, 0.5]


def test_only_what_nothing_depends_on_is_deleted():
    imported("ID,Name\nEMPTY,a\n", name="scopes.csv")
    limited_editor("EMPTY")

    def delete(kind, reference):
        return signed_in("ciso").post(delete_page(kind, reference))

    assert "Linked treatment plans" in delete("risks", "RISK-3").text
    assert "Someone is limited" in delete("scopes", "EMPTY").text
    assert delete("treatment_plans", "TP-1").status_code == 302
    assert not Record.objects.filter(reference="TP-1").exists()


def test_a_records_page_shows_what_was_kept_as_text():
    imported("ID,Title,Supplier,<i>Mine</i>\nX-1,a,<b>Nobody</b>,c\n")
    for action in ("", "edit/"):
        page = signed_in("ciso").get(record("risks", "X-1").get_absolute_url() + action).text
        assert "&lt;b&gt;Nobody" in page and "&lt;i&gt;Mine" in page
        assert "<b>Nobody" not in page and "<i>Mine" not in page
