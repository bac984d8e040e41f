"""Sentences and tables that a reviewer would query. All data are simulated."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.report.blocks import Heading, Paragraph, Ref
from reportgen.report.labels import in_sentence, name_and_unit
from reportgen.report.layouts import build_document
from reportgen.report.layouts.tree import found_in
from reportgen.report.numbers import Numbers, capitalised, p_statement
from reportgen.report.prose import spans_of
from tests.report.reading import displays, page_one, supplement_text, text_of


@pytest.fixture(scope="module")
def full(gallbladder):
    return build_document(gallbladder)


@pytest.fixture(scope="module")
def manuscript(gallbladder):
    return build_document(gallbladder, "journal")


@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        ("All adults", "all adults"),
        ("Up to 15 July 1992", "up to 15 July 1992"),
        ("Participants in a trial", "participants in a trial"),
        ("Gleason grade", "Gleason grade"),
        ("BMI", "BMI"),
        ("Heart Failure Registry", "Heart Failure Registry"),
        ("March to May", "March to May"),
    ],
)
def test_inside_a_sentence_only_a_name_keeps_its_capital(typed, printed):
    assert in_sentence(typed) == printed


def test_a_label_is_parted_from_its_unit_and_keeps_its_spelling():
    assert name_and_unit("BMI (kg/m²)") == name_and_unit("BMI, kg/m²") == ("BMI", "kg/m²")
    assert name_and_unit("Pain (at rest)") == ("Pain (at rest)", "")
    assert capitalised("eGFR") == "eGFR"


def test_a_band_is_followed_by_its_unit(full):
    assert "For age ≥65 years, " in text_of(full)
    assert "(years) (" not in text_of(full)


def test_a_deciding_limit_shows_on_which_side_of_the_goal_it_lies(gallbladder):
    numbers, auroc, sensitivity = Numbers(gallbladder.spec), *gallbladder.claims[:2]
    assert numbers.interval(replace(auroc, lower=0.79996, upper=0.9)) == "0.79996 to 0.900"
    assert numbers.interval(replace(sensitivity, lower=0.7502, upper=0.9)) == "75.02 to 90.0"


def test_a_measurement_has_the_decimals_of_its_interval(gallbladder):
    numbers, row = Numbers(gallbladder.spec), gallbladder.index.select(metric="wall_dice", versus="")[0]
    assert numbers.bare(replace(row, estimate=-0.00049, lower=-0.404, upper=0.403)) == "0.000"
    difference = replace(row, versus="other", estimate=-0.00154, lower=-0.00621, upper=0.00312)
    assert numbers.text(difference) == "−0.0015 (−0.0062 to +0.0031)"


def test_a_worst_case_stands_beside_what_was_observed(run_table, patients):
    table = patients.assign(score=np.where(patients.index % 4 == 0, np.nan, 0.2 + 0.6 * patients.outcome))
    text = page_one(build_document(run_table(table, claims=[{"metric": "sensitivity", "at_least": 0.9}])))
    events = table.dropna().outcome.sum()
    assert f"100.0% ({events}/{events}) as observed, but " in text


def test_a_goal_named_after_its_metric_is_named_once(run_table, patients):
    claims = [{"name": "Sensitivity", "metric": "sensitivity", "at_least": 0.2}]
    assert "Sensitivity: sensitivity" not in text_of(build_document(run_table(patients, claims=claims)))


def test_a_statement_that_the_cohorts_share_is_given_once(full):
    text = text_of(full)
    assert re.search(r"Blinding +Assessors saw no model.s output +The same", text)
    assert re.search(r"Sampling +Consecutive +Consecutive", text)
    assert re.search(r"Period +2021 to 2022 +2023 to 2024", text)


def test_notes_explain_only_what_their_table_holds(full):
    notes = " ".join(displays(full)["characteristics/cohort"].notes)
    assert "SD: " in notes
    assert "IQR" not in notes


def test_a_variable_is_listed_for_a_difference_that_the_table_shows(full):
    table = next(each for id, each in displays(full).items() if id.startswith("differences"))
    assert [row.text.split()[0] for row in table.rows if isinstance(row, Heading)] == ["Device", "Operator"]


def test_cases_without_a_reference_are_counted_in_one_sentence(full):
    counts = "17 of 892 cases in the Development cohort and 38 of 2,183 cases in the External cohort"
    assert f"There was no reference result for {counts}." in text_of(full)


def test_no_threshold_is_called_prespecified_without_a_plan(full):
    assert "prespecified threshold" not in text_of(full)


def test_a_paragraph_does_not_cite_one_item_twice_in_a_row(manuscript):
    for paragraph in found_in(manuscript.body, Paragraph):
        cited = [span.target for span in spans_of(paragraph.text) if isinstance(span, Ref)]
        assert all(cited[place] != cited[place - 1] for place in range(1, len(cited)))


def test_a_manuscript_of_grades_gives_its_goals_measure_and_says_what_each_figure_shows(run_table, patients):
    grade = np.digitize(patients.score, [0.25, 0.5])
    called = np.clip(grade + np.random.default_rng(0).choice([-1, 0, 0, 1], len(grade)), 0, 2)
    results = run_table(
        patients.assign(grade=grade, called=called),
        outcome={"kind": "ordinal", "column": "grade", "classes": [0, 1, 2]},
        models=[{"name": "m", "kind": "label", "column": "called"}],
        claims=[{"metric": "within_one_class", "at_least": 0.5}],
        report={"checklists": ["stard"]},
    )
    document = build_document(results, "journal")
    assert "within one class was 100.0%" in text_of(document, document.front)
    assert re.search(r"(Figure|Table) \d shows ", text_of(document))
    assert "See also" not in text_of(document)
    assert not re.search(r"^23 .*(Not reported|To be supplied)", supplement_text(document), re.MULTILINE)


def test_like_cohorts_are_not_said_to_differ(run_table, patients, two_cohorts):
    table = pd.concat([patients.assign(cohort="old"), patients.assign(cohort="new", age=patients.age + 1)])
    text = text_of(build_document(run_table(table, cohorts=two_cohorts, features=["age"]), "journal"))
    assert "No standardised difference between the cohorts reached 0.1 (Table 1)." in text


def test_a_manuscript_does_not_repeat_an_estimate_to_say_what_it_means(run_table, patients):
    document = build_document(run_table(patients.assign(score=patients.score / 2)), "journal")
    for part in (document.front, document.body):
        assert text_of(document, part).count("O/E ratio was") == 1
        assert "By the O/E ratio, predictions were too low on average" in text_of(document, part)


def test_a_missed_range_is_not_called_below_and_a_note_needs_its_cell(run_table, patients):
    claims = [{"metric": "observed_expected", "at_least": 0.8, "at_most": 1.25}]
    results = run_table(patients.assign(score=patients.score / 2), claims=claims, subgroups=[{"column": "sex"}])
    text = text_of(build_document(results))
    assert "Whole cohort  Goal missed" in text
    assert "further cases needed" not in text


def test_under_censoring_a_forests_counts_are_all_sizes(run_table, patients):
    times = np.random.default_rng(6).exponential(2, len(patients))
    table = patients.assign(time=np.where((patients.sex == "M") & (patients.outcome == 0), 5, times))
    outcome = {"kind": "time_to_event", "column": "outcome", "positive": 1, "time": "time", "horizon": 1}
    results = run_table(table, outcome=outcome, subgroups=[{"column": "sex"}])
    rows = results.index.select(analysis="performance", metric="sensitivity", variable="sex", term="")
    marks = [Numbers(results.spec).mark(row) for row in rows]
    assert {row.numerator is None for row in rows} == {True, False}
    assert [mark.count for mark in marks] == [str(row.n) for row in rows]


def test_an_equation_says_that_its_missing_inputs_were_imputed(run_table, patients):
    table = patients.assign(age=patients.age.mask(patients.index % 9 == 0))
    equation = {"link": "logistic", "intercept": -1, "terms": [{"column": "age", "coefficient": 0.01}]}
    results = run_table(
        table,
        models=[{"name": "m", "kind": "probability", "equation": equation}],
        imputation={"with_outcome": True, "sets": 2},
    )
    assert "A case with a missing input has it imputed in this study." in text_of(build_document(results))


def test_a_checklist_points_at_the_planned_sizes(shared_faults):
    results = reportgen.run(shared_faults / "pivotal" / "exclude.yaml")
    report = results.spec.report.model_copy(update={"checklists": ("stard",)})
    document = build_document(replace(results, spec=results.spec.model_copy(update={"report": report})), "regulatory")
    assert re.search(r"^18 +Intended study size and its basis +In part: Table \d", text_of(document), re.MULTILINE)


def test_many_alike_variables_take_a_line_each_and_share_what_they_lack(run_table, patients):
    rng, names = np.random.default_rng(0), [f"g{number}" for number in range(21)]
    table = patients.assign(**{name: rng.choice(list("abc"), len(patients)) for name in names})
    claims = [{"metric": "auroc", "at_least": 0.3}]
    document = build_document(run_table(table, subgroups=[{"column": name} for name in names], claims=claims))
    text = text_of(document)
    assert len(re.findall(r"^G\d+ 3 levels Supported", text, re.MULTILINE)) == len(names)
    assert len(re.findall(r"^Subgroup “g\d+”", text, re.MULTILINE)) == 1


def test_methods_say_where_a_clustered_study_used_an_interval_for_independent_cases(full):
    assert "(sensitivity), where each patient had one case, has Clopper and Pearson's" in text_of(full)


def test_a_count_has_a_whole_median(run_table, patients):
    nodes = np.concatenate([np.repeat([1, 2, 3], [200, 150, 150]), np.arange(10, 110)])
    assert "2 (1 to 3)" in text_of(build_document(run_table(patients.assign(nodes=nodes), features=["nodes"])))


def test_groups_are_other_only_than_some_that_were_named(run_table, patients):
    claims = [{"metric": "auroc", "at_least": 0.7}]
    claims += [{"metric": name, "at_least": 0.01, "exploratory": True} for name in ("sensitivity", "specificity")]
    text = page_one(build_document(run_table(patients, claims=claims, subgroups=[{"column": "sex"}])))
    assert re.search(r"In (one group|two groups), an exploratory", text)
    assert "The two further goals were met (exploratory)." in text


def test_the_figure_says_why_an_interval_inside_the_goal_decided_nothing(run_table, patients):
    results = run_table(patients.head(16), claims=[{"metric": "calibration_slope", "at_least": -50}])
    (goal,) = displays(build_document(results))["goals"].chart.rows
    assert goal.mark.lower > -50
    assert (goal.verdict, goal.terms) == ("Inconclusive", "too few events")


@pytest.fixture(scope="module")
def wilms(examples):
    return build_document(reportgen.run(examples / "wilms" / "spec.yaml"))


def test_three_failures_open_in_three_ways(wilms):
    openings = re.findall(r"The result was inconclusive|It was also inconclusive|The same held", page_one(wilms))
    assert openings == ["The result was inconclusive", "It was also inconclusive", "The same held"]


def test_a_note_says_which_of_a_metrics_two_intervals_stands_where(wilms):
    assert "Clopper–Pearson where a goal rests on it (sensitivity and specificity)" in text_of(wilms)


def test_p_values_are_rounded_as_journals_ask():
    printed = [p_statement(each) for each in (0.0004, 0.0994, 0.0996, 0.99, 0.996)]
    assert printed == ["p < 0.001", "p = 0.099", "p = 0.10", "p = 0.99", "p > 0.99"]


@pytest.mark.parametrize(("unit", "printed"), [("%", "3.90%"), ("ml", "3.90 ml")])
def test_only_a_per_cent_sign_follows_its_number_without_a_space(run_table, unit, printed):
    outcome = {"kind": "continuous", "column": "outcome", "unit": unit}
    models = [{"name": "m", "kind": "value", "column": "score"}]
    results = run_table("outcome,score / 50,54 / 60,63 / 55,59", outcome=outcome, models=models)
    assert Numbers(results.spec).value("mae", 3.9) == printed
