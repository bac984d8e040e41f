import copy
import json

import pytest

from reportgen.errors import InputError
from reportgen.planning import plan_record
from reportgen.planning.lock import LOCK_FILE, lock_of
from reportgen.spec.loading import load_spec

PLANNED = {
    "title": "t",
    "outcome": {"column": "y", "positive": 1},
    "columns": {"patient": "id"},
    "models": [
        {"name": "new", "column": "p", "kind": "probability", "threshold": 0.5, "thresholds": [0.1, 0.2]},
        {"name": "old", "column": "q", "kind": "probability", "threshold": 0.3},
    ],
    "cohorts": [{"name": "north", "role": "target", "file": "n.csv", "where": {"site": ["a", "b"]}}],
    "subgroups": [{"column": "sex"}, {"column": "age", "cuts": [50]}, {"intersection": ["sex", "age"]}],
    "claims": [
        {"metric": "sensitivity", "at_least": 0.7, "model": "new"},
        {"metric": "auroc", "at_least": 0.7, "variable": "age"},
        {"metric": "specificity", "at_least": 0.3, "model": "new", "threshold": 0.1},
        {"metric": "specificity", "at_least": 0.6, "model": "old"},
    ],
}


@pytest.fixture
def after(tmp_path):
    """The record of a run whose spec was edited since the lock."""

    def record(edit, planned=PLANNED):
        (tmp_path / LOCK_FILE).write_bytes(lock_of(load_spec(planned)).to_json())
        spec = copy.deepcopy(planned) | {"plan": {"lock": str(tmp_path / LOCK_FILE)}}
        edit(spec)
        return plan_record(load_spec(spec))

    return record


def changes(record):
    return [(row.key, row.change, row.planned, row.actual) for row in record.deviations]


def test_order_and_presentation_are_no_deviation(after):
    def reorder(spec):
        for items in (
            spec["claims"],
            spec["models"][0]["thresholds"],
            spec["models"],
            spec["cohorts"][0]["where"]["site"],
        ):
            items.reverse()
        spec["subgroups"][:2] = spec["subgroups"][1::-1]
        spec["cohorts"][0]["file"] = "received.xlsx"
        spec.update(title="Final title", statistics={"level": 0.95}, report={"layout": "journal"})

    record = after(reorder)
    assert (record.deviations, record.post_hoc_claims, record.post_hoc_variables) == ((), (), ())
    assert record.post_hoc_thresholds == ()


@pytest.mark.parametrize(("change", "post_hoc"), [({}, ()), ({"cases": {"column": "easy", "value": 1}}, (0,))])
def test_a_perturbations_file_may_move_but_its_cases_may_not(after, change, post_hoc):
    table = {"file": "planned.csv", "on": "id", "severity": "level", "columns": "score"}
    noise = {"name": "Noise", "expect": "invariant", "evidence": "preserved", "severities": "low", "table": table}
    claims = [{"metric": "flip_rate", "at_most": 0.1, "perturbation": "Noise"}]
    received = noise | {"table": table | {"file": "received.csv"}} | change
    record = after(
        lambda spec: spec.update(perturbations=[received]), PLANNED | {"perturbations": [noise], "claims": claims}
    )
    assert (record.post_hoc_claims, len(record.deviations)) == (post_hoc, len(change))


def test_a_lowered_goal_is_post_hoc(after):
    record = after(lambda spec: spec["claims"][0].update(at_least=0.6))
    assert changes(record) == [("claims › sensitivity, model new › at least", "changed", "0.7", "0.6")]
    assert record.post_hoc_claims == (0,)


def test_added_and_removed_claims_are_listed(after):
    record = after(lambda spec: spec["claims"].__setitem__(0, {"metric": "npv", "at_least": 0.9}))
    assert [row.change for row in record.deviations] == ["removed", "added"]
    assert record.post_hoc_claims == (0,)


def test_a_new_threshold_taints_only_the_claims_that_rest_on_it(after):
    record = after(lambda spec: spec["models"][0].update(threshold=0.2))
    assert changes(record) == [("models › new › threshold", "changed", "0.5", "0.2")]
    assert (record.post_hoc_thresholds, record.post_hoc_claims) == ((("new", 0.2),), (0,))


def test_a_new_rule_for_ties_changes_every_threshold(after):
    record = after(lambda spec: spec["models"][0].update(at_threshold="negative"))
    assert (len(record.post_hoc_thresholds), record.post_hoc_claims) == (3, (0, 2))


def test_a_new_cut_taints_its_intersection_and_its_claims(after):
    record = after(lambda spec: spec["subgroups"][1].update(cuts=[60]))
    assert (record.post_hoc_variables, record.post_hoc_claims) == (("age", "sex × age"), (1,))


def test_a_subgroup_made_confirmatory_is_post_hoc(after):
    assert after(lambda spec: spec["subgroups"][1].update(role="confirmatory")).post_hoc_variables == ()
    assert "sex" in after(lambda spec: spec["subgroups"][0].update(role="confirmatory")).post_hoc_variables


def test_a_claim_that_reaches_a_new_target_is_post_hoc(after):
    record = after(lambda spec: spec["cohorts"].append({"name": "south", "role": "target", "file": "s.csv"}))
    assert record.post_hoc_claims == (0, 1, 2, 3)


def test_other_changes_are_listed_but_make_nothing_post_hoc(after):
    record = after(lambda spec: spec.update(statistics={"seed": 0}))
    assert (changes(record), record.post_hoc_claims) == ([("statistics › seed", "changed", "1", "0")], ())


def test_reordering_models_counts_where_the_first_is_a_default(after):
    record = after(lambda spec: spec["models"].reverse(), PLANNED | {"losses": [{"column": "cost"}]})
    assert changes(record) == [("losses › cost › model", "changed", "new", "old")]


def test_a_retrained_model_file_is_a_deviation(after, tmp_path):
    (weights := tmp_path / "weights.bin").write_bytes(b"one")
    planned = copy.deepcopy(PLANNED)
    planned["models"][0]["frozen"] = {"parameters": {"description": "Weights", "file": str(weights)}}
    record = after(lambda spec: weights.write_bytes(b"two"), planned)
    assert [row.key for row in record.deviations] == ["SHA-256 of model file › weights.bin"]
    assert str(tmp_path) not in (tmp_path / LOCK_FILE).read_text()


def test_excluding_more_patients_shows_without_their_ids(after, tmp_path):
    planned, rule = copy.deepcopy(PLANNED), {"column": "id", "comparison": "is_not", "value": ["PAT-1"]}
    planned["cohorts"][0]["eligibility"] = {"criteria": [{"description": "Consented", "rule": rule}]}
    record = after(
        lambda spec: spec["cohorts"][0]["eligibility"]["criteria"][0]["rule"]["value"].append("PAT-2"), planned
    )
    assert len(record.deviations) == 1
    assert "PAT-" not in repr(record) + (tmp_path / LOCK_FILE).read_text()


@pytest.mark.parametrize(("content", "message"), [({"format_version": 2}, "Upgrade"), ({"a": 1}, "not a lock file")])
def test_a_foreign_lock_is_refused(after, tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        after(lambda spec: (tmp_path / LOCK_FILE).write_text(json.dumps(content)))
