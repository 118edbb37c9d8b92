"""A register from before requirements had `justification` and `evidence` loses nothing to them."""

from contextlib import contextmanager
from pathlib import Path

import pytest

from assistant.register import catalog
from assistant.register.kinds import KINDS
from assistant.register.models import ColumnRow, Record, Revision
from tests.support.imports import counts, imported, linked, record
from tests.support.register import run_command, tool

NEWER = ("justification", "evidence")
SHEET = (
    "reference,title,Justification,Evidence\nX-1,Locks,Legal,CA-2\nX-2,Keys,Contract,CA-3\nX-3,Gates,Legal,\n"
)
AS_OWN = ("--kind", "requirements", "--map", "Justification=", "--map", "Evidence=")


@contextmanager
def before_they_were_built_in():
    ColumnRow.objects.filter(key__in=NEWER).delete()
    demo = list(Record.objects.filter(list="requirements"))
    for each in demo:
        each.cells, each.values = (
            {k: v for k, v in old.items() if k not in NEWER} for old in (each.cells, each.values)
        )
    Record.objects.bulk_update(demo, ["cells", "values"])
    with pytest.MonkeyPatch.context() as patch:
        earlier = {key: each for key, each in KINDS["requirements"].columns.items() if key not in NEWER}
        patch.setitem(vars(KINDS["requirements"]), "columns", earlier)
        Revision.advance_lists()
        yield
    Revision.advance_lists()


def columns():
    return catalog.current()["requirements"].columns


def test_a_register_gains_them_after_its_other_columns(db):
    with before_they_were_built_in():
        assert "evidence" not in columns()

    assert tuple(columns())[-2:] == NEWER
    counts(imported("reference,Evidence\nREQ-1,The charter\n", name="requirements.csv"))
    assert record("requirements", "REQ-1").cells["evidence"] == "The charter"


def test_columns_that_an_import_had_made_keep_their_types_links_and_names(db):
    with before_they_were_built_in():
        counts(imported(SHEET, *AS_OWN))

    assert [columns()[key].type.name for key in NEWER] == ["choice", "link"]
    assert tool("list_requirements", justification="Legal")["total"] == 2
    assert counts(imported(SHEET, "--kind", "requirements")) == (0, 0, 3)
    assert linked(record("requirements", "X-1"), "evidence") == ["CA-2"]


def test_a_long_text_becomes_the_built_in_column_and_an_earlier_export_still_imports(db):
    with before_they_were_built_in():
        counts(imported(SHEET, *AS_OWN, "--type", "Justification=prose"))
        card, keys = [column.key for column in catalog.current()["requirements"].card], set(columns())
        run_command("export", "earlier")

    assert columns()["justification"].declared
    assert [column.key for column in catalog.current()["requirements"].card] == card
    assert counts(imported(Path("earlier")))[:2] == (0, 0)
    assert set(columns()) == keys


def test_a_new_sheets_yes_or_no_is_no_evidence(db):
    counts(imported("Ref,Control,Evidence\nX-1,Locks,Yes\nX-2,Keys,No\n", "--kind", "requirements"))

    assert columns()["evidence_2"].is_flag
