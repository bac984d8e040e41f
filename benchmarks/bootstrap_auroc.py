"""2,000 bootstrap AUROCs, against rapidstats: `python -m benchmarks.bootstrap_auroc`.

Both run on one thread. rapidstats takes no resamples from outside, so each side draws its own. The answers
are checked twice: on shared resamples through its plain AUROC, and by the limits of the two intervals.
"""

import os

os.environ["POLARS_MAX_THREADS"] = os.environ["RAYON_NUM_THREADS"] = "1"

import numpy as np
import rapidstats

from reportgen.stats.bootstrap import resample_counts, resampled_aurocs
from reportgen.stats.ranking import Ranking
from reportgen.stats.sample import Design, Sample

from .timing import report, side_by_side

RESAMPLES = 2000


def compare(n: int) -> None:
    rng = np.random.default_rng(n)
    outcome = (rng.random(n) < 0.2).astype(float)
    score = rng.standard_normal(n) + 1.2 * outcome
    sample = Sample(outcome, score, Design.independent(n))

    def ours() -> np.ndarray:
        return np.quantile(resampled_aurocs(Ranking.of(sample), resample_counts(n, RESAMPLES, rng)), [0.025, 0.975])

    def theirs(sampling: str) -> np.ndarray:
        bootstrap = rapidstats.Bootstrap(RESAMPLES, method="percentile", sampling_method=sampling, seed=1, n_jobs=1)
        return np.array(bootstrap.roc_auc(outcome, score))[[0, 2]]

    counts = np.concatenate(list(resample_counts(n, 5, rng)))
    shared = [rapidstats.metrics.roc_auc(np.repeat(outcome, row), np.repeat(score, row)) for row in counts]
    np.testing.assert_allclose(resampled_aurocs(Ranking.of(sample), [counts]), shared, rtol=1e-10)
    timings = side_by_side(
        {
            "reportgen": ours,
            "rapidstats": lambda: theirs("multinomial"),
            "rapidstats, Poisson approximation": lambda: theirs("poisson"),
        },
        repeats=3 if n < 10_000 else 1,
    )
    limits = timings["reportgen"].answer
    for timing in timings.values():
        np.testing.assert_allclose(timing.answer, limits, atol=0.1 * np.ptp(limits))
    report(f"{RESAMPLES:,} bootstrap AUROCs, n = {n:,}", timings)


if __name__ == "__main__":
    compare(2000)
    compare(100_000)
