import pandas as pd
import pytest

import reportgen
from reportgen import InputError

MODEL = {"name": "m", "column": "score", "kind": "probability", "threshold": 0.5}
TARGET = {"name": "target", "role": "target"}
SOURCE_AND_TARGET = [
    {"name": "source", "role": "source", "where": {"set": "a"}},
    {"name": "target", "role": "target", "where": {"set": "b"}},
]


def row(results, metric, analysis="performance", cohort="target", model="m", **key):
    return results.index.one(analysis=analysis, cohort=cohort, model=model, metric=metric, **key)


def fraction(results, metric, **key):
    found = row(results, metric, **key)
    return found.numerator, found.n


def test_every_row_is_accounted_for(run_table):
    table = (
        "set,age,quality,outcome,score / a,50,ok,1,0.9 / b,12,ok,1,0.9 / b,,ok,1,0.9 / b,50,ok,,0.9 / b,50,poor,1,0.1"
        " / b,50,ok,0,declined / b,50,ok,1, / b,50,ok,1,0.9 / b,50,ok,0,0.2"
    )
    adults = {"description": "Adult", "rule": {"column": "age", "comparison": ">=", "value": 18}}
    results = run_table(
        table,
        cohorts=[TARGET | {"where": {"set": "b"}, "eligibility": {"criteria": [adults]}}],
        not_assessable={"column": "quality", "value": "poor"},
        models=[MODEL | {"abstained": {"column": "score", "value": "declined"}}],
    )
    assert [(step.kind, step.removed, step.remaining) for step in results.cohorts[0].flow] == [
        ("read", 0, 9),
        ("no_cohort", 1, 8),
        ("ineligible", 1, 7),
        ("eligibility_unknown", 1, 6),
        ("missing_reference", 1, 5),
        ("not_assessable", 1, 4),
        ("abstained", 1, 3),
        ("missing_prediction", 1, 2),
    ]
    assert fraction(results, "no_result_rate", analysis="accounting") == (3, 5)


def test_bounds_count_missing_results_as_wrong_and_as_right(run_table):
    """Table T with 4 and 6 indeterminate results, after Schuetz 2012."""
    counts = {"1,0.9": 44, "1,0.1": 7, "0,0.9": 10, "0,0.1": 159, "1,": 4, "0,": 6}
    results = run_table(" / ".join(["outcome,score", *(line for line, n in counts.items() for _ in range(n))]))
    assert fraction(results, "sensitivity") == (44, 51)
    bounds = [
        fraction(results, m, analysis="accounting", term=t)
        for m in ("sensitivity", "specificity")
        for t in ("worst_case", "best_case")
    ]
    assert bounds == [(44, 55), (48, 55), (159, 175), (165, 175)]


FRAMES = (
    "exam,outcome,score / a,1,0.9 / a,1,0.3 / a,1,0.1 / b,1,0.6 / b,1,0.4 / c,1,0.7 / c,1,0.6 / c,1,0 / c,1, / d,0,0.1"
)


@pytest.mark.parametrize(("rule", "detected"), [("max", 3), ("any", 3), ("mean", 1), ("majority", 1)])
def test_frames_become_one_case_by_the_frozen_rule(run_table, rule, detected):
    results = run_table(FRAMES, aggregate={"by": "exam", "rule": rule})
    assert fraction(results, "sensitivity") == (detected, 3)
    assert row(results, "count", analysis="accounting", term="unused_rows").estimate == 1
    assert (row(results, "brier") is None) == (rule in ("any", "majority"))


def test_a_mean_that_equals_the_threshold_is_positive_in_any_order(run_table):
    for scores in ((0.1, 0.2, 0.3), (0.3, 0.2, 0.1), (0.0, 0.3, 0.3)):
        table = pd.DataFrame({"exam": 1, "outcome": 1, "score": scores})
        results = run_table(table, aggregate={"by": "exam", "rule": "mean"}, models=[MODEL | {"threshold": 0.2}])
        assert fraction(results, "sensitivity") == (1, 1)


def test_frames_that_disagree_on_the_outcome_need_a_rule(run_table):
    table = "exam,outcome,score / a,1,0.9 / a,0,0.3 / b,0,0.1"
    with pytest.raises(InputError, match=r"aggregate\.outcome: any"):
        run_table(table, aggregate={"by": "exam", "rule": "max"})
    assert fraction(run_table(table, aggregate={"by": "exam", "rule": "max", "outcome": "any"}), "prevalence") == (1, 2)


def test_a_lower_score_can_mean_more_likely(run_table):
    model = MODEL | {"kind": "score", "direction": "lower", "threshold": 3}
    results = run_table("outcome,score / 1,1 / 1,3 / 1,5 / 0,4 / 0,9", models=[model])
    assert fraction(results, "sensitivity") == (2, 3)
    assert row(results, "auroc").estimate == pytest.approx(5 / 6)


def test_columns_and_codes_may_differ_by_cohort():
    spec = {
        "title": "T",
        "outcome": {"column": "outcome", "positive": 1},
        "models": [MODEL],
        "subgroups": [{"column": "sex"}],
        "cohorts": [
            {"name": "source", "role": "source"},
            TARGET | {"columns": {"score": "p"}, "outcome": {"column": "dx", "positive": "Malignant"}},
        ],
    }
    tables = {
        "source": pd.DataFrame({"outcome": [1, 0], "score": [0.9, 0.1], "sex": ["F", "M"]}),
        "target": pd.DataFrame(
            {"dx": ["malignant", "benign", "MALIGNANT "], "p": [0.9, 0.1, 0.2], "Sex": ["f", "m", "f"]}
        ),
    }
    results = reportgen.run(spec, tables)
    assert fraction(results, "sensitivity") == (1, 2)
    assert results.variables[0].levels == ("F", "M")


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("outcome,score / 1,0.9 / 0,0.1 / 0,0.2 / 2,0.3", "'2'"),
        ("outcome,score / yes,0.9 / yes,0.1", "'yes'"),
        ("outcome,score / 1,0.9 / unknown,0.1", "'unknown'"),
        ("outcome,score / 1,90 / 0,10", "percent: true"),
        ("outcome,score / ,0.9 / ,0.1", "has a reference result"),
        ("outcome,risk / 1,0.9", "no column 'score'"),
    ],
)
def test_values_whose_meaning_is_not_declared_are_refused(run_table, table, expected):
    with pytest.raises(InputError, match=expected):
        run_table(table)


def test_percentages_meet_their_threshold_exactly(run_table):
    results = run_table("outcome,score / 1,29 / 1,57 / 0,28", models=[MODEL | {"percent": True, "threshold": 0.29}])
    assert fraction(results, "sensitivity") == (2, 2)


def joined(labels, predictions):
    cohort = TARGET | {"predictions": {"file": "predictions", "on": "id"}}
    spec = {"title": "T", "outcome": {"column": "outcome", "positive": 1}, "models": [MODEL], "cohorts": [cohort]}
    return reportgen.run(spec, {"target": pd.DataFrame(labels), "predictions": pd.DataFrame(predictions)})


def test_predictions_are_joined_by_id_and_unmatched_ids_are_counted():
    results = joined(
        {"id": ["007", "7", "8"], "outcome": [1, 0, 1]}, {"id": ["7", "9", "007"], "score": [0.2, 0.9, 0.8]}
    )
    assert (fraction(results, "sensitivity"), fraction(results, "specificity")) == ((1, 1), (1, 1))
    assert results.cohorts[0].unmatched_predictions == 1
    assert results.cohorts[0].flow[-1].removed == 1


def test_a_duplicate_id_in_a_join_is_refused():
    with pytest.raises(InputError, match="duplicate id"):
        joined({"id": [1, 2], "outcome": [1, 0]}, {"id": [1, 2, 2], "score": [0.2, 0.9, 0.8]})


def test_a_patient_in_source_and_target_is_an_error_unless_ids_are_local(run_table):
    table = "set,site,id,outcome,score / a,X,1,1,0.9 / a,X,2,0,0.1 / b,Y,2,1,0.8 / b,Y,3,0,0.3"
    keys = {"cohorts": SOURCE_AND_TARGET, "columns": {"patient": "id", "site": "site"}}
    with pytest.raises(InputError, match="in both the source"):
        run_table(table, **keys)
    for scope in ("cohort", "site"):
        assert run_table(table, ids=scope, **keys).cohorts[1].patients == 2


def test_ids_that_differ_only_in_case_are_not_taken_for_two_patients(run_table):
    table = "set,id,outcome,score / a,p1,1,0.9 / a,p2,0,0.1 / b,P2,1,0.8"
    with pytest.raises(InputError, match="in both the source"):
        run_table(table, cohorts=SOURCE_AND_TARGET, columns={"patient": "id"})
    with pytest.raises(InputError, match="only in letter case"):
        run_table(table, columns={"patient": "id"})


def test_rows_in_source_and_target_are_an_error_even_without_ids(run_table):
    with pytest.raises(InputError, match="in both the source"):
        run_table("set,outcome,score / a,1,0.9 / b,0,0.1", cohorts=[SOURCE_AND_TARGET[0], TARGET])


def test_rows_that_no_cohort_takes_are_counted_apart(run_table):
    results = run_table(
        "set,outcome,score / a,1,0.9 / a,0,0.1 / b,1,0.8 / bb,0,0.3 / ,0,0.3", cohorts=SOURCE_AND_TARGET
    )
    assert [(step.kind, step.removed) for step in results.cohorts[1].flow[1:4]] == [
        ("other_cohort", 2),
        ("no_cohort", 1),
        ("eligibility_unknown", 1),
    ]


def test_a_misspelt_code_in_a_rule_is_refused_but_an_absent_one_is_not(run_table):
    table = "quality,outcome,score / assessable,1,0.9 / inadequate,0,0.1"
    with pytest.raises(InputError, match="Did you mean 'inadequate'"):
        run_table(table, not_assessable={"column": "quality", "value": "inadequat"})
    assert fraction(run_table(table, not_assessable={"column": "quality", "value": "unassessable"}), "prevalence") == (
        1,
        2,
    )


def test_a_misspelt_level_in_where_is_refused(run_table):
    with pytest.raises(InputError, match="Did you mean 'Hungary'"):
        run_table(
            "site,outcome,score / Hungary,1,0.9 / Basel,0,0.1",
            cohorts=[TARGET | {"where": {"site": ["Hungry", "Basel"]}}],
        )


def test_partial_verification_is_corrected_as_by_begg_and_greenes(run_table):
    counts = {"1,0.9": 80, "0,0.9": 20, "1,0.1": 5, "0,0.1": 45, ",0.1": 450}
    results = run_table(
        " / ".join(["outcome,score", *(line for line, n in counts.items() for _ in range(n))]), verification={}
    )
    assert row(results, "sensitivity").estimate == pytest.approx(0.615385, abs=1e-6)
    assert row(results, "specificity").estimate == pytest.approx(0.957447, abs=1e-6)
    assert row(results, "sensitivity").n == 85


def test_a_column_that_would_list_patients_is_refused(run_table):
    table = pd.DataFrame({"outcome": [0, 1] * 30, "score": 0.4, "name": [f"name {i}" for i in range(60)]})
    with pytest.raises(InputError, match="value of their own"):
        run_table(table, subgroups=[{"column": "name"}])


def test_thousands_of_levels_are_refused(run_table):
    table = pd.DataFrame({"outcome": [0, 1] * 5000, "score": 0.4, "code": [f"c{i % 3000}" for i in range(10000)]})
    with pytest.raises(InputError, match="3,000 levels"):
        run_table(table, subgroups=[{"column": "code"}])


def test_standardised_differences_match_austin(run_table):
    """65 (SD 10) against 60 (SD 12), and 40% against 30%."""
    unit = pd.Series(range(10), dtype=float).pipe(lambda x: (x - x.mean()) / x.std())
    source = pd.DataFrame({"set": "a", "age": 60 + 12 * unit, "smoker": ["yes"] * 3 + ["no"] * 7})
    target = pd.DataFrame({"set": "b", "age": 65 + 10 * unit, "smoker": ["yes"] * 4 + ["no"] * 6})
    table = pd.concat([source, target]).assign(outcome=[0, 1] * 10, score=0.5)
    results = run_table(table, cohorts=SOURCE_AND_TARGET, features=["age", "smoker"])
    described = {"analysis": "characteristics", "model": ""}
    assert row(results, "smd", variable="age", **described).estimate == pytest.approx(0.452679, abs=1e-6)
    assert row(results, "smd", variable="smoker", level="yes", **described).estimate == pytest.approx(
        0.210819, abs=1e-6
    )


def test_a_source_may_be_known_only_by_its_published_figures(run_table):
    figures = [{"metric": "sensitivity", "estimate": 48 / 80, "lower": 0.490455, "upper": 0.700382}]
    cohorts = [{"name": "paper", "role": "source", "published": {"n": 80, "figures": figures}}, TARGET]
    results = run_table(" / ".join(["outcome,score"] + ["1,0.9"] * 56 + ["1,0.1"] * 14), cohorts=cohorts)
    change = row(results, "sensitivity", analysis="transfer", versus="paper")
    # Newcombe 1998, method 10: 56/70 - 48/80.
    assert (change.estimate, change.lower, change.upper) == pytest.approx((0.2, 0.052431, 0.333873), abs=1e-5)


def test_a_vote_does_not_let_percentages_pass_for_risks(run_table):
    with pytest.raises(InputError, match="outside 0 to 1"):
        run_table("exam,outcome,score / a,1,90 / b,0,10", aggregate={"by": "exam", "rule": "any"})


def test_a_rare_class_may_stay_below_one_percent(run_table):
    model = {"name": "m", "kind": "probability", "percent": True, "columns": {code: code for code in "abc"}}
    outcome = {"kind": "multiclass", "column": "grade", "classes": list("abc")}
    results = run_table("grade,a,b,c / a,90,9.5,0.5 / b,60,39,1 / b,20,80,0", outcome=outcome, models=[model])
    assert fraction(results, "accuracy") == (2, 3)


def test_a_label_takes_its_negative_codes_without_positive_ones(run_table):
    model = {"name": "m", "column": "call", "kind": "label", "negative": ["normal", "benign"]}
    assert fraction(run_table("outcome,call / 1,1 / 0,normal / 0,benign", models=[model]), "specificity") == (2, 2)


def test_labels_of_several_graded_findings_are_named_by_finding(run_table):
    outcomes = [{"kind": "ordinal", "column": eye, "classes": [0, 1, 2]} for eye in ("left", "right")]
    model = {"name": "m", "kind": "label", "columns": {"left": "l", "right": "r"}}
    results = run_table("left,right,l,r / 0,1,0,2 / 2,2,2,2", outcomes=outcomes, models=[model])
    assert [fraction(results, "accuracy", outcome=eye) for eye in ("left", "right")] == [(2, 2), (1, 2)]


def test_cohorts_that_code_the_outcome_differently_must_say_so(run_table):
    table = "set,outcome,score / a,1,0.9 / a,0,0.1 / b,2,0.8 / b,1,0.3"
    with pytest.raises(InputError, match="code the outcome differently"):
        run_table(table, cohorts=SOURCE_AND_TARGET)
    results = run_table(table, cohorts=[SOURCE_AND_TARGET[0], SOURCE_AND_TARGET[1] | {"outcome": {"positive": 2}}])
    assert fraction(results, "sensitivity") == (1, 1)


def test_an_examination_in_source_and_target_is_an_error_without_a_patient_column(run_table):
    table = "set,exam,outcome,score / a,1,1,0.9 / a,2,0,0.1 / b,2,0,0.8"
    keys = {"cohorts": SOURCE_AND_TARGET, "aggregate": {"by": "exam", "rule": "max"}}
    with pytest.raises(InputError, match="in both the source"):
        run_table(table, **keys)
    assert run_table(table, ids="cohort", **keys).cohorts[1].cases == 1


def test_part_of_a_cases_key_may_be_a_subgroup(run_table):
    table = "id,eye,outcome,score / p,L,1,0.9 / p,L,1,0.1 / p,R,1,0.2 / q,L,1,0.7"
    results = run_table(table, aggregate={"by": ["id", "eye"], "rule": "max"}, subgroups=[{"column": "eye"}])
    assert fraction(results, "sensitivity", variable="eye", level="L") == (2, 2)


def test_a_renamed_column_is_found_in_any_spelling(run_table):
    cohorts = [TARGET | {"columns": {"Age Group": "Alter"}}]
    results = run_table("Alter,outcome,score / old,1,0.9", cohorts=cohorts, subgroups=[{"column": "age_group"}])
    assert results.variables[0].levels == ("old",)


@pytest.mark.parametrize(
    ("rule", "eligible"),
    [
        ({"column": "seen", "comparison": "is_not", "value": "2021-03-14"}, 2),
        ({"column": "seen", "value": ["2021-03-14", "2021-03-15"]}, 2),
        ({"column": "site", "comparison": "is_not", "value": "Paris"}, 2),
        ({"column": "score", "comparison": "above", "value": "-1e-5"}, 3),
    ],
)
def test_rules_read_dates_as_dates_and_na_as_a_site(run_table, rule, eligible):
    table = "seen,site,outcome,score / 14.03.2021,NA,1,0.9 / 15.03.2021,Boston,1,0.9 / 16.03.2021,Paris,0,0.1"
    cohort = TARGET | {"eligibility": {"criteria": [{"description": "Rule", "rule": rule}]}}
    assert run_table(table, cohorts=[cohort], columns={"site": "site"}).cohorts[0].cases == eligible


def test_faults_of_the_spec_and_of_the_table_come_together(run_table):
    with pytest.raises(InputError) as raised:
        run_table("outcome,score / 1,90 / 0,10", claims=[{"metric": "auroc"}])
    assert [problem.message.split(": ")[-1][:20] for problem in raised.value.problems] == [
        "a claim needs a goal",
        "a risk lies outside ",
    ]


def test_weights_verification_and_frames_combine(run_table):
    """Verified: a (weight 2, of the positives' 2 + 6) and c, d (all the negatives). So a stands for 8."""
    table = "exam,w,outcome,score / a,2,1,0.9 / a,2,1,0.1 / b,6,,0.8 / b,6,,0.7 / c,3,1,0.2 / c,3,,0.1 / d,5,0,0.3"
    results = run_table(table, aggregate={"by": "exam", "rule": "max"}, columns={"weight": "w"}, verification={})
    assert row(results, "sensitivity").estimate == pytest.approx(8 / 11)
    assert row(results, "prevalence").estimate == pytest.approx(11 / 16)


def test_a_grade_in_halves_is_described_by_its_levels():
    table = pd.DataFrame({"y": [0, 1] * 30, "oedema": [0, 0.5, 1] * 20, "dose": [0.1, 0.5, 1] * 20})
    results = reportgen.evaluate("y", "dose", data=table, features=["oedema", "dose"])
    levels = {(row.variable, row.level) for row in results.estimates if row.analysis == "characteristics"}
    assert ("oedema", "0.5") in levels
    assert ("dose", "0.5") not in levels
