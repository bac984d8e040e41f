"""What `init` makes of the tables that models write. All data are simulated."""

import numpy as np
import pandas as pd
import pytest
from ruamel.yaml import YAML
from sklearn.metrics import roc_auc_score

import reportgen
from reportgen.authoring.editor.review import review
from reportgen.authoring.init import write_starter_spec

RANDOM = np.random.default_rng(1)
N = 90
RISK, OTHER = RANDOM.uniform(0.05, 0.95, (2, N)).round(3)
Y, Z = ((RANDOM.random(N) < risk).astype(int) for risk in (RISK, OTHER))
YEARS = RANDOM.exponential(6, N).round(2) + 0.01
SHARES = RANDOM.dirichlet([1, 1, 1], N).round(4)
CLASS = RANDOM.integers(0, 3, N)
WORD = np.array(["No", "Yes"])
BEGAN = pd.date_range("2015-01-01", periods=N, freq="5D")


@pytest.fixture
def start(tmp_path):
    """The spec that `init` writes, which must fit its table once its guesses are confirmed; and those guesses."""

    def start(columns):
        pd.DataFrame(columns).to_csv(tmp_path / "t.csv", index=False)
        spec = YAML(typ="safe").load(write_starter_spec(tmp_path / "t.csv"))
        guessed = list(spec.pop("unconfirmed", {}))
        reportgen.check(spec, pd.read_csv(tmp_path / "t.csv"))
        return spec, guessed

    return start


def outputs(spec):
    return [model.get("column") or model["columns"] for model in spec["models"]]


def test_tidymodels(start):
    columns = {".pred_class": WORD[(RISK > 0.5) * 1], ".pred_No": 1 - RISK, ".pred_Yes": RISK, "id": "train/test split"}
    spec, guessed = start(columns | {".row": range(N), "diabetes": WORD[Y], ".config": "Preprocessor1_Model1"})
    assert (spec["outcome"]["column"], outputs(spec), guessed) == ("diabetes", [".pred_Yes"], [])
    assert (spec["columns"]["patient"], spec["subgroups"]) == (None, [])


def test_a_complement_without_a_telling_name_is_a_guess(start):
    spec, guessed = start({"y": Y, "prob_a": 1 - RISK, "prob_b": RISK, "kind": WORD[Y]})
    assert (outputs(spec), guessed, spec["subgroups"]) == (["prob_b"], ["models"], [])


def test_stacked_models(start):
    one = pd.DataFrame({"id": range(N), "y": Y})
    table = pd.concat([one.assign(risk=RISK, model="LR"), one.assign(risk=OTHER, model="RF")])
    spec, guessed = start(table)
    rows = reportgen.run(spec, table).index.select(analysis="performance", metric="auroc", versus="", term="")
    expected = {"LR": roc_auc_score(Y, RISK), "RF": roc_auc_score(Y, OTHER)}
    assert ({row.model: row.estimate for row in rows}, guessed) == (pytest.approx(expected), [])


def test_stacked_models_without_an_id_are_not_pooled_in_silence(start):
    assert start({"y": [*Y, *Y], "risk": [*RISK, *OTHER], "model": ["LR"] * N + ["RF"] * N})[1] == ["stacked"]


def test_several_findings_and_models(start):
    scores = {"a_score_effusion": RISK, "a_score_mass": OTHER, "b_score_effusion": OTHER, "b_score_mass": RISK}
    spec, guessed = start({"effusion": Y, "label_mass": Z, **scores})
    assert ([outcome["column"] for outcome in spec["outcomes"]], guessed) == (["effusion", "label_mass"], [])
    assert outputs(spec)[1] == {"effusion": "b_score_effusion", "label_mass": "b_score_mass"}


@pytest.mark.parametrize(
    ("columns", "outcome", "models", "guesses"),
    [
        ({"years": YEARS, "risk_5y": RISK}, {"time": "years", "horizon": [5]}, ["risk_5y"], []),
        ({"fu_months": YEARS * 12, "risk_5y": RISK}, {"unit": "months", "horizon": [60]}, ["risk_5y"], []),
        ({"time": YEARS, "risk2": RISK / 2, "risk5": RISK}, {}, [{2: "risk2", 5: "risk5"}], ["outcome.horizon"]),
        ({"years": YEARS, "surv_5y": 1 - RISK}, {"horizon": [5]}, ["surv_5y"], ["models[0].given_as"]),
        ({"years": YEARS, "risk_5y": RISK, "status": CLASS}, {"competing": [2]}, ["risk_5y"], ["outcome.competing"]),
        (
            {"start_date": BEGAN, "last_seen": BEGAN + pd.to_timedelta((YEARS * 365).round(), "D"), "risk_2y": RISK},
            {"start": "start_date", "time": "last_seen", "horizon": [730]},
            ["risk_2y"],
            ["outcome.time"],
        ),
    ],
)
def test_time_to_an_event(start, columns, outcome, models, guesses):
    spec, guessed = start({"status": Y} | columns)
    assert (outcome | {"kind": "time_to_event"}).items() <= spec["outcome"].items()
    assert (outputs(spec), guessed) == (models, guesses)


def test_a_follow_up_time_is_no_score(tmp_path):
    pd.DataFrame({"status": Y, "lp": RISK * 4 - 2, "years": YEARS}).to_csv(tmp_path / "t.csv", index=False)
    assert outputs(YAML(typ="safe").load(write_starter_spec(tmp_path / "t.csv"))) == ["lp"]


@pytest.mark.parametrize(
    ("levels", "kind", "guesses"),
    [(["cyst", "mass", "stone"], "multiclass", []), (["none", "mild", "severe"], "ordinal", ["outcome.kind"])],
)
def test_classes(start, levels, kind, guesses):
    risks = {f"p_{level}": SHARES[:, place] for place, level in enumerate(levels)}
    spec, guessed = start({"finding": np.array(levels)[CLASS], "pred": np.array(levels)[SHARES.argmax(1)], **risks})
    assert (spec["outcome"]["kind"], spec["outcome"]["classes"], guessed) == (kind, levels, guesses)
    assert (outputs(spec), spec["subgroups"]) == ([{level: f"p_{level}" for level in levels}], [])


@pytest.mark.parametrize(
    ("columns", "kind", "model"),
    [
        ({"y_true": YEARS, "y_pred": YEARS + RISK}, "continuous", {"kind": "value", "column": "y_pred"}),
        ({"label": CLASS, "pred": SHARES.argmax(1)}, "multiclass", {"kind": "label"}),
        ({"label": CLASS, "logits": np.log(SHARES).tolist()}, "multiclass", {"given_as": "softmax"}),
        ({"y": Y, "probs": np.column_stack([1 - RISK, RISK]).tolist()}, None, {"column": "probs[1]"}),
        ({"y": Y, "logit": np.log(RISK / (1 - RISK))}, None, {"given_as": "logit"}),
    ],
)
def test_other_outputs(start, columns, kind, model):
    spec, _ = start(columns)
    assert spec["outcome"].get("kind") == kind
    assert model.items() <= spec["models"][0].items()


def test_a_guess_stays_open_for_check_run_and_the_form(cli, tmp_path, examples):
    path = write_starter_spec(next((examples / "wilms").glob("*.csv")), tmp_path / "s.yaml", positive="unfavourable")
    for command in (["check", path], ["run", path, "--out", tmp_path / "out"]):
        status, _, errors = cli(*command)
        assert (status, "It could also be 'central_histology'" in errors) == (2, True)
    problems = review(path.read_text(), path, with_tables=True)["problems"]
    assert [problem.key for problem in problems] == [("unconfirmed", "outcome.column")]
    path.write_text("".join(line for line in path.read_text().splitlines(True) if "outcome.column:" not in line))
    assert cli("check", path)[0] == 0


@pytest.mark.parametrize(("case", "aurocs"), [("tidymodels", [0.68953]), ("stacked-models", [0.68953, 0.56813])])
def test_the_known_faults(shared_faults, tmp_path, case, aurocs):
    results = reportgen.run(write_starter_spec(shared_faults / case / "table.csv", tmp_path / "spec.yaml"))
    rows = results.index.select(analysis="performance", metric="auroc", versus="", term="", variable="")
    assert [row.estimate for row in rows] == pytest.approx(aurocs, abs=1e-5)


def test_birth_weight_is_a_measurement_and_no_date_of_birth(tmp_path):
    pd.DataFrame({"birth_weight": (2000 + 2000 * RISK).round(), "predicted": 2000 + 2000 * OTHER}).to_csv(
        tmp_path / "t.csv", index=False
    )
    spec = YAML(typ="safe").load(write_starter_spec(tmp_path / "t.csv", outcome="birth_weight"))
    assert (spec["outcome"]["kind"], spec["models"][0]["kind"]) == ("continuous", "value")


def test_a_column_with_the_outcomes_own_words_is_guessed_to_be_the_predicted_class(start):
    words = np.array(["cyst", "mass", "stone"])
    spec, guessed = start({"truth": words[CLASS], "height": YEARS, "reported": words[SHARES.argmax(1)]})
    assert (spec["outcome"]["kind"], outputs(spec), guessed) == ("multiclass", ["reported"], ["models"])


def test_yes_no_and_unsure_in_two_columns_are_no_classes(tmp_path):
    words = np.array(["no", "yes", "unsure"])
    columns = {"outcome": words[CLASS], "smoker": words[SHARES.argmax(1)], "risk": RISK}
    pd.DataFrame(columns).to_csv(tmp_path / "t.csv", index=False)
    spec = YAML(typ="safe").load(write_starter_spec(tmp_path / "t.csv"))
    assert (spec["outcome"]["positive"], outputs(spec)) == (["yes"], ["risk"])


def test_numbered_features_are_no_horizons(start):
    spec, _ = start({"status": Y, "years": YEARS, "risk_5y": RISK, "x1": OTHER, "x2": SHARES[:, 0]})
    assert (list(map(float, spec["outcome"]["horizon"])), outputs(spec)) == ([5], ["risk_5y"])
