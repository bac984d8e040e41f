"""Rows of one or more files, converted column by column as the spec asks."""

import json
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from reportgen.errors import InputError, Problem, suggestion
from reportgen.stats.sample import Floats, Ints, Mask, Rows
from reportgen.tools.codes import NO_QUANTITY, NO_VALUE, fold, fold_header

from .column import Column, Converted, Fault, Value, as_text
from .dates import to_dates
from .durations import DURATION_LIKE, to_days
from .levels import FEW_LEVELS, has_na_among_numbers, matching, missing_cells, to_levels
from .numbers import NUMBER_LIKE, WITH_UNIT, stray_codes, to_numbers
from .printed import LIST_LIKE, item_name
from .refusals import Ambiguity

_LINES_NAMED = 5
_LONGEST_QUOTE = 40

_Found = tuple[Column, Ints]


@dataclass(frozen=True)
class _Part:
    """One file's columns by folded name (a repeated header has several), and its row for each of ours."""

    columns: Mapping[str, Sequence[Column]]
    rows: Ints
    models: frozenset[str] = frozenset()
    """If any, the models whose outputs these are. Nothing else sees them."""

    def named(self, name: str) -> Sequence[Column]:
        """Of headers that differ only in case, the spec can still name one exactly."""
        if columns := self.columns.get(fold_header(name)):
            return [column for column in columns if column.header == name] or columns
        item = item_name(name)
        return [column.item(item[1]) for column in self.named(item[0])] if item else ()


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    sha256: str
    reading: str
    """How the file was read, in words."""
    empty_rows: int
    _parts: tuple[_Part, ...]
    _ids: dict[str, pd.Categorical] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, columns: Sequence[Column], reading: str, sha256: str, empty_rows: int = 0) -> Self:
        by_name: dict[str, list[Column]] = {}
        for column in columns:
            by_name.setdefault(fold_header(column.header), []).append(column)
        by_name.pop("", None)
        origin = columns[0].origin
        if not by_name:
            raise InputError(origin.problem("no column has a name", "Check the cohort's `format.header_row`."))
        return cls(origin.name, sha256, reading, empty_rows, (_Part(by_name, np.arange(len(origin.lines))),))

    def __len__(self) -> int:
        return len(self._parts[0].rows)

    @property
    def headers(self) -> tuple[str, ...]:
        firsts = (columns[0].header for part in self._shared for columns in part.columns.values())
        return tuple(dict.fromkeys(firsts))

    @property
    def columns(self) -> list[Column]:
        """The first file's columns, with all of its rows."""
        return [column for columns in self._parts[0].columns.values() for column in columns]

    @property
    def _shared(self) -> list[_Part]:
        return [part for part in self._parts if not part.models]

    @property
    def places(self) -> dict[str, Ints]:
        """By file, the lines of the rows."""
        origin, rows, places = self.columns[0].origin, np.sort(self._parts[0].rows), {}
        while len(rows):
            file, lines = origin.file_of(rows)
            places[file.name], rows = lines, rows[len(lines) :]
        return places

    @property
    def lines(self) -> Ints:
        """Where each row stands in the file."""
        return self.columns[0].origin.lines[self._parts[0].rows]

    @property
    def positions(self) -> Ints:
        """Of the rows, in the table that they were taken from."""
        return self._parts[0].rows

    def has(self, column: str) -> bool:
        return any(part.named(column) for part in self._shared)

    def header_of(self, column: str) -> str:
        """As the file has it, if the spec calls it otherwise."""
        return self._find(column)[0].header

    def take(self, rows: Rows) -> Self:
        return replace(self, _parts=tuple(replace(part, rows=part.rows[rows]) for part in self._parts))

    def renamed(self, names: Mapping[str, str]) -> Self:
        """Gives columns the names of the spec: `names` maps each to the name in this table."""
        # A column that already bears a new name is not the one meant, even if the other is absent.
        taken = set(map(fold_header, names))
        parts = []
        for part in self._parts:
            kept = {key: columns for key, columns in part.columns.items() if key not in taken}
            moved = {fold_header(new): columns for new, old in names.items() if (columns := part.named(old))}
            parts.append(replace(part, columns=kept | moved))
        return replace(self, _parts=tuple(parts))

    def without(self, names: Collection[str]) -> Self:
        gone = set(map(fold_header, names))
        parts = (
            part if part.models else replace(part, columns={k: v for k, v in part.columns.items() if k not in gone})
            for part in self._parts
        )
        return replace(self, _parts=tuple(parts))

    def of_models(self, models: Collection[str]) -> Self:
        """To be joined as these models' own outputs, which `seen_by` shows."""
        return replace(self, _parts=tuple(replace(part, models=frozenset(models)) for part in self._shared))

    def seen_by(self, model: str) -> Self:
        """The model's own columns take the place of others with their names."""
        own = [replace(part, models=frozenset()) for part in self._parts if model in part.models]
        others = self.without([name for part in own for name in part.columns])._shared
        return replace(self, _parts=(*others, *own))

    def joined(self, other: "Table", positions: Ints) -> Self:
        """Adds the row of `other` at each position; -1 gives missing cells."""
        added = (replace(part, rows=np.append(part.rows, -1)[positions]) for part in other._parts)
        return replace(self, _parts=(*self._parts, *added))

    def with_cells_from(self, column: str, donors: Ints) -> Self:
        """In this column, each row takes the cell of its donor's row."""
        source, rows = self._find(column)
        filled = _Part({fold_header(column): (source,)}, rows[donors])
        return replace(self, _parts=(*self.without([column])._parts, filled))

    def first_cells(self, column: str) -> list[str]:
        """The filled ones among a few cells, as written, at no cost in a large table."""
        source, rows = self._find(column)
        some = rows[:FEW_LEVELS]
        cells = as_text(source.cells.take(some[some >= 0])).to_pylist()
        return [cell.strip() for cell in cells if cell and cell.strip().lower() not in NO_QUANTITY]

    def ids(self, column: str) -> pd.Categorical:
        """The exact text of each cell, so that 007, 07 and 7 are three patients."""
        if column not in self._ids:
            source, rows = self._find(column)
            self._refuse(column, [source.rounded_ids])
            self._ids[column] = _categorical(source.ids, source.codes[rows])
        return self._ids[column]

    def distinct_count(self, column: str) -> int:
        """How many different ids the column would give, without the work of sorting them."""
        source, rows = self._find(column)
        self._refuse(column, [source.rounded_ids])
        return int(np.count_nonzero(~source.among(NO_VALUE)[pd.unique(source.codes[rows])]))

    def never_repeats(self, column: str) -> bool:
        """True only if each row of the whole file has an id of its own. A joined file's row may serve several."""
        source, rows = self._find(column)
        return rows is self.positions and source.all_differ

    def cell_codes(self, column: str) -> Ints:
        """A number for each row, equal where the cells are written alike."""
        source, rows = self._find(column)
        return source.codes[rows].astype(np.intp)

    def categories(self, column: str, keep: Collection[str] = (), site: bool = False) -> pd.Categorical:
        """Levels with case and spaces folded. Codes in `keep` give their spelling and are not missing."""
        source, rows = self._find(column)
        levels, faults = source.once(to_levels, tuple(keep), site, self._na_marks_gaps(source))
        self._refuse(column, faults)
        return _categorical(levels, source.codes[rows])

    def matches(self, column: str, codes: Iterable[str]) -> Mask:
        source, rows = self._find(column)
        found, faults = matching(source, codes)
        self._refuse(column, faults)
        return found[source.codes[rows]]

    def missing(self, column: str) -> Mask:
        source, rows = self._find(column)
        return missing_cells(source, (), self._na_marks_gaps(source))[source.codes[rows]]

    def _na_marks_gaps(self, source: Column) -> bool:
        columns = (column for part in self._parts for named in part.columns.values() for column in named)
        return source.holds_na and any(
            each.once(has_na_among_numbers) for each in columns if each.origin is source.origin
        )

    def is_numeric(self, column: str) -> bool:
        """Whether most distinct values of the whole column look like numbers. 007 looks like a code."""
        if self._is_mostly(column, NUMBER_LIKE):
            return True
        # A few doses such as 5 mg are levels.
        return len(self._find(column)[0].distinct) > FEW_LEVELS and self._is_mostly(column, WITH_UNIT)

    def holds_durations(self, column: str) -> bool:
        return not self._find(column)[0].stores_numbers and self._is_mostly(column, DURATION_LIKE)

    def item_columns(self, column: str) -> list[str]:
        """For a column of lists, or one item of it, a name for each item. Otherwise none."""
        item = item_name(column)
        whole = item[0] if item and self.has(item[0]) else column
        if not self._is_mostly(whole, LIST_LIKE):
            return []
        length = max(len(items or ()) for items in self._find(whole)[0].lists)
        return [f"{whole}[{position}]" for position in range(length)]

    def _is_mostly(self, column: str, pattern: str) -> bool:
        source, _ = self._quantities(column)
        present = ~source.no_quantity
        return bool((source.like(pattern) & present).sum() > present.sum() / 2)

    def has_percent_signs(self, column: str) -> bool:
        """Whether `numbers` has already divided by 100."""
        return bool(self._find(column)[0].like(r"\d\s?%$").any())

    def numbers(self, column: str) -> Floats:
        source, rows = self._quantities(column)
        plain = source.plain_numbers()
        return self._converted(column, to_numbers) if plain is None else plain[rows]

    def measurements(self, column: str) -> Floats:
        """Numbers, of which none may look like a code for no value."""
        values, source = self.numbers(column), self._find(column)[0]
        genuine = set(map(fold, source.origin.format.genuine))
        if codes := [code for code in stray_codes(values) if str(code) not in genuine]:
            message = f"{codes[0]} lies far from the other values, as a code for no value would"
            owner = "the cohort" if source.origin is self.columns[0].origin else "the cohort's `predictions`"
            header = json.dumps(source.header, ensure_ascii=False)
            remedy = (
                f"Give {owner} `format: {{missing: {codes}, missing_in: [{header}]}}`. "
                f"If it is a real value, give `format: {{genuine: {codes}}}`."
            )
            raise InputError(self.problem(values == codes[0], column, message, remedy))
        return values

    def days(self, column: str) -> Floats:
        """The length of each duration."""
        return self._converted(column, to_days)

    def dates(self, column: str) -> pd.DatetimeIndex:
        return pd.DatetimeIndex(self._converted(column, to_dates))

    def not_dates(self, column: str) -> Mask:
        """The rows that hold something which is no date in any order of day and month."""
        source, rows = self._find(column)
        return to_dates(source).faults[0].cells[source.codes[rows]]

    def problem(self, rows: Mask, column: str, message: str, remedy: str) -> Problem:
        """A problem with some rows of a column, placed in the file that holds it."""
        source, positions = self._find(column)
        found = positions[rows]
        origin, in_file = source.origin.file_of(found[found >= 0])
        lines = np.unique(in_file).tolist()
        text = f"column {source.header!r}: {message}"
        if further := lines[1:]:
            rest = f" and {len(further) - _LINES_NAMED:,} more" if len(further) > _LINES_NAMED else ""
            plural = "s" if len(further) > 1 else ""
            text += f" (also {origin.unit}{plural} {', '.join(map(str, further[:_LINES_NAMED]))}{rest})"
        return origin.problem(text, remedy, lines[0] if lines else None)

    def _find(self, column: str) -> _Found:
        """A name that several columns bear is refused, unless they are copies of each other."""
        found = [(source, part.rows) for part in self._shared for source in part.named(column)]
        if not found:
            raise InputError(Problem(f"no column is named {column!r}", suggestion(column, self.headers), self.name))
        if lacking := found[0][0].absent_from:
            remedy = "Give every file of the cohort this column, or make that file a cohort with its own `columns`."
            raise InputError(Problem(f"no column is named {column!r}, as one is in other files", remedy, lacking))
        if not all(_agree(found[0], other) for other in found[1:]):
            files = " and ".join(dict.fromkeys(source.origin.name for source, _ in found))
            message = f"{len(found)} different columns are named {column!r}"
            raise InputError(Problem(message, "Rename all but the one that is meant.", files))
        return found[0]

    def _quantities(self, column: str) -> _Found:
        source, rows = self._find(column)
        return source.decoded if source.labels.are_values else source, rows

    def _converted(self, column: str, convert: Callable[[Column], Converted[Value]]) -> NDArray[Value]:
        source, rows = found = self._quantities(column)
        converted = source.once(convert)
        self._refuse(column, converted.faults, found)
        return converted.values[source.codes[rows]]

    def _refuse(self, column: str, faults: Iterable[Fault], found: _Found | None = None) -> None:
        source, rows = found or self._find(column)
        problems = []
        for fault in (source.spreadsheet_errors, *faults):
            if fault.cells.any() and (faulty := fault.cells[source.codes[rows]]).any():
                text = source.distinct[source.codes[rows[faulty].min()]].as_py()
                quote = repr(text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}…")
                problems.append(self.problem(faulty, column, f"{quote} {fault.message}", fault.remedy))
                if fault.date_formats and len(problems) == 1:
                    question = f"How are the dates in {source.header!r} written?"
                    raise Ambiguity(problems[0], question, "date_format", fault.date_formats)
        if problems:
            raise InputError(*problems)


def _agree(one: _Found, other: _Found) -> bool:
    both = (one[1] >= 0) & (other[1] >= 0)
    left, right = (source.distinct.take(source.codes[rows[both]]) for source, rows in (one, other))
    unlike = pc.not_equal(left, right)
    pairs = zip(left.filter(unlike), right.filter(unlike), strict=True)
    return all(fold(first.as_py()) == fold(second.as_py()) for first, second in pairs)


def _categorical(of_distinct: pd.Categorical, codes: NDArray[np.int32]) -> pd.Categorical:
    """Without the categories that no row has. pandas would sort the rows to find those."""
    of_rows = of_distinct.codes.take(codes)
    # The last place is that of missing values, whose code is -1.
    found = np.zeros(len(of_distinct.categories) + 1, bool)
    found[of_rows] = True
    used = found[:-1]
    if used.all():
        return pd.Categorical.from_codes(of_rows, dtype=of_distinct.dtype)
    return pd.Categorical.from_codes(np.append(np.cumsum(used) - 1, -1)[of_rows], of_distinct.categories[used])
