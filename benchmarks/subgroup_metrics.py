"""Four metrics in five groups with intervals, against fairlearn: `python -m benchmarks.subgroup_metrics`.

MetricFrame has only the bootstrap. It is timed on 100 resamples, far fewer than a report would use, and the
time for 1,000 is projected from that. reportgen's intervals are its closed-form defaults.
"""

from functools import partial

import numpy as np
from fairlearn.metrics import MetricFrame
from sklearn.metrics import precision_score, recall_score, roc_auc_score

from reportgen.stats.sample import Design, Sample

from .coverage.scenarios_binary_outcomes import assessor
from .timing import Timing, report, side_by_side

ROWS, GROUPS, THRESHOLD = 10_000, 5, 0.3
TIMED_RESAMPLES, USUAL_RESAMPLES = 100, 1000
THEIR_METRICS = {
    "auroc": roc_auc_score,
    "sensitivity": lambda outcome, risk: recall_score(outcome, risk >= THRESHOLD),
    "specificity": lambda outcome, risk: recall_score(outcome, risk >= THRESHOLD, pos_label=0),
    "ppv": lambda outcome, risk: precision_score(outcome, risk >= THRESHOLD),
}


def ours(outcome: np.ndarray, risk: np.ndarray, group: np.ndarray) -> np.ndarray:
    """By estimate and limits, group and metric. The whole sample is measured too, as MetricFrame does."""
    sample = Sample(outcome.astype(float), risk, Design.independent(ROWS))
    parts = [sample.take(group == code) for code in range(GROUPS)] + [sample]
    measured = [assessor(THRESHOLD).measure(part, THEIR_METRICS).values() for part in parts]
    return np.array([[(m.value, *m.interval(0.95)) for m in each] for each in measured])[:-1].transpose(2, 0, 1)


def theirs(outcome: np.ndarray, risk: np.ndarray, group: np.ndarray) -> np.ndarray:
    frame = MetricFrame(
        metrics=THEIR_METRICS,
        y_true=outcome,
        y_pred=risk,
        sensitive_features=group,
        n_boot=TIMED_RESAMPLES,
        ci_quantiles=[0.025, 0.975],
        random_state=1,
    )
    return np.array([frame.by_group, *frame.by_group_ci], dtype=float)


def main() -> None:
    rng = np.random.default_rng(1)
    risk = rng.beta(1, 3, ROWS)
    table = (rng.random(ROWS) < risk).astype(int), risk, rng.integers(GROUPS, size=ROWS)
    rival = f"fairlearn, {TIMED_RESAMPLES} resamples"
    timings = side_by_side({"reportgen": partial(ours, *table), rival: partial(theirs, *table)}, repeats=2)
    mine, other = (timing.answer for timing in timings.values())
    np.testing.assert_allclose(mine[0], other[0], rtol=1e-10)
    assert (np.abs(mine[1:] - other[1:]) < 0.3 * (mine[2] - mine[1])).all()
    factor = USUAL_RESAMPLES / TIMED_RESAMPLES
    projected = Timing(factor * timings[rival].cpu, factor * timings[rival].wall, None)
    title = f"Four metrics in {GROUPS} groups with intervals, n = {ROWS:,}"
    report(title, timings | {f"fairlearn, projected to {USUAL_RESAMPLES:,}": projected})


if __name__ == "__main__":
    main()
