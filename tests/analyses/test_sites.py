import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import reportgen
from reportgen.metrics import METRICS
from reportgen.report.blocks import Figure, Table
from reportgen.report.charts import FOREST_ROWS, Forest
from reportgen.report.sections import sites
from reportgen.report.view import View
from reportgen.stats.measure import Measure
from reportgen.stats.random_effects import on_scale, random_effects, summarise

AUROC = METRICS["auroc"]
SCORE = [{"name": "m", "column": "score", "kind": "score"}]


def summary(results, metric="auroc"):
    return {row.term: row for row in results.index.select(analysis="sites", metric=metric, level="")}


@pytest.mark.parametrize(("positives", "pooled"), [((90, 10), 0.9), ((10, 90), 0.1)])
def test_a_model_that_recognises_only_the_site(run_table, words, positives, pooled):
    rows = [
        (site, int(i < n), score) for site, n, score in zip("HL", positives, (1, 0), strict=True) for i in range(100)
    ]
    results = run_table(
        pd.DataFrame(rows, columns=["site", "outcome", "score"]), models=SCORE, columns={"site": "site"}
    )
    found = summary(results)
    assert [found[term].estimate for term in ("pooled", "within_site", "site_only")] == [pooled, 0.5, 0.9]
    gap = found["pooled_minus_within_site"]
    assert gap.p_value < 0.001
    assert (gap.lower > 0) == (pooled > 0.5) == ("comes from differences between sites" in words(sites, results))


def test_events_after_the_horizon_count_for_no_site(run_table):
    rows = [("A", 1, 0.5), *[("A", 1, 1.5)] * 3, *[("B", 1, 0.5)] * 2, *[("B", 0, 20)] * 2]
    results = run_table(
        pd.DataFrame(rows, columns=["site", "outcome", "years"]).assign(score=np.arange(8)),
        outcome={"kind": "time_to_event", "column": "outcome", "positive": 1, "time": "years", "horizon": 1},
        privacy={"min_group_size": 1},
        models=SCORE,
        columns={"site": "site"},
    )
    assert [row.events for row in results.index.select(analysis="sites", metric="count")] == [1, 2]
    # Each of three events is paired with five survivors. B's two outrank A's three; pairs in one site tie.
    assert results.index.select(term="site_only")[0].estimate == pytest.approx((2 * 3 + 0.5 * (3 + 2 * 2)) / 15)


def test_a_large_weak_site_is_not_taken_for_a_shortcut(run_table):
    rng = np.random.default_rng(1)
    site, outcome = np.repeat(range(5), [4000, *[500] * 4]), np.arange(6000) % 2
    table = pd.DataFrame({"site": site, "outcome": outcome, "score": rng.normal(outcome * np.where(site, 2, 0.5))})
    gap = summary(run_table(table, models=SCORE, columns={"site": "site"}))["pooled_minus_within_site"]
    assert gap.lower < 0 < 0.05 < gap.estimate


def test_random_effects_match_metafor():
    # metafor 3.8.1, rma(method="REML", test="knha") on the logit scale; the prediction with t on k − 2.
    pairs = zip((0.70, 0.75, 0.80, 0.85, 0.72), (0.03, 0.02, 0.025, 0.02, 0.04), strict=True)
    found = summarise([on_scale(Measure(value, "", 100, se=se), AUROC) for value, se in pairs], AUROC)
    assert (found["tau2"].value, found["i2"].value) == pytest.approx((0.104050, 0.8288), abs=5e-5)
    mean = found["random_effects"]
    assert (mean.value, *mean.interval(0.95)) == pytest.approx((0.769030, 0.680833, 0.838631), abs=1e-5)
    assert found["prediction_interval"].interval(0.95) == pytest.approx((0.514103, 0.912875), abs=1e-5)


def test_sites_that_agree_by_chance_keep_the_usual_error():
    # metafor 3.8.1, rma(test="adhoc").
    fit = random_effects([0.1, 0.12, 0.11, 0.09], [0.01, 0.02, 0.015, 0.03])
    assert (fit.mean, fit.se, fit.tau2) == pytest.approx((0.105333333, 0.063245553, 0))


def test_a_site_far_more_precise_than_the_rest_leaves_a_typical_variance():
    # For two sites it is the mean of their variances.
    assert random_effects([0.1, 0.3], [1e-20, 0.04]).within == pytest.approx(0.02)


@given(st.lists(st.tuples(st.floats(-3, 3), st.floats(0.001, 2)), min_size=2, max_size=12), st.floats(0.1, 10))
def test_pooling_follows_a_change_of_unit(pairs, factor):
    y, v = np.array(pairs).T
    fit, scaled = random_effects(y, v), random_effects(factor * y, factor**2 * v)
    assert y.min() - 1e-9 <= fit.mean <= y.max() + 1e-9
    assert (scaled.mean / factor, scaled.tau2 / factor**2) == pytest.approx((fit.mean, fit.tau2), abs=1e-4)


def test_a_site_that_misses_every_case_still_counts(run_table):
    rows = [
        (site, i % 2, 0.9 * (i % 2 and i < found))
        for site, found in zip("ABC", (30, 30, 0), strict=True)
        for i in range(40)
    ]
    results = run_table(pd.DataFrame(rows, columns=["site", "outcome", "score"]), columns={"site": "site"})
    assert summary(results, "sensitivity")["sites_pooled"].estimate == 3
    assert summary(results, "sensitivity")["random_effects"].estimate < 0.6


def assert_matches(found, expected):
    mean, new = found["random_effects"], found["prediction_interval"]
    assert found["sites_pooled"].estimate == expected["k"]
    assert (mean.estimate, mean.lower, mean.upper) == pytest.approx((expected["estimate"], *expected["ci"]), abs=1e-4)
    assert [new.lower, new.upper] == pytest.approx(expected["prediction_interval_t_k_minus_2"], abs=2e-4)
    assert found["tau2"].estimate == pytest.approx(expected["tau2"], abs=1e-4)
    assert 100 * found["i2"].estimate == pytest.approx(expected["I2_percent"], abs=0.05)


@pytest.mark.parametrize("model", ["risk_clinical", "risk_extended"])
def test_heart_disease_sites_match_metafor_by_default(run_table, shared_data, model):
    table = pd.read_csv(shared_data / "uci_heart" / "heart.csv").query("site != 'cleveland'")
    reference = json.loads((shared_data / "uci_heart" / "reference.json").read_text())["recomputed"]
    results = run_table(table.assign(outcome=table.disease, score=table[model]), columns={"site": "site"})
    assert_matches(summary(results), reference[model]["meta_auroc_external"])


def test_stroke_countries_match_metafor(run_table, shared_data, words):
    table = pd.read_csv(shared_data / "ist_stroke" / "ist.csv").query("country != 'UK'")
    reference = json.loads((shared_data / "ist_stroke" / "reference.json").read_text())["recomputed"]
    results = run_table(
        table.assign(outcome=table.dead_6m, score=table.risk_6m),
        columns={"site": "country"},
        statistics={"min_site_events": 10, "calibration_interval": "wald"},
    )
    for metric, name in (
        ("auroc", "auroc"),
        ("calibration_slope", "cal_slope"),
        ("calibration_intercept", "cal_intercept"),
    ):
        assert_matches(summary(results, metric), reference[f"meta_{name}_external"])
    assert "SLOV, SOUT, SRI and USA (too few events)" in words(sites, results)


@pytest.mark.parametrize("number", [36, 120])
def test_the_section_does_not_grow_with_the_sites(run_table, number):
    rng = np.random.default_rng(1)
    outcome = rng.integers(2, size=30 * number)
    table = pd.DataFrame({"site": np.arange(len(outcome)) % number, "outcome": outcome, "score": rng.normal(outcome)})
    results = run_table(table, models=SCORE, columns={"site": "site"})
    blocks = sites.sections(View(results, results.spec.endpoints[0]))[0].blocks
    assert max(len(block.rows) for block in blocks if isinstance(block, Table)) <= FOREST_ROWS
    (chart,) = (block.chart for block in blocks if isinstance(block, Figure))
    assert len(chart.rows) == number + 2 if isinstance(chart, Forest) else len(chart.panels[0].series[0].x) == number


def test_sites_that_rank_perfectly_or_not_at_all_still_count(run_table):
    rng, outcome = np.random.default_rng(2), np.repeat([0, 1], [30, 12])
    scores = [rng.normal(shift * outcome) for shift in (9, 9, 9, 1.4, 0.8, 0.8)]

    def average(scores):
        frames = [pd.DataFrame({"site": i, "outcome": outcome, "score": each}) for i, each in enumerate(scores)]
        found = summary(run_table(pd.concat(frames), models=SCORE, columns={"site": "site"}))
        assert found["sites_pooled"].estimate == len(scores)
        return found["random_effects"].estimate

    assert average(scores[3:]) + 0.1 < average(scores) > average([*scores, np.zeros(42)])


def test_the_perfect_sites_of_the_known_faults_count(shared_faults):
    found = summary(reportgen.run(shared_faults / "sites-auroc-one" / "spec.yaml"))
    assert (found["sites_pooled"].estimate, found["random_effects"].estimate) == (6, pytest.approx(0.876, abs=0.03))
    found = summary(reportgen.run(shared_faults / "sites-all-perfect" / "spec.yaml"), "sensitivity")
    assert found["random_effects"].upper == 1
