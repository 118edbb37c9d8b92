"""A file's bytes as sheets. What it is comes from its content, whatever its name says."""

from codecs import BOM_UTF8
from collections.abc import Callable
from io import BytesIO
from zipfile import BadZipFile, ZipFile

from django.utils.translation import gettext as _

from assistant.exchange.delimited import read_delimited
from assistant.exchange.limits import Allowance, check_bytes
from assistant.exchange.tables import Sheet, UnreadableFile
from assistant.exchange.workbook import read_workbook

_ZIP, _OFFICE_97 = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_MARKUP = (b"<?xml", b"<!doctype", b"<html", b"<table", b"<meta")


def read_sheets(
    file: str, content: bytes, allowance: Allowance, on_rows: Callable[[int, int], None]
) -> list[Sheet]:
    if not content.removeprefix(BOM_UTF8).strip():
        raise UnreadableFile(file, _("The file is empty."))
    if other := _other_format(file, content):
        raise UnreadableFile(file, _("This is {what}. Save it as XLSX or CSV.").format(what=other))
    if content.startswith(_ZIP):
        return read_workbook(file, content, allowance, on_rows)
    return [read_delimited(file, content, allowance)]


def _other_format(file: str, content: bytes) -> str | None:
    if content.startswith(_ZIP):
        return _other_archive(file, content)
    if content.startswith(_OFFICE_97):
        if "EncryptedPackage".encode("utf-16-le") in content:
            return _("a workbook that is protected by a password, which must be removed")
        return _("an Excel 97-2003 workbook (.xls), or another old or protected Office file")
    if content.startswith(b"%PDF"):
        return _("a PDF document")
    if content.startswith(b"\x1f\x8b"):
        return _("a compressed archive")
    if content[:200].removeprefix(BOM_UTF8).lstrip().lower().startswith(_MARKUP):
        return _("an HTML or XML document")
    return None


def _other_archive(file: str, content: bytes) -> str | None:
    try:
        parts = ZipFile(BytesIO(content)).infolist()
    except (BadZipFile, ValueError, NotImplementedError):
        return _("a damaged or incomplete workbook")
    # zipfile never unpacks more than the size that a part declares.
    check_bytes(file, sum(part.file_size for part in parts))
    names = {part.filename for part in parts}
    if "xl/workbook.xml" in names:
        return None
    others = {
        "content.xml": _("an OpenDocument file (.ods)"),
        "xl/workbook.bin": _("a binary Excel workbook (.xlsb)"),
        "word/document.xml": _("a Word document"),
        "Index/Document.iwa": _("an Apple Numbers file"),
    }
    return next((what for name, what in others.items() if name in names), _("a compressed archive"))
