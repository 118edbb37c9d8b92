"""The exchange format, and exports that read back unchanged."""

import csv
from io import BytesIO, StringIO
from pathlib import Path

import pytest
from django.core.management import CommandError
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook

from assistant.exchange.tables import tidy
from assistant.exchange.writing import write_rows
from assistant.register.kinds import KINDS
from assistant.register.models import Link, ListRow, PastLink, Person, Record, ScopeLimit, Version, Write
from tests.support.imports import counts, errors, imported, record
from tests.support.register import DEMO, demo_rows, run_command, signed_in

pytestmark = pytest.mark.django_db
ODD = (
    "ID,Title,Status,Likelihood,Impact,Supplier,Owner,Risk ref,title[fr],Status\n"
    'X-1,=1+1,Parked,Likely,2,"Nobody, Inc.",twin,a,Titre,-b\n'
)


def files(folder):
    return {file.name: file.read_bytes() for file in Path(folder).iterdir()}


def register():
    records = Record.objects.values_list("list", "reference", "title", "cells", "values", "is_phi")
    links = Link.objects.values_list("source__reference", "column", "target__reference")
    return sorted(records, key=lambda row: row[:2]), sorted(links)


def test_the_demo_imports_again_unchanged_and_exports_as_it_came():
    assert counts(imported(DEMO))[:2] == (0, 0)
    run_command("export", "out")
    for name in [*KINDS, "people"]:
        with Path(f"out/{name}.csv").open(encoding="utf-8", newline="") as file:
            assert list(csv.DictReader(file)) == demo_rows(name)
    with pytest.raises(CommandError, match="already holds"):
        run_command("export", "out")


def test_an_export_makes_the_same_register_in_an_empty_one():
    imported('ID,Name\n"A;B, C",Odd scope\n', name="scopes.csv")
    imported('username,name,role,scopes,active\ntwin,Sam Twin,viewer,"A;B, C",no\n', name="people.csv")
    imported("username,name,role\nother,Sam Twin,viewer\n", name="people.csv")
    imported(ODD)
    imported("Title,Risk\nOrphan,Nowhere\n", name="treatment_plans.csv")
    imported("Risk,Odds (1-5)\nA risk with no reference,44\nAnother,2\n")
    imported(
        "No;What;Risk ID;Seen;Cost\n1;Leak;X-1;13/02/2027;1.234,5\n2;Rot;;01/02/2027;1.234\n",
        name="Findings.csv",
    )
    before = register()
    run_command("export", "first")
    ScopeLimit.objects.all().delete()
    Record.objects.update(scope=None, own_scope=None)
    for model in (Link, Record, ListRow, PastLink, Version, Write, Person):
        model.objects.all().delete()

    assert counts(imported(Path("first")))[1:] == (0, 0)
    run_command("export", "second")
    assert files("second") == files("first")
    assert register() == before
    owner = record("risks", "X-1").owner_account
    assert (owner.username, owner.is_active, owner.scopes.get().title) == ("twin", False, "Odd scope")


def test_a_folder_is_imported_whole_or_not_at_all_and_its_links_must_match(tmp_path):
    (tmp_path / "people.csv").write_text("username,name,role,scopes\nann,Ann,viewer,\n")
    (tmp_path / "risks.csv").write_text("reference,title,supplier\nX-1,a,SUP-99\n,b,\nX-3,,\n")
    report = imported(tmp_path)
    assert errors(report) == [(2, "supplier", "SUP-99"), (3, "reference", ""), (4, "title", "")]
    assert not Person.objects.filter(username="ann").exists()
    with pytest.raises(CommandError, match=r"risks\.csv, row 2, column supplier, 'SUP-99'"):
        run_command("import", tmp_path)


@pytest.mark.parametrize(("language", "file_format"), [("fr", "csv"), ("en", "xlsx")])
def test_every_exported_list_reads_back_unchanged(language, file_format):
    imported(ODD)
    client = signed_in("ciso")
    for kind in KINDS.values():
        export = client.get(
            f"/register/{kind.name}/export.{file_format}", headers={"Accept-Language": language}
        )
        report = imported(export.content, name=f"{kind.name}.{file_format}")
        assert counts(report) == (0, 0, Record.objects.filter(list=kind.name).count()), report["notes"]


def test_a_list_export_has_its_filters_and_nothing_hidden():
    imported("ID,Title,Scope,Supplier,Priority\nX-1,Zebra,SCOPE-3,SUP-2,high\nX-2,Zebra,SCOPE-2,,\n")
    export = signed_in("contributor").get("/register/risks/export.csv?search=zebra")
    [row] = csv.DictReader(StringIO(export.content.decode("utf-8-sig")))
    assert (row["ID"], row["Priority"], row.get("Supplier", "")) == ("X-1", "High", "")
    assert signed_in("viewer").get("/register/risks/export.csv").status_code == 403


def test_no_exported_cell_is_a_formula():
    texts = ["=1+1", "+1", "-1", "@A1", "\t=1", "#N/A"]
    [_header, row] = load_workbook(BytesIO(write_rows("xlsx", texts, [texts]))).active
    assert [(cell.value, cell.data_type) for cell in row] == [(text, "s") for text in texts]
    assert write_rows("csv", ["=a"], [["@b"], [-1.0]]).decode("utf-8-sig").split() == ["'=a", "'@b", "-1"]


_TEXT = st.text(
    st.sampled_from("ab é€'\"=-+@#,;|\t\n\x0b_x0[]<>") | st.characters(codec="utf-8", min_codepoint=1)
)


@settings(max_examples=25)
@given(st.lists(_TEXT.map(tidy).filter(bool), min_size=3, max_size=3), st.sampled_from(["csv", "xlsx"]))
def test_any_text_is_read_back_as_it_was_written(texts, file_format):
    with transaction.atomic():
        content = write_rows(file_format, ["reference", "title", "description", "Mine"], [["X-1", *texts]])
        assert counts(imported(content)) == (1, 0, 0)
        risk = record("risks", "X-1")
        assert [risk.cells[key] for key in ("title", "description", "mine")] == texts
        transaction.set_rollback(True)
