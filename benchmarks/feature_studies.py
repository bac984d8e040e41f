"""Simulated studies as hospitals export them: text ids and codes, dates, gaps, uneven sites and unused columns.

Each function gives a spec and its tables by file name. `times` is 1 for a usual size.
"""

import numpy as np
import pandas as pd
from scipy.special import expit

from . import lesion_detection, reader_study

ROWS = 5_000
Study = tuple[dict, dict[str, pd.DataFrame]]


def admissions(rows: int, seed: int = 3) -> pd.DataFrame:
    """About 1.3 admissions a patient, at 12 hospitals of which the largest has a third of the patients."""
    rng = np.random.default_rng(seed)
    patient = rng.integers(0, 2 * rows, rows)
    hospital = rng.choice(12, 2 * rows, p=(shares := 1 / np.arange(1, 13)) / shares.sum())[patient]
    age, logit = rng.normal(64, 15, rows).clip(18, 99).round(), rng.normal(-2, 1.4, rows)
    logit += 0.02 * (age - 64) + rng.normal(0, 0.2, 12)[hospital]
    days, censored = rng.exponential(400 * np.exp(-logit)), rng.uniform(200, 3000, rows)
    table = {
        "mrn": [f"K{number:07}" for number in patient],
        "hospital": [f"Hospital {chr(65 + number)}" for number in hospital],
        "admitted": (pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 1460, rows), "D")).astype(str),
        "age": age,
        "sex": rng.choice(["Female", "Male"], rows),
        "ethnicity": rng.choice(["White", "Black", "Asian", "Other", ""], rows, p=[0.6, 0.15, 0.1, 0.05, 0.1]),
        "ward": rng.choice(["Medical", "Surgical", "Intensive care"], rows, p=[0.6, 0.3, 0.1]),
        "outcome": np.where(rng.random(rows) < expit(logit), "Yes", "No"),
        "days": np.ceil(np.minimum(days, censored)),
        "died": (days <= censored) * 1,
        "risk": np.where(rng.random(rows) < 0.01, np.nan, expit(1.2 * logit + rng.normal(0.2, 0.5, rows))),
        "old_risk": expit(logit + rng.normal(0, 1, rows)),
        "points": (4 + logit + rng.normal(0, 1, rows)).clip(0, 9).round(),
    }
    return pd.DataFrame(table | {f"lab{number}": rng.lognormal(size=rows).round(2) for number in range(20)})


def plain(times: int, rows: int = ROWS, file: str = "table.csv", seed: int = 3, **keys) -> Study:
    spec = {
        "title": "Simulated admissions",
        "simulated": True,
        "outcome": {"column": "outcome", "positive": "Yes"},
        "columns": {"patient": "mrn", "site": "hospital"},
        "models": [{"name": "new", "column": "risk", "kind": "probability", "threshold": 0.15}],
        "cohorts": [{"name": "external", "role": "target", "file": file}],
        "subgroups": [{"column": "sex"}, {"column": "ethnicity"}, {"column": "age", "cuts": [50, 65, 80]}],
        "claims": [
            {"metric": "sensitivity", "at_least": 0.6, "expected": 0.75},
            {"metric": "specificity", "at_least": 0.55, "expected": 0.7, "variable": "sex"},
            {"metric": "auroc", "at_least": 0.7, "expected": 0.8},
        ],
        "testing": "holm",
        "plan": {"prevalence": 0.18, "levels": {"sex": 2}},
    }
    return spec | keys, {file: admissions(rows * times, seed)}


def timed(times: int, **keys) -> Study:
    outcome = {"kind": "time_to_event", "column": "died", "positive": 1, "time": "days", "unit": "days", "horizon": 730}
    claims = [
        {"metric": "uno_c", "at_least": 0.7, "expected": 0.78},
        {"metric": "observed_expected", "at_least": 0.7, "at_most": 1.4, "expected": 1},
    ]
    return plain(times, outcome=outcome, claims=claims, plan={"prevalence": 0.3, "auroc": 0.8, "censored": 0.2}, **keys)


def censored_by_site(times: int) -> Study:
    return timed(times, statistics={"censoring_strata": "hospital"})


def many_goals(times: int) -> Study:
    """Three goals, or thirty, each close enough to its expected value to need thousands of patients."""
    goals = (("sensitivity", 0.8), ("specificity", 0.7), ("auroc", 0.8))
    claims = [
        {"metric": metric, "at_least": round(expected - 0.03 - 0.002 * step, 3), "expected": expected}
        for step in range(times)
        for metric, expected in goals
    ]
    return plain(1, claims=claims, testing="all")


def varied(times: int) -> Study:
    changes = [
        {"name": "Wards only", "where": {"ward": ["Medical", "Surgical"]}},
        {"name": "Since 2022", "where": {"admitted": {"at_least": "2022-01-01"}}},
        {"name": "Under 80", "where": {"age": {"below": 80}}},
        {"name": "Higher threshold", "threshold": 0.25},
        {"name": "No result as positive", "no_result": "positive"},
    ]
    return plain(times, sensitivity_analyses=changes)


def often_varied(times: int) -> Study:
    changes = [{"name": f"Low lab {n}", "where": {f"lab{n % 20}": {"below": 2 + n // 20}}} for n in range(3 * times)]
    return plain(1, sensitivity_analyses=changes)


def against_practice(times: int) -> Study:
    spec, tables = plain(times, risk_bands=[0.05, 0.15, 0.3])
    spec["models"] += [
        {"name": "old", "column": "old_risk", "kind": "probability", "threshold": 0.15},
        {"name": "points", "column": "points", "kind": "score", "threshold": 3},
    ]
    return spec, tables


def fair(times: int) -> Study:
    return plain(times, fairness={"margins": {"equalised_odds": 0.1, "predictive_parity": 0.1, "calibration": 0.25}})


def updated(times: int) -> Study:
    spec, tables = plain(times)
    spec["cohorts"][0]["adaptation"] = "recalibration"
    return spec, tables


def derived_threshold(times: int) -> Study:
    spec, tables = plain(times)
    spec["models"] = [{"name": "new", "column": "risk", "kind": "probability", "threshold_rule": {"sensitivity": 0.8}}]
    spec["cohorts"] = [
        {"name": role, "role": role, "file": "table.csv", "where": {"hospital": {comparison: "Hospital A"}}}
        for role, comparison in (("source", "is"), ("target", "is_not"))
    ]
    return spec, tables


def many_files(times: int) -> Study:
    """A file a month, or ten a month."""
    spec, tables = plain(times, file="part*.csv")
    files = 48 * times
    return spec, {f"part{number}.csv": tables["part*.csv"][number::files] for number in range(files)}


def wide(times: int) -> Study:
    spec, tables = plain(1)
    further = np.random.default_rng(1).random((ROWS, 100 * times)).round(3)
    return spec, {"table.csv": tables["table.csv"].join(pd.DataFrame(further).add_prefix("x"))}


def readers(times: int) -> Study:
    """Twelve readers, each of whom skips one reading in a hundred."""
    table = reader_study.table(*reader_study.simulated(12, 300 * times))
    table = table.assign(dense=table.case % 4, recall=(table.rating >= 50) * 1).sample(frac=0.99, random_state=1)
    spec = reader_study.SPEC | {
        "readers": reader_study.SPEC["readers"] | {"decision": "recall"},
        "cohorts": [{"name": "study", "role": "target", "file": "table.csv"}],
        "subgroups": [{"column": "dense"}],
        "claims": [{"metric": "auroc", "model": "1", "minus": {"model": "0"}, "at_least": 0}],
    }
    return spec, {"table.csv": table}


def lesions(times: int) -> Study:
    """Forty marks a scan, at six sites."""
    spec, tables = lesion_detection.study(lesion_detection.Scans.of(500 * times, 20_000 * times))
    tables["scans.csv"]["site"] = np.char.add("Site ", (np.arange(500 * times) % 6).astype(str))
    return spec | {"columns": {"site": "site"}, "claims": [{"metric": "cpm", "at_least": 0.5}]}, tables
