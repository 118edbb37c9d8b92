"""No import widens access or loses data by accident."""

from pathlib import Path

import pytest

from assistant.accounts.models import Event
from assistant.exchange.importer import CHECKING, WRITING, File, Import
from assistant.register.access import visible
from assistant.register.catalog import BUILT_IN
from assistant.register.models import Person
from tests.support.imports import (
    counts,
    edit,
    errors,
    imported,
    limited_editor,
    linked,
    notes,
    record,
    titled,
)
from tests.support.register import person, run_command

pytestmark = pytest.mark.django_db
PEOPLE = "username,name,role,scopes\n"


def sees(username, kind, reference):
    return visible(person(username), BUILT_IN[kind]).filter(reference=reference).exists()


def test_an_unknown_scope_or_sensitivity_is_an_error():
    report = imported("ID,Title,Scope,Sensitivity\nX-1,a,Nowhere,phi\nX-2,b,,Secret\n")
    assert errors(report) == [(2, "Scope", "Nowhere"), (3, "Sensitivity", "Secret")]


def test_blank_cells_and_absent_columns_leave_a_record_protected():
    imported("ID,Title,Scope,Sensitivity,Owner,Note\nX-1,a,SCOPE-2,phi,Ann,b\n")
    report = imported("ID,Scope,Sensitivity\nX-1,,\n")
    assert counts(report) == (0, 0, 1)
    assert "could widen access" in notes(report)
    assert "Emptied in existing records: Owner (1)" in notes(imported("ID,Owner\nX-1,\n"))


@pytest.mark.parametrize("parent", ["", "RISK-999"])
def test_a_child_that_loses_its_parent_is_shown_to_nobody_new(parent):
    imported("ID,Title,Risk\nX-1,a,RISK-1\nX-2,b,RISK-998\n", name="treatment_plans.csv")
    assert not imported(f"ID,Risk\nX-1,{parent}\nX-2,{parent}\n", name="treatment_plans.csv")["errors"]
    for reference in ("X-1", "X-2"):
        assert sees("ciso", "treatment_plans", reference)
        assert not sees("contributor", "treatment_plans", reference)


def test_scopes_link_in_any_order_but_not_in_a_circle():
    assert counts(imported("ID,Name,Parent\nA,a,b\nB,b,SCOPE-3\n", name="scopes.csv")) == (2, 0, 0)
    assert errors(imported("ID,Parent\nSCOPE-3,A\n", name="scopes.csv")) == [(2, "Parent", "A")]
    assert errors(imported("ID,Parent\nA,Nowhere\n", name="scopes.csv")) == [(2, "Parent", "Nowhere")]


def test_a_requirements_number_is_unique_in_its_framework_and_finds_it_again():
    def requirements(content):
        return imported(content, name="requirements.csv")

    assert errors(requirements("ID,Title,Framework,Number\nX,a,FW-1,GV.OC-01\n")) == [
        (2, "Number", "GV.OC-01")
    ]
    assert counts(requirements("ID,Number\nREQ-1,GV.OC-02\nREQ-2,GV.OC-01\n")) == (0, 2, 0)
    assert counts(requirements("Framework,Control ID,Status\nFW-1,GV.OC-01,N/A\n")) == (0, 1, 0)
    assert record("requirements", "REQ-2").cells["status"] == "N/A"


def test_people_become_accounts_that_own_their_records():
    assert counts(imported(PEOPLE + "ann,Ann Lee,Auditor,SCOPE-2; SCOPE-3\n", name="people.csv")) == (1, 0, 0)
    imported("ID,Title,Owner\nX-1,a,ann lee\n")
    ann = record("risks", "X-1").owner_account
    assert (ann.role, ann.scopes.count(), ann.has_usable_password()) == ("auditor", 2, False)


def test_a_persons_limit_is_lifted_only_on_purpose():
    def scopes(cell):
        return imported(f"username,scopes\ncontributor,{cell}\n", name="people.csv")

    assert "keeps their scopes" in notes(scopes(""))
    assert errors(scopes("SCOPE-99")) == [(2, "scopes", "SCOPE-99")]
    assert errors(scopes(";")) == [(2, "scopes", ";")]
    assert person("contributor").reach
    assert counts(scopes("*")) == (0, 1, 0)
    assert person("contributor").reach is None
    assert imported("username,name,role,site\nann,Ann,ciso,SCOPE-3\n", name="people.csv")["errors"]


def test_the_last_administrator_stays_and_only_one_imports_people():
    assert errors(imported(PEOPLE + "admin,N,viewer,\n", name="people.csv")) == [(2, "role", "viewer")]
    assert imported(PEOPLE + "ann,Ann,admin,\n", "--as", "ciso", name="people.csv")["errors"]
    assert list(Person.objects.filter(role="admin")) == [person("admin")]
    assert imported("ID,Title\nX-1,a\n", "--as", "auditor")["errors"]


def test_the_log_of_people_names_the_importer_and_a_user_name_is_found_in_any_case():
    counts(imported(PEOPLE + "zoé,Zoé,viewer,\n", name="people.csv"))
    assert counts(imported(PEOPLE + "ZOÉ,Zoé,auditor,SCOPE-2\n", "--as", "admin", name="people.csv")) == (
        0,
        1,
        0,
    )
    logged = Event.objects.filter(username="zoé").order_by("pk").values_list("after", "by")
    assert list(logged) == [("viewer", ""), ("auditor", "admin"), ("SCOPE-2", "admin")]


def test_a_mail_address_is_checked_kept_if_blank_and_exported():
    def address(cell):
        return imported(f"username,E-mail\nciso,{cell}\n", name="people.csv")

    for wrong in ("nobody", "a@example.org; b@example.org", "a" * 250 + "@example.org"):
        assert errors(address(wrong)) == [(2, "E-mail", wrong)]
    assert counts(address("ciso@example.org")) == (0, 1, 0)
    assert counts(address("")) == (0, 0, 1)
    run_command("export", "out")
    assert Path("out/people.csv").read_text("utf-8-sig").startswith(PEOPLE.strip() + ",email\n")
    address("other@example.org")
    assert counts(imported(Path("out/people.csv"))) == (0, 1, Person.objects.count() - 1)
    assert person("ciso").email == "ciso@example.org"


class TestSomeoneWithScopes:
    @pytest.fixture(autouse=True)
    def editor(self):
        limited_editor("SCOPE-3")
        imported("ID,Title,Scope,Supplier\nMINE,a,SCOPE-3,SUP-2\nHIDDEN,b,SCOPE-2,\nSHARED,c,,\n")

    def test_writes_only_within_them(self):
        report = imported("ID,Title,Scope\nSHARED,c,SCOPE-3\nMINE,a,SCOPE-2\n", "--as", "lab")
        assert errors(report) == [(2, "Scope", "SCOPE-3"), (3, "Scope", "SCOPE-2")]
        assert counts(imported("ID,Title,Owner\nNEW,d,\nSHARED,c,\nMINE,a,Ann\n", "--as", "lab")) == (1, 1, 1)
        assert record("risks", "NEW").scope.reference == "SCOPE-3"
        assert imported("ID,Title,Framework\nX,a,FW-1\n", "--as", "lab", name="requirements.csv")["errors"]

    def test_makes_a_new_record_of_a_hidden_ones_reference_and_is_not_told(self):
        before, content = record("risks", "HIDDEN"), "ID,Title,Owner\nHIDDEN,b,Ann\n"
        free = imported(content.replace("HIDDEN", "ABSENT"), "--as", "lab", "--dry-run")
        report = imported(content, "--as", "lab")
        assert (counts(report), notes(report), report["changes"]) == ((1, 0, 0), notes(free), [])
        after = record("risks", "HIDDEN")
        assert (after.cells, after.scope_id) == (before.cells, before.scope_id)
        assert counts(imported(content, "--as", "lab")) == (0, 0, 1)

    def test_adds_scopes_only_below_them(self):
        assert counts(imported("ID,Name\nA,a\n", "--as", "lab", name="scopes.csv")) == (1, 0, 0)
        assert linked(record("scopes", "A"), "parent") == ["SCOPE-3"]
        assert imported("ID,Parent\nA,\n", "--as", "lab", name="scopes.csv")["errors"]

    def test_cannot_tell_a_hidden_link_from_a_wrong_one(self):
        def report(risk):
            content = f"ID,Title,Risk\nX-1,a,{risk}\n"
            told = imported(content, "--as", "lab", "--dry-run", name="treatment_plans.csv")
            return str(told | {"digest": ""}).replace(risk, "")

        assert report("HIDDEN") == report("ABSENT")

    def test_keeps_a_link_that_they_cannot_see(self):
        assert counts(imported("ID,Supplier\nMINE,\n", "--as", "lab")) == (0, 0, 1)

    def test_is_not_shown_a_hidden_link_as_an_old_cell(self):
        report = imported("ID,Supplier\nMINE,Nobody\n", "--as", "lab", "--dry-run")
        assert report["changes"][0]["cells"] == [{"column": "Supplier", "old": "…", "new": "Nobody"}]

    def test_learns_no_hidden_title_from_a_derived_reference(self):
        imported("Title\nMerger\n")
        edit(titled("risks", "Merger"), scope="SCOPE-2")
        assert counts(imported("Title\nMerger\n", "--as", "lab")) == (1, 0, 0)
        assert counts(imported("Title\nMerger\n", "--as", "lab")) == (0, 0, 1)


def test_a_change_made_while_a_file_is_checked_is_not_overwritten():
    def meanwhile(stage, done, total):
        assert stage in (CHECKING, WRITING)
        edit(record("risks", "RISK-1"), sensitivity="phi")

    Import(on_progress=meanwhile).of_files([File("risks.csv", b"reference,title\nRISK-1,New\n")])
    assert (record("risks", "RISK-1").title, record("risks", "RISK-1").is_phi) == ("New", True)
