"""The management review pack, read back from its file."""

import re
from io import BytesIO
from zipfile import ZipFile

import pytest
import time_machine
from django.core.management import CommandError
from lxml import etree
from openpyxl import load_workbook

from assistant.register.access import readable_lists, visible
from assistant.register.models import Person, Record
from assistant.reports import making
from assistant.reports.orders import PackOrder
from tests.support.imports import counts, edit, imported, record
from tests.support.register import person, tool

FINDINGS = "Finding ID,Finding,Status,Due date\n"


@pytest.fixture(autouse=True)
def on_a_fixed_day(db):
    """Not before the demo was imported, which was on the real day."""
    with time_machine.travel("2099-06-30 12:00Z"):
        yield


def in_a_scope_of_its_own():
    """They see only what a test adds."""
    Record.objects.filter(scope=None).update(is_unplaced=True)
    imported("reference,title\nS-9,Annex\n", name="scopes.csv")
    reader = Person.objects.create(username="annex", name="Annex Reader", role="ciso")
    reader.scopes.set([record("scopes", "S-9")])
    return reader


def test_its_figures_are_the_palettes_and_it_is_made_of_styles(pack, ask):
    made = pack()

    for label in ("Open risks", "Open critical risks", "Overdue action plans", "Indicators off target"):
        assert made.figures[label][-1] == str(ask(label).results[0].total), label
    open_risks = tool("list_risks", open=True)["total"]
    assert len(made.rows(f"Open risks ({open_risks})")) == open_risks
    rate = tool("get_framework_compliance_summary", id=str(record("frameworks", "FW-2").pk))["figures"][0]
    assert made.rows("Compliance by framework")["FW-2"][-1] == rate["text"]
    assert made.rows("Indicators")["IND-1"][1:4] == ["5%", "8.9%", "7.4%"]
    assert "26 November 2026 (MR-5" in made.text
    headings = [each.text for each in made.document.paragraphs if each._p.style == "Heading1"]
    assert (len(headings), headings[8]) == (10, "8. Risks and their treatment")
    assert {table.style.name for table in made.document.tables} == {"Report Table"}


def test_a_scoped_reader_gets_nothing_that_is_hidden_from_them(pack):
    made, reader = pack("--language", "fr", username="contributor"), person("contributor")
    with ZipFile(made.path) as archive:
        parts = " ".join(archive.read(name).decode() for name in archive.namelist() if name.endswith(".xml"))
    seen = set(visible(reader, *readable_lists(reader)).values_list("reference", flat=True))
    named = set(re.findall(r"\b[A-Z]+-\d+\b", parts)) & set(
        Record.objects.values_list("reference", flat=True)
    )

    assert {"RISK-7", "IND-6"} <= named <= seen
    assert made.figures["Risques ouverts"] == [str(tool("list_risks", "contributor", open=True)["total"])]
    assert "Périmètre\tLaboratories" in made.text
    assert "l’auteur de ce dossier n’y a pas accès" in made.text


def test_a_review_of_one_scope_is_given_that_scope_and_the_review_before_it(pack):
    made = pack("--review", "MR-2")

    assert "Scope\tLaboratories" in made.text
    assert made.figures["Open risks"] == [str(tool("list_risks", "contributor", open=True)["total"])]
    assert "no earlier review was found" in made.text
    front, _blocks = making.Pack(person("ciso"), PackOrder(review="MR-3")).contents(lambda *_: None)
    assert "(MR-1" in dict(front.facts)["Compared with"]


def test_a_past_review_is_given_only_the_decisions_of_earlier_ones(pack, ask):
    made = pack("--review", "MR-3")

    assert set(re.findall(r"\bDEC-\d+", made.text)) == {f"DEC-{number}" for number in range(1, 9)}
    assert ask("decisions of MR-1 or MR-2").results[0].total == 8 < ask("decisions").results[0].total


def test_an_own_list_shows_what_changed_and_its_text_stays_text(pack):
    in_a_scope_of_its_own()
    first = "F-1,Door,Open,2099-02-01\nF-2,Lock,Open,2099-02-01\nF-3,Key,Open,2099-02-01\nF-4,Gate,Closed,\n"
    second = (
        'F-1,Door,Closed,2099-02-01\nF-2,Lock,Open,2099-09-01\nF-4,Gate,Closed,\nF-5,"<w:p>&\x0b=1+1",Open,\n'
    )
    for day, rows in (("2099-01-31", first), ("2099-05-31", second)):
        counts(
            imported(
                FINDINGS + rows, "--list", "Findings", "--as-of", day, "--as", "annex", name="Findings.csv"
            )
        )

    made = pack("--since", "2099-01-31", "--list", "Findings=nonconformities", username="annex")

    assert made.figures["Findings: open"] == ["3", "2"]
    assert made.figures["Findings: overdue"] == ["0", "0"]
    assert made.rows("Records that changed")["Findings"] == ["1", "1", "0", "1", "2"]
    assert {reference: cells[:2] for reference, cells in made.rows("Findings: changes").items()} == {
        "F-1": ["Door", "Closed"],
        "F-2": ["Lock", "Due date was put back"],
        "F-3": ["Key", "Removed"],
        "F-5": ["<w:p>& =1+1", "New"],
    }
    assert "Objectives: none in this scope." in made.text
    early = pack("--since", "2098-01-31", "--list", "findings", username="annex")
    assert early.figures["Findings: open"] == ["2"]
    counted = [" ".join(each.split()) for each in early.rows("Records that changed")["Findings"]]
    assert counted == ["≥ 1", "≥ 1", "–", "≥ 1", "≥ 2"]
    assert "10. Findings" in early.text and re.search("istory begins on 31 Jan 2099", early.text)


def test_what_the_register_cannot_tell_is_said_and_not_counted_as_none(pack):
    in_a_scope_of_its_own()
    states = ["=cmd()", "<b>&", "Closed", "Closed", "Closed"]
    rows = "".join(f"F-{at},Finding {at},{state},\n" for at, state in enumerate(states))
    counts(imported(FINDINGS + rows, "--list", "Findings", "--as", "annex", name="Findings.csv"))

    made = pack("--list", "findings", username="annex")

    assert [label for label in made.figures if "Findings" in label] == ["Findings: in all"]
    assert "depends on whether these statuses are open or finished" in made.text
    with ZipFile(made.path) as archive:
        charts = [
            etree.fromstring(archive.read(n)) for n in archive.namelist() if re.search(r"chart\d+.xml$", n)
        ]
        data = load_workbook(BytesIO(archive.read(f"word/embeddings/data{len(charts)}.xlsx"))).active
    assert {"=cmd()", "<b>&"} <= set(charts[-1].itertext())
    assert {cell.value: cell.data_type for cell in data["A"]}["=cmd()"] == "s"


def test_a_register_that_changes_meanwhile_is_read_again():
    reader, steps = in_a_scope_of_its_own(), []

    def on_progress(done, _total):
        steps.append(done)
        if len(steps) == 3:
            edit(record("issues", "ISS-1"), title="Edited")

    making.make(reader, PackOrder(), on_progress)
    assert steps.count(1) == 2


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--since", "2099-06-30"], "must be in the past"),
        (["--since", "31/01/2099"], "invalid day"),
        (["--list", "risks"], "Choose among: suppliers"),
        (["--list", "suppliers=vendors"], "no section named 'vendors'"),
        (["--review", "MR-9"], "Choose among: MR-1"),
    ],
)
def test_a_wrong_order_is_refused_with_its_cause(pack, tmp_path, flags, message):
    with pytest.raises(CommandError, match=message):
        pack(*flags)
    assert not (tmp_path / "pack.docx").exists()


@pytest.mark.parametrize(
    "sheet",
    [
        "KPI,Target,Actual,Direction\nPatched,95,91,Higher is better\nClicks,5,4,Lower is better\n",
        "Indicateur;Cible;Valeur actuelle\nPatched;≥ 95 %;91 %\nClicks;<= 5 %;4 %\n",
    ],
)
def test_an_indicators_direction_is_read_from_its_owners_words_or_its_targets_sign(pack, sheet):
    imported(sheet, name="KPIs.csv")

    verdicts = {cells[0]: cells[-1] for cells in pack().rows("Indicators").values()}

    assert (verdicts["Patched"], verdicts["Clicks"]) == ("Off target", "On target")
