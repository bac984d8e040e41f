import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reportgen.errors import InputError
from reportgen.report.sections import case_mix
from reportgen.stats.case_mix import DECLARED, DECOMPOSITION, CaseMix, Strata, standardised
from reportgen.stats.sample import Average, Design

NOTES = [
    ("source", "common", 90, 9),
    ("source", "subtle", 10, 4),
    ("target", "common", 50, 5),
    ("target", "subtle", 50, 20),
]


@pytest.fixture
def run(run_table, two_cohorts):
    def from_counts(groups, **keys):
        rows = [
            (cohort, group, i % 2, 0.8 if (i % 2 == 1) != (i < errors) else 0.2, 10.0 * (i < errors))
            for cohort, group, patients, errors in groups
            for i in range(patients)
        ]
        table = pd.DataFrame(rows, columns=["cohort", "kind", "outcome", "score", "cost"])
        return run_table(table, cohorts=two_cohorts, subgroups=[{"column": "kind"}], **keys)

    return from_counts


def terms(results, metric="error_rate"):
    rows = results.index.select(analysis="case_mix", variable="kind", metric=metric)
    return {row.term: row.estimate for row in rows}


def test_a_change_of_mixture_alone(run, words):
    results = run(NOTES, losses=[{"column": "cost"}])
    overall = results.index.select(analysis="performance", variable="", metric="error_rate", term="")
    assert [row.estimate for row in overall] == pytest.approx([13 / 100, 1 / 4], abs=1e-15)
    assert terms(results)["mixture_change"] == pytest.approx(3 / 25, abs=1e-15)
    assert terms(results)["within_group_change"] == 0
    assert terms(results, "cost")["mixture_change"] == pytest.approx(30 / 25)
    assert "algebra, not cause" in words(case_mix, results)


def test_sensitivity_is_weighted_by_the_diseased(run):
    # Among events the source has 45 and 5 cases with 4 and 2 misses, the target 25 and 25.
    assert terms(run(NOTES), "sensitivity")["mixture_change"] == pytest.approx(-0.4 * 41 / 45 + 0.4 * 3 / 5)


def test_standardising_to_each_mixture(run):
    found = terms(run(NOTES, mixtures={"kind": {"common": 0.2, "Subtle": 0.8}}))
    for name, expected in {"source": 0.13, "target": 0.25, "pooled": 0.19, "declared": 0.34}.items():
        assert found[f"source_at_{name}_mixture"] == pytest.approx(expected)
        assert found[f"target_at_{name}_mixture"] == pytest.approx(expected)


def test_the_source_as_a_stand_in(run):
    found = {row.metric: row.estimate for row in run(NOTES).index.select(analysis="case_mix", term="error_rate")}
    assert found == pytest.approx({"source_variance": 0.13 * 0.87 / 100, "squared_gap": 0.12**2})


def test_a_group_on_one_side_is_left_out_and_named(run, words):
    results = run([*NOTES, ("target", "new", 25, 25)], mixtures={"kind": {"common": 0.5, "new": 0.5}})
    assert terms(results)["mixture_change"] == pytest.approx(3 / 25)
    assert terms(results)["change_at_declared_mixture"] is None
    text = words(case_mix, results)
    assert "out new, where the development cohort has nothing to compare: 20.0% (25/125 cases)" in text


def test_cohorts_with_no_group_in_common(run, words):
    results = run([NOTES[0], NOTES[3]])
    assert set(terms(results).values()) == {None}
    assert "no group is in both cohorts" in words(case_mix, results)


@pytest.mark.parametrize(
    ("mixtures", "message"),
    [
        ({"kind": {"common": 0.5, "subtle": 0.4}}, "add up to 1"),
        ({"kind": {"common": 0.5, "sutble": 0.5}}, "Did you mean 'subtle'"),
        ({"knd": {"common": 1}}, "Did you mean 'kind'"),
    ],
)
def test_faulty_mixtures_are_refused(run, mixtures, message):
    with pytest.raises(InputError, match=message):
        run(NOTES, mixtures=mixtures)


def groups_of(values, group, design=None):
    values = np.array(values, float)
    return Strata.of(
        Average(values, np.ones(len(values))), design or Design.independent(len(values)), np.array(group), 3
    )


def test_variances_match_the_survey_package():
    # R survey 4.1.1: svycontrast on the totals of svydesign(~id, weights=~w), whose variance has K/(K − 1).
    i = np.arange(60)
    groups = groups_of(i * 7 % 10 < 4, i // 2 % 3, Design(i // 3, 1.0 + i % 4))
    at_declared = CaseMix(groups, groups, (0, 1), np.array([0.5, 0.3, 0.2])).sums(standardised(DECLARED))[0]
    assert (at_declared.value, at_declared.se * np.sqrt(20 / 19)) == pytest.approx((0.4, 0.04610286))
    variance = groups.variances_of(np.array([[0.1, 0.5, 0.25]]), np.zeros((1, 3)))
    assert np.sqrt(variance * 20 / 19) == pytest.approx([0.02037976])


@given(*[st.lists(st.booleans(), min_size=3, max_size=30)] * 2)
def test_the_parts_add_up_and_no_interval_is_a_point(first, second):
    source, target = (groups_of(errors, np.arange(len(errors)) % 3) for errors in (first, second))
    total, mixture, within = CaseMix(source, target, (0, 1), np.zeros(3)).sums(list(DECOMPOSITION.values()))
    assert total.value == pytest.approx(np.mean(second) - np.mean(first))
    assert total.value == pytest.approx(mixture.value + within.value)
    for term in (total, within):
        lower, upper = term.interval(0.95)
        assert lower <= term.value <= upper
        assert upper - lower > 0.05
