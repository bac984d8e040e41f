"""Cohorts chosen by comparisons, cohorts without a subgroup's column, and targets that overlap. Data are simulated."""

import numpy as np
import pandas as pd
import pytest
import yaml

import reportgen
from reportgen.errors import InputError
from reportgen.report.sections.summary.scope import untested

rng = np.random.default_rng(5)
RISK = rng.beta(2, 2, 400)
TABLE = pd.DataFrame(
    {
        "id": [f"p{n}" for n in range(400)],
        "seen": pd.date_range("2019-09-01", periods=400).strftime("%Y-%m-%d"),
        "sex": rng.choice(["F", "M"], 400),
        "score": RISK,
        "outcome": (rng.random(400) < RISK) * 1,
    }
)
SPEC = {
    "title": "t",
    "outcome": {"column": "outcome", "positive": 1},
    "models": [{"name": "m", "column": "score", "kind": "probability", "threshold": 0.5}],
}


def cohorts(*wheres, first="source"):
    return [{"name": f"c{n}", "role": "target" if n else first, "where": where} for n, where in enumerate(wheres)]


def steps(summary):
    return {step.kind: step.removed for step in summary.flow if step.removed}


@pytest.mark.parametrize(
    "later",
    [
        {"seen": {"at_least": "2020-01-01"}},
        {"seen": {">": "2019-12-31", "<": "2030-01-01"}, "sex": ["F", "M"]},
        {"column": "seen", "comparison": ">=", "value": "2020-01-01"},
        [{"column": "seen", "comparison": "at_least", "value": "2020-01-01"}],
    ],
)
def test_a_temporal_split_is_two_cohorts_and_no_exclusion(run_table, later, tmp_path):
    results = run_table(TABLE, cohorts=cohorts({"seen": {"below": "2020-01-01"}}, later))
    assert [cohort.cases for cohort in results.cohorts] == [122, 278]
    assert steps(results.cohorts[1]) == {"other_cohort": 122}
    assert type(results.spec).model_validate(results.spec.model_dump(mode="json")) == results.spec


def test_rows_without_a_date_qualify_the_verdict(run_table):
    table = TABLE.assign(seen=TABLE.seen.mask(TABLE.index >= 300))
    split = cohorts({"seen": {"below": "2020-01-01"}}, {"seen": {"at_least": "2020-01-01"}})
    results = run_table(table, cohorts=split, claims=[{"metric": "auroc", "at_least": 0.6}])
    assert steps(results.cohorts[1]) == {"other_cohort": 122, "eligibility_unknown": 100}
    assert results.claims[0].is_qualified_by("with_eligibility")


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ({"seen": {"at_most": "2020-01-01"}}, "in both the source"),
        ({"seen": ">= 2020-01-01"}, "Write a comparison as in"),
        ({"seen": {"at_leest": "2020-01-01"}}, "Did you mean 'at_least'"),
        ({"seen": {"above": "soon"}}, "no number or date"),
        ({"sex": {"is_not": "W"}}, "has 'W'"),
    ],
)
def test_faulty_splits_are_refused(run_table, where, message):
    with pytest.raises(InputError, match=message):
        run_table(TABLE, cohorts=cohorts({"seen": {"below": "2020-01-01"}}, where))


@pytest.mark.parametrize(
    ("subgroup", "variable"),
    [
        ({"column": "sex"}, "sex"),
        ({"name": "g", "groups": {"not men": {"column": "sex", "comparison": "!=", "value": "M"}}}, "g"),
    ],
)
def test_no_claim_is_met_where_a_subgroup_was_not_recorded(subgroup, variable):
    claims = [{"metric": "auroc", "at_least": 0.5, "variable": variable}]
    spec = SPEC | {"cohorts": cohorts({}, {}, first="target"), "subgroups": [subgroup], "claims": claims}
    results = reportgen.run(spec, {"c0": TABLE[:200], "c1": TABLE[200:].drop(columns="sex")})
    assert {(each.cohort, each.verdict) for each in results.claims} == {("c0", "met"), ("c1", "inconclusive")}
    assert str(results.claims[-1].note) == "this variable was not recorded in the cohort"
    assert "(not recorded)" in untested(results)
    assert "none enrolled" not in untested(results)


def test_a_column_that_no_cohort_has_is_a_slip():
    spec = SPEC | {"cohorts": cohorts({}, {}), "subgroups": [{"column": "sexx"}]}
    with pytest.raises(InputError, match="Did you mean 'sex'"):
        reportgen.run(spec, {"c0": TABLE[:200], "c1": TABLE[200:]})


def test_a_copy_of_the_source_is_found_although_it_lacks_a_column():
    spec, table = SPEC | {"cohorts": cohorts({}, {}), "subgroups": [{"column": "sex"}]}, TABLE.drop(columns="id")
    with pytest.raises(InputError, match="repeat the values"):
        reportgen.run(spec, {"c0": table, "c1": table.drop(columns="sex")})


@pytest.mark.parametrize("columns", [{}, {"patient": "id"}])
def test_targets_that_share_patients_are_known_to(columns):
    spec = SPEC | {"cohorts": cohorts({}, {}, {}, first="target"), "columns": columns}
    table = TABLE if columns else TABLE.drop(columns="id")
    results = reportgen.run(spec, {"c0": table[:200], "c1": table[100:200].copy(), "c2": table[200:]})
    assert [cohort.shares_patients_with for cohort in results.cohorts] == [("c1",), ("c0",), ()]


def test_a_target_that_lacks_two_rows_of_another_would_show_them(run_table):
    with pytest.raises(InputError, match="sensitivity_analyses"):
        run_table(TABLE, cohorts=cohorts({}, {"seen": {"above": "2019-09-02"}}, first="target"))


def test_a_number_is_a_code(run_table):
    results = run_table(TABLE.assign(trial=[3, 4] * 200), cohorts=cohorts({"trial": 3}, {"trial": {"above": 3}}))
    assert [cohort.cases for cohort in results.cohorts] == [200, 200]


@pytest.mark.parametrize(
    ("rule", "kind"),
    [
        ({"column": "score", "comparison": "at_least", "value": 0.3}, "selected"),
        ({"column": "seen", "comparison": "at_least", "value": "2020-01-01"}, "ineligible"),
    ],
)
def test_a_criterion_on_the_models_own_result_qualifies_the_verdict(run_table, rule, kind):
    cohort = {"name": "t", "role": "target", "eligibility": {"criteria": [{"description": "Kept", "rule": rule}]}}
    results = run_table(TABLE, cohorts=[cohort], claims=[{"metric": "sensitivity", "at_least": 0.55}])
    assert list(steps(results.cohorts[0])) == [kind]
    assert results.claims[0].verdict == "met"
    assert results.claims[0].is_qualified_by("selected") == (kind == "selected")


def test_leaving_out_short_follow_up_by_where_is_counted_and_said(run_table):
    years = np.random.default_rng(1).exponential(-5 / np.log1p(-RISK))
    results = run_table(
        TABLE.assign(years=np.minimum(years, 6), outcome=(years <= 6) * 1),
        outcome={"kind": "time_to_event", "column": "outcome", "positive": 1, "time": "years", "horizon": 5},
        cohorts=cohorts({"sex": "F", "years": {"at_least": 1}}, first="target"),
        claims=[{"metric": "observed_expected", "at_most": 1.2}],
    )
    women = TABLE.sex == "F"
    assert steps(results.cohorts[0]) == {"no_cohort": (~women).sum(), "selected": (women & (years < 1)).sum()}
    share = f"{(years[women] >= 1).mean():.0%}"
    assert f"met among the {share} not excluded for their follow-up" in results.table("claims").statement[0]


def test_a_cohort_of_cases_alone_is_a_design(run_table):
    claims = [{"metric": "sensitivity", "at_least": 0.55}]
    results = run_table(TABLE, cohorts=cohorts({"outcome": 1}, first="target"), claims=claims)
    assert (results.claims[0].verdict, results.claims[0].qualifiers) == ("met", ())


def equation_on(column):
    equation = {"link": "logistic", "terms": [{"column": column, "coefficient": 0.4}]}
    return [{"name": "m", "kind": "probability", "equation": equation}]


def test_an_equations_input_must_be_coded_one_way(run_table):
    table = TABLE.assign(male=(TABLE.sex == "M") * 1 + (TABLE.seen >= "2020"))
    split = cohorts({"seen": {"below": "2020-01-01"}}, {"seen": {"at_least": "2020-01-01"}})
    with pytest.raises(InputError, match="1 or 2 here, but 0 or 1 in another cohort"):
        run_table(table, cohorts=split, models=equation_on("male"))


def test_the_remedy_for_a_coded_gap_counts_its_cases(run_table):
    table = TABLE.assign(score=TABLE.score.mask(TABLE.index < 7, -99))
    with pytest.raises(InputError, match=r'missing: \[-99\], missing_in: \["score"\]'):
        run_table(table, models=equation_on("score"))
    cohort = {"name": "t", "role": "target", "format": {"missing": [-99], "missing_in": ["score"]}}
    results = run_table(table, models=equation_on("score"), cohorts=[cohort])
    assert steps(results.cohorts[0]) == {"missing_prediction": 7}
    cohort["format"]["missing_in"] = ["scor"]
    with pytest.raises(InputError, match="names 'scor', which is no column"):
        run_table(table, cohorts=[cohort])


def test_the_remedy_for_a_coded_gap_names_the_table_of_predictions():
    scores = TABLE[["id"]].assign(**{"points, total": (100 * TABLE.score).mask(TABLE.index < 7, 999)})
    tables = {"t": TABLE[["id", "outcome"]], "scores": scores}
    joined = {"file": "scores", "on": "id"}
    spec = SPEC | {
        "models": [{"name": "m", "column": "points, total", "kind": "score"}],
        "cohorts": [{"name": "t", "role": "target", "predictions": joined}],
    }
    with pytest.raises(InputError, match="Give the cohort's `predictions`") as refusal:
        reportgen.run(spec, tables)
    joined |= yaml.safe_load(refusal.value.problems[0].remedy.split("`")[3])
    assert steps(reportgen.run(spec, tables).cohorts[0]) == {"missing_prediction": 7}


def test_an_equations_input_is_not_read_where_the_case_is_not_assessable(run_table):
    table = TABLE.assign(male=((TABLE.sex == "M") * 1).astype(str).mask(TABLE.index < 7, "failed"))
    split = cohorts({"seen": {"below": "2020-01-01"}}, {"seen": {"at_least": "2020-01-01"}})
    unread = {"column": "male", "value": "failed"}
    results = run_table(table, cohorts=split, models=equation_on("male"), not_assessable=unread)
    assert steps(results.cohorts[0])["not_assessable"] == 7
