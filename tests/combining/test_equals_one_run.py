"""Sites that are run apart and combined give what one run on all their rows gives."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import reportgen
from reportgen.report.layouts import build_document
from reportgen.results.storage import to_json

GROUPS = {"subgroups": [{"column": "sex"}, {"column": "age", "cuts": [60]}], "privacy": {"min_group_size": 1}}
KINDS = {
    "binary": {"statistics": {"prevalences": [0.1]}},
    "continuous": {
        "outcome": {"kind": "continuous", "column": "value", "tolerance": 1.5},
        "models": [{"name": "m", "kind": "value", "column": "guess"}],
    },
    "ordinal": {
        "outcome": {"kind": "ordinal", "column": "grade", "classes": [0, 1, 2]},
        "models": [{"name": "m", "kind": "label", "column": "call"}],
    },
    "time_to_event": {
        "outcome": {"kind": "time_to_event", "column": "died", "positive": 1, "time": "time", "horizon": 3},
        "models": [{"name": "m", "kind": "probability", "column": "risk", "threshold": 0.3}],
    },
}
GIVEN = {
    "binary": {"sensitivity", "ppv", "positive_likelihood_ratio", "net_benefit", "observed_expected", "brier", "f1"},
    "continuous": {"bias", "mae", "rmse", "within_tolerance", "upper_agreement_limit"},
    "ordinal": {"accuracy", "quadratic_kappa", "balanced_accuracy", "confusion", "sensitivity"},
    "time_to_event": {"events_by_horizon", "expected_risk", "at_risk"},
}
# Their limits join the sites' own, where one run takes the skewness of all rows.
NEAR = {"brier", "scaled_brier", "log_loss", "bias", "mae", "mse", "rmse", "expected_risk"}
NEAR |= {"lower_agreement_limit", "upper_agreement_limit"}


def assert_same(combined, whole):
    for row in combined.estimates:
        other = whole.index.one(**row.key_fields)
        if row.estimate is None or other is None or row.term in ("heterogeneity_p", "worst"):
            assert row.estimate is not None or row.note
            continue
        assert (row.estimate, row.n) == pytest.approx((other.estimate, other.n), rel=1e-6, abs=1e-9), row.key
        is_near = row.metric in NEAR or row.term == "within_site" or row.method != other.method
        if row.lower is not None and row.upper is not None and not is_near:
            assert (row.lower, row.upper) == pytest.approx((other.lower, other.upper), rel=1e-5, abs=1e-7), row.key


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_outcome(consortium, kind):
    table, keys = consortium.table(), GROUPS | KINDS[kind]
    combined, whole = consortium.combined(table, **keys), consortium.as_one(table, **keys)
    assert_same(combined, whole)
    rows = combined.index.select(analysis="performance", variable="")
    assert GIVEN[kind] <= {row.metric for row in rows if row.estimate is not None}
    for row in whole.index.select(analysis="sites", term="random_effects"):
        assert combined.index.one(**row.key_fields).lower == pytest.approx(row.lower)
    for row in (row for row in rows if row.metric in NEAR and row.estimate is not None and not row.term):
        other = whole.index.one(**row.key_fields)
        assert row.upper - row.lower == pytest.approx(other.upper - other.lower, rel=0.3), row.key
    assert combined.cohorts[0].flow == whole.cohorts[0].flow
    for layout in ("full", "journal", "regulatory"):
        assert build_document(combined, layout).body


def test_a_hospitals_row_is_printed_as_it_was_stored(consortium):
    apart = consortium.apart(consortium.table((40, 60, 300)), privacy={"min_cell_size": 10})
    combined, checked = reportgen.combine(apart), []
    for results in apart:
        name = results.spec.targets[0].name
        for own in results.index.select(analysis="performance", model="m", variable="", term=""):
            if own.numerator is None:
                shown = consortium.row(combined, own.metric, variable="site", level=name)
                assert replace(shown, **own.key_fields) == own
                checked.append(own)
    assert {row.suppressed for row in checked} == {True, False}


@settings(max_examples=5, phases=[Phase.generate])
@given(st.lists(st.integers(3, 90), min_size=2, max_size=4), st.integers(0, 99))
def test_any_split_of_any_table(consortium, sizes, seed):
    table = consortium.table(sizes, seed)
    table.loc[np.random.default_rng(seed).random(len(table)) < 0.05, "risk"] = np.nan
    combined, whole = consortium.combined(table, **GROUPS), consortium.as_one(table, **GROUPS)
    assert_same(combined, whole)
    assert consortium.row(combined, "true_positives") == consortium.row(whole, "true_positives")
    assert consortium.row(combined, "sensitivity") == consortium.row(whole, "sensitivity")


def test_what_needs_rows_is_named_and_decides_nothing(consortium):
    combined = consortium.combined(consortium.table(), claims=[{"metric": "auroc", "at_least": 0.6, "model": "m"}])
    for metric in ("auroc", "calibration_slope", "ici"):
        row = consortium.row(combined, metric)
        assert (row.estimate, str(row.note)) == (None, "unavailable without patients’ rows")
    assert [verdict.verdict for verdict in combined.claims] == ["inconclusive"]
    assert consortium.row(combined, "auroc", "sites", term="within_site").estimate > 0.7


def test_paired_differences_keep_their_exact_interval(consortium):
    table = consortium.table()
    ours, theirs = (
        consortium.row(results, "sensitivity", "comparison", "old", versus="m")
        for results in (consortium.combined(table), consortium.as_one(table))
    )
    assert (ours.lower, ours.upper, ours.p_value) == pytest.approx((theirs.lower, theirs.upper, theirs.p_value))


def test_clustered_cases_keep_their_wider_interval(consortium):
    table = consortium.table((100, 120, 150))
    table = table.assign(id=[f"p{number}" for number in table.index]).loc[table.index.repeat(3)]
    table["risk"] += np.random.default_rng(1).uniform(0, 1e-6, len(table))
    ours, theirs = (
        consortium.row(run(table, columns={"patient": "id"}), "sensitivity")
        for run in (consortium.combined, consortium.as_one)
    )
    assert (ours.estimate, ours.lower) == pytest.approx((theirs.estimate, theirs.lower), abs=0.002)


def test_the_order_of_the_inputs_changes_nothing(consortium, tmp_path):
    for results in consortium.apart(consortium.table((80, 90, 70)), **GROUPS):
        reportgen.render(results, tmp_path / results.spec.targets[0].name, "json")
    files = sorted(tmp_path.glob("*/results.json"))
    combined = reportgen.combine(files)
    assert to_json(combined) == to_json(reportgen.combine(files[::-1]))
    reportgen.render(combined, tmp_path / "all", "json")
    assert to_json(reportgen.load_results(tmp_path / "all" / "results.json")) == to_json(combined)
