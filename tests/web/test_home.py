import re

import pytest

from assistant.register.models import Record
from tests.support.imports import imported
from tests.support.register import signed_in
from tests.web.pages import Visitor

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("language", ["en", "fr"])
def test_a_tile_is_the_answer_to_its_label_and_each_suggestion_runs(ask, incidents, language):
    visitor = Visitor(language=language)
    page = visitor.page("/")
    tiles = {tile.one("span").text: tile for tile in page.all(".counts a")}

    assert len(tiles) == 8
    assert any("incidents" in label.lower() for label in tiles)
    for label, tile in tiles.items():
        answers = [result.total for result in ask(label).results]
        assert answers == [int(tile.one("strong").text)] == [visitor.count_at(tile["href"])], label
    for question in page.texts(".questions button"):
        assert ask(question).outcome == "answered", question


def test_an_own_list_has_a_chart_for_those_who_read_it(incidents):
    bars = Visitor().page("/").one("section", "Incidents by severity").texts(".bars a")

    assert bars == ["SEV1 2", "SEV2 2", "SEV3 3"]
    assert not re.search("incidents", signed_in("viewer").get("/").text, re.IGNORECASE)


@pytest.mark.parametrize("username", ["ciso", "contributor", "viewer", "operator"])
def test_the_overview_counts_only_what_one_may_see(username):
    page = signed_in(username).get("/").text

    assert ("Open critical risks" in page) == (username in ("ciso", "contributor"))
    assert ("Référentiel de sécurité des soins" in page) == (username in ("ciso", "viewer"))


def test_frameworks_past_the_fifth_are_told_of():
    imported(
        "reference,title,status\n" + "".join(f"X-{n},Rules {n},active\n" for n in range(4)),
        name="frameworks.csv",
    )
    visitor = Visitor()
    panel = visitor.page("/").one("section", "Compliance")

    assert len(panel.all("h3")) == 5
    assert visitor.count_at(panel.one("a", "2 more frameworks")["href"]) == 7


def test_kinds_that_hold_nothing_are_folded_away_in_the_menu():
    Record.objects.filter(list__in=["issues", "objectives"]).delete()
    folded = Visitor().page("/").one("nav.sidebar details")

    assert (folded.texts("a"), folded["open"]) == (["Issues", "Objectives"], None)
