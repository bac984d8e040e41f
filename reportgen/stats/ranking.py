"""A binary sample sorted by score once, for every estimator that needs the order."""

import numpy as np

from reportgen.tools.caching import cached_property
from reportgen.tools.immutable import immutable

from .sample import Floats, Ints, Sample, run_numbers, run_starts


@immutable
class Ranking:
    """Rows with equal scores form a step. Steps run from the lowest score to the highest."""

    sample: Sample
    scores: Floats
    step: Ints
    """Each row's step."""

    @classmethod
    def of(cls, sample: Sample) -> "Ranking":
        order = sample.prediction.argsort()
        rising, step = sample.prediction[order], np.empty_like(order)
        starts = run_starts(rising)
        step[order] = starts if len(starts) == len(order) else run_numbers(starts, len(order))
        return cls(sample, rising[starts], step)

    def totals(self, by_row: Floats | None = None) -> Floats:
        """Sums by step, or counts of rows."""
        return np.bincount(self.step, by_row, len(self.scores)).astype(float, copy=False)

    @cached_property
    def cell(self) -> Ints:
        """Each row's place in `by_outcome`, counted along its rows."""
        return self.step + len(self.scores) * self.sample.event

    @cached_property
    def by_outcome(self) -> Floats:
        """Each step's share of the whole weight: a row for the non-events, and one for the events."""
        steps = len(self.scores)
        return np.bincount(self.cell, self.sample.design.share, 2 * steps).astype(float, copy=False).reshape(2, steps)

    @property
    def events(self) -> Floats:
        return self.by_outcome[1, :]

    @property
    def non_events(self) -> Floats:
        return self.by_outcome[0, :]

    @cached_property
    def through(self) -> Floats:
        """The sums of `by_outcome` up to and with each step."""
        return self.by_outcome.cumsum(axis=1)

    @cached_property
    def rightly_ordered(self) -> Floats:
        """For each row, the weight of the other outcome that lies on the right side of it. A tie counts one half."""
        right = self.through[::-1] - self.by_outcome[::-1] * 0.5
        np.subtract(self.through[1, -1], right[0], out=right[0])
        return right.take(self.cell)


def from_here_up(by_step: Floats) -> Floats:
    return by_step[::-1].cumsum()[::-1]
