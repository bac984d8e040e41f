import csv
import datetime
import io
import json
from dataclasses import replace

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen.catalogue.reasons import Reason
from reportgen.errors import InputError
from reportgen.report.claims_csv import claims_csv
from reportgen.results import Curve, Estimate, Provenance, Results, Verdict
from reportgen.results.storage import load_results, results_schema, to_json
from reportgen.results.tabular import estimates_csv, to_csv
from reportgen.spec import Spec
from reportgen.tools import limits

KEY = {"analysis": "performance", "cohort": "北京", "model": "m", "metric": "sensitivity"}
RESULTS = Results(
    spec=Spec(
        title="t",
        outcome={"column": "y", "positive": "007"},
        models=[{"name": "m", "column": "p", "kind": "probability", "threshold": 0.5}],
        cohorts=[{"name": "北京", "role": "target", "file": "a.csv", "adaptation": "none"}],
        claims=[{"metric": "sensitivity", "at_least": 0.7}],
    ),
    provenance=Provenance(date=datetime.date(2025, 1, 2)),
    estimates=(
        Estimate(**KEY, estimate=1 / 3, lower=-1e-300, n=3, numerator=1),
        Estimate(**KEY, variable="grade", level="-1", note=Reason("no_events"), n=0),
    ),
    curves=(Curve(analysis="performance", metric="roc", x=(0.0, 1.0), y=(0.1 + 0.2, 1.0)),),
    claims=(Verdict(**KEY, claim=0, verdict="not_met", estimate=1 / 3, confidence=0.95, confirmatory=True),),
)


def rows_of(data):
    return list(csv.DictReader(io.StringIO(data.decode(), newline="")))


def test_results_come_back_equal_and_fit_their_schema(tmp_path):
    (tmp_path / "r.json").write_bytes(to_json(RESULTS))
    loaded = load_results(tmp_path / "r.json")
    assert loaded == RESULTS
    assert to_json(loaded) == to_json(RESULTS)
    jsonschema.validate(json.loads(to_json(RESULTS)), results_schema())


def test_rows_leave_out_their_defaults_and_the_spec_does_not():
    stored = json.loads(to_json(RESULTS))
    assert set(stored["estimates"][0]) == {*KEY, "estimate", "lower", "n", "numerator"}
    assert stored["spec"]["statistics"]["level"] == 0.95
    assert stored["spec"]["models"][0]["at_threshold"] == "positive"


def test_nan_is_never_written():
    with pytest.raises(ValueError, match="expected value"):
        to_json(replace(RESULTS, estimates=(Estimate(**KEY, estimate=float("nan")),)))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text.replace('"format_version":2', '"format_version":3'), "Upgrade reportgen"),
        (lambda text: text[:-50], "damaged, or is not JSON"),
        (lambda text: text.replace("-1e-300", "NaN"), "damaged"),
        (lambda text: text.replace("-1e-300", "1e999"), "damaged"),
        (lambda text: text.replace('"numerator"', '"numerater"'), "damaged at estimates.0.numerater"),
        (lambda text: text.replace('"not_met"', '"fine"'), "damaged at claims.0.verdict"),
        (lambda text: text.replace('"claim":0', '"claim":5'), "damaged"),
        (lambda text: text.replace('"m","metric":"sensitivity"', '"m","metric":"luck"'), "damaged"),
        (lambda text: "[" * 100_000, "damaged"),
        (lambda text: "[1]", "not a results file"),
        (lambda text: '{"format_version": 1}', "not a results file"),
    ],
)
def test_a_bad_file_is_refused_with_its_fault(tmp_path, damage, message):
    (tmp_path / "r.json").write_text(damage(to_json(RESULTS).decode()), encoding="utf-8")
    with pytest.raises(InputError, match=message):
        load_results(tmp_path / "r.json")


def test_an_oversized_file_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "RESULTS_BYTES", 100)
    (tmp_path / "r.json").write_bytes(to_json(RESULTS))
    with pytest.raises(InputError, match="larger than"):
        load_results(tmp_path / "r.json")


def test_estimates_are_unrounded_under_the_fixed_columns():
    fixed = b"analysis,cohort,model,variable,level,metric,term,estimate,lower,upper,n,events,method,note,"
    assert estimates_csv(RESULTS).startswith(fixed)
    first, second = rows_of(estimates_csv(RESULTS))
    assert (float(first["estimate"]), first["lower"], first["upper"]) == (1 / 3, "-1e-300", "")
    assert (second["level"], second["estimate"], second["n"], second["note"]) == ("-1", "", "0", "no events")


def test_claims_carry_their_goal():
    assert claims_csv(RESULTS).startswith(b"cohort,model,variable,level,metric,goal,estimate,bound,verdict,")
    (row,) = rows_of(claims_csv(RESULTS))
    assert (row["goal"], row["verdict"], row["claim"], row["post_hoc"]) == (">=0.7", "not_met", "1", "false")


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "\r=1", " =1", "＝1", "\x00", "-1\n=1"])
def test_a_formula_stays_text(text):
    assert rows_of(to_csv([text], [[text]])) == [{f"'{text}": f"'{text}"}]


@pytest.mark.parametrize("text", ["-1", "+2.5", "-1e-3", "<50", "-5 to <0", "-", "++", "a=b", "007"])
def test_numbers_and_levels_are_left_as_they_are(text):
    assert rows_of(to_csv(["level"], [[text]])) == [{"level": text}]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text(), st.floats(allow_nan=False, allow_infinity=False))
def test_any_cell_can_be_read_back(text, number):
    (row,) = rows_of(to_csv(["text", "number"], [[text, number]]))
    assert row["text"] in (text, f"'{text}")
    assert float(row["number"]) == number
