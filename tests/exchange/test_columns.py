"""The list that a sheet goes to, and the types, roles and links of its columns."""

import pytest
from django.utils import translation

from assistant.exchange.writing import csv_text
from assistant.register import catalog
from tests.support.imports import counts, imported, linked, notes, record, titled, workbook

pytestmark = pytest.mark.django_db


def column_of(heading, *cells):
    """The column as it is read in an own list, with its values and the report."""
    rows = [[f"T-{at}", f"Thing {at}", cell] for at, cell in enumerate(cells)]
    report = imported(csv_text(["ID", "Name", heading], rows), name="Things.csv")
    assert counts(report) == (len(cells), 0, 0)
    column = next(catalog.current()["things"].column_headed(heading))
    stored = [record("things", row[0]) for row in rows]
    assert [each.cells[column.key] for each in stored] == list(cells)
    return column, [each.values.get(column.key) for each in stored], report


@pytest.mark.parametrize(
    ("heading", "cells", "type_", "unit"),
    [
        ("Cause", ["Phishing", "Phishing", "Bug"], "choice", ""),
        ("Notes", ["It rained all day long", "Nobody came to the meeting"], "text", ""),
        ("Data", ["PII; Payment", "PII"], "choices", ""),
        ("Cost", ["£1,200.50", "£3k"], "number", "£"),
        ("Coût", ["1 200,50 €", "30 €"], "number", "€"),
        ("Uptime", ["99.5%", "98%"], "number", "%"),
        ("Notice", ["30 days", "1 day"], "number", "day"),
        ("Seen", ["13/02/2027", "1 March 2027"], "date", ""),
        ("Signed", ["Yes", "no", "TRUE"], "yes_no", ""),
        ("Reported by", ["Ann Lee", "Bob Roy"], "person", ""),
        ("Aspect ratio par", ["16:9", "4:3"], "choice", ""),
        ("Phone", ["0102030405", "0607080910"], "choice", ""),
        ("Risks", ["RISK-1; RISK-2", "RISK-3"], "link", ""),
    ],
)
def test_a_columns_type_comes_from_its_cells(heading, cells, type_, unit):
    column, _values, _report = column_of(heading, *cells)
    assert (column.type.name, column.unit) == (type_, unit)


def test_spellings_that_differ_in_case_accents_or_spaces_are_one_value():
    _column, values, _report = column_of("Équipe", "Réseau Sud", "reseau  sud", "RÉSEAU SUD", "A+", "A")
    assert len(set(values[:3])) == 1 and len(set(values)) == 3


@pytest.mark.parametrize(
    "rising",
    [
        ["Low", "Medium", "High", "Very High"],
        ["Basse", "Moyenne", "Significative", "Élevée", "Critique"],
        ["P4", "P2", "P1"],
        ["Tier 3", "Tier 1"],
        ["3 - Low", "2 - Moderate", "1 - High"],
    ],
)
def test_ordered_values_have_ranks(rising):
    column, values, _report = column_of("Grade", *rising)
    ranks = [column.values[key].rank for key in values]
    assert column.is_ranked and ranks == sorted(set(ranks))


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("Due", ["2027-01-02", "2027-03-04", "Rolling"]),
        ("Due", ["2027-01-02", "2027-03-04", "0207-03-04"]),
        ("Due", ["2027-01-02", "2027-03-04", "31/02/2027"]),
        ("Likelihood (1-5)", ["1", "5", "44"]),
        ("Cost", ["£10", "£20", "$30"]),
    ],
)
def test_a_stray_cell_is_kept_reported_and_counted_as_empty(heading, cells):
    _column, values, report = column_of(heading, *cells)
    assert [value is None for value in values] == [False, False, True]
    assert [(kept["value"], kept["rows"]) for kept in report["kept"]] == [(cells[2], [4])]


def test_a_time_with_a_zone_falls_on_its_day_in_the_registers_zone(settings):
    settings.TIME_ZONE = "Europe/Paris"
    _column, values, _report = column_of("Seen", "2027-03-01T23:30:00Z", "2027-03-02 01:00 +09:00")
    assert values == ["2027-03-02", "2027-03-01"]


def test_the_statuses_of_real_trackers_are_open_or_finished_and_the_rest_are_asked_about():
    finished = ["Risk Accepted", "False Positive", "Won't Fix", "Closed Complete", "Soldée", "Caduque"]
    column, values, report = column_of("Status", *finished, "Awaiting vendor", "En cours", "Parked")
    assert [column.values[key].is_finished for key in values] == [True] * 6 + [False, False, None]
    assert "list's settings: 'Parked'." in notes(report)


def test_notes_name_meanings_in_the_readers_language():
    with translation.override("fr"):
        report = imported("ID,Titre,Statut,Priorité\nX-1,a,Faux positif,Majeure\n")
    assert "'Faux positif' → terminé" in notes(report) and "'Majeure' → Haute" in notes(report)


def test_columns_get_their_roles_from_their_headings():
    imported(
        "Ticket,Summary,Assignee,Reporter,State,Created,Due,Resolved,Severity\n"
        "T-1,Leak,Ann,Bob,Open,2027-01-02,2027-02-03,,High\n"
        "T-2,Rot,Cy,Bob,Done,2027-01-03,2027-02-04,2027-02-01,Low\n",
        name="Tickets.csv",
    )
    assert catalog.current()["tickets"].roles == {
        "title": "summary",
        "owner": "assignee",
        "status": "state",
        "event": "created",
        "due": "due",
        "closed": "resolved",
        "rank": "severity",
    }


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("keys", [("TPL-1", "TPL-2"), ("7", "9")])
def test_references_of_another_list_are_links_whichever_file_came_first(order, keys):
    files = [
        (f"Template ID,Name\n{keys[0]},Memo\n{keys[1]},Minutes\n", "Templates.csv"),
        (f"Ref,Name,Template ID\nL-1,Welcome,{keys[0]}; {keys[1]}\nL-2,Farewell,{keys[1]}\n", "Letters.csv"),
    ]
    for content, name in files[::order]:
        imported(content, name=name)
    assert linked(record("letters", "L-1"), "template_id") == list(keys)


def test_a_list_is_made_of_any_sheet_when_it_is_named():
    [sheet] = imported("ID,Risk,Likelihood,Impact\nX-1,Fire,1,2\n", "--list", "Old worries")["sheets"]
    assert (sheet["kind"], sheet["list"], sheet["is_own"]) == ("old_worries", "Old worries", True)


def test_a_column_for_each_month_gives_measurements():
    content = "KPI,Target,Jan 2027,Feb 2027\nPatching,95,90,97\nTraining,80,70,\n"
    report = imported(content, name="KPIs.csv")
    assert counts(report) == (5, 0, 0)
    assert notes(report).count("one was made up, row 2, 3.") == 1 == notes(report).count("made up")
    measured = titled("measurements", "Patching, Feb 2027")
    assert (measured.values["date"], measured.values["value"]) == ("2027-02-28", 97)
    assert counts(imported(content.replace("97", "98"), name="KPIs.csv")) == (0, 2, 3)


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        (
            "Applications.csv",
            "App ID,Application,Vendor\nA-1,Sage,Sage plc\nA-2,Xero,Xero Ltd",
            "applications",
        ),
        ("Contrats fournisseurs.csv", "N° contrat;Fournisseur\nC-1;OVH\nC-2;OVH", "contrats_fournisseurs"),
        ("Non-conformités.csv", "Réf;Constat;Action corrective\nNC-1;Charte;Signer", "non_conformites"),
        ("Book1.csv", "Finding,Owner\nNo lock,Ann", "findings"),
        ("Cloud vendors.csv", "Vendor,Cloud\nOVH,Yes\nAcme,Yes", "suppliers"),
        ("Project risks.csv", "Project,Risk\nApollo,Delay\nGemini,Cost", "risks"),
    ],
)
def test_a_sheet_that_only_mentions_a_kind_is_a_list_of_its_own(name, content, kind):
    assert imported(content, name=name)["sheets"][0]["kind"] == kind


def test_a_sheet_is_skipped_only_if_its_name_says_that_it_explains_the_others():
    rows = [["Name", "Note"], ["a", "b"]]
    book = workbook(**dict.fromkeys(["Read me", "Key", "Key contacts", "Incident history", "Lists"], rows))
    kinds = [sheet["kind"] for sheet in imported(book, name="book.xlsx")["sheets"]]
    assert kinds == [None, None, "key_contacts", "incident_history", None]


def test_a_reference_is_found_in_any_column():
    imported("Summary,Owner,Site,Incident No\nLeak,Ann,Lyon,INC-1\n```\n", name="Incidents.csv")
    assert record("incidents", "INC-1").title == "Leak"


def test_fractions_in_a_column_of_percentages_are_remarked_on():
    assert "half a percent" in notes(imported("Action,Progress\na,0.5\nb,1\n", name="action_plans.csv"))
