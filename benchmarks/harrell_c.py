"""Harrell's C against lifelines: `python -m benchmarks.harrell_c`. Ours includes the interval; theirs has none."""

import math

import numpy as np
from lifelines.utils import concordance_index

from reportgen.stats.censoring import FollowUp
from reportgen.stats.concordance import harrell_c
from reportgen.stats.sample import Design, Sample

from .timing import report, side_by_side


def compare(n: int, tied: bool) -> None:
    rng = np.random.default_rng(1)
    score = rng.standard_normal(n)
    event_time, censoring_time = rng.exponential(np.exp(-score)), rng.exponential(2.0, n)
    time, event = np.minimum(event_time, censoring_time), event_time <= censoring_time
    if tied:
        time, score = np.ceil(365 * time), score.round(2)

    def ours() -> float:
        measure = harrell_c(FollowUp.of(Sample(event * 1.0, score, Design.independent(n), time), time.max()))
        measure.interval(0.95)
        return measure.value

    timings = side_by_side({"reportgen": ours, "lifelines": lambda: concordance_index(time, -score, event)})
    assert math.isclose(timings["reportgen"].answer, timings["lifelines"].answer, abs_tol=1e-9)
    report(f"Harrell's C, n = {n:,}, {'whole days and rounded scores' if tied else 'no ties'}", timings)


if __name__ == "__main__":
    compare(100_000, tied=False)
    compare(100_000, tied=True)
