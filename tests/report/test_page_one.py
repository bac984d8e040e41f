"""What a reader learns from page one alone."""

import re

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.rendering import print_html, render_files
from reportgen.report.blocks import Bullets, Figure, Ref
from reportgen.report.layouts import build_document
from reportgen.report.layouts.tree import found_in
from reportgen.report.numbers import p_value_against
from tests.report.reading import displays, drawn_text, page_one, supplement_text, text_of


@pytest.fixture(scope="module")
def document(gallbladder):
    return build_document(gallbladder)


def test_it_opens_with_the_conclusion_and_names_the_failure(document):
    _, opening, *_ = page_one(document).splitlines()
    assert opening.startswith("The model “network” met five of its six performance goals for acute cholecystitis")
    assert "at five sites that supplied no development data" in opening
    assert re.search(r"missed the goal for sensitivity for device “Handheld”: 56\.8% \(50/88; 99\.\d+% CI", opening)
    assert isinstance(document.front[0].blocks[1], Figure)


def test_it_says_for_whom_goals_were_missed_or_untested(document):
    text = page_one(document)
    assert "Goals were not met for device “Handheld” on sensitivity" in text
    assert "sensitivity missed its goal at Site C and at Site D" in text
    assert "referral “Screening” (none enrolled)" in text


def test_other_groups_are_those_that_no_line_names(gallbladder, document):
    rows = [row for row in gallbladder.coverage if row.variable and row.model == "network" and row.term]
    open_groups = {row.level for row in rows if row.status == "too_sparse"}
    named = {"Handheld", "Cart 1", "Cart 2", "Handheld × Trainee"}
    named |= {row.level for row in rows if row.status == "below_goal"}
    assert f"In {len(open_groups - named)} other groups" in page_one(document)


def test_each_finding_links_to_a_table_or_figure_that_shows_its_numbers(document):
    table, shown = displays(document)["findings-table"], displays(document)
    checked = 0
    for _, spans in table.rows:
        sentence, ref = spans[0], next(found_in(spans, Ref), None)
        assert ref, sentence
        target = shown[ref.target]
        printed = drawn_text(target) if isinstance(target, Figure) else text_of(document, [target])
        if not ref.target.startswith("flow"):
            values = re.findall(r"\d+\.\d+%?", re.sub(r"\([^)]*\)", "", sentence))
            assert [value for value in values if value not in printed] == [], sentence
            checked += bool(values)
    assert checked >= 6


@pytest.mark.parametrize("layout", ["full", "journal", "regulatory"])
def test_documents_use_the_fields_words(gallbladder, layout):
    document = build_document(gallbladder, layout)
    text = f"{text_of(document)} {supplement_text(document)}"
    private = r"\b(the source|the target|targets|claims?|yardstick|not settled|too sparse|operating point|rows read)\b"
    assert re.findall(private, text, re.IGNORECASE) == []
    assert re.findall(r"\b(?:report|cohorts|models)[.\[]\S*[a-z]_?\w", text) == []


def simulated(rng, n, separation, shift=0.0):
    outcome = rng.random(n) < 0.3
    return pd.DataFrame({"outcome": outcome * 1, "score": rng.normal(separation * outcome + shift)})


SCORE = [{"name": "m", "column": "score", "kind": "score", "threshold": 1}]
COHORTS = [
    {"name": "old", "role": "source", "where": {"cohort": "old"}},
    {"name": "new", "role": "target", "where": {"cohort": "new"}},
]


def test_a_fall_in_discrimination_leads_the_findings_and_the_main_figure_is_there(run_table):
    rng = np.random.default_rng(1)
    table = pd.concat([simulated(rng, 500, 2).assign(cohort="old"), simulated(rng, 500, 0.4).assign(cohort="new")])
    table.loc[table.index < 10, "score"] = np.nan
    document = build_document(run_table(table, models=SCORE, cohorts=COHORTS))
    (findings,) = found_in(document.front, Bullets)
    assert findings.items[0][0].text == "Discrimination was worse than in development."
    assert "AUROC went from 0.8" in page_one(document).splitlines()[1]
    assert list(found_in(document.front, Figure))


def test_a_group_at_another_point_of_the_same_roc_curve_is_not_called_worse(run_table):
    rng = np.random.default_rng(2)
    table = pd.concat([simulated(rng, 1500, 2).assign(sex="F"), simulated(rng, 1500, 2, shift=0.8).assign(sex="M")])
    text = page_one(build_document(run_table(table, models=SCORE, subgroups=[{"column": "sex"}])))
    assert "another balance in some groups" in text
    assert re.search(r"but (sensitivity|specificity) was higher", text)
    assert "worse" not in text


def test_a_group_with_lower_discrimination_is(run_table):
    rng = np.random.default_rng(2)
    table = pd.concat([simulated(rng, 1500, 2.4).assign(sex="F"), simulated(rng, 1500, 0.8).assign(sex="M")])
    text = page_one(build_document(run_table(table, models=SCORE, subgroups=[{"column": "sex"}])))
    assert "Performance was worse in some groups. For sex “M”" in text


def test_a_negative_slope_is_not_called_too_extreme(run_table, patients):
    text = text_of(build_document(run_table(patients.assign(score=1 - patients.score))))
    assert "predictions ran the wrong way" in text
    assert "predictions were too extreme" not in text


def test_an_exploratory_goal_does_not_contradict_the_confirmatory_one(run_table, patients):
    claims = [{"metric": "auroc", "at_least": 0.6}, {"metric": "auroc", "at_least": 0.95, "exploratory": True}]
    text = page_one(build_document(run_table(patients, claims=claims)))
    assert "met its confirmatory performance goal" in text
    assert "(exploratory), against a goal of at least 0.95" in text
    assert "Goals were not met" not in text


def test_goals_and_groups_are_named_in_sentences(document):
    text = page_one(document)
    assert "(one was met only by pooling sites, not within them; four were met among the 97%" in text
    assert "as a whole (among the 97% with a result) on sensitivity" in text
    assert "the difference in AUROC from “clinical score”" in text
    assert "device “Handheld” with operator “Trainee” (7 events)" in text


def test_a_confirmatory_failure_is_told_before_an_exploratory_one(run_table, patients):
    claims = [
        {"metric": "auroc", "at_least": 0.6},
        {"metric": "auroc", "at_least": 0.95, "exploratory": True},
        {"metric": "observed_expected", "at_least": 0.99, "at_most": 1.01},
    ]
    text = page_one(build_document(run_table(patients, claims=claims, testing="sequence")))
    assert "Of two further goals, one was inconclusive and one was not met (exploratory)." in text
    assert text.index("inconclusive for O/E ratio") < text.index("missed the goal for AUROC")


@pytest.mark.parametrize(("value", "printed"), [(0.0247, "0.0247"), (0.02503, "0.02503"), (0.019, "0.019")])
def test_a_p_value_shows_on_which_side_of_alpha_it_lies(value, printed):
    assert p_value_against(value, (1 - 0.95) / 2) == printed


def test_coverage_blames_the_difference_and_not_the_metric_that_met_its_goal(run_table, patients):
    models = [{"name": name, "column": "score", "kind": "score"} for name in "ab"]
    claims = [{"metric": "auroc", "model": "a", "at_least": 0.5}]
    claims.append({"metric": "auroc", "model": "a", "minus": {"model": "b"}, "at_least": 0.2})
    document = build_document(run_table(patients, models=models, claims=claims, subgroups=[{"column": "sex"}]))
    assert "confirmatory; difference in AUROC" in text_of(document)


def test_a_group_of_three_has_too_few_cases_and_is_not_merely_inconclusive(run_table, patients):
    table = patients.assign(clinic=np.where(patients.index < 3, "Tiny", "Large"))
    results = run_table(table, subgroups=[{"column": "clinic"}], claims=[{"metric": "auroc", "at_least": 0.5}])
    document = build_document(results)
    assert "clinic “Tiny” (fewer than 5 patients)" in page_one(document)
    assert "Inconclusive" not in text_of(document, [next(v for k, v in displays(document).items() if "coverage" in k)])


def test_only_paper_leaves_goals_off_page_one(run_table, patients):
    claims = [{"name": f"Goal {number}", "metric": "auroc", "at_least": 0.4 + number / 100} for number in range(30)]
    document = build_document(run_table(patients, claims=claims))
    screen = render_files(document, ["html"], {}, False)["report.html"].decode().partition('<nav id="contents"')[0]
    assert [claim["name"] for claim in claims if f"{claim['name']}:" not in screen] == []
    assert "Further performance goal" not in print_html(document)
    assert "Goal 29:" in drawn_text(displays(document)["goals"])


def test_the_failure_of_the_preterm_study_is_its_first_finding(shared_faults):
    document = build_document(reportgen.run(shared_faults / "preterm" / "spec.yaml"), "full")
    assert "AUROC of Boosted trees went from 0.791 in the development cohort to 0.526" in page_one(document)


def test_an_amended_study_counts_the_patients_of_its_plan(shared_faults):
    text = page_one(build_document(reportgen.run(shared_faults / "pivotal" / "exclude.yaml")))
    assert "in 296 patients of" in text
    assert "100.0% (" not in text.partition("as amended after the lock")[0]
