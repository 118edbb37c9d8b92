from django.http import HttpResponse
from django.utils.http import content_disposition_header

from assistant.exchange.writing import CONTENT_TYPES
from assistant.register.lists import List


def spreadsheet(content: bytes, list_: List, file_format: str) -> HttpResponse:
    disposition = content_disposition_header(True, f"{list_.name}.{file_format}")
    return HttpResponse(content, CONTENT_TYPES[file_format], headers={"Content-Disposition": disposition})
