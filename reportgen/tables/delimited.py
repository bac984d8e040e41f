"""CSV and its relatives."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.csv

from reportgen.errors import InputError, Problem
from reportgen.spec import TableFormat
from reportgen.tools import limits
from reportgen.tools.files import decode

from .column import Origin, like
from .grid import FOOTER_ROWS, HEAD_ROWS, Body, header_place, is_filled, left_out, names_all, names_found
from .refusals import Ambiguity, check_size, no_rows

_SEPARATORS = {"tab": "\t", "space": " "}
_SEPARATED_BY = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
_SPACED_HEADER = re.compile(r'"[^"\n]*"( "[^"\n]*")+\n')
_SNIFFED = ",;\t|"
_SNIFFED_BYTES = 20_000
_BLOCK_BYTES = 1 << 24

Record = tuple[int, list[str]]


def read_delimited(raw: bytes, name: str, format: TableFormat, expected: Collection[str]) -> tuple[Body, str]:
    """The cells of a text file, and in words how it was read."""
    data, encoding = _as_utf8(raw, name, format.encoding)
    line_count = data.count(b"\n") + (not data.endswith(b"\n"))
    check_size(name, rows=line_count)
    separator = _SEPARATORS.get(format.separator or "", format.separator) or _sniff(data, expected)

    head = list(islice(_records(data, separator, name, format.header_row or 1), HEAD_ROWS))
    head = [record for record in head if is_filled(record[1])]
    if not head:
        raise no_rows(name)
    place = 0 if format.header_row else header_place([cells for _, cells in head], expected)
    (header_line, headers), below = head[place], head[place + 1 :]
    if not below:
        raise no_rows(name)
    below_header = header_line + 1 + "".join(headers).count("\n")
    first = max(format.first_row or 0, below_header)
    last = min(format.last_row or line_count, line_count)
    if first > last:
        raise no_rows(name)
    top = [cells for line, cells in below if first <= line <= last]
    if format.row_names or _written_by_r(headers, top, next(_lines(data, below[0][0])), separator):
        headers = ["", *headers]
    width = _width(headers, top)
    check_size(name, rows=line_count, columns=width)

    cells = _parse(data, first, format.last_row, separator, width)
    lines = np.arange(first, last + 1)
    if cells is None or len(cells) != len(lines):
        lines = np.fromiter(_checked_lines(data, separator, name, first, last, width), dtype=np.intp)
    if cells is None or len(cells) != len(lines):
        raise InputError(Problem("the rows cannot be told apart", "Save the table again as CSV.", name))
    assumed = not format.encoding and not encoding.startswith(("ASCII", "UTF"))
    origin = Origin(name, format, lines, "line", None if separator == ";" else ".", assumed)
    _refuse_surplus(cells, len(headers), origin)
    reading = f"{encoding} text separated by {_SEPARATED_BY[separator]}, with the header on line {header_line}"
    outside = (
        chain(_lines(data, below_header, first - 1), _lines(data, last + 1))
        if format.first_row or format.last_row
        else ()
    )
    reading += left_out(sum(is_filled(line.split(separator)) for line in outside))
    return Body(headers[:width], cells.columns[: len(headers)], origin), reading


def _as_utf8(raw: bytes, name: str, declared: str | None) -> tuple[bytes, str]:
    try:
        # The start of a large file is enough to tell ASCII text from other bytes below 128.
        telling = raw[:_SNIFFED_BYTES] if raw.isascii() and b"\0" not in raw else raw
        text, encoding = (raw.decode(declared), declared) if declared else decode(telling, name)
        data = (
            (raw if encoding in ("ascii", "utf-8") else text.encode())
            .removeprefix("\ufeff".encode())
            .removesuffix(b"\x1a")
        )
    except (InputError, LookupError, UnicodeError) as error:
        message = error.problems[0].message if isinstance(error, InputError) else f"the text cannot be read ({error})"
        remedy = "Save it as CSV UTF-8, or give its encoding, such as cp1251, as `format.encoding`."
        raise InputError(Problem(message, remedy, name)) from None
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data, encoding.upper().removesuffix("-SIG")


def _sniff(data: bytes, expected: Collection[str]) -> str:
    """The sniffer's choice among the separators that bring out most of the expected names."""
    sample = data[:_SNIFFED_BYTES].decode(errors="ignore").replace("\0", "")
    if _SPACED_HEADER.match(sample):
        return " "
    first_line = sample.partition("\n")[0]
    searched = first_line if names_all(re.split(f'[{_SNIFFED}"]', first_line), expected) else sample
    splits = [re.split(f'[{mark}"\n]', searched) for mark in _SNIFFED]
    *counts, by_spaces = names_found([*splits, first_line.split(" ")], expected)
    found = dict(zip(_SNIFFED, counts, strict=True))
    if by_spaces > max(1, *found.values()) or (not expected and _is_spaced(sample)):
        return " "
    marks = [mark for mark, count in found.items() if count == max(found.values())]
    if len(marks) == 1:
        return marks[0]
    import clevercsv

    dialect = clevercsv.Sniffer().sniff(sample, delimiters=marks) if sample.strip() else None
    return (dialect and dialect.delimiter) or marks[0]


def _is_spaced(sample: str) -> bool:
    """Whether there is no other separator, and every row has as many words as the header, or a row name more."""
    header, *rows = (len(line.split(" ")) for line in sample.split("\n")[:-1] or [""])
    return not re.search("[,;\t|]", sample) and header > 1 and set(rows) in ({header}, {header + 1})


def _written_by_r(headers: list[str], rows: list[list[str]], first_line: str, separator: str) -> bool:
    """`write.table` starts each row with its own name, in quotes, and gives the header no cell for them."""
    if not rows or any(len(row) != len(headers) + 1 for row in rows) or not any(row[-1] for row in rows):
        return False
    names = [row[0] for row in rows]
    numbered = separator == " " and all(map(str.isdigit, names))
    return (first_line.startswith('"') or numbered) and len(set(names)) == len(names)


def _lines(data: bytes, first: int, last: int | None = None) -> Iterator[str]:
    return map(bytes.decode, islice(io.BytesIO(data), first - 1, last))


def _records(data: bytes, separator: str, name: str, first: int, last: int | None = None) -> Iterator[Record]:
    """Each row from line `first` on, with the line on which it starts."""
    # A cell may hold a whole report or an embedding. The limit is the module's, and cannot be set for one reader.
    csv.field_size_limit(max(csv.field_size_limit(), limits.TABLE_BYTES))
    reader, line = csv.reader(_lines(data, first, last), delimiter=separator, strict=True), first
    try:
        for cells in reader:
            yield line, cells
            line = first + reader.line_num
    except csv.Error as error:
        message = f"a cell's quotation marks do not pair up ({error})"
        remedy = 'Close the quotation mark. Inside a quoted cell, write " as "".'
        raise InputError(Problem(message, remedy, name, line)) from None


def _width(headers: list[str], rows: list[list[str]]) -> int:
    """The header's width, unless all rows agree on another that differs only by empty cells."""
    widths = [len(row) for row in rows]
    usual = max(widths, key=widths.count, default=len(headers))
    return len(headers) if is_filled(headers[usual:]) else usual


def _parse(data: bytes, first: int, last: int | None, separator: str, width: int) -> pa.Table | None:
    """All cells as text, or None if a row has another width."""
    start, end = (lines and sum(map(len, islice(io.BytesIO(data), lines))) for lines in (first - 1, last))
    names = [str(place) for place in range(width)]
    try:
        return pyarrow.csv.read_csv(
            pa.py_buffer(data)[start:end],
            pyarrow.csv.ReadOptions(column_names=names, block_size=_BLOCK_BYTES, use_threads=False),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=b'"' in data,
                ignore_empty_lines=False,
                invalid_row_handler=lambda row: "error" if row.text.replace(separator, "").strip() else "skip",
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None


def _checked_lines(data: bytes, separator: str, name: str, first: int, last: int, width: int) -> Iterator[int]:
    """The slow way to the lines of rows, for a file with line breaks in cells or rows of another width."""
    for line, cells in _records(data, separator, name, first, last):
        if len(cells) in (0, width):
            yield line
        elif is_filled(cells):
            remedy = (
                f"Give it one cell for each column, and quote any cell that holds {separator!r}. If notes "
                f"start here, give the cohort `format.last_row: {line - 1}`. If every row is wrong, "
                "give `format.separator` or `format.header_row`."
            )
            problem = Problem(f"the row should have {width} cells, but has {len(cells)}", remedy, name, line)
            if last - line < FOOTER_ROWS and all(len(row) < width for _, row in _records(data, separator, name, line)):
                raise Ambiguity(problem, f"What starts on line {line}?", "last_row", {"notes": str(line - 1)})
            raise InputError(problem)


def _refuse_surplus(cells: pa.Table, named: int, origin: Origin) -> None:
    for column in cells.columns[named:]:
        if (filled := like(column, r"\S")).any():
            remedy = (
                "Give every column a name, and quote any cell that holds the separator. If the names are on "
                "another line, give the cohort's `format.header_row`. If each row starts with a name of its own, as "
                "R writes them, give `format.row_names: true`."
            )
            message = f"the row has {cells.num_columns} cells, but the header has {named}"
            raise InputError(origin.problem(message, remedy, int(origin.lines[filled.argmax()])))
