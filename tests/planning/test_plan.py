import datetime
import json

import numpy as np
import pandas as pd
import pytest
from ruamel.yaml import YAML

import reportgen
from reportgen.planning.family import planned_confidence
from reportgen.planning.sizes import sample_sizes
from reportgen.spec import Spec
from reportgen.spec.testing import testing_order as order

SPEC = {
    "title": "A planned study",
    "outcome": {"column": "outcome", "positive": 1},
    "models": [{"name": "m", "column": "score", "kind": "probability", "threshold": 0.1}],
    "cohorts": [{"name": "target", "role": "target", "file": "table.csv"}],
    "subgroups": [{"column": "age", "cuts": [50]}],
    "claims": [
        {"metric": "sensitivity", "at_least": 0.8, "expected": 0.9},
        {"metric": "auroc", "at_least": 0.6, "variable": "age"},
    ],
    "plan": {
        "lock": "out/plan.lock.json",
        "prevalence": 0.43,
        "auroc": 0.77,
        "risks": {"beta": [1.33, 1.75]},
        "widths": {"observed_expected": 0.22, "calibration_slope": 0.3},
    },
}


@pytest.fixture
def command(tmp_path, cli):
    def call(name, formats="html", **changes):
        YAML().dump(SPEC | changes, tmp_path / "spec.yaml")
        return cli(name, tmp_path / "spec.yaml", "--out", tmp_path / "out", "--format", formats)

    return call


def test_a_plan_needs_no_table(command, tmp_path):
    assert command("plan", "html,docx")[0] == 0
    assert {path.name for path in (tmp_path / "out").glob("plan*")} == {"plan.html", "plan.docx", "plan.lock.json"}
    page = (tmp_path / "out" / "plan.html").read_text(encoding="utf-8")
    for expected in ("949 evaluable", ">423<", ">347<", ">38<", "sensitivity ≤ 80%", ">0.0125<", "Table shells", "≥50"):
        assert expected in page


def test_the_same_plan_keeps_its_lock_and_another_cannot_replace_it(command, tmp_path):
    command("plan", "json")
    lock = tmp_path / "out" / "plan.lock.json"
    lock.write_text(lock.read_text().replace(str(datetime.date.today()), "2020-02-02"))
    before = lock.read_bytes()
    assert command("plan", title="Another title")[0] == 0
    assert "2020-02-02" in (tmp_path / "out" / "plan.html").read_text(encoding="utf-8")
    status, _, error = command("plan", claims=SPEC["claims"][:1])
    assert (status, lock.read_bytes()) == (2, before)
    assert "locks a different plan" in error


def test_a_run_against_the_lock_marks_what_is_post_hoc(command, tmp_path):
    command("plan")
    rng = np.random.default_rng(1)
    columns = {"outcome": rng.integers(0, 2, 80), "score": rng.random(80), "age": rng.integers(20, 90, 80)}
    pd.DataFrame(columns).to_csv(tmp_path / "table.csv", index=False)
    assert command("run", subgroups=[{"column": "age", "cuts": [60]}])[0] == 0
    out = tmp_path / "out"
    assert pd.read_csv(out / "claims.csv").post_hoc.tolist() == [False] * 3 + [True] * 3
    assert "subgroup › age › cut points" in (out / "report.html").read_text(encoding="utf-8").lower()
    assert [file["role"] for file in json.loads((out / "results.json").read_bytes())["provenance"]["inputs"]] == [
        "spec", "table", "lock",
    ]  # fmt: skip
    assert (out / "plan.html").exists()


def test_the_plan_foresees_the_runs_levels(gallbladder):
    spec = gallbladder.spec
    planned = {claim: planned_confidence(spec, step) for step in order(spec) for claim in step.claims}
    met = [row for row in gallbladder.claims if row.confirmatory and not row.variable and row.testing != "holm"]
    assert met
    assert [row.confidence for row in met] == [planned[row.claim] for row in met]


def test_the_planned_power_is_the_products_own(run_table):
    """Simulates studies of the planned size. A verdict depends on the count alone, so few runs are needed."""
    claims = [SPEC["claims"][0], {"metric": "specificity", "at_least": 0.1}, {"metric": "npv", "at_least": 0.1}]
    size = sample_sizes(Spec(**SPEC | {"claims": claims})).claims[0].counted

    def is_met(found):
        table = pd.DataFrame({"outcome": [1] * size + [0] * 9, "score": [1] * found + [0] * (size - found + 9)})
        models = [{"name": "m", "column": "score", "kind": "label"}]
        return run_table(table, claims=claims, models=models).claims[0].verdict == "met"

    counts, studies = np.unique(np.random.default_rng(3).binomial(size, 0.9, 20_000), return_counts=True)
    assert 0.8 <= studies[[is_met(count) for count in counts]].sum() / 20_000 <= 0.87


@pytest.mark.parametrize(("no_result", "warned"), [(None, True), ("excluded", False)])
def test_a_plan_with_losses_says_that_its_power_leaves_out_the_worst_case(command, tmp_path, no_result, warned):
    command("plan", plan=SPEC["plan"] | {"losses": 0.2}, models=[SPEC["models"][0] | {"no_result": no_result}])
    page = (tmp_path / "out" / "plan.html").read_text(encoding="utf-8")
    assert ("enrolling more does not make up for that" in page) == warned


def test_the_size_is_in_the_reports_unit(tmp_path):
    spec = {
        "title": "t",
        "outcome": {"column": "y", "positive": 1},
        "models": [{"name": "m", "column": "risk", "kind": "probability", "threshold": 0.3}],
        "cohorts": [{"name": "c", "role": "target"}],
        "claims": [{"metric": "sensitivity", "at_least": 0.85, "expected": 0.97}],
        "plan": {"prevalence": 0.25},
        "report": {"unit": "biopsies"},
    }
    reportgen.write_plan(spec, tmp_path, ["html"])
    assert "evaluable biopsies" in (tmp_path / "plan.html").read_text(encoding="utf-8")
