"""No import changes a record that its row is not about."""

import random

import pytest
from django.db import transaction

from assistant.exchange.writing import csv_text
from assistant.register.models import Record
from tests.support.imports import counts, edit, errors, imported, linked, notes, record, titled

pytestmark = pytest.mark.django_db
WAREHOUSE = (
    "No.,Risk,Sensitivity,Owner\n1,Forklift collision,phi,Ann\n2,Racking collapse,,Bob\n3,Dock fall,,Cy\n"
)


def cells_of(kind):
    return dict(Record.objects.filter(list=kind).values_list("pk", "cells"))


@pytest.mark.parametrize("name", ["Office risks.csv", "Warehouse risks.csv"])
@pytest.mark.parametrize("header", ["No.,Risk,Sensitivity,Owner", "reference,title,sensitivity,owner"])
def test_two_files_numbered_from_one_keep_every_record(name, header):
    imported(WAREHOUSE, name="Warehouse risks.csv")
    before = cells_of("risks")
    office = f"{header}\n1,Phishing,ordinary,Ann\n2,Laptop theft,,Bob\n"
    report = imported(office, name=name)
    assert counts(report) == (2, 0, 0)
    assert "both are kept and it is qualified, row 2, 3." in notes(report)
    assert before.items() <= cells_of("risks").items()
    assert counts(imported(office, name=name)) == (0, 0, 2)
    assert counts(imported(WAREHOUSE, name="Warehouse risks.csv")) == (0, 0, 3)


@pytest.mark.parametrize("prefix", ["", "W-"])
def test_renumbered_rows_keep_their_records(prefix):
    def numbered(*rows):
        return "ID,Risk,Sensitivity\n" + "".join(f"{prefix}{n},{row}\n" for n, row in enumerate(rows, 1))

    imported(numbered("Forklift collision,phi", "Racking collapse,", "Dock fall,"))
    first = titled("risks", "Forklift collision")
    assert counts(imported(numbered("Fire,", "Dock fall,", "Forklift collision,phi"))) == (1, 2, 0)
    now = record("risks", f"{prefix}3")
    assert (now.pk, now.is_phi, titled("risks", "Fire").is_phi) == (first.pk, True, False)
    assert titled("risks", "Racking collapse").cells["reference"] == f"{prefix}2"


def test_a_new_row_that_takes_a_removed_ones_reference_is_another_record():
    start = "ID,Risk,Status,Owner\nX-1,Fire,Open,Ann\nX-2,Flood,Open,Ann\n"
    imported(start + "X-3,Patient files left in the car park,Open,Ann\n")
    report = imported(start + "X-3,Supplier goes bankrupt,Open,Ann\n")
    assert counts(report) == (1, 0, 2)
    assert "row 4: Kept as a new record, though it may be X-3" in notes(report)


@pytest.mark.parametrize("keys", [("1", "2"), ("R-1", "R-2"), ("", "")])
@pytest.mark.parametrize("names", [("Paris risks.csv", "Lyon risks.csv"), ("Paris.csv", "Lyon.csv")])
def test_two_sites_that_filled_in_one_template_keep_their_own_records(names, keys):
    template = "ID,Risk,Likelihood,Impact\n{},Fire,{}\n{},Flood,{}\n"
    files = [template.format(keys[0], scores, keys[1], scores) for scores in ("1,2", "4,5")]
    for expected in ((2, 0, 0), (0, 0, 2)):
        for name, content in zip(names, files, strict=True):
            assert counts(imported(content, name=name)) == expected


@pytest.mark.parametrize("key", ["1", ""])
def test_the_log_of_another_month_adds_to_the_last(key):
    log = "No,Incident,Date,Team\n{},Phishing,{},Sales\n"
    imported(log.format(key, "2027-01-05"), name="Incidents 2027-01.csv")
    assert counts(imported(log.format(key, "2027-02-09"), name="Incidents 2027-02.csv")) == (1, 0, 0)


@pytest.mark.parametrize(
    "title", ["Fire in the main archive", "Fier in the archive", "Blaze destroys our papers"]
)
def test_a_retitled_row_keeps_its_record_where_the_rest_of_it_agrees(title):
    content = "ID,Risk,Owner,Likelihood,Impact\nX-1,Fire in the archive,Ann,2,3\nX-2,Flood,Bob,1,1\n"
    imported(content)
    assert counts(imported(content.replace("Fire in the archive", title))) == (0, 1, 1)


@pytest.mark.parametrize("name", ["Incidents.csv", "Complaints log.csv", "export.csv"])
def test_a_log_with_a_vendor_id_is_an_own_list_that_links_to_the_suppliers(name):
    before = cells_of("suppliers")
    content = (
        "Vendor ID,Summary,Status,Date\nSUP-1,Outage,Closed,2026-01-05\nSUP-2,Late invoice,Open,2026-02-01\n"
    )
    [sheet] = imported(content, name=name)["sheets"]
    assert sheet["is_own"] and cells_of("suppliers") == before
    assert linked(titled(sheet["kind"], "Outage"), "vendor_id") == ["SUP-1"]


@pytest.mark.parametrize("name", ["Findings.csv", "Book1.csv", "Asset findings.csv"])
def test_findings_about_assets_are_an_own_list_that_links_to_them(name):
    assets = "Asset Tag,Name,Description,Status\nIT-1,Router,Core,In service\nIT-2,NAS,Backups,In service\n"
    imported(assets, name="IT assets.csv")
    before = cells_of("support_assets")
    content = (
        "Finding,Description,Asset Tag,Status\nOld firmware,Unpatched,IT-1,Open\nNo lock,Cage,IT-2,Closed\n"
    )
    [sheet] = imported(content, name=name)["sheets"]
    assert sheet["is_own"] and cells_of("support_assets") == before
    assert linked(titled(sheet["kind"], "No lock"), "asset_tag") == ["IT-2"]


def test_an_edit_stays_until_the_file_changes_that_cell():
    content = "ID,Title,Owner,Impact\nX-1,Fire,Ann,2\n"
    imported(content)
    edit(record("risks", "X-1"), owner="Bob", title="Fire in the archive")
    assert counts(imported(content)) == (0, 0, 1)
    assert counts(imported(content.replace("2", "3"))) == (0, 1, 0)
    risk = record("risks", "X-1")
    assert (risk.title, risk.cells["owner"], risk.values["impact"]) == ("Fire in the archive", "Bob", 3)

    report = imported(content.replace("Ann", "Cy"))
    assert "'Cy': It was edited in askgrc to 'Bob', and has changed in the file too." in notes(report)
    assert {"column": "Owner", "old": "Bob", "new": "Cy"} in report["changes"][0]["cells"]
    assert record("risks", "X-1").cells["owner"] == "Cy"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("C++", "C#"),
        ("Site A outage", "Site B outage"),
        ("Loss of server 11", "Loss of server 12"),
        ("Failure of the internal firewall", "Failure of the external firewall"),
        ("Unauthorised access to the east wing", "Unauthorised access to the west wing"),
    ],
)
def test_titles_that_are_nearly_alike_stay_themselves(first, second):
    imported(f"Title,Owner\n{first},Ann\n")
    assert counts(imported(f"Title,Owner\n{second},Ann\n")) == (1, 0, 0)
    assert counts(imported(f"Title,Owner\n{first},Ann\n{second},Ann\n")) == (0, 0, 2)
    assert counts(imported(f"Title,Owner\n{second},Ann\n")) == (0, 0, 1)


@pytest.mark.parametrize(
    "typo", ["Ransomwre attack", "Ransomware atack", "Ransomware attakc", "Ransom ware attack"]
)
def test_a_corrected_typo_updates_its_record(typo):
    imported(f"Title,Owner\n{typo},Ann\nFlood,Bob\n")
    before = titled("risks", typo)
    assert counts(imported("Title,Owner\nFlood,Bob\nRansomware attack,Ann\n")) == (0, 1, 1)
    assert titled("risks", "Ransomware attack").pk == before.pk


def test_a_sheet_with_no_titles_updates_the_columns_that_it_has():
    imported("ID,Title\nX-1,Fire\nX-2,Flood\n")
    assert counts(imported("ID,Description\nX-1,It burns\nX-2,It leaks\n")) == (0, 2, 0)
    assert record("risks", "X-1").title == "Fire"


def test_a_doubtful_row_is_named_and_can_be_settled():
    imported("Title,Owner\nFire in the archive,Ann\nFlood,Bob\n")
    reference = titled("risks", "Fire in the archive").reference
    later = "Title,Owner\nFire in the old archives,Cy\nFlood,Bob\n"
    assert f"row 2: Kept as a new record, though it may be {reference}" in notes(imported(later, "--dry-run"))
    assert errors(imported(later, "--same", "2=NOWHERE")) == [(2, "", "NOWHERE")]
    assert counts(imported(later, "--same", f"2={reference}")) == (0, 1, 1)


def test_choices_hold_when_a_column_is_added_dropped_or_moved():
    flags = ["--map", "Gist=description", "--map", "Impact=", "--type", "Code=text"]
    imported(
        "ID,Gist,Impact,Code,Status\nX-1,Fire,2,12,Parked\n", *flags, "--value", "status:Parked=finished"
    )
    imported("ID,Gist\nX-1,Fire\n")
    [sheet] = imported("Site,Status,Code,Impact,ID,Gist\nLyon,Parked,12,2,X-1,Fire\n")["sheets"]
    _site, status, code, impact, _reference, gist = sheet["columns"]
    assert (gist["column"], impact["column"], code["type"]) == ("description", None, "text")
    assert status["values"] == {"Parked": "finished"}


def test_a_level_that_was_the_product_follows_likelihood_and_impact():
    content = "ID,Title,Likelihood,Impact,Level\nX-1,a,2,3,6\nX-2,b,2,3,20\n"
    imported(content)
    for reference in ("X-1", "X-2"):
        edit(record("risks", reference), impact="5")
    assert counts(imported(content)) == (0, 0, 2)
    assert [record("risks", reference).values["level"] for reference in ("X-1", "X-2")] == [10, 20]
    [change] = imported("ID,Likelihood\nX-1,3\n")["changes"]
    assert change["cells"][1] == {"column": "Level", "old": "10", "new": "15"}
    assert record("risks", "X-1").values["level"] == 15


def test_a_later_version_under_another_name_goes_to_the_same_list():
    content = "No,Complaint,Channel\n1,Rude reply,Phone\n2,Late refund,Email\n"
    [first] = imported(content, name="Complaints 2026-01 export v2.csv")["sheets"]
    report = imported(content + "3,Wrong bill,Post\n", name="Copy of Complaints (March 2026).csv")
    assert (first["list"], report["sheets"][0]["kind"], counts(report)) == (
        "Complaints",
        "complaints",
        (1, 0, 2),
    )


SUBJECTS = [
    f"{event} {place}"
    for event in ("Fire in", "Flood in", "Theft from", "Power cut in", "Intruder in")
    for place in ("the archive", "the lab", "ward A", "ward B", "room 11", "room 12", "the depot")
]


class Spreadsheet:
    """One that its owner keeps changing. Each row is about one subject for ever."""

    def __init__(self, chance, name, subjects):
        self.chance, self.name, self.unused = chance, name, subjects
        self.prefix = chance.choice([None, "", "R-"])
        self.rows, self.last_number = [], 0
        for _ in range(chance.randint(1, 4)):
            self.add()

    def add(self):
        self.last_number += 1
        self.rows.append([self.last_number, self.unused.pop(), "Ann", "Open"])

    def remove(self):
        if len(self.rows) > 1:
            self.rows.remove(self.chance.choice(self.rows))

    def renumber(self):
        self.chance.shuffle(self.rows)
        self.last_number = len(self.rows)
        for number, row in enumerate(self.rows, 1):
            row[0] = number

    def reassign(self):
        self.chance.choice(self.rows)[2:] = self.chance.choice([("Bob", "Open"), ("Cy", "Closed")])

    def change(self):
        for step in self.chance.choices([self.add, self.remove, self.renumber, self.reassign], k=3):
            step()

    def content(self):
        first = int(self.prefix is None)
        rows = [[f"{self.prefix}{number}", *cells][first:] for number, *cells in self.rows]
        return csv_text(["ID", "Title", "Owner", "Status"][first:], rows)


@pytest.mark.parametrize("names", [("Site risks", "Office risks"), ("Complaints", "Complaints north")])
def test_no_import_changes_a_record_that_its_row_is_not_about_and_twice_is_once(names):
    def held():
        found = Record.objects.filter(title__in=SUBJECTS).values_list("pk", "title", "cells")
        return {pk: (title, cells) for pk, title, cells in found}

    for seed in range(3):
        chance = random.Random(seed)
        subjects = chance.sample(SUBJECTS, len(SUBJECTS))
        sheets = [Spreadsheet(chance, f"{name}.csv", subjects) for name in names]
        with transaction.atomic():
            for sheet in chance.choices(sheets, k=5):
                sheet.change()
                before, said = held(), {title: owner for _number, title, owner, _status in sheet.rows}
                imported(sheet.content(), name=sheet.name)
                after = held()
                for pk, (title, cells) in before.items():
                    assert after[pk][0] == title and (title in said or after[pk][1] == cells), seed
                owners = [(title, cells["owner"]) for title, cells in after.values() if title in said]
                assert sorted(owners) == sorted(said.items()), seed
                assert counts(imported(sheet.content(), name=sheet.name)) == (0, 0, len(said)), seed
                assert held() == after, seed
            transaction.set_rollback(True)
