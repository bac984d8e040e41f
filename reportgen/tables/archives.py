"""Packed files, which are measured before they are unpacked into memory."""

import gzip
import io
import re
from pathlib import PurePosixPath
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

from reportgen.errors import InputError, Problem
from reportgen.tools import limits

from .refusals import check_size

_BLOCK_BYTES = 1 << 22
_BYTES_A_SHEET_CELL = 32
_FILLED_CELL = rb'<c r="%s%s"[^>/]*>'
_UNSAVED_FORMULA = re.compile(
    rb'<c r="([A-Z]+)(\d+)"(?![^>]*t="str")[^>/]*><f[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)

_BOOK_MEMBERS = ("workbook.xml", "content.xml")
_XML_1904 = re.compile(rb'<[\w:]*workbookPr [^>]*date1904="(1|true)"|<table:null-date [^>]*"1904-01-01"')
# BIFF's Date1904 record set to 1, and the CalcPrecision record that follows it.
_XLS_1904 = bytes.fromhex("2200 0200 0100 0e00 0200")


def gunzip(packed: bytes, name: str) -> bytes:
    with gzip.open(io.BytesIO(packed)) as stream:
        while stream.read(_BLOCK_BYTES):
            check_size(name, size=stream.tell())
    return gzip.decompress(packed)


def unsaved_formulas(workbook: bytes, name: str) -> dict[str, list[tuple[int, int]]]:
    """By sheet, the row and column of formulas that have no result: calamine would give them as blanks.

    Refuses a workbook that is too large when unpacked.
    """
    with ZipFile(io.BytesIO(workbook)) as archive:
        check_size(name, size=sum(member.file_size for member in archive.infolist()))
        if damaged := archive.testzip():
            raise BadZipFile(f"{damaged} is damaged")
        found = {}
        for sheet, member in _xlsx_sheets(archive).items():
            xml = archive.read(member)
            _check_extent(xml, sheet, name)
            cells = _UNSAVED_FORMULA.findall(xml) if b"</f>" in xml else []
            found[sheet] = [(int(row) - 1, _column_number(letters) - 1) for letters, row in cells]
        return found


def counts_from_1904(workbook: bytes) -> bool:
    """Calamine allows for this in date cells, but does not tell it for bare day numbers."""
    if not workbook.startswith(b"PK"):
        return _XLS_1904 in workbook
    with ZipFile(io.BytesIO(workbook)) as archive:
        members = [member for member in archive.namelist() if PurePosixPath(member).name in _BOOK_MEMBERS]
        return any(_XML_1904.search(archive.read(member)) for member in members)


def _xlsx_sheets(archive: ZipFile) -> dict[str, str]:
    members = {PurePosixPath(member).name: member for member in archive.namelist()}
    if not {"workbook.xml", "workbook.xml.rels"} <= members.keys():
        return {}
    links = ElementTree.fromstring(archive.read(members["workbook.xml.rels"]))
    targets = {link.get("Id"): PurePosixPath(link.get("Target", "")).name for link in links}
    sheets = ElementTree.fromstring(archive.read(members["workbook.xml"])).iterfind(".//{*}sheet")
    return {
        sheet.get("name", ""): member
        for sheet in sheets
        for key, link in sheet.items()
        if key.endswith("}id") and (member := members.get(targets.get(link, "")))
    }


def _check_extent(xml: bytes, sheet: str, name: str) -> None:
    """One stray cell far from the table would make calamine fill all the space between."""
    last = max(set(re.findall(_FILLED_CELL % (rb"([A-Z]+)", rb"\d+"), xml)), key=_column_number, default=b"A")
    most_rows = limits.TABLE_BYTES // (_column_number(last) * _BYTES_A_SHEET_CELL)
    far_rows = re.findall(_FILLED_CELL % (rb"[A-Z]+", rb"(\d{%d,})" % len(str(most_rows))), xml)
    if (row := max(map(int, set(far_rows)), default=0)) > most_rows:
        message = f"sheet {sheet!r} reaches to column {last.decode()} and row {row:,}, which is too large"
        raise InputError(Problem(message, "Delete stray cells far from the table, or save it as CSV.", name))


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
