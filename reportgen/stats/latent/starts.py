"""Where the EM algorithm starts, as classes × starts × means of the basis. Classes start with equal weights."""

import numpy as np

from ..sample import Floats, Ints

Random = np.random.Generator | np.random.RandomState

# Over more rows, random responsibilities average out to a saddle point, where a start can stall.
MOST_ROWS = 20_000
_AT_ONCE = 10
_SEED_ROWS = 8
_AVERAGE_ROWS = 2


def from_responsibilities(rows: Floats, classes: int, count: int, rng: Random) -> Floats:
    """Uniform random responsibilities. Given StepMix's `RandomState`, these are the starts that StepMix draws."""
    if len(rows) > MOST_ROWS:
        rows = rows[rng.choice(len(rows), MOST_ROWS, replace=False)]
    sums = np.empty((count, classes, rows.shape[1]))
    for part in np.split(sums, range(_AT_ONCE, count, _AT_ONCE)):
        draws = rng.random((len(part), len(rows), classes))
        responsibilities = np.divide(draws.swapaxes(1, 2), (draws @ np.ones(classes))[:, None], order="C")
        part[:] = (responsibilities.reshape(-1, len(rows)) @ rows).reshape(part.shape)
    means: Floats = (sums / sums[..., :1]).swapaxes(0, 1)
    return means


def from_rows(rows: Floats, classes: int, count: int, rng: Random) -> Floats:
    """Each class from a few random rows, drawn a little towards the average row.

    Random responsibilities all start near the average and leave it the same way, so in a large cohort they can all
    miss the optimum. These starts lie far apart.
    """
    return from_draw(rows, np.arange(len(rows)), rows.mean(axis=0), classes, count, rng)


def from_draw(by_row: Floats, draw: Ints, average: Floats, classes: int, count: int, rng: Random) -> Floats:
    """The same, among the rows of a `draw`, which may repeat."""
    seeds = by_row[draw[rng.choice(len(draw), (classes, count, _SEED_ROWS))]].sum(axis=2)
    means: Floats = (seeds + _AVERAGE_ROWS * average) / (_SEED_ROWS + _AVERAGE_ROWS)
    return means
