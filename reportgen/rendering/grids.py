"""Fits a table to the page: the width of each column, where estimates break, and where the table splits."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from weakref import WeakKeyDictionary

from reportgen.report.blocks import Cell, Facts, Heading, Strong, Table, Text

from .outline import Outline, Run, as_cell
from .text import TEXT_WIDTH, widest, width

SIZE = 11.0
DETAIL_SIZE = 9.7
PADDING = 12.0
"""Both sides of a cell, and some slack for rounding."""
BADGE_PADDING = 8.0
LONGEST_WORD = 125.0
"""A longer word is broken, so that it cannot push a table off the page."""
LEAST_PROSE = 105.0
SHORT_ROWS = 12
SHORT_GROUP = 7

_NUMBER = r"[<>≤≥+−-]?(?:\d[\d,.]*|∞)%?"
_UNIT = r"(?: [^\s()]{1,12}(?= \(\S+ to \S+\)))?"
"""Points, or the unit of a measurement. Only an interval after it tells it from any other word."""
_ESTIMATE = re.compile(rf"({_NUMBER}{_UNIT}) (\([^()]{{1,40}}\)\S?)")
_BARE = re.compile(rf"{_NUMBER}†?|–|hidden|")


@dataclass(frozen=True)
class Entry:
    """A cell. An estimate's interval is held apart, so that the line can break before it and nowhere else."""

    runs: list[Run]
    interval: Run | None = None
    detail: str = ""

    @property
    def text(self) -> str:
        return "".join(run.text for run in self.runs)


@dataclass(frozen=True)
class Column:
    title: str
    width: float
    label: bool
    right: bool

    @property
    def percent(self) -> float:
        return math.floor(10_000 * self.width / TEXT_WIDTH) / 100


@dataclass(frozen=True)
class Group:
    """A heading, which may be empty, and the rows under it."""

    heading: str
    rows: list[list[Entry]]
    short: bool


@dataclass(frozen=True)
class Grid:
    """A table, or the part of one that fits the page."""

    columns: list[Column]
    rows: list[Heading | list[Entry]]
    stacked: bool = False
    """Intervals stand under their estimates."""
    beside: bool = False
    """Details stand beside their estimates."""

    @property
    def groups(self) -> list[Group]:
        groups: list[tuple[str, list[list[Entry]]]] = [("", [])]
        for row in self.rows:
            if isinstance(row, Heading):
                groups.append((row.text, []))
            else:
                groups[-1][1].append(row)
        return [Group(heading, rows, self._is_short(rows, SHORT_GROUP)) for heading, rows in groups if heading or rows]

    @property
    def short(self) -> bool:
        return self._is_short(self.rows, SHORT_ROWS)

    def _is_short(self, rows: Sequence[Heading | list[Entry]], most: int) -> bool:
        """Whether rows can be kept on one page without leaving much of the page before it empty."""
        filled = [row for row in rows if isinstance(row, list)]
        detailed = sum(any(entry.detail for entry in row) for row in filled)
        # A further line is about 0.6 of a row.
        height = len(rows) + 0.6 * (detailed * (not self.beside) + len(filled) * self.stacked)
        return height <= most and sum(len(entry.text) for row in filled for entry in row) < 900


@dataclass(frozen=True)
class _Demand:
    """The widths that a column can live with, from the meanest to the most comfortable."""

    stacked: float
    unbroken: float
    beside: float
    typical: float
    full: float


_fitted: WeakKeyDictionary[Outline, dict[Table, list[Grid]]] = WeakKeyDictionary()


def grids(table: Table, outline: Outline) -> list[Grid]:
    """Fitted once for all formats."""
    fitted = _fitted.setdefault(outline, {})
    if table not in fitted:
        fitted[table] = _fit(table, outline)
    return fitted[table]


def _fit(table: Table, outline: Outline) -> list[Grid]:
    rows = [row if isinstance(row, Heading) else [_entry(cell, outline) for cell in row] for row in table.rows]
    places = range(len(table.header))
    entries = [[row[place] for row in rows if isinstance(row, list)] for place in places]
    right = [p >= table.labels and not table.prose and _holds_bare_numbers(entries[p]) for p in places]
    demands = [_demand(table.header[p], entries[p], PADDING + 9 * right[p]) for p in places]
    parts = []
    for chosen in _split(demands, table.labels):
        wants = [demands[place] for place in chosen]
        stacked = sum(want.unbroken for want in wants) > TEXT_WIDTH
        beside = sum(want.beside for want in wants) <= TEXT_WIDTH
        least = [want.beside if beside else want.stacked if stacked else want.unbroken for want in wants]
        columns = [
            Column(
                table.header[place],
                TEXT_WIDTH / len(chosen) if table.form else room,
                label=place < table.labels,
                right=right[place],
            )
            for place, room in zip(chosen, _widths(wants, least), strict=True)
        ]
        shown = [row if isinstance(row, Heading) else [row[place] for place in chosen] for row in rows]
        parts.append(Grid(columns, shown, stacked, beside))
    return parts


def facts_grid(facts: Facts, outline: Outline) -> Grid:
    """Every list of facts has the same columns, so that neighbouring lists line up."""
    columns = [Column("", room, room < 200, False) for room in (125, TEXT_WIDTH - 125)]
    return Grid(columns, [[Entry(outline.runs(Strong(a))), Entry(outline.runs(b))] for a, b in facts.items])


def _entry(content: Text | Cell, outline: Outline) -> Entry:
    cell = as_cell(content)
    runs = outline.runs(cell.text)
    if len(runs) == 1 and (estimate := _ESTIMATE.fullmatch(runs[0].text)):
        return Entry([replace(runs[0], text=estimate[1])], replace(runs[0], text=estimate[2]), cell.detail)
    return Entry(runs, None, cell.detail)


def _holds_bare_numbers(entries: list[Entry]) -> bool:
    texts = [entry.text for entry in entries]
    return (
        any(texts) and all(map(_BARE.fullmatch, texts)) and not any(entry.detail or entry.interval for entry in entries)
    )


def _least(text: str, size: float, bold: bool, comfortable: float) -> float:
    """The room for text that may wrap: its longest word, and enough that it is not one word a line."""
    word = min(widest(text.split(), size, bold), LONGEST_WORD)
    return max(word, min(width(text, size, bold), comfortable))


def _demand(title: str, entries: list[Entry], padding: float) -> _Demand:
    heading = width(title, SIZE, True)
    stacked = unbroken = beside = _least(title, SIZE, True, min(heading / 2.5, LEAST_PROSE))
    lengths = []
    for entry in entries:
        text, bold = entry.text, any(run.kind != "plain" for run in entry.runs)
        frames = BADGE_PADDING * sum(run.kind == "badge" for run in entry.runs)
        interval = entry.interval.text if entry.interval else ""
        length = width(f"{text} {interval}".rstrip(), SIZE, bold) + frames
        least = _least(text, SIZE, bold, LEAST_PROSE) + frames
        detail = width(entry.detail, DETAIL_SIZE)
        if entry.runs and entry.runs[0].kind == "verbatim":
            unbroken = max(unbroken, length)  # a hash is easier to compare on one line
        stacked = max(stacked, least, width(interval, SIZE, bold), _least(entry.detail, DETAIL_SIZE, False, 80))
        unbroken = max(unbroken, stacked, length if entry.interval else 0)
        beside = max(beside, unbroken, length + detail + SIZE if detail else min(length, 230))
        lengths.append(max(length, detail))
    full = max(beside, heading, *lengths)
    return _Demand(*(room + padding for room in (stacked, unbroken, beside, fmean(lengths or [0]), full)))


def _split(demands: list[_Demand], labels: int) -> list[list[int]]:
    """The columns of each part. Parts are as even as they can be."""
    room = TEXT_WIDTH - sum(demand.stacked for demand in demands[:labels])
    values = list(range(labels, len(demands)))
    parts = [values]
    for count in range(1, len(values) + 1):
        size = math.ceil(len(values) / count)
        parts = [values[start : start + size] for start in range(0, len(values), size)]
        if all(sum(demands[place].stacked for place in part) <= room for part in parts):
            break
    return [[*range(labels), *part] for part in parts]


def _widths(demands: list[_Demand], least: list[float]) -> list[float]:
    """Spare room goes first to the columns whose text wraps most, and then to all alike."""
    widths = list(least)
    while (spare := TEXT_WIDTH - sum(widths)) >= 4:
        cramped = [place for place, demand in enumerate(demands) if widths[place] < demand.full]
        if not cramped:
            return [room + spare / len(widths) for room in widths]
        widths[max(cramped, key=lambda place: demands[place].typical / widths[place] ** 1.6)] += 4
    return [room * TEXT_WIDTH / sum(widths) for room in widths]
