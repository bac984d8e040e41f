"""One whole column of a file, and what its distinct cells mean."""

from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Generic, Literal, TypeVar, cast

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from reportgen.errors import Problem
from reportgen.spec import TableFormat
from reportgen.stats.sample import Floats, Ints, Mask
from reportgen.tools import limits
from reportgen.tools.codes import NO_QUANTITY, NO_VALUE, fold, fold_header

from . import printed
from .labels import Labels

Value = TypeVar("Value", bound=np.generic)
Result = TypeVar("Result")
Unit = Literal["line", "row"]

SPREADSHEET_ERROR = r"^#(DIV/0!|VALUE!|REF!|NAME\?|NUM!|SPILL!|CALC!|ERROR!|#+)$"
UNREADABLE = "#ERROR!"
"""Stands in for a cell whose value cannot be had, so that it is refused where its column is used."""
ROW_NAMES = "row.names"
"""What a first column without a name is called, as in R."""
PADDED_ID = r"^0\d|[.,]0+$"
"""An id with zeros that one export keeps and another drops."""
DAY_ZERO_1900 = date(1899, 12, 30)
DAY_ZERO_1904 = date(1904, 1, 1)
# Bytes that are the same letters and signs in the Western, Central European, Baltic and Turkish code pages.
_ALIKE = r"\x00-\x7fÄÖÜäöüßÉéÓó\x{a0}°±µ×§–—‘’“”€"
_OPEN_TO_OTHER_READINGS = rf"[^{_ALIKE}]|^[^A-Za-z]*[ÄÖÜäöüßÉéÓó][^A-Za-z]*$"


@dataclass(frozen=True)
class Origin:
    """The file that rows came from."""

    name: str
    format: TableFormat
    lines: Ints
    unit: Unit = "row"
    decimal: str | None = "."
    """The decimal mark of the file as a whole, where that is plain."""
    encoding_assumed: bool = False
    """True for text of one byte a letter that does not say which letters."""
    day_zero: date | None = DAY_ZERO_1900
    """The day from which a spreadsheet counts."""
    files: tuple["Origin", ...] = ()
    """The files of which this is the stack."""

    def file_of(self, rows: Ints) -> tuple["Origin", Ints]:
        """The file that holds the first of these rows, and the lines of those that it holds."""
        start = 0
        for file in self.files if len(rows) else ():
            if rows.min() < start + len(file.lines):
                return file, self.lines[rows[rows < start + len(file.lines)]]
            start += len(file.lines)
        return self, self.lines[rows]

    def problem(self, message: str, remedy: str, line: int | None = None) -> Problem:
        return placed(self.name, self.unit, line, message, remedy)


def placed(name: str, unit: Unit, line: int | None, message: str, remedy: str) -> Problem:
    """A problem at a text file's line, or at the row of any other table."""
    if line and unit == "row":
        return Problem(message, remedy, f"{name}, row {line}")
    return Problem(message, remedy, name, line)


@dataclass(frozen=True)
class Fault:
    """Distinct cells that cannot be converted. The message follows the cell's text."""

    cells: Mask
    message: str
    remedy: str
    date_formats: dict[str, str] = field(default_factory=dict)
    """The forms between which the user must choose, by what they mean."""


@dataclass(frozen=True)
class Converted(Generic[Value]):
    values: NDArray[Value]
    faults: list[Fault]


@dataclass(frozen=True, eq=False)
class Column:
    header: str
    cells: pa.ChunkedArray
    origin: Origin
    typed: Mask | None = None
    """In a sheet, the rows whose text was written from a number, so that its dot is a decimal point."""
    labels: Labels = field(default_factory=Labels)
    absent_from: str = ""
    """In a stack of files, one that lacks this column."""
    _items: dict[int, "Column"] = field(default_factory=dict, init=False)
    _likes: dict[str, Mask] = field(default_factory=dict, init=False)
    _conversions: dict[object, object] = field(default_factory=dict, init=False)

    @cached_property
    def _encoded(self) -> pa.DictionaryArray:
        # A closing blank is what position -1, a row that a join left unmatched, reads.
        text = as_text(self.cells).fill_null("")
        written = pa.chunked_array([*text.chunks, pa.array([""], text.type)]).dictionary_encode().combine_chunks()
        bare = printed.unwrapped(pc.utf8_trim_whitespace(written.dictionary))
        return written if bare.equals(written.dictionary) else bare.dictionary_encode().take(written.indices)

    @property
    def distinct(self) -> pa.Array:
        return self._encoded.dictionary

    @cached_property
    def codes(self) -> NDArray[np.int32]:
        """For each row, its place in `distinct`."""
        return np.asarray(self._encoded.indices)

    @cached_property
    def texts(self) -> list[str]:
        return list(self.distinct.to_pylist())

    @cached_property
    def keys(self) -> list[str]:
        return [fold(text) for text in self.texts]

    @cached_property
    def from_number(self) -> Mask:
        """The distinct cells that the file holds as numbers."""
        numeric = pa.types.is_floating(self.cells.type) or pa.types.is_decimal(self.cells.type)
        found = np.full(len(self.distinct), numeric)
        if self.typed is not None:
            found[self.codes[:-1][self.typed]] = True
        return found

    def _with_texts(self, header: str, texts: list[str], typed: Mask) -> "Column":
        """The same rows, with another text for each distinct cell."""
        rows = self.codes[:-1]
        cells = pa.chunked_array([pa.array(texts, pa.string()).take(rows)])
        return Column(header, cells, self.origin, typed[rows], absent_from=self.absent_from)

    @cached_property
    def decoded(self) -> "Column":
        """With labels in place of their codes."""
        texts = [self.labels.shown(key, text, ()) for key, text in zip(self.keys, self.texts, strict=True)]
        return self._with_texts(self.header, texts, self.from_number)

    @cached_property
    def lists(self) -> list[list[str] | None]:
        return list(map(printed.items, self.texts))

    def item(self, position: int) -> "Column":
        """One item of each cell's list."""
        if position not in self._items:
            texts = [
                items[position] if position < len(items or ()) and items else "" if absent else f"no item in {text}"
                for items, text, absent in zip(self.lists, self.texts, self.no_quantity, strict=True)
            ]
            self._items[position] = self._with_texts(f"{self.header}[{position}]", texts, np.ones(len(texts), bool))
        return self._items[position]

    @cached_property
    def _declared_missing(self) -> set[str]:
        format = self.origin.format
        applies = not format.missing_in or fold_header(self.header) in map(fold_header, format.missing_in)
        return set(map(fold, format.missing)) if applies else set()

    @property
    def stores_numbers(self) -> bool:
        return bool(pa.types.is_float64(self.cells.type) or pa.types.is_integer(self.cells.type))

    def plain_numbers(self) -> Floats | None:
        """A shortcut past the text for a column that is stored as finite numbers, with a closing NaN."""
        if self._declared_missing or self.labels or not self.stores_numbers:
            return None
        values = np.append(self.cells.to_numpy().astype(np.float64), np.nan)
        return None if (np.abs(values) > limits.NUMBER).any() else values

    def like(self, pattern: str) -> Mask:
        if pattern not in self._likes:
            self._likes[pattern] = like(self.distinct, pattern)
        return self._likes[pattern].copy()

    def like_among(self, cells: Mask, pattern: str) -> Mask:
        """For a pattern that only these few of the distinct cells can match."""
        found = np.zeros(len(cells), bool)
        found[cells] = like(self.distinct.filter(cells), pattern)
        return found

    def once(self, convert: Callable[..., Result], *settings: Hashable) -> Result:
        """`convert(self, *settings)`, however many cohorts, outcomes and checks read the column."""
        if (convert, settings) not in self._conversions:
            self._conversions[convert, settings] = convert(self, *settings)
        return cast(Result, self._conversions[convert, settings])

    def among(self, words: Collection[str]) -> Mask:
        """The distinct cells that are one of these lower-case words, or a declared missing code."""
        found = np.array(pc.is_in(pc.utf8_lower(self.distinct), pa.array(sorted(words), self.distinct.type)))
        codes = self.labels.meant(self._declared_missing)
        # 0 labelled "none" is still a number, and a dash may stand beside a plus sign.
        meaningless = NO_VALUE.intersection(words) - {""}
        codes |= {code for code, label in self.labels.by_code.items() if label.lower() in meaningless}
        if codes:
            found |= np.array([key in codes for key in self.keys])
        return found

    def unsure_letters(self, texts: list[str]) -> Mask:
        """Those of the texts that would be other words if the file were in another encoding than it was read in."""
        return like(pa.array(texts, pa.string()), _OPEN_TO_OTHER_READINGS if self.origin.encoding_assumed else "\ufffd")

    @cached_property
    def no_quantity(self) -> Mask:
        return self.among(NO_QUANTITY)

    @cached_property
    def holds_na(self) -> bool:
        is_text = pa.types.is_string(self.cells.type) or pa.types.is_large_string(self.cells.type)
        return bool(is_text and pc.any(pc.equal(self.cells, "NA")).as_py())

    @cached_property
    def ids(self) -> pd.Categorical:
        """The id in each distinct cell. A closing .0 on every one comes from a program that kept them as numbers."""
        absent = self.among(NO_VALUE)
        texts = pd.Series(self.distinct, dtype="string[pyarrow]")
        if (absent | self.like(r"^\d+[.,]0$")).all():
            texts = texts.str[:-2]
        return pd.Categorical(texts.mask(absent))

    @cached_property
    def all_differ(self) -> bool:
        """Whether it is plain, without sorting them, that no two cells could be spellings of one id."""
        if len(self.distinct) < len(self.codes):
            return False
        with_zero = pc.or_(pc.starts_with(self.distinct, "0"), pc.ends_with(self.distinct, "0"))
        if self.like_among(np.array(with_zero), PADDED_ID).any():
            return False
        return any(case(self.distinct).equals(self.distinct) for case in (pc.utf8_lower, pc.utf8_upper))

    @cached_property
    def rounded_ids(self) -> Fault:
        return Fault(
            self.like_among(np.array(pc.match_substring(self.distinct, "+")), r"^\d([.,]\d+)?[eE]\+\d+$"),
            "is an id that a spreadsheet has rounded, so different patients may now share it",
            "Export the table again with the ids stored as text.",
        )

    @cached_property
    def spreadsheet_errors(self) -> Fault:
        errors = self.like_among(np.array(pc.starts_with(self.distinct, "#")), SPREADSHEET_ERROR)
        return Fault(
            errors & ~self.among(()) if errors.any() else errors,
            "is a spreadsheet's error, or a formula that was saved without its result",
            "Mend the cell and save the file again. If there is no value, list it under `format.missing`.",
        )


def like(texts: pa.Array, pattern: str) -> Mask:
    return np.array(pc.match_substring_regex(texts, pattern), dtype=bool)


def as_text(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Typed cells in their shortest exact spelling, whole numbers without a decimal or an exponent."""
    if pa.types.is_floating(cells.type):
        whole = pc.and_(pc.equal(pc.floor(cells), cells), pc.less(pc.abs(cells), 2.0**62))
        digits = pc.if_else(whole, cells, None).cast(pa.int64(), safe=False).cast(pa.string())
        return pc.coalesce(digits, cells.cast(pa.string()))
    return cells.cast(pa.string())
