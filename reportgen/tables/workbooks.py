"""Excel and OpenDocument workbooks."""

import io
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from reportgen.errors import InputError, Problem, listing, suggestion
from reportgen.spec import TableFormat
from reportgen.stats.sample import Mask
from reportgen.tools.codes import fold_header

from .archives import counts_from_1904, unsaved_formulas
from .column import DAY_ZERO_1900, DAY_ZERO_1904, UNREADABLE, Origin, as_text, like
from .grid import HEAD_ROWS, Body, header_place, is_filled, names_found
from .numbers import NUMBER_LIKE
from .refusals import Ambiguity, check_size, no_rows


@dataclass(frozen=True)
class _Candidate:
    sheet: CalamineSheet
    names_found: int
    has_numbers: bool


def read_workbook(raw: bytes, name: str, format: TableFormat, expected: Collection[str]) -> tuple[Body, str]:
    """The cells of one sheet, and in words how it was read."""
    unsaved = unsaved_formulas(raw, name) if raw.startswith(b"PK") else {}
    with CalamineWorkbook.from_filelike(io.BytesIO(raw)) as book:
        sheet = _named(book, format.sheet, name) if format.sheet else _only_plausible(book, expected, name)
    check_size(name, rows=sheet.total_height, columns=sheet.total_width)
    rows: list[list[object]] = list(map(list, sheet.to_python(skip_empty_area=False, preserve_errors=True)))
    for row, column in unsaved.get(sheet.name, ()):
        if row < len(rows) and column < len(rows[row]):
            rows[row][column] = UNREADABLE
    for (top, left), (bottom, _) in _merged_ranges(sheet):
        for cells in rows[top + 1 : bottom + 1]:
            if left < len(cells):
                cells[left] = rows[top][left]

    top = next((place for place, row in enumerate(rows) if is_filled(map(_text, row))), len(rows))
    head = [list(map(_text, row)) for row in rows[top : top + HEAD_ROWS]]
    header_row = format.header_row or (top + header_place(head, expected) + 1 if head else 0)
    if header_row >= len(rows) or not head:
        raise no_rows(name)
    texts, typed = zip(*map(_as_column, zip(*rows[header_row:], strict=True)), strict=True)
    day_zero = DAY_ZERO_1904 if counts_from_1904(raw) else DAY_ZERO_1900
    body = Body(
        headers=list(map(_text, rows[header_row - 1])),
        cells=texts,
        origin=Origin(name, format, np.arange(header_row, len(rows)) + 1, day_zero=day_zero),
        typed=typed,
    )
    return body, f"sheet {sheet.name!r}, with the header in row {header_row}"


def _as_column(cells: Sequence[object]) -> tuple[pa.ChunkedArray, Mask]:
    """The cells as text, and which of them were numbers."""
    values = np.fromiter(cells, object, len(cells))
    typed = np.fromiter(map(type, cells), object, len(cells)) == float  # noqa: E721
    numbers = as_text(pa.chunked_array([values[typed].astype(float)]))
    texts = pa.chunked_array([*numbers.chunks, list(map(_text, values[~typed]))], pa.string())
    return texts.take(np.argsort(np.argsort(~typed, kind="stable"))), typed


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return cell.value if isinstance(cell, CellError) else str(cell)


def _load(book: CalamineWorkbook, sheet: str) -> CalamineSheet:
    try:
        return book.get_sheet_by_name(sheet, load_merged_cells=True)
    except MergedCellsNotSupported:
        return book.get_sheet_by_name(sheet, load_merged_cells=False)


def _merged_ranges(sheet: CalamineSheet) -> list[tuple[tuple[int, int], tuple[int, int]]]:
    try:
        return sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        return []


def _named(book: CalamineWorkbook, wanted: str, name: str) -> CalamineSheet:
    for sheet in book.sheet_names:
        if fold_header(sheet) == fold_header(wanted):
            return _load(book, sheet)
    raise InputError(Problem(f"no sheet is named {wanted!r}", suggestion(wanted, book.sheet_names), name))


def _only_plausible(book: CalamineWorkbook, expected: Collection[str], name: str) -> CalamineSheet:
    """Passes over notes and code books, but never chooses between two sheets of cases."""
    candidates = list(_candidates(book, expected))
    if not candidates:
        raise no_rows(name)
    best = max(candidate.names_found for candidate in candidates)
    plausible = [one for one in candidates if one.names_found >= min(best, max(2, best / 2))]
    if not best:
        plausible = [one for one in plausible if one.has_numbers and one.sheet.width > 1] or plausible
    if len(plausible) > 1:
        sheets = [one.sheet.name for one in plausible]
        remedy = f"Name it under the cohort, as in `format: {{sheet: {sheets[0]}}}`."
        problem = Problem(f"the table could be in any of the sheets {listing(sheets)}", remedy, name)
        raise Ambiguity(problem, "Which sheet holds the cases?", "sheet", {sheet: sheet for sheet in sheets})
    return plausible[0].sheet


def _candidates(book: CalamineWorkbook, expected: Collection[str]) -> Iterator[_Candidate]:
    for about in book.sheets_metadata:
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible:
            sheet = _load(book, about.name)
            if sheet.height > 1:
                rows = [list(map(_text, row)) for row in sheet.to_python(nrows=HEAD_ROWS)]
                has_numbers = like(pa.array([cell for row in rows for cell in row]), NUMBER_LIKE).any()
                yield _Candidate(sheet, max(names_found(rows, expected)), bool(has_numbers))
