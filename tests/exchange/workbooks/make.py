"""Writes the samples beside it, with LibreOffice: one workbook, as it saves each format."""

import subprocess
from datetime import date, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from openpyxl import Workbook
from openpyxl.comments import Comment

ROWS = [
    [],
    [None, "Clause", "Control", "Team", "Due", "Progress", "Cost", "Done", "Score", "Seen", "Code"],
    [
        None,
        5.1,
        "Policies",
        "IT",
        date(2027, 2, 1),
        0.25,
        1200.5,
        True,
        "=2*3",
        datetime(2027, 1, 2, 9, 30),
        7,
    ],
    [None, 5.1, "Usage  é\nrules", None, date(2027, 3, 4), 1, -3, False, "=1/0", None, 1234],
    [None, 1.234, "Twice", "Twice", None, 0.125, 1234567, None, 1234, None, "=1+1"],
]
FORMATS = {"B4": "0.00", "F3": "0%", "F4": "0%", "F5": "0.0%", "K3": "000", "I5": "#,##0"}
FORMATS |= {"G3": "[$£-809]#,##0.00", "G4": "[$£-809]#,##0.00", "G5": "#,##0.00 [$€-40C]"}

if __name__ == "__main__":
    book = Workbook()
    sheet = book.active
    sheet.title = "Controls"
    for row in ROWS:
        sheet.append(row)
    for place, number_format in FORMATS.items():
        sheet[place].number_format = number_format
    sheet["K5"].data_type, sheet["C3"].comment = "s", Comment("Not a cell's text", "")
    sheet.merge_cells("D3:D4")
    book.create_sheet("Old").append(["Title"])
    book["Old"].sheet_state = "hidden"
    with TemporaryDirectory() as folder:
        book.save(source := f"{folder}/controls.xlsx")
        for suffix in ("xlsx", "xls", "ods"):
            convert = [
                "soffice",
                "--headless",
                "--convert-to",
                suffix,
                "--outdir",
                Path(__file__).parent,
                source,
            ]
            subprocess.run(convert, check=True)
