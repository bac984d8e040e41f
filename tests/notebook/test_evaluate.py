"""`evaluate` on simulated data. Expected values are scikit-learn's."""

import pickle

import altair as alt
import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

import reportgen
from reportgen import InputError, evaluate
from reportgen.results.storage import load_results

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(150, 2))
RISK = 1 / (1 + np.exp(-2 * X[:, 0]))
Y = (RANDOM.random(150) < RISK).astype(int)
SEX = RANDOM.choice(["F", "M"], 150)
TIME = RANDOM.exponential(8, 150)
FRAME = pd.DataFrame({"died": Y, "risk": RISK, "sex": SEX, "age": RANDOM.integers(40, 90, 150)})
AUROC = metrics.roc_auc_score(Y, RISK)


def value(results, metric, **key):
    rows = results.index.select(analysis="performance", metric=metric, **{"variable": "", "term": "", **key})
    return next(row.estimate for row in rows if not row.versus)


@pytest.fixture(scope="module")
def results():
    claims = [{"metric": "auroc", "at_least": 0.6}]
    groups = {"sex": SEX, "age": FRAME.age}
    ids = [f"zq{row // 2}" for row in range(150)]
    return evaluate(FRAME.died, FRAME.risk, threshold=0.3, groups=groups, cuts={"age": 65}, patient=ids, claims=claims)


@pytest.mark.parametrize("form", [list, tuple, np.array, pd.Series, pl.Series, iter, lambda v: np.array(v)[:, None]])
def test_every_form_of_a_column(form):
    found = evaluate(form((Y == 1).tolist()), form(RISK.tolist()), threshold=np.float32(0.3))
    assert value(found, "auroc") == pytest.approx(AUROC)
    assert value(found, "sensitivity") == pytest.approx(metrics.recall_score(Y, RISK >= 0.3))


@pytest.mark.parametrize(("codes", "positive"), [(["no", "yes"], None), (["well", "ill"], "ill"), ([2, 1], 1)])
def test_predict_proba_gives_the_positive_class_its_own_column(codes, positive):
    truth = np.array(codes)[Y]
    fitted = LogisticRegression().fit(X, truth)
    risk = fitted.predict_proba(X)[:, list(fitted.classes_).index(codes[1])]
    found = evaluate(truth, fitted.predict_proba(X), positive=positive)
    assert value(found, "brier") == pytest.approx(metrics.brier_score_loss(Y, risk))


def test_a_dict_of_risks_scores_and_labels():
    found = evaluate(Y, {"risk": RISK, "score": X[:, 1], "rule": RISK > 0.5}, threshold={"risk": 0.5})
    assert [model.kind for model in found.spec.models] == ["probability", "score", "label"]
    assert value(found, "auroc", model="score") == pytest.approx(metrics.roc_auc_score(Y, X[:, 1]))
    assert value(found, "sensitivity", model="rule") == value(found, "sensitivity", model="risk")


def test_classes_and_measurements():
    truth = np.array(["b", "c", "a"])[np.digitize(X[:, 0] + X[:, 1], [-0.7, 0.7])]
    fitted = LogisticRegression().fit(X[:, :1], truth)
    risks, called = fitted.predict_proba(X[:, :1]), fitted.predict(X[:, :1])
    for prediction in (risks, pd.DataFrame(risks, columns=fitted.classes_)[["c", "a", "b"]], called):
        assert value(evaluate(truth, prediction), "accuracy") == pytest.approx(metrics.accuracy_score(truth, called))
    measured = evaluate(TIME, TIME + X[:, 0])
    assert value(measured, "mae") == pytest.approx(np.abs(X[:, 0]).mean())
    assert "<img" in measured._repr_html_()


def test_times_with_horizons_run_the_one_engine():
    found = evaluate(Y, np.column_stack([RISK / 2, RISK]), time=TIME, horizon=[2, 5])
    spec = {
        "title": "t",
        "outcome": {"kind": "time_to_event", "column": "died", "positive": 1, "time": "t", "horizon": 5},
        "models": [{"name": "m", "kind": "probability", "column": "risk"}],
        "cohorts": [{"name": "c", "role": "target"}],
    }
    by_spec = reportgen.run(spec, tables=pl.from_pandas(FRAME.assign(t=TIME)))
    assert value(found, "observed_expected", outcome="5") == value(by_spec, "observed_expected")


def test_names_of_columns():
    found = evaluate("died", "risk", groups=["sex"], data=pl.from_pandas(FRAME))
    women = SEX == "F"
    assert value(found, "auroc", variable="sex", level="F") == pytest.approx(
        metrics.roc_auc_score(Y[women], RISK[women])
    )


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda: evaluate(FRAME.died, FRAME.risk[::-1]), r"prediction\.loc\[outcome\.index\]"),
        (lambda: evaluate(Y, FRAME.risk, groups={"sex": FRAME.sex.set_axis(range(1, 151))}), "index of `groups"),
        (lambda: evaluate(Y, RISK[1:]), "149 rows"),
        (lambda: evaluate(RISK, Y), "what happened comes first"),
        (lambda: evaluate(Y + 1, RISK), "positive='2'"),
        (lambda: evaluate(Y, LogisticRegression()), "predict_proba"),
        (lambda: evaluate(Y, X), "softmax"),
        (lambda: evaluate(Y, [RISK, RISK]), "dict"),
        (lambda: evaluate(np.eye(2)[Y], RISK), "argmax"),
        (lambda: evaluate(Y, pd.DataFrame({"ill": RISK, "well": 1 - RISK})), "unclear what the columns"),
        (lambda: evaluate("died", "risk"), "data=frame"),
        (lambda: evaluate(Y, RISK, time=TIME), "horizon"),
        (lambda: evaluate(Y, RISK, treshold=0.2), "Did you mean 'threshold'"),
        (lambda: evaluate(Y, RISK, groups={"age": TIME}), "cuts="),
        (lambda: reportgen.run(Y, RISK), r"reportgen\.evaluate"),
        (lambda: reportgen.run(FRAME), "tables=frame"),
        (lambda: reportgen.check("cases.csv"), "reportgen init cases.csv"),
        (lambda: reportgen.render(FRAME, "out"), r"reportgen\.run"),
    ],
)
def test_a_wrong_call_says_what_to_call(call, advice):
    with pytest.raises(InputError, match=advice):
        call()


def test_the_written_spec_gives_the_same_estimates(results, tmp_path):
    path = results.write_spec(tmp_path / "spec.yaml", table=tmp_path / "cases.csv")
    assert reportgen.run(path).estimates == results.estimates
    assert "intended_use:" in path.read_text()
    with pytest.raises(InputError, match="exists already"):
        results.write_spec(path)


def test_no_row_leaves_unless_it_is_asked_for(results, tmp_path):
    results.write_spec(tmp_path / "spec.yaml")
    assert not any(b"zq1" in path.read_bytes() for path in tmp_path.iterdir())
    assert b"zq1" not in pickle.dumps(results)
    assert pickle.loads(pickle.dumps(results)) == results


def test_one_frame_for_every_cohort(tmp_path):
    cohorts = [{"name": "dev", "role": "source", "where": {"sex": "F"}}, {"name": "ext", "role": "target"}]
    spec = {"title": "t", "outcome": {"column": "died", "positive": 1}, "cohorts": cohorts}
    spec["models"] = [{"name": "m", "kind": "probability", "column": "risk"}]
    with pytest.raises(InputError, match="in both the source"):
        reportgen.check(spec, FRAME)
    with pytest.raises(InputError, match=r"pandas\.DataFrame"):
        reportgen.check(spec, FRAME.to_dict("list"))
    cohorts[1]["where"] = {"sex": "M"}
    assert sum(cohort.cases for cohort in reportgen.check(spec, FRAME).cohorts) == 150


def test_tables_charts_and_the_display(results, tmp_path):
    assert f"{AUROC:.3f}" in results.table().to_string()
    assert results.table("claims").verdict.tolist() == ["met"]
    assert all(len(results.table(name)) for name in results.table_names)
    for name in ("calibration", "roc", "decision", "subgroups"):
        assert isinstance(chart := results.chart(name), alt.TopLevelMixin)
        assert chart.properties(title="Mine").to_dict()["title"] == "Mine"
    with pytest.raises(InputError, match="Did you mean 'calibration'"):
        results.chart("calibraton")
    assert all(part in results._repr_html_() for part in (f"{AUROC:.3f}", "<img", " met "))
    reportgen.render(results, tmp_path, "json")
    assert load_results(tmp_path / "results.json") == results == reportgen.load_results(tmp_path / "results.json")


def test_names_stay_text_in_the_display():
    assert "<b>" not in evaluate(Y, {"<b>a": RISK, "b": 1 - RISK}, title="<b>t")._repr_html_()


def test_further_keys_reach_the_columns_of_data_that_they_name_and_no_other(tmp_path):
    data = pd.DataFrame({"y": Y, "risk": RISK, "weight_kg": X[:, 1], "arm": ["A", "B", "C"] * 50, "surname": "Smith"})
    varied = [{"name": "Arm A", "where": {"arm": "A"}}]
    results = evaluate("y", "risk", data=data, features=["weight_kg"], sensitivity_analyses=varied)
    rows = results.table("estimates")
    assert rows.query("variable == 'weight_kg' and metric == 'mean' and term == ''").estimate.item() == pytest.approx(
        X[:, 1].mean()
    )
    assert rows.query("term == 'Arm A' and metric == 'auroc'").estimate.item() == pytest.approx(
        metrics.roc_auc_score(Y[::3], RISK[::3])
    )
    results.write_spec(tmp_path / "spec.yaml", table=tmp_path / "cases.csv")
    assert set(pd.read_csv(tmp_path / "cases.csv")) == {"y", "risk", "weight_kg", "arm"}
