import numpy as np
import pandas as pd

import reportgen
from reportgen.report.sections.highlights.groups import of_subgroups
from reportgen.report.sections.summary.findings import notes


def kinds(results):
    return {finding.kind for finding in results.findings}


def test_a_reversed_risk_is_found_and_runs_the_wrong_way(run_table):
    rng = np.random.default_rng(1)
    risk = rng.beta(2, 2, 500)
    results = run_table(pd.DataFrame({"score": 1 - risk, "outcome": 1 * (rng.random(500) < risk)}))
    text = " ".join(note.sentence for own in notes(results).values() for note in own)
    assert ("reversed_score" in kinds(results), "wrong way" in text, "too extreme" in text) == (True, True, False)


def test_an_auroc_against_one_survivor_is_no_sign_of_reversal(run_table):
    risk = np.linspace(0.01, 0.99, 200)
    table = pd.DataFrame({"score": risk, "outcome": 1 * (risk > 0.6), "time": np.where(risk > 0.6, 1.5 - risk, 1.5)})
    table.loc[199, ["outcome", "time"]] = 0, 6
    results = run_table(
        table, outcome={"kind": "time_to_event", "column": "outcome", "positive": 1, "time": "time", "horizon": 5}
    )
    assert results.index.select(analysis="performance", metric="auroc")[0].estimate < 0.5
    assert "reversed_score" not in kinds(results)


def test_the_known_false_alarm_is_gone(shared_faults):
    assert "reversed_score" not in kinds(reportgen.run(shared_faults / "false-reversed" / "spec.yaml"))


def test_verifying_only_high_scores_is_no_fall_from_the_source(run_table):
    rng = np.random.default_rng(1)
    risk = rng.beta(1, 1, 3000)
    table = pd.DataFrame(
        {"score": risk, "outcome": 1.0 * (rng.random(3000) < risk), "set": ["source", "target"] * 1500}
    )
    table.loc[(table.set == "target") & (risk < 0.5), "outcome"] = np.nan
    cohorts = [{"name": role, "role": role, "where": {"set": role}} for role in ("source", "target")]
    assert "worse_than_source" in kinds(run_table(table.dropna(), cohorts=cohorts))
    assert "worse_than_source" not in kinds(run_table(table, cohorts=cohorts))


def three_classes(n=3000):
    rng = np.random.default_rng(1)
    risks = rng.dirichlet([1, 1, 1], n)
    table = pd.DataFrame(risks, columns=list("abc")).assign(group=rng.choice(["x", "y"], n))
    table["outcome"] = np.array(list("abc"))[(rng.random((n, 1)) > risks.cumsum(axis=1)).sum(axis=1)]
    keys = {
        "outcome": {"kind": "multiclass", "column": "outcome", "classes": list("abc")},
        "models": [{"name": "m", "kind": "probability", "columns": {name: name for name in "abc"}}],
        "subgroups": [{"column": "group"}],
    }
    return table, keys


def test_a_class_that_is_predicted_too_seldom_is_found(run_table):
    table, keys = three_classes()
    assert not {"miscalibrated", "weak_group"} & kinds(run_table(table, **keys))
    results = run_table(table.assign(a=table.a + table.c / 2, c=table.c / 2), **keys)
    text = " ".join(note.sentence for own in notes(results).values() for note in own)
    assert "O/E ratio for class “c” was 1.9" in text
    assert "too low" in text


def test_a_group_in_which_classes_are_told_apart_worse_is_found(run_table):
    table, keys = three_classes()
    table.loc[table.group == "y", "outcome"] = np.roll(table.outcome[table.group == "y"], 1)
    weak = [row for row in run_table(table, **keys).findings if row.kind == "weak_group"]
    assert [(row.level, row.metric) for row in weak] == [("y", "pairwise_auroc")]


def test_a_group_with_other_calibration_is_not_passed_over(run_table):
    rng = np.random.default_rng(1)
    risk, group = rng.beta(2, 5, 6000), rng.choice(["x", "y"], 6000)
    table = pd.DataFrame({"score": risk, "outcome": 1 * (rng.random(6000) < risk), "group": group})
    table = table[(group == "x") | (table.outcome == 1) | (rng.random(6000) < 0.5)]
    model = {"name": "m", "column": "score", "kind": "probability"}
    (point,) = of_subgroups(run_table(table, models=[model], subgroups=[{"column": "group"}])).results
    assert "Some groups differed from the others in" in point.text[-1]


def test_no_group_is_supported_on_a_topic_whose_difference_the_cohort_left_open(run_table):
    rng = np.random.default_rng(1)
    risk = rng.beta(1, 1, 2000)
    table = pd.DataFrame({"score": risk, "outcome": 1 * (rng.random(2000) < risk), "group": ["x", "y"] * 1000})
    table["old"] = (risk + rng.normal(0, 0.02, 2000)).clip(0.001, 0.999)
    models = [{"name": name, "column": name, "kind": "probability"} for name in ("score", "old")]

    def statuses(margin):
        gain = {"metric": "auroc", "model": "score", "minus": {"model": "old"}, "at_least": margin}
        claims = [{"metric": "auroc", "model": "score", "at_least": 0.7}, gain]
        results = run_table(table, models=models, claims=claims, subgroups=[{"column": "group"}])
        return {row.status for row in results.coverage if row.model == "score"}

    assert statuses(-0.02) == {"supported"}
    assert statuses(0) == {"too_sparse"}
