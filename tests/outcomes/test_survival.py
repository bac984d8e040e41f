from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reportgen.spec.adaptation import Adaptation
from reportgen.stats.censoring import BEYOND_FOLLOW_UP, FollowUp
from reportgen.stats.measure import NotEstimable
from reportgen.stats.pairs import all_pairs, concordant_pairs

TIME = np.arange(1, 13)
STATUS = np.array([1, 0, 1, 2, 1, 0, 1, 2, 0, 1, 0, 0])
RISK = [0.8, 0.3, 0.6, 0.5, 0.25, 0.4, 0.7, 0.2, 0.35, 0.45, 0.1, 0.15]
CASES = {"column": "part", "value": "a"}


def values(measures):
    return {name: measured.value for name, measured in measures.items()}


def test_twelve_cases_match_r(survival, sample):
    # survival 3.5-3 and riskRegression 2022.11.28; net benefit by hand: 6 of 12 flagged, with risk 2/3.
    expected = {
        "observed_risk": 0.398438, "observed_expected": 0.996094, "harrell_c": 0.84375, "uno_c": 0.829531,
        "auroc": 0.896471, "brier": 0.134660, "scaled_brier": 0.438179, "calibration_slope": 1.787579,
        "net_benefit": 0.222222,
    }  # fmt: skip
    found = survival(7.5, threshold=0.4).measure(sample(STATUS == 1, RISK, TIME), expected)
    assert values(found) == pytest.approx(expected, abs=1e-6)
    assert found["observed_expected"].interval(0.95) == pytest.approx((0.455596, 2.177811), abs=1e-6)
    assert found["calibration_slope"].se == pytest.approx(0.955292, abs=1e-6)
    assert all(measured.sparse for measured in found.values())


def test_competing_events_are_not_censoring(survival, sample):
    # The same packages, with status 2 as a competing event.
    expected = {"observed_risk": 0.373611, "auroc": 0.880316, "brier": 0.144615, "scaled_brier": 0.382057}
    assert values(survival(7.5, 2).measure(sample(STATUS, RISK, TIME), expected)) == pytest.approx(expected, abs=1e-6)


def test_events_leave_before_censorings_at_a_tied_time(survival, sample):
    # The same packages. A plain Kaplan–Meier of the reversed status would give a Brier score of 0.132130.
    expected = {"auroc": 0.893805, "brier": 0.134505, "harrell_c": 0.848485, "uno_c": 0.829697}
    cases = sample(STATUS == 1, RISK, [1, 3, 3, 4, 5, 5, 7, 8, 9, 10, 11, 12])
    assert values(survival(7.5).measure(cases, expected)) == pytest.approx(expected, abs=1e-6)


def test_weights_and_clusters_match_r(survival, sample, tied):
    # survival 3.5-3: concordance, survfit and coxph with weights and cluster. R leaves out the factor K/(K − 1).
    expected = {
        "harrell_c": (0.851385479, 0.030538304),
        "observed_risk": (0.374792088, 0.0490743005),
        "calibration_slope": (3.30144875, 0.500533312),
    }
    found = survival(9.5).measure(sample(tied.event, tied.risk, tied.time, tied.weight, tied.patient), expected)
    for name, pair in expected.items():
        assert (found[name].value, found[name].se * np.sqrt(29 / 30)) == pytest.approx(pair)


def test_competing_risks_with_heavy_censoring_match_r(survival, sample, tied):
    # riskRegression::Score, survfit, and survfit of the censorings.
    cases = sample(tied.status, tied.risk, tied.time)
    found = survival(9.5, 2).measure(cases)
    assert (found["auroc"].value, found["brier"].value) == pytest.approx((0.880493418, 0.160342008))
    assert (found["auroc"].se, found["brier"].se) == pytest.approx((0.0382492753, 0.0147377588), rel=0.03)
    assert found["median_follow_up"].value == 11
    curve = FollowUp.of(cases, 9.5).incidence_at(np.array([2.0, 4.0, 8.0]))
    assert curve == pytest.approx([0.0674603175, 0.1398931001, 0.3091575012])


def test_the_curve_of_pseudo_values_allows_for_censoring(survival, sample):
    """With one risk for all, the curve is the Aalen–Johansen estimate, which R gives as 0.373611."""
    found = survival(7.5, 2).measure(sample(STATUS, [0.3] * 12, TIME), ["ici", "e90"])
    assert values(found) == pytest.approx({"ici": 0.073611, "e90": 0.073611}, abs=1e-6)


def test_concordance_within_strata_matches_r(survival, sample, tied):
    # concordance(Surv(time, event) ~ risk + strata(i %% 2), reverse = TRUE)
    strata = [np.arange(0, 90, 2), np.arange(1, 90, 2)]
    found = survival(9.5).within_strata(sample(tied.event, tied.risk, tied.time), strata)
    assert (found.value, found.se * np.sqrt(89 / 90)) == pytest.approx((0.847964377, 0.0350069282))


def test_competing_concordance_is_wolbers_sum_over_pairs(survival, sample, tied):
    cases = sample(tied.status, tied.risk, tied.time)
    inverse, time = FollowUp.of(cases, 9.5).inverse_survival, tied.time
    first = (tied.event & (time <= 9.5))[:, None]
    later = (time[:, None] < time) | ((time[:, None] == time) & ~tied.event)
    weight = first * inverse[:, None] * np.where(later, inverse[:, None], (tied.status == 2) * inverse)
    ordered = (np.sign(tied.risk[:, None] - tied.risk) + 1) / 2
    found = values(survival(9.5, 2).measure(cases, ["uno_c", "harrell_c"]))
    assert found["uno_c"] == pytest.approx(np.average(ordered, weights=weight))
    assert found["harrell_c"] == pytest.approx(np.average(ordered, weights=weight > 0))


@pytest.mark.parametrize("metric", ["observed_risk", "observed_expected", "brier", "scaled_brier", "net_benefit"])
def test_influence_is_the_derivative_by_a_weight(survival, sample, tied, metric):
    def measured(weight):
        cases = sample(tied.status, tied.risk, tied.time, weight)
        return survival(9.5, 2, threshold=0.4).measure(cases, [metric])[metric]

    base, direction = measured(tied.weight), np.sin(np.arange(90))
    moved = measured(tied.weight * (1 + 1e-6 * direction)).value
    assert (moved - base.value) / 1e-6 == pytest.approx(base.influence.value @ direction, rel=1e-4)


def test_without_censoring_it_is_the_binary_analysis(survival, assessor, sample, tied):
    shared = ["auroc", "sensitivity", "specificity", "ppv", "npv", "observed_expected", "brier", "net_benefit"]
    # Follow-up that ends exactly on the horizon has reached it.
    timed = sample(tied.event, tied.risk, np.where(tied.event, tied.time, 13))
    binary = assessor({"positive": 1}, threshold=0.4).measure(sample(tied.event, tied.risk), shared)
    assert values(survival(13, threshold=0.4).measure(timed, shared)) == pytest.approx(values(binary))


def test_a_horizon_beyond_follow_up_gives_no_estimate(survival, sample):
    late, cases = survival(12.5, threshold=0.4), sample(STATUS == 1, RISK, TIME)
    for name, measured in late.measure(cases).items():
        if isinstance(measured, NotEstimable):
            assert measured.reason == BEYOND_FOLLOW_UP
        else:
            assert str(measured.method) in ("count", "reverse Kaplan–Meier"), name
    assert not list(late.curves(cases))
    assert late.adapt(cases, Adaptation(method="intercept", cases=CASES)).reason == BEYOND_FOLLOW_UP


def test_averages_are_the_metrics(survival, sample, tied):
    cases, judge = sample(tied.status, tied.risk, tied.time, tied.weight), survival(9.5, 2, threshold=0.4)
    averages = judge.averages(cases)
    means = {name: np.average(each.value, weights=each.base * tied.weight) for name, each in averages.items()}
    assert set(means) == {"error_rate", "brier", "sensitivity", "specificity"}
    assert means == pytest.approx(values(judge.measure(cases, means)))
    assert judge.correct(cases) is None


@pytest.mark.parametrize("competing", [(), 2])
def test_adaptation_restores_calibration_where_it_was_fitted(survival, sample, tied, competing):
    judge, cases = survival(9.5, competing), sample(tied.status if competing else tied.event, tied.risk, tied.time)
    for method, metric in (("intercept", "observed_expected"), ("recalibration", "calibration_slope")):
        adapted = replace(
            cases, prediction=judge.adapt(cases, Adaptation(method=method, cases=CASES)).transform(tied.risk)
        )
        found = judge.measure(adapted)
        assert found[metric].value == pytest.approx(1, abs=1e-6)


def test_a_contradicted_risk_of_zero_bars_a_claim_on_the_slope(survival, sample, tied):
    risk = np.where(np.arange(90) == np.argmax(tied.event & (tied.time < 9)), 0, tied.risk)
    found = survival(9.5).measure(sample(tied.event, risk, tied.time))
    assert (found["contradicted_risks"].value, found["calibration_slope"].n) == (1, 89)
    assert found["calibration_slope"].sparse
    assert survival(9.5, clip=0.001).measure(sample(tied.event, risk, tied.time))["calibration_slope"].n == 90


def test_an_enriched_sample_has_no_calibration(survival, sample, tied):
    judge = survival(9.5, cohort={"eligibility": {"sampling": "enriched"}})
    found = judge.measure(sample(tied.event, tied.risk, tied.time))
    assert "enriched" in str(found["observed_expected"].reason)
    assert judge.headline == ("harrell_c", "auroc")


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 40), st.integers(0, 3), st.integers(0, 3)), min_size=1))
def test_pair_sums_equal_a_count_over_all_pairs(rows):
    slot, rank, earlier, later = np.array(rows).T
    every = (slot[:, None] < slot) * np.outer(earlier, later)
    ordered = every * (np.sign(rank[:, None] - rank) + 1) / 2
    for sums, pairs in (
        (all_pairs(slot, earlier * 1.0, later * 1.0), every),
        (concordant_pairs(slot, rank, earlier * 1.0, later * 1.0), ordered),
    ):
        assert sums.as_earlier == pytest.approx(pairs.sum(axis=1))
        assert sums.as_later == pytest.approx(pairs.sum(axis=0))
