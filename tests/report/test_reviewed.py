"""Statements that a reviewer would check against the tables beside them. The data are simulated."""

import pytest

from reportgen.report.blocks import Figure, Heading, Table
from reportgen.report.figures.goals import goal_row
from reportgen.report.layouts import build_document
from reportgen.report.layouts.tree import found_in
from reportgen.report.sections.summary.findings import in_brief, notes
from reportgen.report.testing_words import hypotheses_table
from tests.combining.conftest import Consortium
from tests.report.reading import displays, text_of

MODEL = {"name": "m", "column": "score", "kind": "probability", "threshold": 0.5}
BY_SEX = [{"column": "sex"}]


@pytest.fixture(scope="module")
def regulatory(gallbladder):
    return build_document(gallbladder, "regulatory")


def test_a_model_card_quotes_its_own_models_worst_case(gallbladder, regulatory):
    for model in ("network", "clinical score"):
        place = {"analysis": "accounting", "cohort": "External", "model": model}
        worst = gallbladder.index.one(**place, metric="sensitivity", term="worst_case")
        cards = [section for section in regulatory.appendix if section.id == f"card/{model}"]
        text = text_of(regulatory, cards)
        assert f"sensitivity was {worst.estimate:.1%}" in text or "Counting those" not in text
    assert "Counting those" in text


def test_a_headline_about_the_comparator_alone_names_it(gallbladder):
    also = in_brief(gallbladder, notes(gallbladder), 1, 1)[-1][1]
    assert "calibration differed between groups; calibration differed between sites for “clinical score”;" in also


@pytest.mark.parametrize("testing", ["bonferroni", "sequence"])
@pytest.mark.parametrize("goal", [0.05, 0.95])
def test_a_hypothesis_on_every_group_has_the_same_alpha_whether_or_not_it_is_met(run_table, patients, goal, testing):
    claims = [{"metric": "sensitivity", "at_least": goal, "variable": "sex"}]
    results = run_table(patients, subgroups=BY_SEX, claims=claims, testing=testing)
    table = hypotheses_table(results.spec, results.claims)
    assert table.rows[0][table.header.index("One-sided α")] == "0.025"
    assert "order" not in table.caption


def test_a_large_group_that_lacks_a_site_is_not_said_to_be_too_small():
    consortium = Consortium()
    table = consortium.table(sizes=(900, 900, 900, 60))
    results = consortium.combined(table, subgroups=BY_SEX, privacy={"min_cell_size": 5})
    found = displays(build_document(results)).values()
    captions = [each.caption for each in found if isinstance(each, Figure) and each.id.startswith("forest/")]
    assert any("decides no goal, as it lacks the sites" in caption for caption in captions)
    assert not any("too few" in caption for caption in captions)
    names = ("composition", "differences", "heterogeneity")
    tables = [each for each in found if isinstance(each, Table) and each.id.split("/")[0] in names]
    daggers = {note for table in tables for note in table.notes if "†" in note}
    assert len(daggers) == 1
    assert "as it lacks the sites" in daggers.pop()


def test_an_open_marker_is_explained_by_its_own_cause(regulatory):
    found = displays(regulatory)
    assert "as the spread between sites" in found["sites/forest/External/network"].caption
    assert any("as it rests on too few cases" in each.caption for each in found.values())


def test_a_goal_line_is_not_taken_for_that_of_other_perturbations(regulatory):
    assert displays(regulatory)["robustness/chart"].caption.endswith("set only for Gain.")


def test_the_scan_explains_its_q_values(regulatory):
    assert displays(regulatory)["scan/External/network"].notes[0].startswith("q: ")


def test_the_coverage_of_a_pooled_goal_says_what_else_it_needs(regulatory):
    assert "must hold within sites too" in text_of(regulatory)


def test_neighbouring_shares_of_cases_left_out_have_the_same_decimals(regulatory):
    assert "38 of 2,183 eligible cases (1.7%)" in text_of(regulatory)


def test_a_manuscripts_goals_are_not_taken_for_the_development_cohorts(gallbladder):
    found = displays(build_document(gallbladder, "journal"))
    assert "in validation" in list(found_in(found["main-performance"], Heading))[-1].text
    assert "in the External cohort." in found["curves"].caption


def test_columns_with_nothing_in_them_give_way_to_a_note(run_table, patients, two_cohorts):
    cohorts = [two_cohorts[0], two_cohorts[1] | {"eligibility": {"sampling": "enriched"}}]
    results = run_table(patients, cohorts=cohorts, subgroups=BY_SEX, features=["age"])
    found = displays(build_document(results))
    groups, drift = found["composition/external/m"], found["drift/table/external"]
    assert groups.header[-1] == "Prevalence"
    assert any(note.startswith("PPV and NPV: not estimable") for note in groups.notes)
    assert drift.header[-1] == "p"
    assert drift.notes[0] == "No missing rate changed."


def test_a_margin_in_points_is_not_labelled_as_a_percentage(run_table, patients):
    claims = [{"metric": "sensitivity", "model": "m", "minus": {"model": "n"}, "at_least": -0.05}]
    results = run_table(patients, models=[MODEL, MODEL | {"name": "n", "threshold": 0.4}], claims=claims)
    assert goal_row(results, results.claims[0], False).limit_texts == ("−5", "")
