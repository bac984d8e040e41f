import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

from reportgen.catalogue.methods import WILSON
from reportgen.stats.means import mean
from reportgen.stats.regression import fit_logistic
from reportgen.stats.sample import Design
from reportgen.stats.streams import stream


def test_mean_of_symmetric_values_has_students_interval():
    values = np.linspace(-3, 5, 30)
    expected = stats.ttest_1samp(values, 0).confidence_interval(0.9)
    assert mean(values, Design.independent(30)).interval(0.9) == pytest.approx(tuple(expected))


def test_mean_of_clustered_weighted_rows_matches_statsmodels():
    rng = np.random.default_rng(1)
    patient, weight, values = np.sort(rng.integers(40, size=150)), rng.uniform(1, 4, 150), rng.gamma(2, size=150)
    fit = sm.WLS(values, np.ones(150), weight).fit(cov_type="cluster", cov_kwds={"groups": patient})
    measure = mean(values, Design(patient, weight))
    assert (measure.value, measure.se) == pytest.approx((fit.params[0], fit.bse[0]))


def test_skewed_values_stretch_the_interval_towards_their_tail():
    measure = mean(stats.expon.ppf(np.arange(0.5, 50) / 50), Design.independent(50))
    lower, upper = measure.interval(0.95)
    assert upper - measure.value > 1.3 * (measure.value - lower)


def test_constant_values_get_no_interval_of_zero_width():
    measure = mean(np.full(30, 0.7), Design.independent(30))
    assert (measure.interval, measure.sparse) == (None, True)


def test_zeros_are_a_proportion_only_where_their_range_says_so():
    zeros, design = np.zeros(30), Design.independent(30)
    assert mean(zeros, design).interval is None
    assert mean(zeros, design, (0.0, 1.0)).method == mean(np.arange(30.0) % 2, design).method == WILSON


def test_logistic_fit_matches_statsmodels():
    rng = np.random.default_rng(2)
    x = np.column_stack([np.ones(300), rng.normal(60, 10, 300), rng.integers(2, size=300)])
    y, offset, weight = rng.integers(2, size=300) * 1.0, rng.normal(size=300), rng.integers(1, 4, 300) * 1.0
    model = sm.GLM(y, x, sm.families.Binomial(), offset, freq_weights=weight).fit(tol=1e-12)
    fit = fit_logistic(y, x, weight, offset)
    assert fit.coefficients == pytest.approx(model.params)
    assert fit.covariance == pytest.approx(model.cov_params(), rel=1e-5)
    assert fit.fitted == pytest.approx(model.fittedvalues, abs=1e-6)


@pytest.mark.parametrize("x", [[1, 2, 3, 4], [1, 2, 2, 3], [5, 5, 5, 5]], ids=["separated", "touching", "constant"])
def test_logistic_fit_has_no_answer_where_none_is_finite(x):
    assert fit_logistic(np.array([0.0, 0, 1, 1]), np.column_stack([np.ones(4), x])) is None


def test_streams_depend_on_seed_and_names_only():
    draws = [stream(*key).random() for key in ((1, "a", "b"), (1, "a", "b"), (2, "a", "b"), (1, "ab"))]
    assert draws[0] == draws[1]
    assert len(set(draws)) == 3
