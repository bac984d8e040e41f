"""Rows that were left out for what became of them, however the spec reaches that. Data are simulated."""

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.report.layouts import build_document
from tests.report.reading import page_one

MODEL = {"name": "m", "column": "score", "kind": "probability", "threshold": 0.5}
READER = {"name": "reader", "column": "call", "kind": "label", "positive": 1, "negative": 0}
GOAL = {"metric": "sensitivity", "at_least": 0.8}
# Found, missed, false alarms, cleared, and missed cases of a mild kind. Without those, sensitivity doubles.
COUNTS = [190, 10, 40, 360, 200]
TABLE = pd.DataFrame(
    {
        "outcome": np.repeat([1, 1, 0, 0, 2], COUNTS),
        "panel": np.repeat([1, 1, 0, 0, 1], COUNTS),
        "score": np.repeat([0.9, 0.1, 0.9, 0.1, 0.1], COUNTS),
        "call": np.repeat([1, 0, 1, 0, 2], COUNTS),
        "risks": np.repeat(["[0.1, 0.9]", "[0.9, 0.1]", "[0.1, 0.9]", "[0.9, 0.1]", ""], COUNTS),
    }
)


def cohort(column, comparison="is_not", value=2, **keys):
    rule = {"column": column, "comparison": comparison} | ({} if value is None else {"value": value})
    return [{"name": "t", "role": "target", "where": [rule]} | keys]


def kept(verdict):
    assert verdict.verdict == "met"
    return {each.kind: each.share for each in verdict.qualifiers}


BY_PANEL = {"outcome": {"column": "panel", "positive": 1}}
SECOND = {"reference_standard": {"second": [{"name": "local", "column": "outcome"}]}}
WAYS = {
    "the file's own name": BY_PANEL | {"cohorts": cohort("outcome", columns={"panel": "outcome"})},
    "a second reference": BY_PANEL | {"cohorts": cohort("outcome", **SECOND)},
    "a list of risks": {"cohorts": cohort("risks", "present", None), "models": [MODEL | {"column": "risks[1]"}]},
    "abstentions": {"cohorts": cohort("call"), "models": [MODEL | {"abstained": {"column": "call", "value": 2}}]},
    "inputs too poor to assess": {"cohorts": cohort("call"), "not_assessable": {"column": "call", "value": 2}},
    "a later model with a goal": {"cohorts": cohort("call"), "models": [MODEL, READER]},
}


@pytest.mark.parametrize("way", WAYS)
def test_every_way_to_a_result_or_outcome_qualifies_the_verdict(run_table, way):
    assert kept(run_table(TABLE, claims=[GOAL], **WAYS[way]).claims[-1]) == {"selected": 0.75}


def test_page_one_gives_the_share_even_without_a_goal(run_table):
    text = page_one(build_document(run_table(TABLE, **WAYS["abstentions"])))
    assert "Criteria on the follow-up, the outcome or the model’s result excluded 25.0% of the data" in text


def test_a_comparator_without_a_goal_may_be_a_plain_fact(run_table):
    results = run_table(TABLE, claims=[GOAL | {"model": "m"}], cohorts=cohort("call"), models=[MODEL, READER])
    assert kept(results.claims[0]) == {}


def test_a_sensitivity_analysis_with_another_outcome_is_still_selected(run_table):
    analyses = [{"name": "Panel", "outcome": {"column": "panel"}}]
    results = run_table(TABLE, claims=[GOAL], cohorts=cohort("outcome"), sensitivity_analyses=analyses)
    assert kept(results.sensitivity[0].claims[0]) == {"selected": 0.75}


@pytest.mark.parametrize(
    ("comparison", "codes", "kinds"), [("is", [1], ["selected"]), ("is", [1, 2], []), ("is_not", [0], [])]
)
def test_only_all_the_cases_are_a_design(run_table, comparison, codes, kinds):
    results = run_table(
        TABLE,
        outcome={"column": "outcome", "positive": [1, 2], "negative": 0},
        cohorts=cohort("outcome", comparison, codes),
        claims=[GOAL | {"at_least": 0.4}],
    )
    assert list(kept(results.claims[0])) == kinds


def test_the_cases_left_out_may_all_be_of_the_rarest_class(run_table):
    """With the 60 of class c, the balanced accuracy is 0.78."""
    counts = [1000, 1000, 30, 60]
    table = pd.DataFrame({"outcome": np.repeat(list("abcc"), counts), "call": np.repeat(list("abcx"), counts)})
    results = run_table(
        table,
        outcome={"kind": "multiclass", "column": "outcome", "classes": list("abc")},
        models=[{"name": "m", "column": "call", "kind": "label"}],
        cohorts=cohort("call", value="x"),
        claims=[{"metric": metric, "at_least": 0.85} for metric in ("balanced_accuracy", "accuracy")],
    )
    assert [list(kept(each)) for each in results.claims] == [["selected"], []]


@pytest.mark.parametrize("is_combined", [False, True])
def test_the_cases_left_out_may_all_be_of_the_smaller_group(run_table, is_combined):
    """With the 100 missed women, the gap in sensitivity is 45 points."""
    women = TABLE.iloc[::2].assign(sex="F")
    table = pd.concat([*[TABLE[TABLE.outcome < 2].assign(sex="M")] * 20, women], ignore_index=True)
    gap = {"metric": "sensitivity", "variable": "sex", "level": "M", "minus": {"level": "F"}, "at_most": 0.15}
    keys = {"claims": [gap], "subgroups": [{"column": "sex"}], "independent_rows": True}
    if is_combined:
        parts = table.groupby(table.index % 3 == 0)
        results = reportgen.combine(
            [run_table(part, cohorts=cohort("outcome", name=f"Site {name}"), **keys) for name, part in parts]
        )
    else:
        results = run_table(table, cohorts=cohort("outcome"), **keys)
    assert list(kept(results.claims[0])) == ["selected"]
