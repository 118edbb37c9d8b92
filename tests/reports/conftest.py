from pathlib import Path

import pytest
from docx import Document
from docx.table import Table
from openpyxl import load_workbook

from tests.support.register import run_command


class Pack:
    """By the heading above it, each table; and all of the text."""

    def __init__(self, path):
        self.path, self.document, self.tables, lines = path, Document(path), {}, []
        heading = ""
        for part in self.document.iter_inner_content():
            if isinstance(part, Table):
                rows = [[cell.text for cell in row.cells] for row in part.rows]
                self.tables[heading] = rows
                lines += map("|".join, rows)
            else:
                lines.append(part.text)
                if (part._p.style or "").startswith("Heading"):
                    heading = part.text
        self.text = "\n".join(lines)

    @property
    def figures(self):
        return {label: values for _section, label, *values in next(iter(self.tables.values()))[1:]}

    def rows(self, title):
        (found,) = (rows for heading, rows in self.tables.items() if heading.startswith(title))
        return {reference: cells for reference, *cells in found[1:]}


@pytest.fixture
def pack(db):
    def made(*flags, username="ciso"):
        run_command("report", "management-review", "pack.docx", "--as", username, *flags)
        return Pack(Path("pack.docx"))

    return made


@pytest.fixture
def soa(db):
    def made(*flags, username="ciso"):
        """The summary's lines by their labels, and the requirements by their numbers."""
        run_command("report", "soa", "soa.xlsx", "--as", username, *flags)
        summary, listing = load_workbook("soa.xlsx")
        header, *rows = listing.values
        return dict(summary.values), {row[0]: dict(zip(header, row, strict=True)) for row in rows}

    return made
