import json
from pathlib import Path

import pytest
from django.core.management import CommandError
from django.utils import translation

from assistant.register.models.records import ActionPlan, Framework, Requirement
from tests.support.frameworks import catalog, control, library, node
from tests.support.register import ROOT, run_command, signed_in, tool

pytestmark = pytest.mark.django_db

PUBLISHED = ROOT.parent / "shared" / "frameworks"


def imported(document):
    Path("framework.json").write_text(json.dumps(document))
    return json.loads(run_command("import", "framework.json", "--json"))


def test_a_newer_edition_keeps_statuses_owners_links_and_what_it_dropped():
    imported(catalog(control("a", "Old"), control("b"), control("c"), title="Acme Controls v1"))
    kept = Requirement.objects.get(framework__reference="ACME-CONTROLS", number="A")
    vars(kept).update(status="compliant", owner="Ada", guidance="Our own note", extra={"Evidence": "E-1"})
    kept.save()
    ActionPlan.objects.create(reference="AP-X", title="Fix it", requirement=kept)

    report = imported(catalog(control("a", "New"), control("c"), control("d"), title="Acme Controls v2"))

    assert (report["created"], report["updated"], report["unchanged"]) == (1, 2, 1)
    assert "Not in this edition, and kept as they are: B." in report["notes"]
    kept = ActionPlan.objects.get(reference="AP-X").requirement
    assert (kept.title, kept.status, kept.owner) == ("New", "compliant", "Ada")
    assert (kept.guidance, kept.extra) == ("Our own note", {"Evidence": "E-1"})
    assert Requirement.objects.get(reference="ACME-CONTROLS:D").status == "not_assessed"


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
    assert Framework.objects.count() == 3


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
    requirements = Requirement.objects.exclude(framework__reference__startswith="FW-")
    assert requirements.count() == count
    assert requirements.filter(number=number).exists()
    assert not requirements.filter(search_text__regex=r"\{\{|\]\(#").exists()
