"""The binary assessor, on arrays."""

import itertools
import math
from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics as sk

from reportgen.metrics import METRICS
from reportgen.outcomes import assessor_for
from reportgen.spec import CohortSpec, Endpoint, Model
from reportgen.spec.adaptation import Adaptation
from reportgen.spec.outcome import Outcome
from reportgen.spec.statistics import Statistics
from reportgen.stats.contrasts import difference, heterogeneity
from reportgen.stats.measure import Measure, NotEstimable
from reportgen.stats.sample import Design, Sample

ENRICHED = {"eligibility": {"sampling": "case-control"}}


def assessor(cohort=None, statistics=None, **model):
    return assessor_for(
        Endpoint("", Outcome(column="y", positive=1), None),
        Model(**{"name": "m", "column": "p", "kind": "probability", "threshold": 0.5} | model),
        CohortSpec(name="c", role="target", **cohort or {}),
        Statistics(**statistics or {}),
    )


def rows(outcome, risk):
    return Sample(np.array(outcome, float), np.array(risk, float), Design.independent(len(outcome)))


def simulated(n, seed=1, clustered=False, weighted=False):
    rng = np.random.default_rng(seed)
    risk = rng.beta(1.5, 3, n)
    patient = np.sort(rng.integers(n // 3, size=n)) if clustered else np.arange(n)
    weight = rng.integers(1, 5, n) * 1.0 if weighted else np.ones(n)
    return Sample((rng.random(n) < risk**1.2) * 1.0, risk, Design(patient, weight))


def limits(measure):
    return (measure.value, *measure.interval(0.95))


def adaptation(method, **aim):
    return Adaptation(method=method, cases={"column": "set", "value": "a"}, **aim)


TABLE = rows(np.repeat([1, 1, 0, 0], [44, 7, 10, 159]), np.repeat([0.9, 0.1, 0.9, 0.1], [44, 7, 10, 159]))
TWELVE = rows([0, 0, 0, 1, 0, 0, 1, 0, 1, 1, 0, 1], [0.05, 0.1, 0.2, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9])


def test_likelihood_ratios_match_epir():
    measured = assessor().measure(TABLE)
    assert limits(measured["positive_likelihood_ratio"]) == pytest.approx((14.580392, 7.913848, 26.862763), abs=1e-6)
    assert limits(measured["negative_likelihood_ratio"]) == pytest.approx((0.145887, 0.073238, 0.290602), abs=1e-6)


def test_predictive_values_at_a_prevalence_follow_mercaldo():
    details = {metric: each for metric, _, each in assessor(statistics={"prevalences": 0.05}).details(TABLE)}
    assert limits(details["ppv"]) == pytest.approx((0.434194, 0.294044, 0.585721), abs=1e-6)
    assert limits(details["npv"]) == pytest.approx((0.992380, 0.984936, 0.996160), abs=1e-6)


def test_calibration_matches_r_glm_and_rms():
    measured = assessor().measure(TWELVE)
    intercept, slope = measured["calibration_intercept"], measured["calibration_slope"]
    assert (intercept.value, intercept.se) == pytest.approx((-0.304076, 0.714810), abs=2e-5)
    assert (slope.value, slope.se) == pytest.approx((0.712369, 0.491103), abs=2e-5)
    assert limits(measured["observed_expected"]) == pytest.approx((0.892857, 0.457132, 1.743904), abs=1e-6)
    assert (measured["brier"].value, measured["scaled_brier"].value) == pytest.approx((0.20125, 0.172))


def test_ici_and_e90_match_r_loess():
    i = np.arange(1, 201)
    risk = (i - 0.5) / 200
    measured = assessor().measure(rows(37 * i % 101 / 101 < risk**1.5, risk))
    assert (measured["ici"].value, measured["e90"].value) == pytest.approx((0.104118, 0.139033), abs=1e-6)


@pytest.mark.parametrize("top", [0.6, 0.7])
def test_an_e90_that_rests_on_one_risk_with_only_events_has_no_interval(top):
    outcome = np.r_[np.arange(2000) % 10 == 0, np.ones(400)]
    e90 = assessor().measure(rows(outcome, [0.1] * 2000 + [top] * 400))["e90"]
    assert e90.value == pytest.approx(1 - top)
    assert (e90.interval, e90.sparse, e90.note.code) == (None, True, "no_variation")


def test_binning_many_risks_barely_moves_the_ici(monkeypatch):
    sample = simulated(20_000)
    binned = assessor().measure(sample, ["ici", "e90"])
    monkeypatch.setattr("reportgen.stats.calibration_curve._BINS", 10**6)
    for name, exact in assessor().measure(sample, ["ici", "e90"]).items():
        assert binned[name].value == pytest.approx(exact.value, abs=1e-4)


def test_weighted_metrics_match_scikit_learn():
    sample = simulated(300, weighted=True)
    measured, calls = assessor().measure(sample), sample.prediction >= 0.5
    for metric, theirs, output in (
        ("f1", sk.f1_score, calls),
        ("ppv", sk.precision_score, calls),
        ("sensitivity", sk.recall_score, calls),
        ("balanced_accuracy", sk.balanced_accuracy_score, calls),
        ("error_rate", sk.zero_one_loss, calls),
        ("brier", sk.brier_score_loss, sample.prediction),
        ("log_loss", sk.log_loss, sample.prediction),
    ):
        assert measured[metric].value == pytest.approx(
            theirs(sample.outcome, output, sample_weight=sample.design.weight)
        )


def test_clustered_slope_matches_statsmodels_gee():
    sample = simulated(600, clustered=True)
    x = sm.add_constant(np.log(sample.prediction / (1 - sample.prediction)))
    fit = sm.GEE(sample.outcome, x, sample.design.patient, family=sm.families.Binomial()).fit()
    slope, patients = assessor().measure(sample)["calibration_slope"], sample.design.patients
    assert (slope.value, slope.se) == pytest.approx((fit.params[1], fit.bse[1] * math.sqrt(patients / (patients - 1))))


def test_overconfident_risks_get_the_sandwich_interval_unless_wald_is_declared():
    sample = simulated(500)
    sample = replace(sample, prediction=1 / (1 + (1 / sample.prediction - 1) ** 3))
    default, named = (
        assessor(statistics={"calibration_interval": name}).measure(sample)["calibration_intercept"]
        for name in ("default", "wald")
    )
    assert (str(default.method), str(named.method), default.se) == (
        "Wald with the HC3 sandwich variance",
        "Wald",
        named.se,
    )
    assert np.ptp(default.interval(0.95)) > 1.1 * np.ptp(named.interval(0.95))


def test_whole_weights_give_the_values_of_repeated_rows_but_not_their_precision():
    sample = simulated(400, weighted=True)
    times = sample.design.weight.astype(int)
    repeated = assessor().measure(rows(np.repeat(sample.outcome, times), np.repeat(sample.prediction, times)))
    for name, measure in assessor().measure(sample).items():
        if measure.interval:
            assert measure.value == pytest.approx(repeated[name].value, abs=2e-3 if name in ("ici", "e90") else 1e-9), (
                name
            )
            assert np.ptp(measure.interval(0.95)) > 1.1 * np.ptp(repeated[name].interval(0.95)), name


def test_copies_of_each_patient_narrow_no_interval():
    sample = simulated(400)
    copies = assessor().measure(sample.take(np.repeat(np.arange(400), 4)))
    for name, measure in assessor().measure(sample).items():
        if measure.interval:
            assert np.ptp(copies[name].interval(0.95)) > 0.85 * np.ptp(measure.interval(0.95)), name


@pytest.mark.parametrize("factor", [1e-6, 1e6])
def test_the_unit_of_the_weights_does_not_matter(factor):
    sample = simulated(300, clustered=True, weighted=True)
    scaled = assessor().measure(replace(sample, design=Design(sample.design.patient, factor * sample.design.weight)))
    for name, measure in assessor().measure(sample).items():
        if measure.interval:
            assert limits(scaled[name]) == pytest.approx(limits(measure), rel=1e-5), name


def test_a_lower_score_turns_its_threshold_too():
    scores = rows([1, 1, 0, 0], -np.array([1, 2, 2, 3]))
    model = {"kind": "score", "direction": "lower", "threshold": 2}
    assert assessor(**model).decisions(scores.prediction).tolist() == [1, 1, 1, 0]
    assert assessor(**model, at_threshold="negative").correct(scores).tolist() == [True, False, True, True]


def test_metrics_follow_what_the_model_and_the_reference_can_support():
    assert assessor(kind="score", threshold=None).metrics == ("prevalence", "auroc", "average_precision")
    assert assessor(kind="label", threshold=None).headline == ("sensitivity", "specificity")
    comparator = assessor({"reference_standard": {"comparator_only": True}})
    assert not {"sensitivity", "ppv", "npv", "positive_likelihood_ratio"} & set(comparator.metrics)
    assert comparator.measure(TABLE)["positive_percent_agreement"].value == 44 / 51


def test_an_enriched_sample_gives_figures_that_depend_on_prevalence_only_at_a_declared_one():
    whole = simulated(600)
    enriched = assessor(ENRICHED, {"prevalences": whole.outcome.mean()})
    doubled = whole.take(np.repeat(np.arange(600), 1 + whole.outcome.astype(int)))
    details = {metric: measure for metric, _, measure in enriched.details(doubled)}
    lacking = {name for name, each in enriched.measure(doubled).items() if isinstance(each, NotEstimable)}
    assert lacking == set(details) >= {"ppv", "brier", "calibration_slope", "net_benefit"}
    for name, measure in assessor().measure(whole, lacking).items():
        assert details[name].value == pytest.approx(measure.value, abs=1e-9), name
    assert {curve.metric for curve in assessor(ENRICHED).curves(doubled)} == {"roc", "score_distribution"}


def test_averages_are_the_metrics_of_the_same_name():
    sample = simulated(200, weighted=True)
    measured, averages = assessor().measure(sample), assessor().averages(sample)
    assert list(averages) == ["error_rate", "brier", "sensitivity", "specificity"]
    for name, average in averages.items():
        assert np.average(average.value, weights=average.base * sample.design.weight) == pytest.approx(
            measured[name].value
        )


@pytest.mark.parametrize(("method", "risk"), [("intercept", 0.155727), ("recalibration", 0.219458)])
def test_recalibration_matches_r_glm(method, risk):
    adapted = assessor().adapt(TWELVE, adaptation(method))
    assert adapted.transform(np.array([0.2, 0, 1])) == pytest.approx([risk, 0, 1], abs=1e-6)


@pytest.mark.parametrize("aim", ["sensitivity", "specificity"])
@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_a_new_threshold_just_reaches_its_aim_and_is_nobodys_score(aim, direction):
    sample, frozen = simulated(200), assessor(kind="score", direction=direction)
    adapted = frozen.adapt(sample, adaptation("threshold", **{aim: 0.9}))
    reached = replace(frozen, model=adapted.model).measure(sample)[aim]
    assert reached.numerator == math.ceil(0.9 * reached.n)
    assert adapted.parameters["threshold"] == round(adapted.model.threshold, 4)


@pytest.mark.parametrize("clustered", [False, True])
def test_no_step_of_a_curve_stands_for_fewer_than_five_cases(clustered):
    sample = simulated(90, clustered=clustered)
    curves = {(curve.metric, curve.term): curve for curve in assessor(threshold=None).curves(sample)}
    events, roc = sample.outcome.sum(), curves["roc", ""]
    assert (np.diff(roc.x) * (90 - events) + np.diff(roc.y) * events).round().min() >= 5
    assert (roc.x[0], roc.y[0], roc.x[-1], roc.y[-1]) == (0, 0, 1, 1)
    assert min(curves["calibration_groups", ""].n) >= 5
    between = np.histogram(sample.prediction, [0, *curves["decision_curve", ""].x, 1])[0]
    assert between[between > 0].min() >= 5
    assert sum(curves["score_distribution", "events"].y) == pytest.approx(1)
    assert not set(sample.prediction) & {x for curve in curves.values() for x in curve.x}


def test_the_calibration_curve_is_not_drawn_where_there_are_no_patients():
    sample = simulated(1000)
    sample = replace(sample, prediction=sample.prediction / 5 + 0.6 * (np.arange(1000) % 5 == 0))
    low, high = (curve.x for curve in assessor().curves(sample) if curve.metric == "calibration_curve")
    assert max(low) < 0.2 < 0.6 < min(high)


def test_risks_that_differ_only_by_rounding_give_no_slope():
    sample = rows([0, 0, 1] * 2, [2 * 0.2 * 0.8, 2 * 0.9 * 0.1, 2 * 0.1 * 0.9 * (1 + 1e-15)] * 2)
    assert isinstance(assessor().measure(sample)["calibration_slope"], NotEstimable)


@pytest.mark.parametrize("cohort", [None, ENRICHED])
@pytest.mark.parametrize("clustered", [False, True])
@pytest.mark.parametrize("weighted", [False, True])
def test_the_decision_curve_runs_through_the_tables_net_benefits(cohort, clustered, weighted):
    sample, cuts = simulated(600, clustered=clustered, weighted=weighted), [0.1, 0.35, 0.6]
    model = assessor(cohort, {"prevalences": 0.2} if cohort else None, thresholds=cuts)
    (curve,) = (c for c in model.curves(sample) if (c.metric, c.term) == ("decision_curve", ""))
    for cut in cuts:
        alone = assessor(cohort, {"prevalences": 0.2}, threshold=cut)
        found = {name: each for name, _, each in alone.details(sample)} if cohort else alone.measure(sample)
        point = [values[curve.x.index(cut)] for values in (curve.y, curve.lower, curve.upper)]
        assert point == pytest.approx([found["net_benefit"].value, *found["net_benefit"].interval(0.95)])


risks = st.one_of(st.sampled_from([0, 1e-300, 0.2, 0.5, 1 - 1e-16, 1]), st.floats(0, 1))
cases = st.tuples(st.booleans(), risks, st.booleans(), st.sampled_from([1, 1, 0.01, 300]))


@settings(max_examples=100)
@given(st.lists(cases, max_size=40), st.booleans(), st.booleans(), st.sampled_from(["default", "bootstrap"]))
def test_any_sample_gives_a_sound_estimate_or_a_reason(cases, plain, enriched, method):
    outcome, risk, new_patient, weight = np.array(cases, float).reshape(-1, 4).T
    design = Design.independent(len(cases)) if plain else Design(new_patient.cumsum().astype(int), weight)
    sample = Sample(outcome, risk, design)
    statistics = {"prevalences": 0.1, "auroc_interval": method, "resamples": 200}
    model = assessor(ENRICHED if enriched else None, statistics, thresholds=[0])
    whole, half = model.measure(sample), model.measure(sample.take(np.arange(len(cases) // 2)))
    for name, measured in itertools.chain(whole.items(), ((m, each) for m, _, each in model.details(sample))):
        if isinstance(measured, Measure):
            least, most = METRICS[name].range
            lower, upper = measured.interval(0.95) if measured.interval else [measured.value] * 2
            assert math.isfinite(measured.value), name
            assert least - 1e-9 <= lower <= upper <= most + 1e-9, name
            if "bootstrap" not in str(measured.method):
                assert lower - 1e-9 <= measured.value <= upper + 1e-9, name
    for name in model.headline:
        for p in (getattr(difference(half[name], whole[name]), "p_value", 1), heterogeneity([half[name], whole[name]])):
            assert p is None or 0 <= float(p) <= 1
    for curve in model.curves(sample):
        assert np.isfinite(curve.x + curve.y + curve.lower + curve.upper).all()
    for change in (adaptation("recalibration"), adaptation("threshold", specificity=0.9)):
        model.adapt(sample, change)
