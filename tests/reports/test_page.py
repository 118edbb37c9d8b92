"""Ordering a document on a page."""

from io import BytesIO

import pytest
from bs4 import BeautifulSoup
from docx import Document
from openpyxl import load_workbook

from assistant.jobs import queue
from assistant.jobs.models import Job
from assistant.reports.jobs import run_report
from tests.support.imports import record
from tests.support.register import person, signed_in


@pytest.fixture(autouse=True)
def jobs_wait(db, monkeypatch):
    monkeypatch.setattr(queue, "send", lambda *args, **options: None)


def press_the_button(client, shown, **changed):
    form = BeautifulSoup(client.get(shown.get_absolute_url()).text, "html.parser").select_one("form.document")
    fields = {each["name"]: each.get("value", "") for each in form.select("input")}
    return client.post(form["action"], fields | changed).url


def test_a_reviews_button_gives_its_pack_to_the_one_who_pressed_it():
    ciso = signed_in("ciso")
    page = press_the_button(
        ciso, record("management_reviews", "MR-2"), language="fr", **{"list-suppliers": "own"}
    )
    assert "<progress" in ciso.get(page).text and "<progress" in ciso.get(f"{page}progress/").text

    run_report(Job.objects.get().pk)

    assert ciso.get(f"{page}progress/").headers["HX-Refresh"]
    assert f"{page}file/" in ciso.get(page).text
    file = ciso.get(f"{page}file/")
    assert "dossier-de-revue-de-direction-mr-2" in file.headers["Content-Disposition"]
    assert "10. Fournisseurs" in [each.text for each in Document(BytesIO(file.content)).paragraphs]
    assert signed_in("admin").get(f"{page}file/", follow=True).status_code == 404


def test_a_document_is_withheld_once_its_author_sees_less():
    ciso = signed_in("ciso")
    page = press_the_button(ciso, record("frameworks", "FW-3"))
    run_report(Job.objects.get().pk)
    assert load_workbook(BytesIO(ciso.get(f"{page}file/").content)).worksheets[1].max_row == 11

    person("ciso").scopes.set([record("scopes", "SCOPE-3")])

    assert "no longer see" in ciso.get(f"{page}file/", follow=True).text


def test_a_wrong_order_says_why():
    contributor = signed_in("contributor")
    assert "errorlist" in contributor.post("/reports/", {"document": "soa", "framework": "FW-3"}).text
    page = contributor.post("/reports/", {"document": "management-review", "since": "2999-01-01"}).url
    run_report(Job.objects.get().pk)
    assert "must be in the past" in contributor.get(page).text
