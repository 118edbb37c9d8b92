"""The list and record pages."""

import re

import pytest
from django.utils.html import escape

from assistant.register import catalog
from assistant.register.access import visible
from tests.support.forms import edit
from tests.support.imports import counts, imported, limited_editor, record
from tests.support.register import demo_rows, person, signed_in
from tests.web.conftest import INCIDENTS
from tests.web.pages import see_all

pytestmark = pytest.mark.django_db

MARKUP = '"><script>alert(1)</script>{count}%(x)s'
QUOTED = MARKUP.replace('"', '""')
RISKS = """\
Risk ID,Risk,Department,Probability,Severity,Status
R-01,Scams,Compliance,4,5,Closed
R-02,Mules,Finance,4,5,Done
R-03,Outage,Finance,1,2,Open
"""


def test_markup_in_a_record_or_a_heading_stays_text_everywhere(ciso):
    cell = f'"{QUOTED}"'
    imported(f"reference,title,owner,status,level,{cell}\nR<i>,{cell},{cell},{cell},99,{cell}\n")
    addresses = [
        "/register/risks/?order_by=-level",
        record("risks", "R<i>").get_absolute_url(),
        "/api/assistant/search/?q=script",
        *(ciso.ask(question)["data-url"] for question in ("biggest risk", "risks by status")),
    ]

    for page in map(ciso.client.get, addresses):
        assert escape(MARKUP) in page.text
        assert "<script>alert" not in page.text and "R<i>" not in page.text
        assert "script-src 'self';" in page["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("filters", "named"),
    [("budget=5", "“budget”"), ("level_min=nan", "“nan”"), ("query=[1]", "This is not a query")],
)
def test_a_filter_that_cannot_be_honoured_is_named_and_lists_nothing(filters, named):
    page = signed_in("ciso").get(f"/register/risks/?{filters}")

    assert page.status_code == 400
    assert named in page.text
    assert "RISK-1" not in page.text


def test_an_own_list_shows_every_column_under_its_heading(ciso, incidents):
    headings = INCIDENTS.splitlines()[0].split(",")
    page = ciso.page("/register/incidents/")

    assert page.texts("thead th") == headings
    assert page.texts(".filters summary") == headings[2:]
    assert ciso.page(page.one("td.wide a")["href"]).texts(".fields dt") == [*headings[2:], "Sheet"]
    assert list(ciso.download("/register/incidents/export.csv")[0]) == headings


def test_a_built_in_kind_keeps_its_owners_headings_and_values(ciso):
    assert counts(imported(RISKS, "--kind", "risks")) == (3, 0, 0)
    headings = set(RISKS.splitlines()[0].split(","))
    page = ciso.page("/register/risks/", {"department": ["Finance", "Compliance"]})
    filters = page.one("form.filters")

    assert headings <= set(page.texts("thead th"))
    assert headings <= set(ciso.download("/register/risks/export.csv")[0])
    assert page.one(".heat-map caption").text == "Risks by probability (rows) and severity (columns)"
    assert ciso.references_at("/register/risks/", filters.fields() | filters.choice("Closed")) == ["R-01"]


def test_the_filter_bar_shows_and_changes_the_filters_of_an_answer(ciso, incidents):
    page = ciso.page(see_all(ciso.ask("open SEV1 incidents with a loss over 100")))
    filters = page.one("form.filters")

    assert page.texts("td.reference") == ["INC-5"]
    assert (filters.fields()["severity"], filters.fields()["open"]) == (["SEV1"], ["true"])
    assert ciso.references_at("/register/incidents/", filters.fields() | filters.choice("SEV2")) == ["INC-7"]


def test_sorting_or_filtering_a_ranking_brings_in_no_other_record(ciso, incidents):
    page = ciso.page(see_all(ciso.ask("top 3 incidents by loss")))
    filters = page.one("form.filters")
    by_summary = ciso.page(page.one("thead a", "Summary")["href"])

    assert by_summary.texts("td.reference") == ["INC-1", "INC-7", "INC-5"]
    assert ciso.references_at("/register/incidents/", filters.fields() | filters.choice("SEV2")) == ["INC-7"]
    assert [ciso.count_at(each["href"]) for each in by_summary.all("a.remove")] == [7, 3]


def test_a_records_page_lists_what_links_to_it(ciso):
    panel = ciso.page(record("risks", "RISK-9").get_absolute_url()).one("section", "Treatment plans")

    assert panel.texts(".card .reference") == ciso.references_at(panel.one("h2 a")["href"]) == ["TP-15"]


def test_an_imported_list_filters_by_its_owners_and_by_a_scope_that_its_sheet_lacks(ciso):
    sheet = "Incident No,Summary,Incident Owner\nINC-2,Debits doubled,Ann Lee\nINC-5,Cards declined,Bob Ray\n"
    assert counts(imported(sheet, name="incidents.csv")) == (2, 0, 0)
    assert not edit("ciso", "incidents", "INC-5", scope="SCOPE-2")
    filters = ciso.page("/register/incidents/").one("form.filters")

    for label, expected in (("Ann Lee", "INC-2"), (record("scopes", "SCOPE-2").title, "INC-5")):
        chosen = filters.fields() | filters.choice(label)
        assert ciso.references_at("/register/incidents/", chosen) == [expected]


def test_a_link_field_offers_only_the_records_of_its_list_that_the_person_sees():
    def offered(username, text):
        page = signed_in(username).get("/register/risks/options/", {"q": text})
        return re.findall(r'data-reference="([^"]+)"', page.text)

    limited_editor("SCOPE-3")
    seen = set(visible(person("lab"), catalog.current()["risks"]).values_list("reference", flat=True))
    hidden = next(risk for risk in demo_rows("risks") if risk["reference"] not in seen)

    assert offered("ciso", hidden["title"][:-2]) == [hidden["reference"]]
    assert offered("ciso", "risk-3")[0] == "RISK-3"
    assert set() < {*offered("lab", ""), *offered("lab", hidden["title"]), *offered("lab", "risk")} <= seen
    assert signed_in("viewer").get("/register/risks/options/").status_code == 403
