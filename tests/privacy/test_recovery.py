"""Plays a reader who tries to work the small counts out from all that is left, by linear programming.

The unknowns are the numbers of patients of each kind. The reader is generous to herself: from any estimate
that is shown she takes every count that went into it.
"""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog

from reportgen.metrics import METRICS
from reportgen.privacy import suppress
from reportgen.spec.study import Privacy

FEWEST = 5
KINDS = {
    "origin": ["old", "new"],
    "sex": ["F", "M", "(missing)"],
    "device": ["a", "b", "c"],
    "site": ["north", "south", "east"],
    "year": ["2020", "2021"],
    "outcome": [0, 1],
    "call": ["yes", "no", "none", "ineligible"],
}
ATOMS = pd.DataFrame(product(*KINDS.values()), columns=list(KINDS))
ELIGIBLE, EVENT = ATOMS.call != "ineligible", ATOMS.outcome == 1
FLAGGED, CLEARED = ATOMS.call == "yes", ATOMS.call == "no"
SCORED = FLAGGED | CLEARED
BY_OUTCOME = [SCORED & EVENT, SCORED & ~EVENT]
OF_EVENTS, OF_OTHERS = [EVENT & FLAGGED, EVENT & CLEARED], [~EVENT & FLAGGED, ~EVENT & CLEARED]
ONE_SIDED = dict.fromkeys(("sensitivity", "true_positives", "false_negatives"), OF_EVENTS) | dict.fromkeys(
    ("specificity", "true_negatives", "false_positives"), OF_OTHERS
)
RULES = {"criteria": [{"description": "Adult", "rule": {"column": "adult", "value": "yes"}}]}
SPEC = {
    "columns": {"site": "site", "date": "date"},
    "period": "year",
    "cohorts": [
        {"name": name, "role": role, "where": {"origin": name}, "eligibility": RULES}
        for name, role in (("old", "source"), ("new", "target"))
    ],
    "subgroups": [{"column": "sex"}, {"column": "device"}, {"intersection": ["sex", "device"]}],
    "scan_intersections": True,
    "claims": [{"metric": "sensitivity", "at_least": 0.5, "variable": "device"}],
    "models": [{"name": "m", "column": "score", "kind": "score", "threshold": 0.5}],
}


def simulated(seed):
    rng = np.random.default_rng(seed)
    n = rng.choice([300, 800, 2500])
    table = pd.DataFrame(
        {name: rng.choice(KINDS[name], n, p=rng.dirichlet([1.2] * len(KINDS[name]))) for name in ("device", "site")}
    )
    table["origin"], table["year"] = rng.choice(KINDS["origin"], n), rng.choice(KINDS["year"], n, p=[0.9, 0.1])
    table["sex"] = rng.choice(KINDS["sex"], n, p=[0.6, 0.4, 0] if seed % 2 else [0.6, 0.39, 0.01])
    table["outcome"] = (rng.random(n) < 0.3) * 1
    table["score"] = rng.normal(table.outcome, 0.45)
    lost = rng.choice(["", "none", "ineligible"], n, p=np.array([n - 9, 5, 4]) / n if seed % 3 else [1, 0, 0])
    table["call"] = np.where(lost != "", lost, np.where(table.score >= 0.5, "yes", "no"))
    truth = table.groupby(list(KINDS)).size().reindex(pd.MultiIndex.from_frame(ATOMS), fill_value=0).to_numpy()
    table = table.assign(
        score=table.score.mask(lost == "none"),
        adult=np.where(lost == "ineligible", "no", "yes"),
        sex=table.sex.replace("(missing)", ""),
        date=table.year + "-06-01",
    )
    return table, truth


def members(variable, level):
    if not variable:
        return ATOMS.outcome >= 0
    if variable == "sex × device" and level == "(missing)":
        return ATOMS.sex == level
    names = variable.replace("date", "year").split(" × ")
    return np.logical_and.reduce([ATOMS[n] == part for n, part in zip(names, level.split(" × "), strict=True)])


def levels_of(variable):
    if variable == "sex × device":
        return [*map(" × ".join, product("FM", "abc")), "(missing)"]
    return KINDS[variable.replace("date", "year")] if variable else [""]


def given_away(row):
    """The sets of patients whose numbers the reader takes from a row."""
    variable = "site" if row.analysis == "sites" else "date" if row.analysis == "periods" else row.variable
    levels = [row.level] if row.level else levels_of(variable)
    if row.analysis == "subgroups" and row.versus not in ("", "rest"):
        levels.append(row.versus)
    if row.analysis == "characteristics" and row.level:
        levels += ["(missing)"] * (variable == "sex")
    elif row.analysis == "characteristics":
        levels = ["(missing)"] if variable == "sex" else []
    by_term = {"": [ELIGIBLE], "events": [ELIGIBLE & EVENT], "non_events": [ELIGIBLE & ~EVENT]}
    metric = row.term.partition("_left_")[0] if row.metric in ("source_variance", "squared_gap") else row.metric
    if row.analysis == "characteristics":
        parts = by_term[row.term]
    elif metric in ("no_result_rate", "missing") or row.analysis == "drift":
        parts = [by_term[row.term][0], by_term[row.term][0] & SCORED]
    elif metric == "psi":
        parts = [SCORED]
    elif "threshold" in METRICS[metric].needs:
        parts = ONE_SIDED.get(metric, OF_EVENTS + OF_OTHERS)
        if row.analysis == "accounting":
            parts = [*parts, ELIGIBLE & (EVENT if metric == "sensitivity" else ~EVENT)]
    else:
        parts = BY_OUTCOME
    both = row.analysis in ("transfer", "case_mix", "drift") or row.metric == "smd"
    for cohort, level, part in product(KINDS["origin"] if both else [row.cohort], levels, parts):
        yield (ATOMS.origin == cohort) & members(variable, level) & part
    if row.analysis == "characteristics":
        yield (ATOMS.origin == row.cohort) & parts[0]


def in_summaries(results):
    for cohort in results.cohorts:
        own = ATOMS.origin == cohort.name
        stated = [
            (cohort.cases, own & ELIGIBLE),
            (cohort.patients, own & ELIGIBLE),
            (cohort.events, own & ELIGIBLE & EVENT),
        ]
        before = own | ~own
        for step in cohort.flow:
            after = before & {"other_cohort": own, "ineligible": ELIGIBLE, "missing_prediction": SCORED}.get(
                step.kind, True
            )
            stated += [(step.removed, before & ~after), (step.remaining, after)]
            before = after
        yield from (patients for count, patients in stated if count is not None)


def small_cells(truth):
    for cohort in KINDS["origin"]:
        own = ATOMS.origin == cohort
        cells = [own & ~ELIGIBLE, *(own & (ATOMS.call == "none") & part for part in (True, EVENT, ~EVENT))]
        for variable in ("", "sex", "device", "site", "date", "sex × device"):
            for level, part in product(levels_of(variable), [SCORED, *BY_OUTCOME, *OF_EVENTS, *OF_OTHERS]):
                cells.append(own & members(variable, level) & part)
        yield from (cell for cell in map(np.asarray, cells) if 0 < truth[cell].sum() < FEWEST)


def recovered(results, truth):
    shown = [row for row in results.estimates if not row.suppressed]
    known = [*in_summaries(results), *(patients for row in shown for patients in given_away(row))]
    equations = np.unique(np.array(known, dtype=float), axis=0)
    found = []
    for cell in np.unique(list(small_cells(truth)), axis=0):
        low, high = (
            sign * linprog(sign * cell, A_eq=equations, b_eq=equations @ truth, bounds=(0, 10_000)).fun
            for sign in (1.0, -1.0)
        )
        if np.ceil(low - 1e-6) == np.floor(high + 1e-6):
            found.append(ATOMS[cell].agg(lambda column: "/".join(map(str, column.unique()))).to_dict())
    return found


@pytest.mark.parametrize("seed", [0, 1, 4, 11, 14])
def test_no_small_count_can_be_worked_out(run_table, seed):
    table, truth = simulated(seed)
    results = run_table(table, **SPEC, privacy={"min_cell_size": FEWEST})
    assert list(small_cells(truth))
    assert recovered(results, truth) == []


def test_the_reader_does_recover_counts_that_are_merely_blanked(run_table):
    table, truth = simulated(1)
    results = run_table(table, **SPEC)
    protected = suppress(
        replace(results, spec=results.spec.model_copy(update={"privacy": Privacy(min_cell_size=FEWEST)}))
    )

    def states_few(row):
        return any(0 < count < FEWEST for count in (truth[np.asarray(part)].sum() for part in given_away(row)))

    blanked = [row for row in results.estimates if row.analysis == "performance" and not states_few(row)]
    assert recovered(replace(protected, estimates=tuple(blanked)), truth)
