"""Finds the table in a grid of cells: its header under any title, and its rows above any footer."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.stats.sample import Mask
from reportgen.tools.codes import NO_QUANTITY, fold_header, tidy

from .column import ROW_NAMES, Column, Origin, like
from .numbers import NUMBER_LIKE, decimal_marks
from .refusals import Ambiguity, no_rows
from .table import Table

HEAD_ROWS = 100
"""How far down a header is looked for."""
FOOTER_ROWS = 10
_ROWS_COMPARED = 20
_BLANK = r"^[\s\pZ=_-]*$"  # a ruled line counts as an empty row
_DIGITS = re.compile(r"[0-9.,:/-]*")
_SUMMARY = re.compile(
    r"(?i)((grand |sub)?totals?|sum|mean|average|median|count|summe|gesamt|mittelwert|moyenne|totale?|totaal)"
    r"( ?\(.*\))?:?"
)


@dataclass(frozen=True)
class Body:
    """The cells below a header, column by column."""

    headers: Sequence[str]
    cells: Sequence[pa.ChunkedArray]
    origin: Origin
    typed: Sequence[Mask] = ()


def is_filled(cells: Iterable[str]) -> bool:
    return any(cell.strip() for cell in cells)


def names_found(rows: Iterable[Sequence[str]], expected: Collection[str]) -> list[int]:
    """How many of the expected names each row holds."""
    names = set(map(fold_header, expected))
    # Most cells are numbers, which folding would leave as they are.
    keys = ({cell if _DIGITS.fullmatch(cell) else fold_header(cell) for cell in row} for row in rows)
    return [len(names & of_row) for of_row in keys]


def names_all(row: Sequence[str], expected: Collection[str]) -> bool:
    """No row below can then do better, and to look at them would be most of the work on a small file."""
    return set() < set(map(fold_header, expected)) <= set(map(fold_header, row))


def header_place(rows: Sequence[Sequence[str]], expected: Collection[str]) -> int:
    """The row with most of the expected names, or else the first that fills most of the table's width."""
    if names_all(rows[0], expected):
        return 0
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    found = names_found(rows, expected)
    if max(found):
        return max(range(len(rows)), key=lambda place: (found[place], filled[place]))
    return next(place for place, count in enumerate(filled) if count > 0.7 * max(filled))


def left_out(rows: int) -> str:
    return f"; {rows:,} left out as units, totals or notes" if rows else ""


def to_table(body: Body, reading: str, sha256: str) -> Table:
    origin, declared = body.origin, body.origin.format
    blank = _blank_rows(body)
    inside = (origin.lines >= (declared.first_row or 0)) & (origin.lines <= (declared.last_row or np.inf))
    keep = inside & ~blank
    if not keep.any():
        raise no_rows(origin.name)
    if not declared.first_row:
        _refuse_units(body, keep)
    if not declared.last_row:
        _refuse_footer(body, keep)
    reading += left_out(int((~inside & ~blank).sum()))

    cells = body.cells if keep.all() else [column.filter(keep) for column in body.cells]
    origin = replace(origin, lines=origin.lines[keep], decimal=_decimal_mark(cells, origin))
    headers = list(map(tidy, body.headers))
    if not headers[0] and any(headers) and not like(cells[0], _BLANK).any():
        headers[0] = ROW_NAMES
    columns = [
        Column(header, cells[place], origin, body.typed[place][keep] if body.typed else None)
        for place, header in enumerate(headers)
    ]
    return Table.of(columns, reading, sha256, int(blank[: np.flatnonzero(keep)[-1]].sum()))


def _blank_rows(body: Body) -> Mask:
    blank = np.ones(len(body.origin.lines), dtype=bool)
    for column in body.cells:
        blank[blank] = like(column.filter(blank), _BLANK)
        if not blank.any():
            break
    return blank


def _decimal_mark(cells: Sequence[pa.ChunkedArray], origin: Origin) -> str | None:
    sample = pa.chunked_array([chunk for column in cells for chunk in column[:HEAD_ROWS].chunks], pa.string())
    marks = decimal_marks(sample.combine_chunks())
    return origin.decimal if not marks else marks.pop() if len(marks) == 1 else None


def _refuse_units(body: Body, keep: Mask) -> None:
    """A first row without a number, and with words where the rows below have numbers."""
    top = np.flatnonzero(keep)[:_ROWS_COMPARED]
    cells = [column[top[0]].as_py().strip().lower() for column in body.cells]
    if len(top) < 3 or like(pa.array(cells), NUMBER_LIKE).any():
        return
    worded = [column for column, cell in zip(body.cells, cells, strict=True) if cell not in NO_QUANTITY]
    above_numbers = sum(like(column.take(top[1:]), NUMBER_LIKE).mean() > 0.5 for column in worded)
    if above_numbers > 1 or (above_numbers == len(worded) == 1 and len(cells) > 3):
        line, unit = int(body.origin.lines[top[0]]), body.origin.unit
        remedy = f"Give the cohort `format: {{first_row: {line + 1}}}`, or {line} if it is a case."
        problem = body.origin.problem("this looks like units or descriptions, not a case", remedy, line)
        choices = {"units or descriptions": str(line + 1), "a case": str(line)}
        raise Ambiguity(problem, f"What is in {unit} {line}?", "first_row", choices)


def _refuse_footer(body: Body, keep: Mask) -> None:
    """A row of totals would pass for a patient, and a note for one with missing values."""
    places = np.flatnonzero(keep)
    width = sum(bool(header.strip()) for header in body.headers)
    for order in range(max(1, len(places) - FOOTER_ROWS), len(places)):
        place = int(places[order])
        row = [(column, text) for column in body.cells if (text := column[place].as_py().strip())]
        column, first = row[0]
        set_apart = place - places[order - 1] > 1 and order >= len(places) - 3
        is_note = len(row) == 1 and width > 2 and (set_apart or first.count(" ") > 1)
        is_summary = _SUMMARY.fullmatch(first)
        if (is_note or is_summary) and np.sum(pc.equal(pc.utf8_trim_whitespace(column), first)) == 1:
            before, line, last = body.origin.lines[[places[order - 1], place, places[-1]]].tolist()
            raise _footer_doubt(body.origin, line, before, last)


def _footer_doubt(origin: Origin, line: int, before: int, last: int) -> Ambiguity:
    remedy = (
        f"Give the last {origin.unit} of data under the cohort: `format: {{last_row: {before}}}`, "
        f"or {last} if every row is a case."
    )
    problem = origin.problem("this looks like totals or a note, not a case", remedy, line)
    question = f"What is in {origin.unit} {line}" + (" and below?" if line < last else "?")
    return Ambiguity(problem, question, "last_row", {"totals or notes": str(before), "cases": str(last)})
