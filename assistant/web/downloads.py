from django.http import HttpResponse
from django.utils.http import content_disposition_header

from assistant.exchange.export import export_list
from assistant.exchange.writing import CONTENT_TYPES
from assistant.query.computed import computed_columns
from assistant.query.selection import Selection
from assistant.register.lists import List


def exported(selection: Selection, file_format: str) -> bytes:
    """Every column, and then what the query computes for each record. Raises CellTooLong."""
    records = selection.records
    added = {
        each.label: [each.cell(stored) for stored in records.values_list(each.expression, flat=True)]
        for each in computed_columns(selection)
    }
    return export_list(selection.person, selection.list, records, file_format, added)


def spreadsheet(content: bytes, list_: List, file_format: str) -> HttpResponse:
    disposition = content_disposition_header(True, f"{list_.name}.{file_format}")
    return HttpResponse(content, CONTENT_TYPES[file_format], headers={"Content-Disposition": disposition})
