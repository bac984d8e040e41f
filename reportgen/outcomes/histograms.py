"""How a model's output is spread among the cases with the outcome and those without it."""

from collections.abc import Iterator

import numpy as np

from reportgen import catalogue
from reportgen.results import Curve
from reportgen.stats.sample import Design, Floats
from reportgen.stats.thinning import FEWEST, Crowd, round_grid

from .binary_metrics import Fits

_BINS = 20
_MOST_VALUES = 25


def score_distribution(evidence: Fits, sign: float, risks: bool) -> Iterator[Curve]:
    """Shares by value if the output has few values, or else in equal bins.

    The outermost bins take the tails, and a bin with fewer than five patients is merged with its neighbours.
    """
    sample = evidence.sample
    scores = sign * sample.prediction
    if not (span := evidence.crowd.inner_range):
        return
    low, high = sorted(sign * end + 0.0 for end in span)
    if (values := _values(scores, sample.design, low, high)) is not None:
        metric, starts, ends = "score_values", values, values
    else:
        edges = round_grid(0.0 if risks else low, high, _BINS)
        metric, starts, ends = "score_distribution", edges[:-1], edges[1:]
    bins = np.clip(np.searchsorted(starts, scores, side="right") - 1, 0, None)
    for term, rows in (("events", sample.outcome == 1), ("non_events", sample.outcome == 0)):
        design = sample.design.take(rows)
        if design.patients >= FEWEST:
            cuts = Crowd.of(bins[rows].astype(float), design).keep(np.arange(1.0, len(starts)), repeats=True)
            first, last = np.append(0, cuts).astype(np.intp), np.append(cuts, len(starts)).astype(np.intp) - 1
            shares = np.add.reduceat(np.bincount(bins[rows], design.share, len(starts)), first)
            x, y, until = (tuple(part.tolist()) for part in (starts[first], shares, ends[last]))
            yield Curve(analysis=catalogue.PERFORMANCE, metric=metric, term=term, x=x, y=y, ends=until)


def _values(scores: Floats, design: Design, low: float, high: float) -> Floats | None:
    """A short run of whole numbers, or a few values of which none is peculiar to fewer than five patients."""
    if high - low < _MOST_VALUES and np.array_equal(scores, scores.round()):
        return np.arange(low, high + 1)
    values: Floats = np.unique(scores[(scores >= low) & (scores <= high)])
    is_few = len(values) <= _MOST_VALUES
    return values if is_few and all(design.take(scores == value).patients >= FEWEST for value in values) else None
