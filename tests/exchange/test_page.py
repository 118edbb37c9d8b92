"""The Import page and its jobs."""

import json
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from assistant.exchange.models import Upload
from assistant.jobs import queue
from assistant.jobs.imports import run_import
from assistant.jobs.models import Job, claimed
from assistant.register.models import Person, Record
from config import home
from tests.support.frameworks import catalog, control
from tests.support.imports import edit, imported, notes, record
from tests.support.register import signed_in
from worker.tasks.housekeeping import purge

RISKS = "ID,Title\nX-1,Fire\n"


@pytest.fixture
def ciso(db, monkeypatch):
    """Its jobs wait until the test runs them."""
    monkeypatch.setattr(queue, "send", lambda *args, **options: None)
    return signed_in("ciso")


def work(response):
    run_import(response.url.split("/")[-2])
    return response.url


def previewed(client, content=RISKS, name="risks.csv"):
    return work(client.post("/import/", {"file": SimpleUploadedFile(name, content.encode())}))


def test_a_framework_is_previewed_then_imported_and_its_upload_deleted(ciso):
    preview = previewed(ciso, json.dumps(catalog(control("a"), control("b"))), "acme.json")
    assert "<strong>3</strong> to create" in ciso.get(preview).text
    assert "Imported: 3 created" in ciso.get(work(ciso.post(preview, {"action": "import"}))).text
    assert not Upload.objects.exists()


def test_only_what_was_previewed_is_imported_and_the_choices_are_remembered(ciso):
    content = "ID,Gist\nX-1,Fire\n"
    first = previewed(ciso, content, "mine.csv")
    assert '<option value="new" selected>' in ciso.get(first).text
    second = work(ciso.post(first, {"action": "preview", "kind-0": "risks"}))
    third = work(ciso.post(second, {"action": "import", "column-0-1": "description"}))
    assert not Record.objects.filter(reference="X-1").exists()
    work(ciso.post(third, {"action": "import"}))
    assert record("risks", "X-1").cells["description"] == "Fire"
    assert "<strong>1</strong> unchanged" in ciso.get(previewed(ciso, content, "mine.csv")).text


def test_every_choice_of_a_meaning_holds(ciso):
    content = "ID,Title,Priority,Status\nX-1,Fire,Major,Parked\nX-2,Flood,Meh,Shelved\n"
    first = previewed(ciso, content)
    second = work(ciso.post(first, {"action": "preview", "value-0-2-0": "", "value-0-3-0": "finished"}))
    third = work(ciso.post(second, {"action": "preview", "value-0-2-1": "low", "value-0-3-1": "open"}))
    work(ciso.post(third, {"action": "import"}))
    *_, priority, status = imported(content)["sheets"][0]["columns"]
    assert priority["values"] == {"Major": "", "Meh": "low"}
    assert status["values"] == {"Parked": "finished", "Shelved": "open"}


def test_an_import_writes_what_its_preview_showed_or_previews_again(ciso):
    imported("ID,Title,Owner\nX-1,Fire,Ann\n")
    preview = previewed(ciso, "ID,Title,Owner\nX-1,Fire,Bob\n")
    assert "<del>Ann</del></td><td><ins>Bob</ins>" in ciso.get(preview).text
    edit(record("risks", "X-1"), owner="Cy")
    again = work(ciso.post(preview, {"action": "import"}))
    assert "nothing was imported" in ciso.get(again).text and "<del>Cy</del>" in ciso.get(again).text
    assert record("risks", "X-1").cells["owner"] == "Cy"
    work(ciso.post(again, {"action": "import"}))
    assert record("risks", "X-1").cells["owner"] == "Bob"


def test_a_doubtful_row_is_asked_about_and_the_answer_can_be_taken_back(ciso):
    imported("Title,Owner\nFire in the archive,Ann\nFlood,Bob\n")
    first = previewed(ciso, "Title,Owner\nFire in the old archives,Cy\nFlood,Bob\n")
    reference = Record.objects.get(title="Fire in the archive").reference
    second = work(ciso.post(first, {"action": "preview", "same-0-2": reference}))
    assert f'<option value="{reference}" selected>' in ciso.get(second).text
    work(ciso.post(second, {"action": "import"}))
    assert record("risks", reference).title == "Fire in the old archives"


def test_a_doubtful_heading_is_asked_about_and_the_answer_can_be_taken_back(ciso):
    imported("ID,Name,Due\nC-1,Sweep,2027-01-15\n", name="chores.csv")
    first = previewed(ciso, "ID,Name,Deadline\nC-1,Sweep,2027-02-15\n", "chores.csv")
    page = ciso.get(first).text
    assert "Is “Deadline” the column “Due” under a new heading?" in page and "Import now" not in page
    second = work(ciso.post(first, {"action": "preview", "renamed-0-0": "no"}))
    assert '<option value="no" selected>' in ciso.get(second).text
    third = work(ciso.post(second, {"action": "preview", "renamed-0-0": "yes"}))
    work(ciso.post(third, {"action": "import"}))
    assert record("chores", "C-1").values["due"] == "2027-02-15"


def test_a_preview_is_private_and_rights_are_checked_again_by_the_worker(ciso):
    preview = previewed(ciso)
    assert signed_in("admin").get(preview).status_code == 404
    assert signed_in("auditor").get("/import/").status_code == 403
    queued = ciso.post(preview, {"action": "import"})
    Person.objects.filter(username="ciso").update(role="auditor")
    work(queued)
    assert not Record.objects.filter(reference="X-1").exists()


def test_a_job_that_is_given_up_on_while_it_runs_writes_nothing(ciso):
    def expire(**_):
        Job.objects.update(deadline=timezone.now())

    queued = ciso.post(previewed(ciso), {"action": "import"})
    assert "no worker is running" in ciso.get(queued.url).text
    claimed.connect(expire)
    page = work(queued)
    claimed.disconnect(expire)
    assert "Nothing was imported" in ciso.get(page).text
    assert not Record.objects.filter(reference="X-1").exists()


def test_an_abandoned_upload_is_purged(ciso):
    preview = previewed(ciso)
    Upload.objects.update(created=timezone.now() - timedelta(hours=2))
    purge()
    assert "no longer kept" in ciso.post(preview, {"action": "import"}, follow=True).text


def test_importing_into_the_demo_ends_its_being_synthetic(ciso, settings, tmp_path):
    settings.HOME = tmp_path
    home.mark_as_demo(tmp_path)

    assert "treats all of it as real data" in ciso.get("/import/").text
    assert "treats all of it as real data" in notes(imported(RISKS))
    assert 'data_class = "phi"' in (tmp_path / "askgrc.toml").read_text()
