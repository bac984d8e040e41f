import io

import numpy as np
import pandas as pd
import pytest

from reportgen.data.equation import predict
from reportgen.errors import InputError
from reportgen.report.sections.model.equation import blocks
from reportgen.spec import TableFormat
from reportgen.spec.loading import load_spec
from reportgen.tables import from_frame

X = {"column": "x", "coefficient": 1}
SURVIVAL = {"kind": "time_to_event", "column": "y", "positive": 1, "time": "t", "horizon": [5, 10], "unit": "years"}


def spec_with(equation, kind="score", outcome=None):
    model = {"name": "m", "kind": kind, "equation": {"link": "identity", "terms": [X]} | equation}
    cohort = {"name": "c", "role": "target", "file": "c.csv"}
    outcome = outcome or {"column": "y", "positive": 1}
    return load_spec({"title": "T", "outcome": outcome, "models": [model], "cohorts": [cohort]}).spec


def output(rows, equation, endpoint=0, **keys):
    frame = pd.read_csv(io.StringIO(rows.replace(" / ", "\n")), dtype=str, na_filter=False)
    spec = spec_with(equation, **keys)
    return predict(from_frame(frame, "c", TableFormat()), spec.models[0], spec.endpoints[endpoint])


@pytest.mark.parametrize(
    ("term", "expected", "printed"),
    [
        ({"floor": 1, "cap": 20, "centre": 2}, [-1, 1, 10, 18], "(min(max(x, 1), 20) − 2)"),
        ({"shift": 1, "divide_by": 10, "log": True}, np.log([0.15, 0.4, 1.3, 3.1]), "ln((x + 1) / 10)"),
        ({"power": -0.5}, np.array([0.5, 3, 12, 30]) ** -0.5, "x^−0.5"),
        ({"log": True, "power": 2}, np.log([0.5, 3, 12, 30]) ** 2, "(ln(x))^2"),
        ({"knot": 10, "power": 3}, [0, 0, 8, 8000], "max(x − 10, 0)^3"),
        ({"above": 3, "at_most": 12}, [0, 0, 1, 0], "[x is above 3 and at most 12]"),
        ({"times": {"column": "x", "at_least": 12}}, [0, 0, 12, 30], "x × [x is at least 12]"),
        # Hmisc::rcspline.eval(x, knots = c(0, 2, 9, 20))
        ({"knots": [0, 2, 9, 20]}, [0.0003125, 0.0675, 4.19727273, 27.45], "spline term 1 of x (knots 0, 2, 9, 20)"),
        (
            {"knots": [0, 2, 9, 20], "basis": 2, "normalised": False},
            400 * np.array([0, 0.0025, 2.38954545, 18.585]),
            "unscaled spline term 2 of x (knots 0, 2, 9, 20)",
        ),
    ],
)
def test_terms_are_computed_and_printed(term, expected, printed):
    equation = {"terms": [X | term]}
    assert output("x / 0.5 / 3 / 12 / 30", equation) == pytest.approx(expected)
    spec = spec_with(equation)
    assert blocks(spec.models[0], spec)[0].rows == ((printed, "1"),)


@pytest.mark.parametrize(("link", "risk"), [("logistic", 0.731059), ("probit", 0.841345), ("cloglog", 0.934012)])
def test_links(link, risk):
    # R: plogis(1), pnorm(1), 1 - exp(-exp(1))
    assert output("x / 3", {"link": link, "intercept": -2}, kind="probability") == pytest.approx([risk], abs=1e-6)


def test_each_horizon_has_its_baseline():
    equation = {"link": "cox", "baseline_survival": {5: 0.9, 10: 0.7}}
    risks = [output("x / 1", equation, at, kind="probability", outcome=SURVIVAL)[0] for at in (0, 1)]
    assert risks == pytest.approx([1 - 0.9**np.e, 1 - 0.7**np.e])


def test_a_missing_input_gives_no_prediction_unless_it_is_filled():
    rows = "x,sex / 1,F / ,f / 3,"
    equation = {"terms": [X, {"column": "sex", "category": "F", "coefficient": 10}], "categories": {"sex": ["F", "M"]}}
    assert output(rows, equation) == pytest.approx([11, np.nan, np.nan], nan_ok=True)
    assert output(rows, equation | {"fill": {"x": 2}}) == pytest.approx([11, 12, np.nan], nan_ok=True)
    assert output(rows, equation | {"fill": {"x": 2, "sex": "M"}}) == pytest.approx([11, 12, 3])


@pytest.mark.parametrize(
    ("rows", "equation", "words"),
    [
        ("x / a / z", {"terms": [X | {"category": "a"}], "categories": {"x": ["a", "b"]}}, "no category 'z'"),
        ("x / 1 / 0", {"terms": [X | {"log": True}]}, "logarithm"),
        ("x / 1 / 900", {"link": "log"}, "no finite number"),
    ],
)
def test_an_unusable_input_is_refused_with_its_row(rows, equation, words):
    with pytest.raises(InputError, match=f"row 2.*{words}"):
        output(rows, equation)


@pytest.mark.parametrize(
    ("equation", "keys", "words"),
    [
        ({}, {"kind": "probability"}, "does not give a probability"),
        ({"link": "cox"}, {}, "goes with `link: cox`"),
        ({"link": "cox", "baseline_survival": {5: 0.9}}, {"outcome": SURVIVAL}, "no baseline survival at 10"),
        ({"link": "cox", "baseline_survival": {5: 0.1, 10: 0.3}}, {"outcome": SURVIVAL}, "rises with time"),
        ({"link": "logistic"}, {"outcome": SURVIVAL, "kind": "probability"}, "several horizons"),
        ({"terms": [X | {"category": "a"}]}, {}, "its codes in `categories`"),
        ({"terms": [X | {"category": "c"}], "categories": {"x": ["a", "b"]}}, {}, "not a declared code"),
        ({"terms": [X | {"above": 1, "log": True}]}, {}, "only one of them"),
        ({"terms": [X | {"knots": [1, 2]}]}, {}, "at least 3 knots"),
        ({"fill": {"x": "mean"}}, {}, "is a number"),
        ({"fill": {"z": 1}}, {}, "no term reads 'z'"),
    ],
)
def test_an_unsound_equation_is_refused(equation, keys, words):
    with pytest.raises(InputError, match=words):
        spec_with(equation, **keys)


@pytest.mark.parametrize("link", ["logistic", "probit", "cloglog"])
def test_an_extreme_patient_keeps_a_risk_that_has_a_logit(link):
    low, high, missing = output("x,y / -800,0 / 40,1 / ,1", {"link": link}, kind="probability")
    assert 0 < low < 1e-300
    assert 1 - 1e-15 < high < 1
    assert np.isnan(missing)
