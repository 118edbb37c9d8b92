"""A file's bytes as sheets. What it is comes from its content, whatever its name says."""

import zlib
from codecs import BOM_UTF8
from io import BytesIO
from zipfile import BadZipFile, ZipFile

from django.utils.translation import gettext as _

from assistant.exchange.delimited import read_delimited
from assistant.exchange.grids import OnRows, protected
from assistant.exchange.limits import Allowance, check_bytes
from assistant.exchange.old_workbook import read_old_workbook
from assistant.exchange.open_document import read_open_document
from assistant.exchange.tables import Sheet, UnreadableFile
from assistant.exchange.workbook import read_workbook

_ZIP, _OFFICE_97 = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_MARKUP = (b"<?xml", b"<!doctype", b"<html", b"<table", b"<meta")


def read_sheets(file: str, content: bytes, allowance: Allowance, on_rows: OnRows) -> list[Sheet]:
    if not content.removeprefix(BOM_UTF8).strip():
        raise UnreadableFile(file, _("The file is empty."))
    if other := _other_format(file, content):
        raise UnreadableFile(file, _("This is {what}. Save it as XLSX or CSV.").format(what=other))
    if content.startswith(_OFFICE_97):
        if "EncryptedPackage".encode("utf-16-le") in content:
            raise protected(file)
        return read_old_workbook(file, content, allowance, on_rows)
    if content.startswith(_ZIP):
        read = read_open_document if _is_open_document(ZipFile(BytesIO(content))) else read_workbook
        return read(file, content, allowance, on_rows)
    return [read_delimited(file, content, allowance)]


def _other_format(file: str, content: bytes) -> str | None:
    if content.startswith(_ZIP):
        return _other_archive(file, content)
    if content.startswith(b"%PDF"):
        return _("a PDF document")
    if content.startswith(b"\x1f\x8b"):
        return _("a compressed archive")
    if content[:200].removeprefix(BOM_UTF8).lstrip().lower().startswith(_MARKUP):
        return _("an HTML or XML document")
    return None


def _is_open_document(package: ZipFile) -> bool:
    return "mimetype" in package.namelist() and b"opendocument.spreadsheet" in package.read("mimetype")


def _other_archive(file: str, content: bytes) -> str | None:
    try:
        package = ZipFile(BytesIO(content))
        # zipfile never unpacks more than the size that a part declares.
        check_bytes(file, sum(part.file_size for part in package.infolist()))
        names = package.namelist()
        if "xl/workbook.xml" in names or _is_open_document(package):
            return None
    except (BadZipFile, ValueError, RuntimeError, EOFError, zlib.error):
        return _("a damaged or incomplete workbook")
    others = {
        "content.xml": _("an OpenDocument file that is no spreadsheet"),
        "xl/workbook.bin": _("a binary Excel workbook (.xlsb)"),
        "word/document.xml": _("a Word document"),
        "Index/Document.iwa": _("an Apple Numbers file"),
    }
    return next((what for name, what in others.items() if name in names), _("a compressed archive"))
