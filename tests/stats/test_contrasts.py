import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.optimize import minimize_scalar
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from reportgen.catalogue.reasons import NO_CASES
from reportgen.stats.censoring import FollowUp
from reportgen.stats.contrasts import combine, difference, heterogeneity, ratio
from reportgen.stats.covariance import Joint
from reportgen.stats.intervals import Wald
from reportgen.stats.means import mean
from reportgen.stats.measure import Measure, NotEstimable
from reportgen.stats.multiplicity import benjamini_hochberg
from reportgen.stats.proportions import proportion
from reportgen.stats.sample import Design, Sample
from reportgen.stats.survival_calibration import SurvivalCalibration

counts = st.integers(1, 200).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n)))
plenty = st.tuples(st.integers(10, 100), st.integers(10, 100)).map(lambda cells: (cells[0], sum(cells)))


def group(hits, n, place=0):
    return proportion(np.arange(n) < hits, Design(1000 * place + np.arange(n), np.ones(n)))


def paired(*cells):
    calls = np.repeat([[1, 1], [1, 0], [0, 1], [0, 0]], cells, axis=0) == 1
    return difference(*(proportion(column, Design.independent(sum(cells))) for column in calls.T))


@given(plenty, plenty)
def test_independent_proportions_match_statsmodels_newcombe(first, second):
    expected = confint_proportions_2indep(*first, *second, method="newcomb")
    assert difference(group(*first), group(*second, 1)).interval(0.95) == pytest.approx(expected, abs=1e-9)


def test_a_proportion_with_few_hits_brings_its_exact_limits():
    (exact, _), (_, wilson) = proportion_confint(3, 40, method="beta"), proportion_confint(20, 50, method="wilson")
    expected = 3 / 40 - 0.4 - np.hypot(3 / 40 - exact, wilson - 0.4)
    assert difference(group(3, 40), group(20, 50, 1)).interval(0.95)[0] == pytest.approx(expected)


def test_paired_proportions_have_tangos_interval_and_mcnemars_p_value():
    measure = paired(1, 1, 7, 12)
    for limit, z in zip(measure.interval(0.95), (1.959964, -1.959964), strict=True):
        # The likeliest share q of lost cases by scipy's search, in place of the closed form.
        def deviance(q, at=limit):
            return -stats.multinomial.logpmf([1, 7, 13], 21, [q + at, q, 1 - 2 * q - at])

        q = minimize_scalar(deviance, bounds=(-limit, (1 - limit) / 2), options={"xatol": 1e-9}).x
        assert (1 - 7 - 21 * limit) / np.sqrt(21 * (2 * q + limit * (1 - limit))) == pytest.approx(z, abs=1e-5)
    assert float(measure.p_value) == pytest.approx(mcnemar([[1, 1], [7, 12]], exact=False, correction=False).pvalue)


@given(st.lists(st.integers(0, 30), min_size=4, max_size=4).filter(any))
def test_tangos_interval_holds_the_estimate_and_mirrors(cells):
    both, gained, lost, neither = cells
    measure, mirrored = paired(*cells), paired(both, lost, gained, neither)
    lower, upper = measure.interval(0.95)
    assert -1 <= lower <= measure.value + 1e-12 <= upper + 2e-12 <= 1 + 2e-12
    assert mirrored.interval(0.95) == pytest.approx((-upper, -lower))


def test_models_that_agree_on_every_case_still_leave_room_to_differ():
    measure = paired(10, 0, 0, 10)
    lower, upper = measure.interval(0.95)
    assert lower < -0.05 < 0.05 < upper
    assert float(measure.p_value) == 1


@given(counts, counts, st.sampled_from([0.8, 0.9, 0.95]))
def test_p_value_agrees_with_the_interval(first, second, level):
    measure = difference(group(*first), group(*second, 1))
    lower, upper = measure.interval(level)
    assert (float(measure.p_value) < 1 - level) == (lower > 0 or upper < 0)


@pytest.mark.parametrize(("n", "share"), [(5, 0.9), (10, 0.95), (20, 0.98), (8, 0.75)])
def test_small_p_values_hold_their_level_in_a_small_group(n, share):
    rest = range(int(stats.binom.ppf(1e-5, 200, share)), int(stats.binom.isf(1e-5, 200, share)) + 1)
    p = np.array([[float(difference(group(a, n), group(b, 200, 1)).p_value) for b in rest] for a in range(n + 1)])
    chance = np.outer(stats.binom.pmf(range(n + 1), n, share), stats.binom.pmf(rest, 200, share))
    for alpha in (0.01, 0.001):
        assert chance[p <= alpha].sum() <= alpha


def test_overlapping_groups_share_their_covariance():
    values = np.random.default_rng(1).normal(size=400)
    design, part = Design.independent(400), np.arange(100)
    measure = difference(mean(values[part], design.take(part)), mean(values, design))
    # The part minus the whole is three quarters of the part minus the rest.
    welch = np.hypot(stats.sem(values[:100]), stats.sem(values[100:]))
    assert measure.se == pytest.approx(0.75 * welch, rel=0.01)


def test_a_difference_of_differences_equals_the_contrast_of_four():
    rng, design = np.random.default_rng(2), Design(np.repeat(np.arange(50), 4), np.ones(200))
    inside, values = rng.random(200) < 0.4, rng.normal(size=(2, 200)) + rng.normal(size=200)
    a, b, c, d = (mean(each[rows], design.take(rows)) for rows in (inside, ~inside) for each in values)
    nested, flat = difference(difference(a, b), difference(c, d)), combine([(1, a), (-1, b), (-1, c), (1, d)])
    assert (nested.value, nested.se) == pytest.approx((flat.value, flat.se), rel=1e-3)


@pytest.mark.parametrize("count", [2, 4, 6])
def test_covariances_of_overlapping_groups_are_the_products_of_their_influence(count):
    rng = np.random.default_rng(3)
    values, groups = rng.normal(size=60), rng.random((count, 60)) < 0.6
    measures = [mean(values[rows], Design.independent(60).take(rows)) for rows in groups]
    dense = np.array([rows * (values - values[rows].mean()) for rows in groups])
    assert np.array(Joint(measures).correlation()) == pytest.approx(np.corrcoef(dense))


def test_a_part_without_an_estimate_gives_its_reason_and_a_sparse_part_its_mark():
    assert difference(group(1, 2), NotEstimable(NO_CASES, 0)).reason == NO_CASES
    assert difference(group(1, 2), mean(np.arange(5.0), Design.independent(5))).sparse


def test_a_ratio_with_a_zero_keeps_one_finite_limit():
    lower, upper = ratio(group(0, 20), group(15, 20, 1)).interval(0.95)
    assert lower == 0 < upper < 0.3
    assert ratio(group(15, 20, 1), group(0, 20)).interval(0.95) == pytest.approx((1 / upper, np.inf))


def test_heterogeneity_of_wald_intervals_is_cochrans_q():
    aurocs, errors = np.array([0.70, 0.75, 0.80, 0.85, 0.72]), np.array([0.03, 0.02, 0.025, 0.02, 0.04])
    parts = zip(np.log(aurocs / (1 - aurocs)), errors / (aurocs * (1 - aurocs)), strict=True)
    measures = [Measure(value, "Wald", 100, se=se, interval=Wald(value, se)) for value, se in parts]
    assert heterogeneity(measures) == pytest.approx(stats.chi2.sf(21.648898, 4), rel=1e-3)  # Q from R's metafor


def test_heterogeneity_of_proportions_is_close_to_pearsons_test():
    table = [(300, 500), (260, 400), (170, 300)]
    pearson = stats.chi2_contingency([(hits, n - hits) for hits, n in table]).pvalue
    assert heterogeneity([group(*each, place) for place, each in enumerate(table)]) == pytest.approx(pearson, rel=0.15)


def test_heterogeneity_takes_perfect_groups_and_needs_two_distinct_ones():
    assert heterogeneity([group(10, 10), group(30, 30, 1)]) == 1
    assert heterogeneity([group(40, 40), group(20, 40, 1)]) < 1e-4
    assert heterogeneity([group(3, 10), NotEstimable("no events", 0)]) is None
    assert heterogeneity([group(3, 10), group(3, 10)]) is None


@given(st.lists(st.floats(0, 1), min_size=1, max_size=30))
def test_false_discovery_adjustment_matches_statsmodels(p):
    assert benjamini_hochberg(p) == pytest.approx(multipletests(p, method="fdr_bh")[1])


def test_two_censored_ratios_differ_with_the_longer_limit_away_from_zero():
    rng = np.random.default_rng(5)
    risk, event, time = rng.uniform(0.2, 0.6, 150), rng.random(150) < 0.5, rng.exponential(size=150)
    first, second = (
        SurvivalCalibration(FollowUp.of(Sample.of(event, each, time), 1), competing_risks=False).observed_expected
        for each in (risk / 2, risk)
    )
    gap = difference(first, second)
    lower, upper = gap.interval(0.95)
    assert 1.05 < (upper - gap.value) / (gap.value - lower) < 1.3
