"""For each way in which cases leave a cohort, a simulated study whose verdict would be false without them."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import reportgen
from reportgen import InputError
from reportgen.report.verdict_words import word_verdict

MODEL = {"name": "m", "column": "score", "kind": "probability", "threshold": 0.5}
SENSITIVE = {"metric": "sensitivity", "at_least": 0.8}
TIMED = {"kind": "time_to_event", "column": "outcome", "positive": 1, "time": "time", "horizon": 5, "unit": "years"}


def cells(found=0, missed=0, alarms=0, cleared=0, **columns):
    counts = [found, missed, alarms, cleared]
    values = {"outcome": np.repeat([1.0, 1, 0, 0], counts), "score": np.repeat([0.9, 0.1, 0.9, 0.1], counts)}
    return pd.DataFrame(values).assign(**columns)


def joined(*frames):
    return pd.concat(frames, ignore_index=True)


GOOD = cells(190, 10, 40, 360)


def simulated(n=3000, seed=1):
    rng = np.random.default_rng(seed)
    risk = rng.beta(2, 3, n)
    return pd.DataFrame({"score": risk, "outcome": 1.0 * (rng.random(n) < risk), "chance": rng.random(n)})


def followed(n=2000):
    table, rng = simulated(n), np.random.default_rng(2)
    event, end = rng.exponential(-5 / np.log(1 - table.score)), rng.uniform(3, 12, n)
    return table.assign(time=np.minimum(event, end), outcome=1.0 * (event <= end))


def said(results):
    return [(row.verdict, *(each.kind for each in row.qualifiers)) for row in results.claims]


def estimate(results, metric, **key):
    return results.index.one(analysis="performance", cohort="target", model="m", metric=metric, **key)


# Cases without a reference result

PARTIAL = joined(cells(200, 10, 100, 90), cells(cleared=900, outcome=np.nan))


@pytest.mark.parametrize("declared", [None, {}])
def test_the_corrected_figures_lead_and_are_those_of_begg_and_greenes(run_table, declared):
    """The variances are their closed forms: (θ(1 − θ))² (N/(N₁N₀) + the two strata's odds over their verified)."""
    results = run_table(PARTIAL, claims=[SENSITIVE], verification=declared)
    assert said(results) == [("not_met", "corrected")]
    shared = 1300 / (300 * 1000)
    for metric, value, variance in (
        ("sensitivity", 200 / 300, shared + 100 / (200 * 300) + 90 / (10 * 100)),
        ("specificity", 900 / 1000, shared + 200 / (100 * 300) + 10 / (90 * 100)),
    ):
        row = estimate(results, metric)
        assert row.estimate == pytest.approx(value)
        assert row.se == pytest.approx(value * (1 - value) * variance**0.5, rel=0.005)
    assert results.index.select(metric="sensitivity", term="uncorrected")[0].estimate == pytest.approx(200 / 210)


def test_references_missing_at_random_spoil_nothing(run_table):
    table = simulated()
    table.loc[table.chance < 0.03, "outcome"] = np.nan
    claims = [{"metric": "auroc", "at_least": 0.7}, {"metric": "specificity", "at_least": 0.75}]
    results, complete = (run_table(each, claims=claims) for each in (table, table.dropna()))
    assert results.claims == complete.claims
    assert said(results) == [("met",), ("met",)]


def test_references_that_are_missing_for_their_outcome_qualify_the_verdict(run_table):
    """Where the error is large, which the model's output does not show."""
    rng = np.random.default_rng(3)
    guess, error = rng.normal(70, 10, 2000), rng.normal(0, 5, 2000)
    table = pd.DataFrame({"score": guess, "outcome": guess + error})
    keys = {
        "outcome": {"kind": "continuous", "column": "outcome"},
        "models": [{"name": "m", "column": "score", "kind": "value"}],
        "claims": [{"metric": "mae", "at_most": 3}],
    }
    assert said(run_table(table, **keys)) == [("not_met",)]
    results = run_table(table.assign(outcome=table.outcome.mask(abs(error) > 5)), **keys)
    assert said(results) == [("met", "with_reference")]
    assert results.claims[0].qualifiers[0].share == pytest.approx(np.mean(abs(error) <= 5))


def test_a_goal_that_survives_many_missing_references_has_no_qualifier(run_table):
    table = simulated()
    table.loc[table.chance < 0.12, "outcome"] = np.nan
    claims = [{"metric": "specificity", "at_least": goal} for goal in (0.5, 0.78)]
    assert said(run_table(table, claims=claims)) == [("met",), ("met", "with_reference")]


def test_a_few_missing_references_are_many_beside_few_events(run_table):
    """Of 1,640 cases 4% lack a reference. Were they all missed events, sensitivity would be 62%."""
    table = joined(cells(95, 5, 300, 1180), cells(alarms=12, cleared=48, outcome=np.nan))
    claims = [SENSITIVE, {"metric": "specificity", "at_least": 0.75}]
    assert said(run_table(table, claims=claims)) == [("met", "with_reference"), ("met",)]


def test_a_predictive_value_counts_the_missing_references_of_its_own_call(run_table):
    """The 30 alerts are under 5% of the cases. The printed share is the cohort's, as on page one."""
    table = joined(cells(200, 20, 10, 420), cells(alarms=30, cleared=45, outcome=np.nan))
    (verdict,) = run_table(table, claims=[{"metric": "ppv", "at_least": 0.88}]).claims
    assert [(each.kind, each.share) for each in verdict.qualifiers] == [("with_reference", 650 / 725)]


def test_a_groups_share_with_a_reference_is_its_own(run_table):
    blank = cells(8, outcome=np.nan, score=np.nan, sex="F")
    table = joined(cells(48, 0, 4, 40, sex="F"), blank, *[GOOD.assign(sex="M")] * 3)
    claim = SENSITIVE | {"at_least": 0.85, "variable": "sex", "level": "F"}
    (verdict,) = run_table(table, claims=[claim], subgroups=[{"column": "sex"}]).claims
    assert [(each.kind, each.share) for each in verdict.qualifiers] == [("with_reference", 0.92)]


def test_rows_with_neither_a_result_nor_a_reference_spoil_nothing(run_table):
    blank = cells(3, outcome=np.nan, score=np.nan)
    assert said(run_table(joined(GOOD, blank), claims=[SENSITIVE])) == [("met",)]
    assert said(run_table(joined(GOOD, *[blank] * 40), claims=[SENSITIVE])) == [("met", "with_reference")]


def test_if_no_negative_was_verified_only_the_ppv_stands(run_table):
    table = joined(cells(200, 0, 50, 0), cells(cleared=500, outcome=np.nan))
    table["score"] += 0.05 * table.outcome.fillna(0)
    claims = [SENSITIVE, {"metric": "ppv", "at_least": 0.7}, {"metric": "auroc", "at_least": 0.7}]
    results = run_table(table, claims=claims)
    assert said(results) == [("inconclusive",), ("met",), ("inconclusive", "uncorrectable")]
    assert estimate(results, "sensitivity").estimate is None


def test_verification_by_score_is_corrected_without_a_threshold(run_table):
    table, model = simulated(8000), {"name": "m", "column": "score", "kind": "score"}
    truth = estimate(run_table(table, models=[model]), "auroc").estimate
    table.loc[table.score.between(0.2, 0.65) & (table.chance > 0.1), "outcome"] = np.nan
    claims = [{"metric": "auroc", "at_least": truth + 0.04}]
    assert said(run_table(table.dropna(), models=[model], claims=claims)) == [("met",)]
    (verdict,) = run_table(table, models=[model], claims=claims).claims
    assert verdict.verdict != "met"
    assert verdict.lower < truth < verdict.upper


def test_a_group_is_corrected_for_its_own_verification(run_table):
    men = cells(3000, 100, 300, 6000, sex="M")
    women = joined(cells(60, 3, 10, 17, sex="F"), cells(cleared=180, outcome=np.nan, sex="F"))
    keys = {"subgroups": [{"column": "sex"}]}
    claims = [
        SENSITIVE | {"variable": "sex"},
        SENSITIVE | {"variable": "sex", "minus": {"level": "M"}, "at_least": -0.2},
    ]
    assert {row.verdict for row in run_table(joined(men, women).dropna(), claims=claims, **keys).claims} == {"met"}
    results = run_table(joined(men, women), claims=claims, **keys)
    assert said(results) == [("inconclusive", "corrected"), ("met",), ("inconclusive", "corrected")]
    assert results.claims[0].estimate == pytest.approx(60 / 90)
    coverage = run_table(joined(men, women), claims=[SENSITIVE], **keys).coverage
    assert [row.level for row in coverage if row.status == "supported"] == ["", "M"]


@pytest.mark.parametrize("unverified", ["score < 1", "score < 0.5"], ids=["every case", "every negative"])
def test_other_sites_do_not_vouch_for_one_that_verifies_nothing(run_table, unverified):
    poor = cells(100, 100, 40, 360, site="b")
    poor.loc[poor.eval(unverified), "outcome"] = np.nan
    results = run_table(joined(GOOD.assign(site="a"), poor), columns={"site": "site"}, claims=[SENSITIVE])
    assert "with_reference" in said(results)[0]


@pytest.mark.parametrize(("loss_time", "expected"), [(0.3, ["uneven_losses"]), (1000, [])], ids=["uneven", "even"])
def test_a_poor_site_cannot_hide_by_losing_its_patients(run_table, loss_time, expected):
    """Both sites call half their patients positive, so the model's output does not tell who is lost."""
    rng = np.random.default_rng(3)
    table = joined(cells(570, 30, 30, 570, site="A"), cells(300, 300, 300, 300, site="B"))
    event = np.where(table.outcome == 1, rng.uniform(0, 5, len(table)), 6)
    leaves = (table.site == "B") & (rng.random(len(table)) < 0.85)
    lost = np.where(leaves, rng.exponential(loss_time, len(table)), np.inf)
    table = table.assign(time=np.minimum(event, lost), outcome=table.outcome * (event < lost))
    ((verdict, *qualifiers),) = said(run_table(table, outcome=TIMED, columns={"site": "site"}, claims=[SENSITIVE]))
    # The true sensitivity is 870 of 1,200.
    assert (verdict != "met", qualifiers) == (True, expected)


def test_a_poor_site_cannot_hide_by_lacking_references(run_table):
    poor = joined(cells(10, 10, 10, 10, site="B"), cells(200, 200, 200, 200, outcome=np.nan, site="B"))
    results = run_table(joined(GOOD.assign(site="A"), poor), claims=[SENSITIVE], columns={"site": "site"})
    assert results.claims[0].estimate == pytest.approx((190 + 210) / 620)


def test_a_second_test_given_only_to_the_verified_does_not_undo_the_correction(run_table):
    table = PARTIAL.assign(second=PARTIAL.outcome * 0.8)
    models = [MODEL, MODEL | {"name": "second", "column": "second"}]
    assert run_table(table, models=models, claims=[SENSITIVE | {"model": "m"}]).claims[0].verdict != "met"


def test_a_paired_difference_is_corrected(run_table):
    both, only_new = cells(100, 0, 20, 300, old=0.9).assign(old=lambda t: t.score), cells(40, 0, 10, 0, old=0.1)
    only_old = joined(cells(0, 8, 0, 4, old=0.9), cells(0, 108, old=0.9, outcome=np.nan))
    keys = {
        "models": [MODEL, MODEL | {"name": "old", "column": "old"}],
        "claims": [{"metric": "sensitivity", "model": "m", "minus": {"model": "old"}, "at_least": 0}],
    }
    table = joined(both, only_new, only_old)
    assert said(run_table(table.dropna(), **keys)) == [("met",)]
    (verdict,) = run_table(table, **keys).claims
    assert (verdict.verdict != "met", verdict.estimate) == (True, pytest.approx(-40 / 220))


def test_every_kind_of_outcome_is_corrected(run_table):
    table = simulated()
    error = np.where(table.score > 0.5, 10, 1) * (table.chance - 0.5)
    hard = (table.score > 0.5) & (np.arange(len(table)) % 10 > 0)
    call = 1 * (table.score > 0.5)
    timed = followed(3000)
    studies = [
        (
            table.assign(outcome=table.score + error), hard, {"kind": "continuous", "column": "outcome"},
            {"kind": "value"}, {"metric": "mae", "at_most": 0.6},
        ),
        (
            table.assign(outcome=np.where(call & (table.chance > 0.4), 2.0, call), score=call), hard,
            {"kind": "multiclass", "column": "outcome", "classes": [0, 1, 2]},
            {"kind": "label"}, {"metric": "accuracy", "at_least": 0.9},
        ),
        (timed, ~hard & (table.score < 0.5) & (table.chance > 0.1), TIMED, MODEL, SENSITIVE | {"at_least": 0.7}),
    ]  # fmt: skip
    for frame, blank, outcome, model, claim in studies:
        keys = {"outcome": outcome, "models": [{"name": "m", "column": "score"} | model], "claims": [claim]}
        assert said(run_table(frame[~blank], **keys)) == [("met",)]
        frame.loc[blank, frame.columns.intersection(["outcome", "time"])] = np.nan
        assert said(run_table(frame, **keys)) == [("not_met", "corrected")]


def test_the_share_without_a_result_counts_the_unverified_too(run_table):
    table = joined(GOOD, cells(150, outcome=np.nan, score=np.nan))
    (verdict,) = run_table(table, claims=[{"metric": "no_result_rate", "at_most": 0.05}]).claims
    assert (verdict.verdict, verdict.estimate) == ("not_met", 0.2)


@settings(max_examples=8)
@given(st.integers(0, 1000), st.floats(0.02, 0.9))
def test_the_order_of_rows_changes_no_corrected_verdict(run_table, seed, share):
    table = simulated(300, seed)
    table.loc[table.chance < share * (1 - table.score), "outcome"] = np.nan
    keys = {"claims": [SENSITIVE | {"at_least": 0.3}, {"metric": "auroc", "at_least": 0.6}]}
    assert run_table(table, **keys).claims == run_table(table.sample(frac=1, random_state=1), **keys).claims


# Cases without a result

UNSCORED = joined(cells(100, 0, 20, 180), cells(40, 0, 0, 10, score=np.nan))


@pytest.mark.parametrize(
    ("way", "expected", "value"),
    [
        (None, ("inconclusive", "worst_case"), 100 / 140),
        ("excluded", ("met", "with_result"), 1),
        ("positive", ("met", "counted_positive"), 1),
        ("negative", ("not_met", "counted_negative"), 100 / 140),
    ],
)
def test_missing_results_count_as_declared_or_else_in_the_worst_case(run_table, way, expected, value):
    claims = [SENSITIVE | {"at_least": 0.85}, {"metric": "auroc", "at_least": 0.8}]
    model = MODEL | {"no_result": way, "thresholds": 0.3}
    results = run_table(UNSCORED, models=[model], claims=[*claims, claims[0] | {"threshold": 0.3}])
    assert said(results) == [expected, ("met", "with_result"), expected]
    assert results.claims[0].estimate == pytest.approx(value)
    assert word_verdict(results.spec, results.claims[1:2]).phrase == "met among the 86% with a result"
    assert estimate(results, "specificity").n == (210 if way in ("positive", "negative") else 200)


def test_a_goal_that_holds_in_the_worst_case_needs_no_qualifier(run_table):
    assert said(run_table(UNSCORED, claims=[{"metric": "specificity", "at_least": 0.75}])) == [("met",)]


@pytest.mark.parametrize(
    ("claim", "worst"),
    [
        ({"metric": "npv", "at_least": 0.95}, 180 / 220),
        ({"metric": "error_rate", "at_most": 0.12}, 70 / 350),
        ({"metric": "alerts_per_1000", "at_most": 480}, 170_000 / 350),
        ({"metric": "specificity", "at_most": 0.939}, 190 / 210),
    ],
)
def test_the_worst_case_goes_against_the_goal(run_table, claim, worst):
    table = UNSCORED if claim["metric"] != "specificity" else joined(UNSCORED, cells(cleared=300, score=np.nan))
    (verdict,) = run_table(table, claims=[claim]).claims
    expected = 490 / 510 if claim["metric"] == "specificity" else worst
    assert (verdict.verdict, verdict.estimate) == ("inconclusive", pytest.approx(expected))


def test_a_model_cannot_beat_another_by_abstaining(run_table):
    table = joined(cells(150, 0, 10, 100, old=0.9), cells(30, old=0.1), cells(60, score=np.nan, old=0.9))
    claims = [{"metric": "sensitivity", "model": "m", "minus": {"model": "old"}, "at_least": 0}]
    old = MODEL | {"name": "old", "column": "old"}
    (verdict,) = run_table(table, models=[MODEL, old], claims=claims).claims
    assert (verdict.verdict, verdict.estimate) == ("inconclusive", pytest.approx(-30 / 240))
    results = run_table(table, models=[MODEL | {"no_result": "negative"}, old], claims=claims)
    assert said(results) == [("not_met", "counted_negative")]


def test_the_worst_case_holds_for_groups_times_and_measurements(run_table):
    wards = joined(UNSCORED.assign(ward="a"), GOOD.assign(ward="b"))
    results = run_table(wards, subgroups=[{"column": "ward"}], claims=[SENSITIVE | {"variable": "ward"}])
    assert said(results) == [("inconclusive", "worst_case"), ("met",)]
    timed = followed()
    timed.loc[(timed.score < 0.5) & (timed.outcome == 1), "score"] = np.nan
    assert said(run_table(timed, outcome=TIMED, claims=[SENSITIVE])) == [("inconclusive", "worst_case")]
    measured = pd.DataFrame({"outcome": np.arange(200.0), "score": np.r_[np.arange(150) + 0.5, [np.nan] * 50]})
    results = run_table(
        measured,
        outcome={"kind": "continuous", "column": "outcome", "tolerance": 1},
        models=[{"name": "m", "column": "score", "kind": "value"}],
        claims=[{"metric": "within_tolerance", "at_least": 0.9}],
    )
    assert (said(results), results.claims[0].estimate) == ([("inconclusive", "worst_case")], 0.75)


@pytest.mark.parametrize(
    "model", [{"kind": "label", "column": "score"}, {"kind": "probability", "columns": {0: "p0", 1: "p1", 2: "p2"}}]
)
def test_the_worst_case_holds_for_classes(run_table, model):
    true = np.arange(300) % 3
    table = pd.DataFrame(np.eye(3)[true], columns=["p0", "p1", "p2"]).assign(score=1.0 * true)
    table[240:] = np.nan
    claims = [{"metric": "accuracy"}, {"metric": "specificity", "of_class": 1}, {"metric": "within_one_class"}]
    results = run_table(
        table.assign(outcome=true),
        outcome={"kind": "ordinal", "column": "outcome", "classes": [0, 1, 2]},
        models=[{"name": "m"} | model],
        claims=[claim | {"at_least": 0.9} for claim in claims],
    )
    assert said(results) == [("inconclusive", "worst_case")] * 3
    assert [row.estimate for row in results.claims] == pytest.approx([0.8, 0.8, 260 / 300])


@pytest.mark.parametrize("unscored", [cells(2, score=np.nan), cells(2, 0, 0, 30, score=np.nan)])
def test_counting_a_few_missing_results_does_not_reveal_their_number(run_table, unscored):
    results = run_table(
        joined(GOOD, unscored), models=[MODEL | {"no_result": "negative"}], privacy={"min_cell_size": 5}
    )
    assert estimate(results, "sensitivity").n == 202
    assert 200 not in {count for row in results.estimates for count in (row.n, row.events, row.numerator)}


def test_only_a_yes_or_no_model_counts_a_missing_result_as_positive(run_table):
    with pytest.raises(InputError, match="no positive result"):
        run_table(GOOD, models=[{"name": "m", "column": "score", "kind": "score", "no_result": "positive"}])


# Other ways to leave

ADULTS = {"criteria": [{"description": "Adults", "rule": {"column": "age", "comparison": ">=", "value": 18}}]}


@pytest.mark.parametrize(
    ("column", "value", "keys", "kind"),
    [
        ("age", 50, {"cohorts": [{"name": "target", "role": "target", "eligibility": ADULTS}]}, "with_eligibility"),
        ("weight", 1, {"columns": {"weight": "weight"}}, "with_value"),
        ("ward", "a", {"subgroups": [{"column": "ward"}], "claims": [SENSITIVE | {"variable": "ward"}]}, "with_group"),
        ("site", "a", {"columns": {"site": "site"}, "claims": [SENSITIVE | {"variable": "site"}]}, "with_group"),
    ],
)
def test_misses_that_leave_by_a_blank_qualify_the_verdict(run_table, column, value, keys, kind):
    keys, whole = {"claims": [SENSITIVE]} | keys, GOOD.assign(**{column: value})
    assert said(run_table(whole, **keys)) == [("met",)]
    assert said(run_table(joined(whole, cells(missed=80)), **keys)) == [("met", kind)]
    if column != "weight":
        assert said(run_table(joined(whole, cells(missed=2)), **keys)) == [("met",)]


def test_a_mean_loss_speaks_only_of_the_cases_that_have_one(run_table):
    table = GOOD.assign(cost=np.where(GOOD.outcome == 1, np.nan, np.linspace(1, 2, 600)))
    results = run_table(table, losses=[{"column": "cost"}], claims=[{"metric": "cost", "at_most": 3}])
    assert word_verdict(results.spec, results.claims).phrase.startswith("met among the 67% with")


def test_a_perturbation_of_the_easy_cases_speaks_only_of_them(run_table):
    table = GOOD.assign(blurred=GOOD.score, easy=1 * (GOOD.outcome == 0))
    blur = {"name": "blur", "expect": "invariant", "evidence": "preserved"}
    blur |= {"severities": [{"name": "mild", "columns": "blurred"}], "cases": [{"column": "easy", "value": 1}]}
    claims = [{"metric": "flip_rate", "perturbation": "blur", "at_most": 0.05}]
    assert said(run_table(table, perturbations=[blur], claims=claims)) == [("met", "with_value")]


def test_predictions_without_a_row_of_outcomes_qualify_the_verdict():
    table = joined(GOOD, cells(missed=400)).assign(case=lambda t: t.index)
    spec = {
        "title": "T",
        "outcome": {"column": "outcome", "positive": 1},
        "models": [MODEL],
        "cohorts": [{"name": "t", "role": "target", "predictions": {"file": "scores", "on": "case"}}],
        "claims": [SENSITIVE],
    }
    results = reportgen.run(spec, {"t": table[["case", "outcome"]][:600], "scores": table[["case", "score"]]})
    assert word_verdict(results.spec, results.claims).phrase == "met among the 60% with a reference result"


# Follow-up


def test_blank_times_of_one_status_are_refused_and_one_key_settles_it(run_table):
    table = followed().query("outcome == 1 or time > 5")
    truth = estimate(run_table(table, outcome=TIMED), "ppv").estimate
    for blanked in (table.assign(time=table.time.where(table.outcome == 1)), table.replace({"outcome": {0: np.nan}})):
        with pytest.raises(InputError, match="blank_follow_up"):
            run_table(blanked, outcome=TIMED)
        settled = run_table(blanked, outcome=TIMED | {"blank_follow_up": "event_free"})
        assert estimate(settled, "ppv").estimate == pytest.approx(truth)
    claims = [{"metric": "ppv", "at_least": 0.7}]
    results = run_table(blanked, outcome=TIMED | {"blank_follow_up": "excluded"}, claims=claims)
    assert "with_reference" in said(results)[0]


def test_blank_times_at_random_pass(run_table):
    table = followed()
    table.loc[table.chance < 0.03, "time"] = np.nan
    assert said(run_table(table, outcome=TIMED, claims=[{"metric": "harrell_c", "at_least": 0.6}])) == [("met",)]


def test_losing_the_negatives_early_does_not_raise_sensitivity(run_table):
    table = followed(6000)
    truth = estimate(run_table(table, outcome=TIMED), "sensitivity").estimate
    lost = (table.score < 0.5) & (table.chance > 0.3) & (table.time > 0.5)
    table = table.assign(time=table.time.mask(lost, 0.5), outcome=table.outcome.mask(lost, 0))
    results = run_table(table, outcome=TIMED, claims=[SENSITIVE | {"at_least": truth + 0.08}])
    assert estimate(results, "sensitivity").lower > truth + 0.08
    assert said(results) == [("not_met", "uneven_losses")]
    assert results.claims[0].lower < truth < results.claims[0].upper
    table.loc[table.score < 0.5, ["time", "outcome"]] = 0.5, 0
    assert said(run_table(table, outcome=TIMED, claims=[SENSITIVE])) == [("inconclusive", "uneven_losses")]


def test_days_taken_for_years_are_refused_and_one_key_settles_it(run_table):
    table = followed()
    in_days = table.assign(time=table.time * 365.25)
    with pytest.raises(InputError, match=r"median follow-up would be 1,\d+ years"):
        run_table(in_days, outcome=TIMED)
    settled, truth = run_table(in_days, outcome=TIMED | {"time_unit": "days"}), run_table(table, outcome=TIMED)
    assert estimate(settled, "npv").estimate == pytest.approx(estimate(truth, "npv").estimate)


# Nothing to judge


def test_without_events_only_a_metric_of_the_controls_can_be_met(run_table):
    goals = {"npv": ("at_least", 0.9), "error_rate": ("at_most", 0.3), "missed_per_1000": ("at_most", 50)}
    claims = [{"metric": metric, side: goal} for metric, (side, goal) in goals.items()]
    claims.append({"metric": "specificity", "at_least": 0.8})
    controls = cells(0, 0, 40, 360, time=9)
    assert said(run_table(controls, claims=claims)) == [("inconclusive",)] * 3 + [("met",)]
    late = controls.assign(outcome=np.arange(400) % 2)
    assert said(run_table(late, outcome=TIMED, claims=[claims[0], claims[3]])) == [("inconclusive",), ("met",)]
    wards = joined(controls.assign(ward="a"), GOOD.assign(ward="b"))
    results = run_table(wards, subgroups=[{"column": "ward"}], claims=[claims[0] | {"variable": "ward"}])
    assert said(results) == [("inconclusive",), ("met",)]


def test_a_study_with_nothing_to_estimate_is_refused_with_its_cause(run_table):
    table = GOOD.assign(id=np.arange(600))
    apart = joined(table.assign(score=np.nan), table.assign(outcome=np.nan))
    with pytest.raises(InputError, match=r"(?s)nothing can be estimated.*aggregate: \{by: id"):
        run_table(apart, columns={"patient": "id"})
    settled = run_table(apart, columns={"patient": "id"}, aggregate={"by": "id", "rule": "mean"})
    assert estimate(settled, "sensitivity").estimate == 0.95
    with pytest.raises(InputError, match="beyond the longest follow-up"):
        run_table(followed(200), outcome=TIMED | {"horizon": 1826})


# Sites


def by_site(*sites):
    return joined(*(table.assign(site=name) for name, table in enumerate(sites)))


def test_goals_met_by_recognising_the_site_say_so(run_table):
    table = by_site(*[cells(180, 0, 20, 0), cells(0, 20, 0, 180)] * 2).assign(ward="a")
    claims = [{"metric": "auroc", "at_least": 0.8}, SENSITIVE, {"metric": "auroc", "at_least": 0.8, "variable": "ward"}]
    results = run_table(table, columns={"site": "site"}, subgroups=[{"column": "ward"}], claims=claims)
    assert said(results) == [("met", "only_pooled")] * 3
    assert "supported" not in {row.status for row in results.coverage if row.variable != "site"}


def test_cases_and_controls_from_different_sites_meet_a_goal_only_by_pooling(run_table):
    table = by_site(cells(190, 10), cells(0, 0, 20, 180))
    results = run_table(table, columns={"site": "site"}, claims=[{"metric": "auroc", "at_least": 0.8}])
    assert said(results) == [("met", "only_pooled")]


def test_errors_of_calibration_that_cancel_between_sites_say_so(run_table):
    table = simulated(6000).assign(site=np.arange(6000) % 2)
    table["score"] = np.where(table.site, table.score / 2, 1 - (1 - table.score) * 2 / 3)
    claims = [{"metric": "observed_expected", "at_least": 0.9, "at_most": 1.1}]
    assert said(run_table(table, columns={"site": "site"}, claims=claims)) == [("met", "only_pooled")]


def test_sites_that_are_alike_and_small_qualify_nothing(run_table):
    table = simulated().assign(site=np.arange(3000) % 60)
    claims = [{"metric": "auroc", "at_least": 0.71}, SENSITIVE | {"at_least": 0.42}]
    assert said(run_table(table, columns={"site": "site"}, claims=claims)) == [("met",)] * 2


# The inputs that the first release got wrong


@pytest.mark.parametrize(
    ("case", "position", "phrase"),
    [
        ("partial-verification", 0, "not met after correcting for the 66% without a reference result: 66.0%"),
        ("missing-reference", 1, "inconclusive"),
        ("missing-scores", 1, "inconclusive in the worst case for the 11% without a result: 64.5%"),
        ("no-events", 2, "inconclusive"),
        ("site-only-score", 0, "met only by pooling sites"),
    ],
)
def test_the_known_faults_get_the_right_verdict(shared_faults, case, position, phrase):
    results = reportgen.run(shared_faults / case / "spec.yaml")
    assert word_verdict(results.spec, [results.claims[position]]).text.startswith(phrase)


@pytest.mark.parametrize(
    ("case", "key"),
    [("blank-times", "blank_follow_up"), ("days-as-years", "time_unit"), ("nothing-estimable", "aggregate")],
)
def test_the_known_faults_are_refused(shared_faults, cli, tmp_path, case, key):
    status, _, errors = cli("run", shared_faults / case / "spec.yaml", "--out", tmp_path / "out", "--format", "json")
    assert (status, key in errors, (tmp_path / "out").exists()) == (2, True, False)


# Claims on perturbed or adapted outputs

BLUR = {"name": "blur", "expect": "invariant", "evidence": "preserved"}
BLUR |= {"severities": [{"name": "mild", "columns": "blurred"}]}
PARTLY_SCORED = joined(GOOD, cells(found=50, score=np.nan))
PARTLY_SCORED = PARTLY_SCORED.assign(blurred=PARTLY_SCORED.score.fillna(0.9), fit=0)
ADAPTING = {"method": "intercept", "cases": {"column": "fit", "value": 1}}
ADAPTED = [{"name": "target", "role": "target", "adaptation": ADAPTING}]


@pytest.mark.parametrize(
    ("no_result", "verdict", "value"),
    [
        (None, ("inconclusive", "worst_case"), 190 / 250),
        ("negative", ("inconclusive", "counted_negative"), 190 / 250),
        ("positive", ("met", "counted_positive"), 240 / 250),
        ("excluded", ("met", "with_result"), 190 / 200),
    ],
)
def test_missing_results_count_alike_under_a_perturbation_and_after_adaptation(run_table, no_result, verdict, value):
    table = joined(PARTLY_SCORED, GOOD.assign(blurred=GOOD.score, fit=1))
    model = MODEL | {"no_result": no_result}
    adapted = run_table(table, cohorts=ADAPTED, models=[model], claims=[SENSITIVE | {"adapted": True}])
    blurred = run_table(
        PARTLY_SCORED, perturbations=[BLUR], models=[model], claims=[SENSITIVE | {"perturbation": "blur"}]
    )
    for results in (adapted, blurred):
        assert said(results) == [verdict]
        assert results.claims[0].estimate == pytest.approx(value)


def test_cases_without_a_result_do_not_swamp_a_perturbed_sample(run_table):
    table = PARTLY_SCORED.assign(sampled=np.arange(len(PARTLY_SCORED)) % 2)
    results = run_table(
        table,
        models=[MODEL | {"no_result": "positive"}],
        perturbations=[BLUR | {"cases": [{"column": "sampled", "value": 1}]}],
        claims=[SENSITIVE | {"perturbation": "blur"}],
    )
    assert said(results) == [("met", "with_result", "with_value")]
    assert results.claims[0].estimate == pytest.approx(95 / 100)


def test_no_npv_is_met_where_the_held_out_or_perturbed_cases_have_no_event(run_table):
    table = joined(GOOD.assign(fit=1), cells(alarms=40, cleared=360, fit=0)).assign(blurred=lambda table: table.score)
    claims = [{"metric": "npv", "at_least": 0.9} | where for where in ({"adapted": True}, {"perturbation": "blur"})]
    blur = BLUR | {"cases": [{"column": "fit", "value": 0}]}
    results = run_table(table, cohorts=ADAPTED, perturbations=[blur], claims=claims)
    assert [(each.verdict, each.note.code) for each in results.claims] == [("inconclusive", "one_outcome")] * 2


# Blanks that choose or make up a case


@pytest.mark.parametrize("other", [[], [{"name": "all", "role": "target"}]])
def test_rows_with_a_blank_where_value_qualify_a_verdict(run_table, other):
    table = joined(GOOD.assign(part="test"), cells(missed=100, part=None))
    cohorts = [{"name": "target", "role": "target", "where": {"part": "test"}}, *other]
    results = run_table(table, cohorts=cohorts, claims=[SENSITIVE | {"cohort": "target"}])
    assert said(results) == [("met", "with_eligibility")]


def framed(second):
    """GOOD's cases, each with a second row."""
    first = GOOD.assign(exam=np.arange(len(GOOD)), quality="good")
    return joined(first, first.assign(**second))


SPECIFIC = {"metric": "specificity", "at_least": 0.8}


@pytest.mark.parametrize(
    ("second", "verdict"),
    [
        ({}, ("met",)),
        ({"score": GOOD.score.mask(GOOD.index >= 500)}, ("met", "blank_rows")),
        ({"score": GOOD.score.mask(GOOD.index >= 598)}, ("met",)),
        ({"score": np.nan, "quality": "poor"}, ("met",)),
        ({"outcome": GOOD.outcome.mask(GOOD.index >= 500)}, ("met", "blank_rows")),
        ({"outcome": np.nan}, ("met",)),
    ],
)
def test_blank_rows_within_cases_qualify_a_verdict_that_they_could_overturn(run_table, second, verdict):
    keys = {"aggregate": {"by": "exam", "rule": "max", "outcome": "any"}, "claims": [SPECIFIC]}
    results = run_table(framed(second), not_assessable={"column": "quality", "value": "poor"}, **keys)
    assert said(results) == [verdict]
    if "blank_rows" in verdict:
        phrase = word_verdict(results.spec, results.claims).phrase
        assert phrase == "met judging the 17% that have blank rows by their other rows"


def test_an_outcome_on_a_row_of_its_own_is_no_blank_row(run_table):
    table = framed({"score": np.nan})
    table.loc[: len(GOOD) - 1, "outcome"] = np.nan
    assert said(run_table(table, aggregate={"by": "exam", "rule": "max"}, claims=[SPECIFIC])) == [("met",)]


def test_losses_that_are_harmless_singly_qualify_a_verdict_together(run_table):
    """The lower limit is 91.0%: 20 more misses leave it at 82.7%, and 40 at 75.8%."""
    unplaced, ungrouped = cells(missed=20, sex="f", part=None), cells(missed=20, sex=None, part="test")
    keys = {
        "cohorts": [{"name": "target", "role": "target", "where": {"part": "test"}}],
        "subgroups": [{"column": "sex"}],
        "claims": [SENSITIVE | {"variable": "sex", "level": "f"}],
    }
    known = GOOD.assign(sex="f", part="test")
    assert said(run_table(joined(known, unplaced), **keys)) == [("met",)]
    assert said(run_table(joined(known, unplaced, ungrouped), **keys)) == [("met", "with_eligibility", "with_group")]


def test_what_only_explores_does_not_decide_whether_a_cohort_is_corrected(run_table):
    """The correction moves the mean cost outside its interval, and no main estimate."""
    table = cells(40, 10, 40, 360)
    keys = {"losses": [{"column": "cost"}]}
    table["cost"] = np.where(table.score < 0.5, 1.0, 2.0)
    table = joined(*[table] * 3, cells(alarms=45, outcome=np.nan, cost=2.0))
    costly = {"metric": "cost", "at_most": 5}
    assert not run_table(table, claims=[costly | {"exploratory": True}], **keys).cohorts[0].corrected
    assert run_table(table, claims=[costly], **keys).cohorts[0].corrected


@pytest.mark.parametrize(
    ("ungrouped", "columns"),
    [(cells(missed=5, weight=100), {"weight": "weight"}), (cells(missed=100, outcome=np.nan), {})],
    ids=["few but heavy", "without a reference too"],
)
def test_cases_of_unknown_group_count_for_all_that_they_stand_for(run_table, ungrouped, columns):
    table = joined(GOOD.assign(sex="f", weight=1), ungrouped)
    results = run_table(table, columns=columns, subgroups=[{"column": "sex"}], claims=[SENSITIVE | {"variable": "sex"}])
    assert said(results) == [("met", "with_group")]
