"""Rows sorted into a few cells. One pass over them gives the sums from which every proportion of cells follows."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from reportgen.tools.caching import cached_property

from .measure import Influence
from .sample import Design, Floats, Ints, products_of

Cells = int
"""A set of cells: bit k is set if it holds cell k."""


class Sums:
    """Of the rows in each bin. A weighted row counts by its share of the whole, and any other as 1."""

    products: Floats
    """Σ over patients of their weight in one bin times their weight in another."""

    def __init__(self, bin_of_row: Ints, bins: int, design: Design) -> None:
        self._bin, self.design, self._holding = bin_of_row, design, dict[bytes, Ints]()
        self._own = own = design.share if design.weighted else None
        self.rows = np.bincount(bin_of_row, minlength=bins)
        self.weight = self.rows if own is None else self._by_bin(own)
        if design.clustered:
            self._by_patient = design.by_kind(own, bin_of_row, bins)
            self.products = products_of(self._by_patient, self._by_patient)
        else:
            self.products = np.diag(self.rows if own is None else self._by_bin(own * own))

    def holding(self, inside: Floats) -> Ints:
        """The positions of the patients who have a row in the bins that are marked with 1."""
        if (marked := inside.tobytes()) not in self._holding:
            self._holding[marked] = (self.by_patient(inside) > 0).nonzero()[0]
        return self._holding[marked]

    def by_patient(self, by_bin: Floats) -> Floats:
        """Sums of each row's weight times its bin's value."""
        if self.design.clustered:
            return np.asarray(self._by_patient @ by_bin)
        return by_bin[self._bin] if self._own is None else by_bin[self._bin] * self._own

    @cached_property
    def spread(self) -> tuple[Floats, Floats, Floats, Floats]:
        """Of weighted rows: the sums of squares and of cubes, and the least and greatest weight."""
        own, least, most = self.design.share, np.full(len(self.rows), np.inf), np.zeros(len(self.rows))
        np.minimum.at(least, self._bin, self.design.weight)
        np.maximum.at(most, self._bin, self.design.weight)
        return self._by_bin(own * own), self._by_bin(own * own * own), least, most

    def _by_bin(self, values: Floats) -> Floats:
        return np.bincount(self._bin, values, len(self.rows)).astype(float, copy=False)


class Counted(Sums):
    """From the counts of independent cases, in time that does not grow with them."""

    def __init__(self, counts: Sequence[int]) -> None:
        super().__init__(np.arange(len(counts)), len(counts), Design.independent(len(counts)))
        self.rows = self.weight = np.array(counts)
        self.products = np.diag(self.rows)

    def holding(self, inside: Floats) -> Ints:
        return inside.nonzero()[0]

    def by_patient(self, by_bin: Floats) -> Floats:
        """One for each bin, whose squares and products add up as those of the cases would."""
        return np.asarray(by_bin * np.sqrt(self.rows))


class Weights(NamedTuple):
    """Of the rows in each set of cells."""

    squares: list[float]
    cubes: list[float]
    differ: list[bool]


class Tally:
    """Each list has an entry for every set of cells. Weights are in units of `unit`. `product` is as in `Sums`."""

    def __init__(self, sums: Sums, members: Floats, products: Floats) -> None:
        """`members` marks the bins of each set of cells, and `products` are those of two sets."""
        self.sums, self.design, self.members, self._holding = sums, sums.design, members, dict[Cells, Ints]()
        self.rows: list[int] = (members @ sums.rows).astype(int).tolist()
        self.weight: list[float] = (members @ sums.weight).tolist() if self.design.weighted else [*self.rows]
        self.product: Callable[[Cells, Cells], float] = products.item

    @classmethod
    def of(cls, sums: Sums) -> "Tally":
        """Each bin is a cell."""
        sets = _members(len(sums.rows))
        return cls(sums, sets, sets @ sums.products @ sets.T)

    @classmethod
    def joining(cls, sums: Sums, cells: int, cell_of_bin: Ints) -> list["Tally"]:
        """One for each row of `cell_of_bin`, so that one pass serves every threshold of a curve."""
        sets, joined = _members(cells), np.equal(cell_of_bin[:, None], np.arange(cells)[:, None]).astype(float)
        products = (joined.reshape(-1, len(sums.rows)) @ sums.products).reshape(joined.shape) @ joined.mT
        return [cls(sums, *each) for each in zip(sets @ joined, sets @ products @ sets.T, strict=True)]

    def patients(self, cells: Cells) -> int:
        if not self.design.clustered:
            return self.rows[cells]
        return self.design.patients if self.rows[cells] == self.rows[-1] else len(self.holding(cells))

    def holding(self, cells: Cells) -> Ints:
        if cells not in self._holding:
            self._holding[cells] = self.sums.holding(self.members[cells])
        return self._holding[cells]

    @property
    def unit(self) -> float:
        return float(self.design.weight.sum() / self.weight[-1])

    @cached_property
    def weights(self) -> Weights:
        if not self.design.weighted:
            return Weights(self.weight, self.weight, [False] * len(self.weight))
        (squares, cubes, least, most), inside = self.sums.spread, self.members > 0
        differ = np.where(inside, least, np.inf).min(axis=1) < np.where(inside, most, 0).max(axis=1)
        return Weights((self.members @ squares).tolist(), (self.members @ cubes).tolist(), differ.tolist())

    def typical_weight(self, cells: Cells) -> float:
        """As `Design.typical_weight`."""
        return self.weights.squares[cells] / self.weight[cells]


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
        (a, b), (c, d), product = self._parts, other._parts, self._tally.product
        alike = a * c * product(self._hits, other._hits) + b * d * product(self._misses, other._misses)
        total = alike + a * d * product(self._hits, other._misses) + b * c * product(self._misses, other._hits)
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
        members = self._tally.members
        by_bin = self._parts[0] * members[self._hits] + self._parts[1] * members[self._misses]
        return self._tally.sums.by_patient(by_bin)[self._among][None]


@cache
def _members(cells: int) -> Floats:
    """1 where a set, in rows, holds a cell, in columns."""
    return ((np.arange(1 << cells)[:, None] >> np.arange(cells)) & 1).astype(float)
