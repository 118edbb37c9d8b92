"""Dated copies, missing records, and undoing."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from django.utils import timezone

from assistant.jobs import queue
from assistant.jobs.imports import run_import
from assistant.jobs.models import Job
from assistant.jobs.undoing import run_undo
from assistant.register import catalog
from assistant.register.models import Person, Record, Version, Write
from tests.history.conftest import COPIES, HEADER, copy_of
from tests.support.forms import edit
from tests.support.imports import counts, imported, limited_editor, linked, notes, record
from tests.support.register import run_command, signed_in

pytestmark = pytest.mark.django_db


def cells(name="findings"):
    return dict(Record.objects.filter(list=name).values_list("reference", "cells"))


def actions(reference):
    states = Version.objects.filter(list="findings", reference=reference).order_by("pk")
    return [(state.action, str(state.day)) for state in states]


def undo(number):
    return json.loads(run_command("import", "--undo", number, "--json"))


def test_each_change_has_the_day_of_the_copy_that_first_shows_it(copies):
    assert actions("F-2") == [("first", "2025-01-31"), ("changed", "2025-02-28")]
    assert actions("F-3") == [("first", "2025-01-31"), ("removed", "2025-03-31")]
    assert actions("F-6") == [("added", "2025-04-30")]


def test_unchanged_rows_and_previews_store_nothing(copies):
    before = Version.objects.count(), Write.objects.count()

    assert copy_of("2025-05-31", COPIES["2025-04-30"])["imports"] == []
    assert copy_of("2025-05-31", COPIES["2025-01-31"], "--dry-run")["updated"] == 3
    assert (Version.objects.count(), Write.objects.count()) == before


def test_a_copy_out_of_order_or_of_the_future_is_refused(copies):
    assert "Copies go in oldest first" in copy_of("2025-03-31")["errors"][0]["message"]
    assert "yet to come" in copy_of("2199-01-31", COPIES["2025-04-30"])["errors"][0]["message"]


def test_missing_records_are_listed_and_removed_only_if_asked_and_other_sheets_stay():
    imported("ID,Title\nX-1,Fire\nX-2,Flood\nX-3,Theft\n", name="Site risks.csv")
    later, total = "ID,Title\nX-1,Fire\nX-2,Flood\n", Record.objects.count()

    assert "and kept: X-3" in notes(imported(later, name="Site risks.csv"))
    assert Record.objects.count() == total
    assert imported(later, "--missing", "remove", name="Site risks.csv")["removed"] == 1
    assert Record.objects.count() == total - 1 and "X-3" not in cells("risks")


@pytest.mark.parametrize(
    "editions", ["jan feb mar", "wk04 wk08 wk13", "2025M01 2025M02 2025M03", "31Jan25 28Feb25 31Mar25"]
)
def test_copies_are_one_sheet_however_their_names_are_dated(editions):
    rows = [COPIES["2025-01-31"], COPIES["2025-02-28"], COPIES["2025-01-31"]]
    for day, content, edition in zip(COPIES, rows, editions.split(), strict=False):
        imported(HEADER + content, "--as-of", day, name=f"findings-{edition}.csv")

    assert actions("F-5") == [("added", "2025-02-28"), ("removed", "2025-03-31")]


def test_a_copy_under_another_name_continues_its_sheet():
    copy_of("2025-01-31")
    imported(HEADER + COPIES["2025-02-28"], "--as-of", "2025-02-28", name="findings for the board.csv")
    copy_of("2025-03-31", COPIES["2025-01-31"])

    assert actions("F-5") == [("added", "2025-02-28"), ("removed", "2025-03-31")]


def test_a_record_that_comes_back_is_the_same_record(copies):
    copy_of("2025-05-31", COPIES["2025-04-30"] + COPIES["2025-01-31"].splitlines()[2])

    assert [action for action, _day in actions("F-3")] == ["first", "removed", "restored"]


def test_a_record_whose_parent_is_removed_keeps_its_protection():
    header = "ID,Title,Sensitivity,Scope\n"
    imported(f"{header}X-1,Fire,phi,SCOPE-2\nX-2,Flood,,\n", name="Site risks.csv")
    imported("ID,Title,Risk\nP-1,Sprinklers,X-1\n", name="treatment plans.csv")
    [number] = imported(f"{header}X-2,Flood,,\n", "--missing", "remove", name="Site risks.csv")["imports"]
    plan = record("treatment_plans", "P-1")

    assert (plan.is_phi, plan.scope.reference, linked(plan, "risk")) == (True, "SCOPE-2", [])
    undo(number)
    assert linked(plan, "risk") == ["X-1"]


def test_undoing_the_imports_in_turn_gives_each_earlier_register(db):
    before = [(cells(), copy_of(day)["imports"][0]) for day in COPIES]
    for earlier, number in reversed(before):
        assert undo(number)["left"] == []
        assert cells() == earlier
    with pytest.raises(CommandError, match="already been undone"):
        undo(number)


def test_an_undo_leaves_and_names_what_was_changed_since(copies):
    edit("ciso", "findings", "F-5", score="11")
    edit("ciso", "findings", "F-6", score="1")
    left = undo(copies[-1])["left"]
    now = cells()

    assert [line[:3] for line in left] == ["F-6", "F-5"] and "“Score”" in left[1]
    assert (now["F-5"]["score"], now["F-5"]["severity"], now["F-1"]["status"]) == ("11", "Critical", "Open")


def test_a_copy_that_went_in_too_soon_can_be_undone_and_leaves_no_change_to_count(ask):
    copy_of("2025-01-31")
    undo(copy_of("2025-04-30")["imports"][0])

    assert counts(copy_of("2025-02-28")) == (1, 2, 2)
    assert ask("findings closed in April 2025").results[0].total == 0
    assert ask("how many findings were open on 30 April 2025?").results[0].total == 3


def test_a_sheet_that_was_imported_by_mistake_and_undone_leaves_no_word_behind():
    before = catalog.describe(catalog.current()["suppliers"])
    report = imported("Vendor ID,Vendor Name,Country,Shoe Size\nV-1,Acme,Peru,41\n", name="Old vendors.csv")
    undo(report["imports"][0])

    assert catalog.describe(catalog.current()["suppliers"]) | {"last_number": 0} == before


def test_renumbering_is_undone():
    imported("No,Finding\n1,Leak\n2,Fire\n", name="findings.csv")
    before = cells()
    undo(imported("No,Finding\n1,Flood\n2,Leak\n3,Fire\n", name="findings.csv")["imports"][0])

    assert cells() == before


@pytest.fixture
def sent(monkeypatch):
    """The ids of the jobs that were sent to the queue."""
    ids = []
    monkeypatch.setattr(queue, "send", lambda task, job_id, **options: ids.append(job_id))
    return ids


def test_the_page_lists_imports_with_their_changes_and_has_the_worker_undo_one(copies, sent):
    client, address = signed_in("ciso"), f"/imports/{copies[2]}/"

    assert "0 created, 2 updated, 1 removed" in client.get("/imports/").text
    assert "<del>Ann Lee</del> → <ins>Bob Ray</ins>" in client.get(address).text
    for _click in range(2):
        assert "<progress" in client.post(address, follow=True).text
    assert "F-3" not in cells()

    [job_id] = sent
    run_undo(job_id)
    assert client.get(address, headers={"HX-Request": "true"}).headers["HX-Refresh"]
    assert "3 records are put back" in client.get(address).text
    assert cells()["F-1"]["owner"] == "Ann Lee" and "F-3" in cells()


def test_an_undo_that_is_lost_or_no_longer_allowed_says_so_and_changes_nothing(copies, sent):
    client, address, before = signed_in("ciso"), f"/imports/{copies[2]}/", cells()
    client.post(address)
    Job.objects.update(deadline=timezone.now())
    run_undo(sent[0])
    assert "the import is not undone" in client.get(address).text

    client.post(address)
    Person.objects.filter(username="ciso").update(role="auditor")
    run_undo(sent[1])
    Person.objects.filter(username="ciso").update(role="ciso")
    assert "records that you may not change" in client.get(address).text
    assert cells() == before


def test_someone_with_scopes_sees_and_undoes_only_their_own_imports(copies):
    limited_editor("SCOPE-2")
    client = signed_in("lab")

    assert "findings" not in client.get("/imports/").text.partition("<main")[2]
    assert client.post(f"/imports/{copies[0]}/").status_code == 404
    assert signed_in("auditor").get("/imports/").status_code == 403


def test_several_copies_dropped_at_once_go_in_by_the_days_in_their_names(sent):
    client = signed_in("ciso")
    files = [SimpleUploadedFile(f"findings {day[:7]}.csv", (HEADER + COPIES[day]).encode()) for day in COPIES]

    def worked(response):
        run_import(response.url.split("/")[-2])
        return response.url

    preview = worked(client.post("/import/", {"file": files[::-1]}))
    assert 'value="2025-02-28"' in client.get(preview).text and not cells()
    assert "Removed: 1" in client.get(worked(client.post(preview, {"action": "import"}))).text
    assert actions("F-3") == [("first", "2025-01-31"), ("removed", "2025-03-31")]
