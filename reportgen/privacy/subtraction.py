"""Whether the figures of several analyses of one cohort, added and subtracted, would give those of a few patients."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.stats.sample import Ints, Mask


@dataclass(frozen=True)
class Totals:
    """Sets of cases whose sums a report shows. Each mask has a row a case and a column a set."""

    patient: Ints
    primary: NDArray[Any]
    """After `within`, one column numbers the blocks whose sums are known, from 1."""
    variations: Sequence[Mask]
    fewest: int

    def within(self, level: Ints) -> "Totals":
        """With the primary sets by `level` too, and only as many cases as tell whether a part is small."""
        blocks = _patterns(np.zeros_like(level), self.primary) * (level.max(initial=0) + 1) + level
        alike = _patterns(blocks, np.column_stack(self.variations))
        cases = pd.DataFrame({"alike": alike, "patient": self.patient}).drop_duplicates()
        rows = cases.groupby("alike").head(self.fewest).index.to_numpy()
        numbered = np.where(self.primary.any(axis=1), blocks + 1, 0)[rows, None]
        return Totals(self.patient[rows], numbered, [each[rows] for each in self.variations], self.fewest)

    def exposes(self, own: int, shown: Sequence[int], by_level: bool = False) -> bool:
        """Whether variation `own` does, beside the primary analysis and the variations that are shown already.

        `by_level` is for a variation whose sets are shown within each level too.
        """
        return any(self._isolates([own, *others], by_level) for others in _companies(shown))

    def _isolates(self, chosen: list[int], by_level: bool) -> bool:
        """A part can be worked out if its indicator lies in the span of the sets: if its leverage is 1."""
        sets, block = np.column_stack([self.variations[each] for each in chosen]), self.primary[:, 0]
        part = _patterns(block, sets)
        parts, patients = part.max(initial=-1) + 1, self.patient.max(initial=0) + 1
        few = np.bincount(pd.unique(part * patients + self.patient) // patients) < self.fewest
        if not few.any():
            return False
        one = np.empty(parts, np.intp)
        one[part] = np.arange(len(part))
        block, sets = block[one], sets[one].astype(float)
        in_block, known = np.bincount(block)[block], block > 0
        new = np.where(known, in_block > 1, sets.any(axis=1))
        if by_level or not (few & new).any():
            return bool((few & new).any())
        sums = np.zeros((block.max() + 1, sets.shape[1]))
        np.add.at(sums, block, sets)
        residual = sets - (known / in_block)[:, None] * sums[block]
        basis, sizes, _ = np.linalg.svd(residual, full_matrices=False)
        leverage = known / in_block + (basis[:, sizes > 1e-9] ** 2).sum(axis=1)
        return bool((few & new & (leverage > 1 - 1e-9)).any())


def _companies(shown: Sequence[int]) -> Iterator[Sequence[int]]:
    """Further sets can cut a small part into pieces of which none can be worked out, so fewer are tried too."""
    yield ()
    yield from ([each] for each in shown)
    if len(shown) > 1:
        yield shown


def _patterns(block: Ints, sets: Mask) -> Ints:
    """A number from 0 for each distinct block and row of sets."""
    for byte in np.packbits(sets, axis=1).T:
        block = pd.factorize(256 * block + byte)[0]
    return block
