"""Text to numbers: decimal points and commas, grouped thousands and percent signs."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.stats.sample import Floats, Mask
from reportgen.tools import limits

from .column import Column, Converted, Fault, like
from .dates import to_dates
from .durations import DURATION_LIKE
from .printed import LIST_LIKE

NUMBER_LIKE = r"^[+−-]?((0|[1-9]\d*)([\pZ.,'’]\d{3})*([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?\pZ?%?$"
_CURRENCIES = "$€£¥₹"
WITH_UNIT = rf"^(-?[{_CURRENCIES}] ?[\d.,]+|-?[\d.,]+( ?[{_CURRENCIES}]|\pZ[\pL°][^\d\s]*))$"
_CODES_FOR_NONE = (-9999, -999, -99, -9, 999, 9999, 99999)
_FEWEST_TO_SHOW_A_RANGE = 10
_TWO_WAYS = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"


def _written_with(decimal: str) -> str:
    group = "," if decimal == "." else r"\."
    whole = rf"(\d+|[1-9]\d{{0,2}}({group}\d{{3}})+|[1-9]\d{{0,2}}([ '’]\d{{3}})+)"
    return rf"^[+-]?({whole}(\{decimal}\d*)?|\{decimal}\d+)([eE][+-]?\d{{1,3}})?$"


def decimal_marks(texts: pa.Array) -> set[str]:
    """The decimal marks of the cells that can be read in only one way."""
    point, comma = like(texts, _written_with(".")), like(texts, _written_with(","))
    return {mark for mark, only in ((".", point & ~comma), (",", comma & ~point)) if only.any()}


def to_numbers(column: Column) -> Converted[np.float64]:
    """The number of each distinct cell, correctly rounded; NaN where it has none."""
    values = np.full(len(column.distinct), np.nan)
    present = ~column.no_quantity
    plain = present & column.like(r"^-?\d+(\.\d+)?([eE][+-]?\d{1,2})?$")
    plain &= column.from_number | ~column.like(_TWO_WAYS)
    values[plain] = column.distinct.filter(plain).cast(pa.float64())

    rest = present & ~plain
    two_ways = np.zeros_like(rest)
    if rest.any():
        has_point = bool(column.like_among(plain & ~column.from_number, r"\.").any())
        values[rest], two_ways[rest] = _spelled_numbers(column, column.distinct.filter(rest), has_point)

    unread = present & ~np.isfinite(values) & ~two_ways & ~column.spreadsheet_errors.cells
    limit = column.like_among(unread, r"^[<>≤≥]")
    percent = column.like_among(~plain, "%$")
    faults = [
        Fault(
            two_ways,
            "could hold a decimal mark or a thousands separator",
            'Give the decimal mark under the cohort: `format.decimal: "."` or `format.decimal: ","`.',
        ),
        Fault(
            limit,
            "is a limit, not a number",
            "Put in the number that the model used, or list the text under the cohort's `format.missing`.",
        ),
        Fault(unread & ~limit, *_no_number(column, unread, np.isfinite(values))),
        Fault(
            np.isfinite(values) & (np.abs(values) > limits.NUMBER),
            "is too large to compute with",
            "Correct the cell. If it stands for no value, list it under the cohort's `format.missing`.",
        ),
        Fault(
            percent.any() & ~percent & (np.abs(values) > 0) & ~(column.from_number & (np.abs(values) <= 1)),
            "has no percent sign, but other cells of the column have one",
            "Write every cell of the column in the same way.",
        ),
    ]
    return Converted(values, faults)


def stray_codes(values: Floats) -> list[int]:
    """Numbers such as 999 that lie further from the rest than those spread, or are alone in being negative."""
    extremes = np.fmin.reduce(values, initial=0), np.fmax.reduce(values, initial=0)
    if not np.isin(extremes, _CODES_FOR_NONE).any():
        return []
    rest = values[~np.isnan(values) & ~np.isin(values, _CODES_FOR_NONE)]
    if len(rest) < _FEWEST_TO_SHOW_A_RANGE:
        return []
    low, high = rest.min(), rest.max()
    return [
        code
        for code in _CODES_FOR_NONE
        if (code < 0 <= low or max(low - code, code - high) > high - low) and code in values
    ]


def _no_number(column: Column, unread: Mask, read: Mask) -> tuple[str, str]:
    """The message and the remedy. Where no cell is a number, the fault is the column's and not a cell's."""
    if read.any() or unread.sum() < 2:
        remedy = "Correct the cell. If it stands for no value, list it under the cohort's `format.missing`."
        return "is not a number", remedy
    if column.like(LIST_LIKE)[unread].all():
        return "is a list, not a number", f'Name one item, counting from 0, as in `"{column.header}[1]"`.'
    if column.like(DURATION_LIKE)[unread].all():
        return "is a duration, not a number", "Only an outcome's `time` can be a duration. Name a column of numbers."
    if column.like(WITH_UNIT)[unread].all():
        return "has a unit, like every cell of the column", "Export the column as plain numbers, all in one unit."
    if not to_dates(column).faults[0].cells[unread].any():
        remedy = "If it is the end of follow-up, name the column with its beginning as the outcome's `start`."
        return "is a date, not a number", f"{remedy} Otherwise name a column of numbers."
    remedy = "Name a column of numbers. If this one holds a model's classes, give the model `kind: label`."
    return "is not a number, nor is any other cell of the column", remedy


def _spelled_numbers(column: Column, texts: pa.Array, has_point: bool) -> tuple[pa.Array, pa.Array]:
    """The values of cells that are not plain numbers, and which of them can be read in two ways."""
    texts = pc.utf8_normalize(texts, "NFKC") if like(texts, "[０-９]").any() else texts
    if len(signs := [sign for sign in _CURRENCIES if like(texts, f"[{sign}]").any()]) == 1:
        texts = pc.replace_substring_regex(texts, rf"^(-?)[{signs[0]}]\pZ?|\pZ?[{signs[0]}]$", r"\1")
    percent = like(texts, "%$")
    for pattern, replacement in (
        (r"[\x{a0}\x{2009}\x{202f}]", " "),
        ("^−", "-"),
        (r"^\+| ?%$", ""),
        ("(?i)^true$", "1"),
        ("(?i)^false$", "0"),
    ):
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    point, comma = like(texts, _written_with(".")), like(texts, _written_with(","))
    two_ways = like(texts, _TWO_WAYS)
    marks = decimal_marks(texts) | ({"."} if has_point else set())
    if mark := column.origin.format.decimal or _settled_mark(marks, texts.filter(two_ways), column):
        point &= ~two_ways | (mark == ".")
        two_ways[:] = False

    without_groups = pc.if_else(
        point,
        pc.replace_substring_regex(texts, "[, '’]", ""),
        pc.replace_substring(pc.replace_substring_regex(texts, "[. '’]", ""), ",", "."),
    )
    readable = (point | comma) & ~two_ways & ~(percent & like(texts, "[eE]"))
    # Moving the exponent keeps 7% exactly 0.07, which a division would not.
    scaled = pc.binary_join_element_wise(without_groups, pc.if_else(percent, "e-2", ""), "")
    return pc.if_else(readable, scaled, None).cast(pa.float64()), two_ways


def _settled_mark(marks: set[str], doubtful: pa.Array, column: Column) -> str | None:
    """The column's own decimal mark, or else the file's if the doubtful cells hold no other."""
    if marks:
        return next(iter(marks)) if len(marks) == 1 else None
    usual = column.origin.decimal
    return usual if usual and like(doubtful, rf"\{usual}").all() else None
