"""Files as people have them."""

import zipfile
from datetime import datetime
from io import BytesIO

import pytest

from assistant.exchange import delimited, limits
from assistant.register import catalog
from assistant.register.models import Record
from tests.support.imports import counts, errors, imported, linked, notes, record, titled, workbook
from tests.support.register import ROOT, tool

pytestmark = pytest.mark.django_db
PUBLISHED = ROOT.parent / "shared" / "spreadsheets"
CLEAN = (
    'ID,Titre,Vraisemblance,Date de revue\nX-1,"Fuite, données d’été",2.5,2027-03-25\nX-2,Œuvre à 5 €,3,\n'
)
SEMICOLONS = (
    "ID;Titre;Vraisemblance;Date de revue\r\n"
    "X-1;Fuite, données d’été;2,5;25/03/2027\r\nX-2;Œuvre à 5 €;3;\r\n"
)


def meaning(stored, key):
    """What askgrc takes the cell for."""
    column, value = catalog.current()[stored.list].columns[key], stored.values.get(key)
    if key == "scope":
        return stored.scope and stored.scope.reference
    if key == "owner":
        return stored.owner_account.name
    if column.built_in_values and value:
        return column.values[value].meaning or stored.cells[key]
    return value


def archive(**parts):
    content = BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as file:
        for name, text in parts.items():
            file.writestr(name, text)
    return content.getvalue()


def with_results(book, **results):
    """As Excel saves it: openpyxl computes no formula."""
    content = BytesIO()
    book.save(content)
    parts = {name: zipfile.ZipFile(content).read(name) for name in zipfile.ZipFile(content).namelist()}
    for formula, result in results.items():
        for empty in ("<v></v>", "<v />", "<v/>"):
            old, new = f"<f>{formula}</f>{empty}", f"<f>{formula}</f><v>{result}</v>"
            parts = {name: part.replace(old.encode(), new.encode()) for name, part in parts.items()}
    return archive(**parts)


@pytest.mark.parametrize(
    "content",
    [
        SEMICOLONS.encode("cp1252"),
        SEMICOLONS.encode("utf-8-sig"),
        SEMICOLONS.replace(";", "\t").encode("utf-16"),
        ("sep=;\n" + SEMICOLONS).encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("é", "e\u0301").replace("X-2", " X-2\u00a0").encode(),
    ],
)
def test_a_resaved_file_is_the_same_as_the_clean_one(content):
    assert counts(imported(CLEAN)) == (2, 0, 0)
    assert counts(imported(content)) == (0, 0, 2)
    assert record("risks", "X-1").title == "Fuite, données d’été"


def test_titles_hints_empty_rows_and_totals_are_skipped_and_reported():
    report = imported(
        "Risk register 2027,,\nOwner:,Ann,\n\nRiskID,Title,Score\n# REQUIRED,# REQUIRED,1 to 25\n"
        "X-1,Fire,4\n,,\nX-2,Flood,6\nTotal,,10\n\nExported on Monday,,\n"
    )
    assert counts(report) == (2, 0, 0)
    for told in ("header, row 1, 2.", "repeated header, row 5.", "empty, row 7, 10.", "footnote, row 9, 11."):
        assert told in notes(report)


def test_every_error_is_reported_with_its_place_and_nothing_is_written():
    rows = [
        ["ID", "Title", "Scope", "Sensitivity"],
        ["X-1", "Fine", "SCOPE-2", "phi"],
        ["X-2", "b", "Nowhere"],
        ["X-3", "c", "SCOPE-2", "Secret"],
    ]
    report = imported(workbook(Risks=rows), name="book.xlsx")
    assert errors(report) == [(3, "Scope", "Nowhere"), (4, "Sensitivity", "Secret")]
    assert {error["sheet"] for error in report["errors"]} == {"Risks"}
    assert not Record.objects.filter(reference="X-1").exists()


def test_a_templates_unused_rows_a_short_row_and_a_column_of_another_sort_are_reported():
    report = imported(
        "ID,Title,Review date,Score\nX-1,a,Yearly,1\nX-2,b,Yearly,2\nX-3,c,Monthly\nX-4,,,0\n,,,-\n"
    )
    assert counts(report) == (3, 0, 0)
    review = report["sheets"][0]["columns"][2]
    assert (review["column"], review["type"]) == (None, "choice")
    for told in ("were not read, row 4.", "empty, row 5, 6."):
        assert told in notes(report)


def test_subtotals_between_groups_are_skipped_and_reported():
    report = imported(
        "Risk,Department,Exposure\nFlood,Estates,10\nTotal loss of power,Estates,5\nEstates total,,15\n"
        "Strike,HR,3\nSubtotal HR,,3\nFraud,Finance,1\n"
    )
    assert counts(report) == (4, 0, 0)
    assert "total or a footnote, row 4, 6." in notes(report)


def test_a_row_of_units_is_skipped_and_the_units_are_kept():
    report = imported("ID,Risk,Exposure,Outage,Odds\n,,(£),days,1-5\nX-1,Fire,1200,3,2\nX-2,Flood,40,1,9\n")
    assert counts(report) == (2, 0, 0)
    assert "Read as units, row 2." in notes(report)
    columns = catalog.current()["risks"].columns
    assert (columns["exposure"].unit, columns["outage"].unit, columns["odds"].bounds) == ("£", "day", [1, 5])


def test_a_long_title_is_imported_whole():
    imported(f"reference,title\nX-1,{'x' * 231}\n")
    assert record("risks", "X-1").title == "x" * 231


def test_a_workbooks_cells_are_read_as_excel_shows_them():
    header = ["Ref", "Title", "Priority", "Due date", "Progress", "Section", "Cost", "Share"]
    book = workbook(Actions=[header, [7, 2027, 1, datetime(2027, 2, 1), 0.6, 3.1, "=A2*2", 0.1 + 0.2]])
    for cell, number_format in {"A2": '"X-"000', "E2": "0%", "F2": "0.00"}.items():
        book.active[cell].number_format = number_format
    assert errors(imported(book, name="book.xlsx")) == []
    assert "cost" not in record("action_plans", "X-007").values

    assert counts(imported(with_results(book, **{"A2*2": 14}), name="misnamed.csv")) == (0, 1, 0)
    plan = record("action_plans", "X-007")
    assert [plan.values[key] for key in ("title", "priority", "due_date", "progress")] == [
        "2027",
        "1",
        "2027-02-01",
        60,
    ]
    assert [plan.cells[key] for key in ("section", "cost", "share")] == ["3.10", "14", "0.3"]


def test_a_merged_scope_holds_for_each_of_its_rows():
    book = workbook(Risks=[["ID", "Title", "Scope"], ["X-1", "a", "SCOPE-3"], ["X-2", "b"]])
    book.active.merge_cells("C2:C3")
    imported(book, name="book.xlsx")
    assert record("risks", "X-2").scope.reference == "SCOPE-3"


def test_a_workbooks_sheets_are_guessed_and_link_to_one_another():
    book = workbook(
        Legend=[["Name", "Description"], ["High", "Act now"]],
        Treatments=[["Name", "Risk ID", "Status"], ["Sprinklers", "X-1", "Done"]],
        Risques=[["N°", "Intitulé", "Fournisseur"], ["X-1", "Incendie", "acme, inc."]],
        Vendors=[["Vendor", "Tier"], ["Acme, Inc.", 1]],
        Visits=[["Visitor", "Day"], ["Ann", "2027-01-02"]],
        Blank=[],
    )
    report = imported(book, name="book.xlsx")
    kinds = [sheet["kind"] for sheet in report["sheets"]]
    assert kinds == [None, "treatment_plans", "risks", "suppliers", "visits", None]
    assert "sheet Legend: This sheet is skipped, since its name says" in notes(report)
    assert "sheet Blank: This sheet is skipped, since it is empty" in notes(report)
    [supplier] = linked(record("risks", "X-1"), "supplier")
    assert meaning(record("suppliers", supplier), "criticality") == "critical"
    assert tool("list_risk_treatment_plans", risk=["X-1"], status=["completed"])["total"] == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (archive(**{"mimetype": "", "content.xml": ""}), "OpenDocument"),
        (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "password"),
        (b"\xd0\xcf\x11\xe0\0\0", "damaged"),
        (archive(**{"xl/workbook.xml": "<"}), "damaged"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"<html><table>", "HTML"),
        (b"\x89PNG\0\0\x01", "not text"),
        (b"", "empty"),
        (b'ID,Title\nX-1,"Fire\nX-2,Flood\n', "Row 2 has a quotation mark"),
        (b"ID,Title\nX-1,Fire, flood\n", "more cells"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_named(content, cause):
    [error] = imported(content)["errors"]
    assert cause in error["message"]


def test_a_file_past_the_limits_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 2)
    monkeypatch.setattr(limits, "MAX_BYTES", 50_000)
    too_many = [["Title"], ["a"], ["b"], ["c"]]
    for content in (
        CLEAN + "X-3,c,1,\n",
        workbook(Risks=too_many),
        archive(**{"xl/workbook.xml": " " * 60_000}),
    ):
        assert "An import may hold" in imported(content)["errors"][0]["message"]
    assert counts(imported("Our risks,,,\n" + CLEAN)) == (2, 0, 0)


@pytest.mark.parametrize("filler", [",", "\n", ",,,\n", '"",', " \n"])
def test_a_file_that_is_nearly_all_separators_is_refused_unread(filler, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 1000)
    monkeypatch.setattr(delimited, "_rows", None)
    assert "An import may hold" in imported(CLEAN + filler * 10_000)["errors"][0]["message"]


@pytest.mark.parametrize(
    ("kind", "heading", "text", "column", "value"),
    [
        ("risks", "Risk Status", "In Progress", "status", "treatment_in_progress"),
        ("risks", "Priorité", "Très élevé", "priority", "critical"),
        ("risks", "Risk level", "High", "priority", "high"),
        ("risks", "Risk level", "12", "level", 12),
        ("risks", "Inh.\nLikeli-\nhood", "4 - Likely", "likelihood", 4),
        ("risks", "Probabilité (1-5)", "Peu probable", "likelihood", 2),
        ("risks", "Likelihood (residual)", "2", "likelihood", None),
        ("risks", "Impact", "Patients cannot be admitted for days", "impact", None),
        ("risks", "NextReviewDate", "1er août 2027", "review_date", "2027-08-01"),
        ("risks", "Review date", "Tue, Mar 2nd, 2027 10:00", "review_date", "2027-03-02"),
        ("risks", "Review date", "46447", "review_date", "2027-03-01"),
        ("risks", "Department", "Clinics", "scope", "SCOPE-2"),
        ("risks", "Department", "Catering", "scope", None),
        ("risks", "Risk Owner", "ciso", "owner", "Claire Fontaine"),
        ("suppliers", "Tier", "Tier 2", "criticality", "high"),
        ("essential_assets", "Valeur (1-5)", "5", "criticality", "critical"),
        ("support_assets", "État", "En service", "status", "active"),
        ("action_plans", "% Complete", "60 %", "progress", 60),
        ("action_plans", "Statut", "Clôturée", "status", "closed"),
        ("indicators", "Target", "≤ 30 days", "target", 30),
        ("indicators", "Target", "1\u202f234", "target", 1234),
        ("risks", "Probabilité", "Moyenne", "likelihood", 3),
        ("risks", "Probabilité", "Occasionnelle", "likelihood", 3),
        ("risks", "Gravité", "Très basse", "impact", 1),
        ("risks", "Priorité", "Basses", "priority", "low"),
        ("suppliers", "Tier", "Tier 1", "criticality", "critical"),
        ("risks", "Gravité", "G3", "impact", 3),
        ("risks", "Current status", "Parked", "status", "Parked"),
        ("action_plans", "Avancement", "Annulé", "status", "cancelled"),
        ("indicators", "Cible", "1 234,5", "target", 1234.5),
    ],
)
def test_headings_and_values_are_matched_by_their_synonyms(kind, heading, text, column, value):
    assert counts(imported(f'ID,Nom,"{heading}"\nX-1,a,"{text}"\n', "--kind", kind)) == (1, 0, 0)
    assert meaning(record(kind, "X-1"), column) == value


def test_what_is_not_understood_is_kept_reported_and_searched():
    content = (
        "ID,Title,Status,Priority,Supplier,Review date,Insurer\nX-1,Fire,Parked,P1,Nobody,TBD,Zurbaran\n"
    )
    report = imported(content)
    assert {kept["value"] for kept in report["kept"]} == {"Nobody", "TBD"}
    risk = record("risks", "X-1")
    assert {"Parked", "P1", "Nobody", "TBD", "Zurbaran"} <= set(risk.cells.values())
    assert "open or finished, in the preview or the list's settings: 'Parked'." in notes(report)
    assert tool("list_risks", search="zurbaran")["total"] == 1
    assert counts(imported(content)) == (0, 0, 1)

    imported("ID,Name\nS-1,Nobody\n", name="suppliers.csv")
    assert linked(risk, "supplier") == ["S-1"]
    assert counts(imported(content)) == (0, 0, 1)


def test_rows_with_no_reference_or_title_are_found_again_in_any_order():
    first = "The archive floods every spring. " + "Nobody has moved the boxes. " * 5
    assert counts(imported(f"Risk,Impact\n{first},2\nFire,3\n")) == (2, 0, 0)
    assert counts(imported(f"Risk,Impact\nTheft,1\nFire,3\n{first}Still.,4\n")) == (1, 1, 1)
    assert titled("risks", "The archive floods every spring").values["impact"] == 4


def test_an_unclear_date_or_number_is_asked_about():
    def read():
        return [record("risks", "X-1").values[key] for key in ("review_date", "level")]

    content = 'ID,Title,Review date,Level\nX-1,a,01/02/2027,"1,234"\n'
    assert {error["asks"] for error in imported(content)["errors"]} == {"dates", "decimal"}
    imported(content, "--dates", "month-first", "--decimal", "comma")
    assert read() == ["2027-01-02", 1.234]

    imported(content + "X-2,b,13/02/2027,2.5\n")
    assert read() == ["2027-02-01", 1234]
    assert imported(content + "X-2,b,13/02/2027,2.5\nX-3,c,02/13/2027,\n")["errors"][0]["asks"] == "dates"


def test_a_mapping_is_changed_with_flags_and_remembered_once_imported():
    content, flags = (
        "ID,Gist,Status\nX-1,Fire,Parked\n",
        ["--map", "Gist=description", "--value", "status:Parked=accepted"],
    )
    assert counts(imported(content, "--dry-run", *flags)) == (1, 0, 0)
    assert imported(content, "--dry-run")["sheets"][0]["columns"][1]["column"] != "description"
    assert counts(imported(content, *flags)) == (1, 0, 0)
    assert counts(imported(content)) == (0, 0, 1)
    assert (record("risks", "X-1").cells["description"], meaning(record("risks", "X-1"), "status")) == (
        "Fire",
        "accepted",
    )
    assert errors(imported(content, "--map", "Gits=title")) == [(None, "", "Gits")]


@pytest.mark.parametrize("header", ["Control,Control name", "Finding ID,Weakness name"])
def test_a_key_and_a_title_are_found_under_unusual_headings(header):
    imported(f"{header}\nX.5.1,Policies\n", "--kind", "requirements")
    assert record("requirements", "X.5.1").title == "Policies"


def test_the_kind_is_guessed_only_where_it_is_clear():
    assert imported("Name,Likelihood,Impact\na,1,2\n", name="x.csv")["sheets"][0]["kind"] == "risks"
    assert imported("Name,Owner\nc,b\n", name="y.csv")["sheets"][0]["is_own"]


@pytest.mark.skipif(not PUBLISHED.exists(), reason="the published spreadsheets are not in ../shared")
@pytest.mark.parametrize(
    ("file", "kind", "rows"),
    [
        ("ciso-assistant-risks.csv", "risks", 3),
        ("ciso-assistant-third-parties.xlsx", "suppliers", 3),
        ("mini-smsi-registre-actifs.csv", "support_assets", 25),
        ("mini-smsi-registre-actifs.csv", "essential_assets", 25),
        ("grc-toolkit-risk-register.csv", "risks", 5),
        ("ssi-generative-ai-risks.csv", "risks", 9),
        ("baas-lending-risk-register.xlsx", "risks", 19),
    ],
)
def test_published_spreadsheets_import_once(file, kind, rows):
    assert counts(imported(PUBLISHED / file, "--kind", kind)) == (rows, 0, 0)
    assert counts(imported(PUBLISHED / file, "--kind", kind)) == (0, 0, rows)


def test_a_comma_after_a_leading_pound_sign_marks_thousands():
    assert counts(imported('Fee No,Firm,Fee\nF-1,Acme,"£53,250"\n', name="fees.csv")) == (1, 0, 0)
    assert record("fees", "F-1").values["fee"] == 53250


@pytest.mark.parametrize(
    ("name", "header", "row"),
    [
        ("main courante.csv", "Réf;Objet;Périmètre;Suivi", "E-{n};Panne numéro {n};Laboratories;Clos"),
        (
            "mesures_securite.csv",
            "N°;Mesure;Responsable;Date butoir",
            "M-{n};Cloisonner {n};Ann Lee;2027-05-04",
        ),
    ],
)
def test_a_sheet_that_only_shares_a_word_with_a_kind_is_a_list_of_its_own(name, header, row):
    before = Record.objects.filter(list__in=catalog.BUILT_IN).count()

    assert counts(imported("\n".join([header, *(row.format(n=n) for n in range(9))]), name=name))[0] == 9
    assert Record.objects.filter(list__in=catalog.BUILT_IN).count() == before
