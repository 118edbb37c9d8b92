"""One workbook reads alike in every format. workbooks/make.py writes the samples."""

from contextlib import suppress
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assistant.exchange.limits import Allowance
from assistant.exchange.reading import read_sheets
from assistant.exchange.tables import UnreadableFile
from tests.support.imports import counts, imported, titled

SAMPLES = {
    file.suffix[1:]: file.read_bytes() for file in Path(__file__).with_name("workbooks").glob("controls.*")
}
STRICT = {
    "schemas.openxmlformats.org/spreadsheetml/2006/": "purl.oclc.org/ooxml/spreadsheetml/",
    "schemas.openxmlformats.org/officeDocument/2006/": "purl.oclc.org/ooxml/officeDocument/",
    "schemas.openxmlformats.org/drawingml/2006/": "purl.oclc.org/ooxml/drawingml/",
    "<workbook ": '<workbook conformance="strict" ',
    't="n"><v>46419<': 't="d"><v>2027-02-01<',
}


def rewritten(content, replacements):
    package, copy, unused = ZipFile(BytesIO(content)), BytesIO(), set(replacements)
    with ZipFile(copy, "w") as archive:
        for name in package.namelist():
            part = package.read(name)
            for old, new in replacements.items():
                unused -= {old} if old.encode() in part else set()
                part = part.replace(old.encode(), new.encode())
            archive.writestr(name, part)
    assert not unused
    return copy.getvalue()


SAMPLES["strict"] = rewritten(SAMPLES["xlsx"], STRICT)
FOREIGN = {
    ">5.10<": ">5,10<",
    ">1,234<": ">1.234<",
    '"1.234" calcext:value-type="float"><text:p>1.234': '"1.234"><text:p>1,234',
    "1,234,567.00": "1\u202f234\u202f567,00",
}
SAMPLES["ods with decimal commas"] = rewritten(SAMPLES["ods"], FOREIGN)


def read(content):
    return read_sheets("controls", content, Allowance(), lambda done, total: None)


@pytest.mark.parametrize("sample", sorted(SAMPLES))
def test_cells_are_read_as_they_are_shown(sample):
    controls, old = read(SAMPLES[sample])

    assert (controls.name, controls.is_hidden, old.is_hidden) == ("Controls", False, True)
    assert [(number, "|".join(cells)) for number, cells in controls.rows[1:]] == [
        (3, "|5.1|Policies|IT|2027-02-01|25%|£1200.50|TRUE|6|2027-01-02 09:30:00|007"),
        (4, "|5.10|Usage  é\nrules|IT|2027-03-04|100%|-£3.00|FALSE|#DIV/0!||1234"),
        (5, "|1.234|Twice|Twice||12.5%|1234567.00 €||1234||=1+1"),
    ]


@pytest.mark.parametrize("sample", ["xls", "ods"])
def test_they_import(db, sample):
    assert counts(imported(SAMPLES[sample], "--list", "Checks", name=f"controls.{sample}")) == (3, 0, 0)
    assert titled("checks", "Policies").values["progress"] == 25


@pytest.mark.parametrize("repeated", ["table-row", "table-cell"])
def test_an_open_document_that_repeats_too_much_is_refused(repeated):
    attribute = "rows" if repeated == "table-row" else "columns"
    times = f'<table:{repeated} table:number-{attribute}-repeated="999999999" '
    start = "<table:table-row " if repeated == "table-row" else "<table:table-cell office:"
    with pytest.raises(UnreadableFile, match="An import may hold"):
        read(rewritten(SAMPLES["ods"], {start: times + start.partition(" ")[2]}))


@settings(max_examples=60)
@given(st.sampled_from(["xls", "ods", "strict"]), st.integers(8, 7000), st.binary(min_size=1, max_size=4))
def test_a_damaged_workbook_is_read_or_refused(sample, at, noise):
    content = SAMPLES[sample]
    with suppress(UnreadableFile):
        sheets = read(content[:at] + noise + content[at + len(noise) :])
        assert all(
            isinstance(cell, str) for sheet in sheets for _number, cells in sheet.rows for cell in cells
        )


def test_a_row_of_units_may_have_a_dash_for_none(db):
    assert counts(imported("Check,Clause,Cost\n,-,$\nLocks,4,12\n", "--list", "Checks")) == (1, 0, 0)
