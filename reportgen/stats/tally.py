"""Rows sorted into a few cells. One pass over them gives the sums from which every proportion of cells follows."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from reportgen.tools.caching import cached_property

from .measure import Influence
from .sample import Design, Floats, Ints

Cells = int
"""A set of cells: bit k is set if it holds cell k."""


class Weights(NamedTuple):
    """Of the rows in each set of cells."""

    squares: list[float]
    cubes: list[float]
    differ: list[bool]


class Tally:
    """Each list has an entry for every set of cells. Weights are in units of `unit`."""

    rows: list[int]
    weight: list[float]
    products: list[list[float]]
    """Σ over patients of their weight in one set times their weight in another."""

    def __init__(self, cell: Ints, cells: int, design: Design) -> None:
        self.cell, self.cells, self.design, members = cell, cells, design, _members(cells)
        self._own = design.share if design.weighted else None
        self._holding: dict[Cells, Ints] = {}
        counts = np.bincount(cell, minlength=cells)
        self.rows = (members @ counts).astype(int).tolist()
        self.weight = self._by_set(self._own) if design.weighted else list(self.rows)
        if design.clustered:
            products = self._by_patient @ self._by_patient.T
        else:
            products = np.diag(counts if self._own is None else np.bincount(cell, self._own**2, cells))
        self.products = (members @ products @ members.T).tolist()

    def patients(self, cells: Cells) -> int:
        if not self.design.clustered:
            return self.rows[cells]
        return self.design.patients if self.rows[cells] == self.rows[-1] else len(self.holding(cells))

    def holding(self, cells: Cells) -> Ints:
        """The positions of the patients who have a row in these cells."""
        if cells not in self._holding:
            inside = _members(self.cells)[cells]
            sums = inside @ self._by_patient if self.design.clustered else inside[self.cell]
            self._holding[cells] = (sums > 0).nonzero()[0]
        return self._holding[cells]

    @property
    def unit(self) -> float:
        return float(self.design.weight.sum() / self.weight[-1])

    @cached_property
    def weights(self) -> Weights:
        if self._own is None:
            return Weights(self.weight, self.weight, [False] * len(self.weight))
        own, raw, inside = self._own, self.design.weight, _members(self.cells) > 0
        least, most = np.full(self.cells, np.inf), np.zeros(self.cells)
        np.minimum.at(least, self.cell, raw)
        np.maximum.at(most, self.cell, raw)
        differ = np.where(inside, least, np.inf).min(axis=1) < np.where(inside, most, 0).max(axis=1)
        return Weights(self._by_set(own * own), self._by_set(own * own * own), differ.tolist())

    def typical_weight(self, cells: Cells) -> float:
        """As `Design.typical_weight`."""
        return self.weights.squares[cells] / self.weight[cells]

    def sums_by_patient(self, by_cell: Floats) -> Floats:
        """Of each row's weight times its cell's value."""
        if self.design.clustered:
            return by_cell @ self._by_patient
        return by_cell[self.cell] if self._own is None else by_cell[self.cell] * self._own

    @cached_property
    def _by_patient(self) -> Floats:
        return self.design.by_kind_and_patient(self._own, self.cell, self.cells)

    def _by_set(self, values: Floats | None) -> list[float]:
        sums: list[float] = (_members(self.cells) @ np.bincount(self.cell, values, self.cells)).tolist()
        return sums


class Counted(Tally):
    """From the counts of independent cases, in time that does not grow with them."""

    def __init__(self, counts: Sequence[int]) -> None:
        self.cell, self.cells, self.design = np.arange(len(counts)), len(counts), Design.independent(len(counts))
        self._own, self._counts, members = None, np.array(counts), _members(self.cells)
        self._holding, self.rows = {}, (members @ self._counts).astype(int).tolist()
        self.weight, self.products = list(self.rows), (members * self._counts @ members.T).tolist()

    def sums_by_patient(self, by_cell: Floats) -> Floats:
        """One for each cell, whose squares and products add up as those of the cases would."""
        return np.asarray(by_cell * np.sqrt(self._counts))


class OfCells(Influence):
    """That of a proportion: a row's part is its weight times one number for the hits, and another for the misses."""

    depth = 1

    def __init__(self, tally: Tally, hits: Cells, misses: Cells, parts: tuple[float, float], grain: float) -> None:
        self._tally, self._hits, self._misses, self._parts, self.grain = tally, hits, misses, parts, grain

    @cached_property
    def size(self) -> int:
        return self._tally.patients(self._hits | self._misses)

    @cached_property
    def squares(self) -> list[float]:
        return [max(self.product(self, 1), 0.0)]

    def product(self, other: Influence, depth: int) -> float:
        if not isinstance(other, OfCells) or other._tally is not self._tally:
            return super().product(other, depth)
        (a, b), (c, d), products = self._parts, other._parts, self._tally.products
        with_hits, with_misses = products[self._hits], products[self._misses]
        alike = a * c * with_hits[other._hits] + b * d * with_misses[other._misses]
        total = alike + a * d * with_hits[other._misses] + b * c * with_misses[other._hits]
        return total if abs(total) > 1e-13 * abs(alike) else 0.0  # what is less is rounding

    def times(self, factor: float) -> Influence:
        parts = factor * self._parts[0], factor * self._parts[1]
        return OfCells(self._tally, self._hits, self._misses, parts, abs(factor) * self.grain)

    @cached_property
    def _among(self) -> Ints | slice:
        tally = self._tally
        return slice(None) if self.size == tally.patients(-1) else tally.holding(self._hits | self._misses)

    @cached_property
    def patient(self) -> Ints:
        ids = self._tally.design.ids
        return ids if isinstance(self._among, slice) else ids[self._among]

    @cached_property
    def layers(self) -> Floats:
        members = _members(self._tally.cells)
        by_cell = self._parts[0] * members[self._hits] + self._parts[1] * members[self._misses]
        return self._tally.sums_by_patient(by_cell)[self._among][None]


@cache
def _members(cells: int) -> Floats:
    """1 where a set, in rows, holds a cell, in columns."""
    return ((np.arange(1 << cells)[:, None] >> np.arange(cells)) & 1).astype(float)
