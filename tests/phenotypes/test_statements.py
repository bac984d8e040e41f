"""What the report says of the phenotypes."""

import re

import numpy as np
import pandas as pd
import pytest

import reportgen
from benchmarks.phenotype_cohort import CONTINUOUS, simulate
from reportgen.report.sections import phenotypes
from reportgen.report.sections.phenotypes.standing import Kind, standings
from reportgen.report.sections.phenotypes.view import StudyView


def found(done):
    return {each.split.label: each for each in standings(StudyView(done.results, done.results.phenotypes))}


def test_the_example_s_verdicts_separate(example):
    verdicts = {each.cohort: each.verdict for each in example.results.claims}
    assert {cohort for cohort, verdict in verdicts.items() if verdict == "met"} == {
        "cutoff=2022-06-30", "hospital=Central", "hospital=North", "hospital=West",
    }  # fmt: skip
    assert all(example.row(f"hospital={name}", "ari").upper < 0.8 for name in ("East", "Harbour"))


def test_each_planted_failure_is_laid_to_its_phenotype(example):
    faults = {label: [(fault.kind, fault.number) for fault in each.faults] for label, each in found(example).items()}
    assert faults["hospital=West"] == [(Kind.REVERSED, 1)]
    assert faults["hospital=East"][0] == (Kind.UNCONFIRMED, 1)
    assert faults["hospital=Harbour"][0] == (Kind.NOVEL, 4)
    held = {label for label, each in found(example).items() if each.status == "held"}
    assert held == {"cutoff=2022-06-30", "hospital=Central", "hospital=North"}
    assert "did not hold in East, Harbour and West" in repr(phenotypes.conclusion(example.results))
    assert (
        "In West, the phenotypes reappeared, but phenotype 1 (higher creatinine, higher age) had a lower risk of death "
        "in hospital than phenotype 0, not a higher one"
    ) in repr(phenotypes.findings(example.results)[0])


def test_sites_that_are_alike_hold(study):
    done = study(simulate(2400, sites=3, separation=1.5), {"outcomes": ["died"]}, {"refit": True})
    assert "held in all 3 validation cohorts" in repr(phenotypes.conclusion(done.results))
    assert not phenotypes.findings(done.results)


def test_nothing_is_said_to_hold_without_a_fresh_fit(study, cohort):
    assert {each.status for each in found(study(cohort)).values()} == {"open"}


@pytest.mark.parametrize(("most", "said"), [(3, True), (5, False)])
def test_page_one_says_when_the_search_s_ceiling_was_chosen(study, cohort, most, said):
    done = study(cohort, {"classes": None, "selection": {"max_classes": most}}, {"enabled": False})
    assert ("is the largest that was tried" in repr(phenotypes.findings(done.results))) == said


def test_the_aim_names_only_the_tests_that_ran(study, cohort):
    by_time = {"temporal": {"time_column": "admitted", "time_cutoff": "2020-12-31"}}
    aims = [phenotypes.aim(study(cohort, tests=tests).results) for tests in ({}, by_time, {"enabled": False})]
    assert [aim.partition("phenotypes")[2] for aim in aims] == [" hold across sites", " hold over time", ""]


def named_phenotypes(text):
    return {int(number) for number in re.findall(r"[Pp]henotype (\d+)", text)}


def test_a_class_of_a_split_s_own_model_is_never_named(study):
    frame = simulate(1500, sites=3, separation=1.5)
    # Too small a class for the whole source, but not for two of its three sites.
    frame.loc[(frame.site != "S1") & (frame.truth == 0) & (frame.index % 6 == 0), CONTINUOUS] += 2
    model = {"classes": None, "selection": {"min_classes": 3, "max_classes": 5}, "starts": 10, "outcomes": ["died"]}
    claims = [{"metric": "class_share", "variable": "phenotype", "at_least": 0.01}]
    done = study(frame, model, {"refit": True}, claims=claims)
    described = set(range(done.results.phenotypes.classes))
    assert set(done.splits["site=S1"].classes) > described
    assert named_phenotypes(done.text()) == described == {int(each.level) for each in done.results.claims}


def test_fault_periodontal(shared_faults, looked_up):
    done = looked_up(reportgen.run(shared_faults / "periodontal" / "spec.yaml"))
    assert named_phenotypes(done.text()) == set(range(done.results.phenotypes.classes))
    assert phenotypes.aim(done.results).endswith("hold across sites")


def test_page_one_names_a_feature_on_one_value_of_which_a_class_rests(study, cohort):
    done = study(cohort.assign(x1=cohort.x1.where(cohort.truth != 1, 20.0)), labels={"x1": "cigarettes (a day)"})
    assert [each.single_valued for each in (done.results.phenotypes, *done.splits.values())] == [("x1",)] * 4
    assert phenotypes.findings(done.results)[0].startswith("A phenotype rests on a single value of cigarettes. ")
    assert "single value" not in study(cohort).text()


def test_page_one_names_a_cohort_whose_own_fit_rests_on_one_value(study, cohort):
    heaped = cohort.assign(x1=cohort.x1.where(cohort.truth != 1, 0.0), x2=cohort.x2 + 1e-3)
    done = study(cohort, tests={"refit": True}, external=heaped.assign(id="E" + cohort.id))
    assert phenotypes.findings(done.results)[0].startswith("For new, a fitted class rests on a single value of x1. ")


def test_two_phenotypes_with_the_same_leading_marks_are_told_apart(study):
    rng, truth = np.random.default_rng(0), np.arange(900) % 6
    high, third = 20.0 * (truth < 2), np.select([truth == 0, truth == 1], [1.0, -1.0])
    frame = pd.DataFrame(
        rng.normal(np.column_stack([high, high, third]), np.where(truth[:, None] < 2, 0.2, 1)), columns=list("abc")
    )
    model = {"continuous": list("abc"), "categorical": None, "classes": 3, "starts": 10}
    text = study(frame.assign(site=np.arange(900) // 450), model).text()
    assert {*re.findall(r"phenotype [12] \(higher [ab], higher [ab], (\w+) c\)", text)} == {"higher", "lower"}
