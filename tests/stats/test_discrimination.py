import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, roc_auc_score

from reportgen.stats.bootstrap import bootstrapped, resample_counts, resampled_aurocs
from reportgen.stats.contrasts import difference
from reportgen.stats.discrimination import auroc, auroc_within, average_precision
from reportgen.stats.ordered_pairs import NewcombeScore
from reportgen.stats.ranking import Ranking
from reportgen.stats.sample import Design, Sample
from reportgen.stats.support import Support

Y = np.array([0, 0, 0, 1, 0, 0, 1, 0, 1, 1, 0, 1.0])
P = np.array([0.05, 0.1, 0.2, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9])
Q = np.array([0.2, 0.1, 0.4, 0.3, 0.5, 0.2, 0.3, 0.7, 0.6, 0.4, 0.5, 0.8])


def measure(estimator, sample, *method):
    return estimator(Ranking.of(sample), Support.of(sample), *method)


def simulated(seed, n=60):
    """Tied, clustered and weighted."""
    rng = np.random.default_rng(seed)
    outcome = (rng.random(n) < rng.uniform(0.2, 0.8)) * 1.0
    design = Design(np.sort(rng.integers(n // 2, size=n)), rng.uniform(1, 3, n))
    return Sample(outcome, np.round(outcome + rng.normal(size=n), 1), design)


def test_delong_matches_proc():
    p, q = (measure(auroc, Sample(Y, score, Design.independent(12)), "delong_wald") for score in (P, Q))
    assert (p.value, p.se**2, q.value, q.se**2) == pytest.approx((0.757143, 0.023401, 0.642857, 0.031361), abs=1e-6)
    assert p.interval(0.95)[0] == pytest.approx(0.457317, abs=1e-6)
    assert float(difference(p, q).p_value) == pytest.approx(0.402109, abs=1e-6)


def test_score_interval_follows_newcombes_formula():
    assert NewcombeScore(53 / 70, 5, 7)(0.95) == pytest.approx((0.417801, 0.925548), abs=1e-6)
    assert measure(auroc, Sample(Y, Y, Design.independent(12))).interval(0.95) == pytest.approx((0.682790, 1), abs=1e-6)


@given(st.integers(0, 10**6))
def test_weighted_values_match_scikit_learn(seed):
    sample = simulated(seed)
    for ours, theirs in ((auroc, roc_auc_score), (average_precision, average_precision_score)):
        expected = theirs(sample.outcome, sample.prediction, sample_weight=sample.design.weight)
        assert measure(ours, sample).value == pytest.approx(expected)


def test_error_of_average_precision_is_the_derivative_of_scikit_learns():
    sample = simulated(1)
    design = sample.design

    def nudged(patient, step):
        weight = design.weight * (1 + step * (design.patient == patient))
        return average_precision_score(sample.outcome, sample.prediction, sample_weight=weight)

    slopes = [(nudged(patient, 1e-6) - nudged(patient, -1e-6)) / 2e-6 for patient in design.ids]
    assert measure(average_precision, sample).influence.value == pytest.approx(slopes, abs=1e-7)


@given(st.integers(0, 10**6))
def test_auroc_within_strata_counts_the_pairs_that_share_one(seed):
    sample, stratum = simulated(seed), np.random.default_rng(seed + 1).integers(4, size=60)
    event, other = sample.design.weight * sample.outcome, sample.design.weight * (1 - sample.outcome)
    pairs = np.outer(event, other) * (stratum[:, None] == stratum) * (stratum < 3)
    assume(pairs.any())
    ordered = (np.sign(sample.prediction[:, None] - sample.prediction) + 1) / 2
    within = auroc_within(sample, [np.flatnonzero(stratum == code) for code in range(3)])
    assert within.value == pytest.approx((pairs * ordered).sum() / pairs.sum())


def test_one_stratum_is_the_pooled_auroc():
    sample = simulated(2)
    assert auroc_within(sample, [np.arange(60)]).interval(0.95) == pytest.approx(measure(auroc, sample).interval(0.95))


@given(st.integers(0, 10**6))
def test_resampled_aurocs_match_scikit_learn_on_the_same_patients(seed):
    sample = simulated(seed)
    design = sample.design
    (counts,) = resample_counts(design.patients, 2, np.random.default_rng(seed))
    weights = counts[:, np.searchsorted(design.ids, design.patient)] * design.weight
    assert (counts.sum(axis=1) == design.patients).all()
    expected = [roc_auc_score(sample.outcome, sample.prediction, sample_weight=weight) for weight in weights]
    assert resampled_aurocs(Ranking.of(sample), [counts]) == pytest.approx(expected)


def test_bootstrap_is_near_the_closed_form_in_a_large_sample():
    sample = simulated(3, 2000)
    closed = measure(auroc, sample)
    resampled = bootstrapped(closed, Ranking.of(sample), Support.of(sample), 2000, np.random.default_rng(1))
    assert str(resampled.method) == "percentile bootstrap"
    assert resampled.interval(0.95) == pytest.approx(closed.interval(0.95), abs=0.004)
