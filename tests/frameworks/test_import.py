import json
from pathlib import Path

import pytest
from django.core.management import CommandError
from django.utils import translation

from assistant.register.models import Record
from tests.support import imports
from tests.support.frameworks import catalog, control, library, node
from tests.support.imports import edit, linked, record
from tests.support.register import ROOT, run_command, signed_in, tool

pytestmark = pytest.mark.django_db

PUBLISHED = ROOT.parent / "shared" / "frameworks"


def imported(document):
    Path("framework.json").write_text(json.dumps(document))
    return json.loads(run_command("import", "framework.json", "--json"))


def test_a_newer_edition_keeps_statuses_owners_links_and_what_it_dropped():
    imported(catalog(control("a", "Old"), control("b"), control("c"), title="Acme Controls v1"))
    imports.imported("reference,Evidence\nACME-CONTROLS:A,E-1\n", name="requirements.csv")
    edit(record("requirements", "ACME-CONTROLS:A"), status="compliant", owner="Ada", guidance="Our own note")
    imports.imported("ID,Title,Requirement\nAP-X,Fix it,ACME-CONTROLS:A\n", name="action_plans.csv")

    report = imported(catalog(control("a", "New"), control("c"), control("d"), title="Acme Controls v2"))

    assert (report["created"], report["updated"], report["unchanged"]) == (1, 2, 1)
    assert "Not in this edition, and kept as they are: B." in report["notes"]
    assert linked(record("action_plans", "AP-X"), "requirement") == ["ACME-CONTROLS:A"]
    kept = record("requirements", "ACME-CONTROLS:A")
    assert (kept.title, kept.values["status"], kept.cells["owner"]) == ("New", "compliant", "Ada")
    assert (kept.cells["guidance"], kept.cells["evidence"]) == ("Our own note", "E-1")
    assert record("requirements", "ACME-CONTROLS:D").values["status"] == "not_assessed"


@translation.override("en")  # a request leaves its language active
def test_translations_are_shown_in_the_readers_language_and_searched():
    english = {"en": {"name": "Raise the drawbridge", "description": "Every evening."}}
    imported(
        library(node("1", ref_id="1", name="Lever le pont", description="Chaque soir.", translations=english))
    )

    [card] = tool("list_requirements", search="drawbridge")["records"]
    assert card["title"] == "Raise the drawbridge"
    in_english, in_french = (
        signed_in("ciso").get(card["url"], headers={"Accept-Language": language}).text
        for language in ("en", "fr")
    )
    assert "Every evening." in in_english and "Chaque soir." not in in_english
    assert "Chaque soir." in in_french and "drawbridge" not in in_french


def test_a_bad_file_is_named_and_writes_nothing():
    with pytest.raises(CommandError, match=r"framework\.json.*OSCAL profile"):
        imported({"profile": {}})
    assert Record.objects.filter(list="frameworks").count() == 3


@pytest.mark.skipif(not PUBLISHED.is_dir(), reason=f"the published frameworks are not in {PUBLISHED}")
@pytest.mark.parametrize(
    ("file", "count", "number"),
    [
        ("NIST_SP-800-53_rev5_catalog-min.json.gz", 1007, "AC-2(1)"),
        ("NIST_CSF_v2.0_catalog.json", 106, "GV.OC-01"),
        ("anssi-guide-hygiene.yaml", 61, "2.R"),
    ],
)
def test_a_published_framework_gives_its_requirements_in_force(file, count, number):
    run_command("import", PUBLISHED / file)
    requirements = Record.objects.filter(list="requirements").exclude(reference__startswith="REQ-")
    assert requirements.count() == count
    assert requirements.filter(cells__number=number).exists()
    texts = [text for each in requirements for text in each.cells.values()]
    assert not [text for text in texts if "{{" in text or "](#" in text]
