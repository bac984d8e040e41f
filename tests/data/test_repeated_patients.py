"""Rows that are not separate patients are refused, and ordinary tables are not. All data are simulated."""

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen import InputError

RISK = {"name": "m", "column": "score", "kind": "probability"}
STUDIES = {
    "binary": {"outcome": {"column": "y", "positive": 1}, "models": [RISK]},
    "time_to_event": {
        "outcome": {"kind": "time_to_event", "column": "y", "positive": 1, "time": "years", "horizon": 2},
        "models": [RISK],
    },
    "continuous": {"outcome": {"kind": "continuous", "column": "years"}, "models": [RISK | {"kind": "value"}]},
    **{
        kind: {
            "outcome": {"kind": kind, "column": "grade", "classes": [1, 2, 3]},
            "models": [{"name": "m", "column": "called", "kind": "label"}],
            "features": ["age"],
        }
        for kind in ("multiclass", "ordinal")
    },
    "phenotypes": {"phenotypes": {"continuous": ["age", "years"], "classes": 2}, "generalizability": {}},
}


def patients(n=200, seed=0, decimals=4):
    random = np.random.default_rng(seed)
    score = random.beta(2, 4, n).round(decimals)
    return pd.DataFrame(
        {
            "y": (random.random(n) < score).astype(int),
            "score": score,
            "years": random.exponential(4, n).round(2) + 0.01,
            "grade": random.integers(1, 4, n),
            "called": random.integers(1, 4, n),
            "age": random.integers(30, 90, n),
        }
    )


def check(target, source=None, kind="binary", of_target=(), **keys):
    tables = {"dev": patients(seed=99) if source is None else source, "ext": target}
    cohorts = [{"name": "dev", "role": "source"}, {"name": "ext", "role": "target", **dict(of_target)}]
    spec = {"title": "Test", "cohorts": cohorts, **STUDIES[kind], **keys}
    if kind == "phenotypes":
        spec["cohorts"] = cohorts[:1]
        spec["generalizability"] = {"external_cohorts": [{"path": "ext", "label": "ext", "kind": "site"}]}
    return reportgen.check(spec, tables)


@pytest.mark.parametrize("kind", STUDIES)
def test_a_repeating_id_is_refused_until_it_is_declared(kind):
    source = patients(seed=1).assign(patient_id=np.arange(200) + 5000)
    target = patients().assign(patient_id=np.arange(200) // 4)
    with pytest.raises(InputError, match=r"(?s)200 cases have 50 ids.*columns\.patient: patient_id.*independent_rows"):
        check(target, source, kind)
    check(target, source, kind, columns={"patient": "patient_id"})
    check(target, source, kind, independent_rows=True)


@pytest.mark.parametrize("name", ["id", "PatientID", "Subject", "MRN", "pat_nr", "study_id", "USUBJID", "Akte"])
def test_an_id_is_known_by_its_name_or_its_cells(name):
    with pytest.raises(InputError, match="looks like a patient's id"):
        check(patients().assign(**{name: [f"K{7000 + row // 2}" for row in range(200)]}))


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("site_id", [f"S{1000 + row // 5}" for row in range(200)]),
        ("hospital", np.arange(200) // 4),
        ("patient_age", np.arange(200) // 4 + 20),
        ("PatientAge", np.arange(200) // 4 + 20),
        ("patient", ["inpatient", "outpatient"] * 100),
        ("case", [0, 1] * 100),
        ("patient", [0, 1] * 100),
        ("PT", np.arange(200) % 30 + 9),
        ("other_score", np.arange(200) // 4 / 50),
        ("reader_id", np.arange(200) % 20),
        ("study_id", np.arange(200) % 4),
        ("id", [f"Fold{row % 10:02}" for row in range(200)]),
        ("id", "train/test split"),
        ("icd", [f"C{500 + row % 40}" for row in range(200)]),
        ("patient_id", [*range(190), *["unknown"] * 5, *[""] * 5]),
        ("patient_id", "#REF!"),
    ],
)
def test_other_columns_may_repeat(name, cells):
    check(patients().assign(**{name: cells}))


def test_a_few_subjects_with_many_rows():
    with pytest.raises(InputError, match="200 cases have 4 ids"):
        check(patients().assign(Subject=np.arange(200) % 4))


def test_ids_may_repeat_within_a_case_and_across_sites():
    frames = patients().assign(y=np.arange(200) // 2 % 2, exam=np.arange(200) // 2)
    source = patients(seed=1).assign(exam=np.arange(200) + 900, site="C")
    by_exam = {"aggregate": {"by": "exam", "rule": "max"}}
    check(frames.assign(patient_id=np.arange(200) // 2), source, **by_exam)
    with pytest.raises(InputError, match="100 cases have 50 ids"):
        check(frames.assign(patient_id=np.arange(200) // 4), source, **by_exam)
    two_sites = patients().assign(id=np.arange(200) % 100, site=["A"] * 100 + ["B"] * 100)
    check(two_sites, source, ids="site", columns={"site": "site"})


def test_a_table_appended_to_itself_needs_no_id_to_be_found():
    with pytest.raises(InputError, match="same 200 rows stand in the table 3 times"):
        check(pd.concat([patients()] * 3))
    check(pd.concat([patients()] * 3), independent_rows=True)
    check(patients(20_000, decimals=1)[["y", "score"]])


@pytest.mark.parametrize("kind", STUDIES)
def test_a_copy_of_the_source_is_refused_whatever_its_order_and_ids(kind):
    copy = patients().sample(frac=1, random_state=0).assign(id=np.arange(200) + 5000)
    with pytest.raises(InputError, match=r"repeat the values|repeats a derivation row"):
        check(copy, patients().assign(id=range(200)), kind)


def test_part_of_the_source_among_new_patients():
    target = pd.concat([patients(400, 1, 6), patients(400, 2, 6)[:40]])
    with pytest.raises(InputError, match="40 of the 440 rows"):
        check(target, patients(400, 2, 6))
    check(target, patients(400, 2, 6), of_target={"distinct_from_source": True})


@pytest.mark.parametrize("decimals", [1, 2, 3, 4])
@pytest.mark.parametrize("sizes", [(60, 60), (100, 5000), (5000, 100), (3000, 3000)])
def test_rounded_scores_agree_by_chance(decimals, sizes):
    check(*(patients(n, seed, decimals)[["y", "score"]] for seed, n in enumerate(sizes)))


@pytest.mark.parametrize("kind", ["binary", "phenotypes"])
@pytest.mark.parametrize("spelling", ["{:06}", "{}.0"])
def test_ids_that_differ_by_their_spelling_alone(kind, spelling):
    source = patients(seed=1).assign(id=[*map(spelling.format, range(1, 200)), "x"])
    target, declared = patients().assign(id=range(150, 350)), {"columns": {"patient": "id"}}
    with pytest.raises(InputError, match=r"(?s)leading zeros.*`ids: cohort`"):
        check(target, source, kind, **declared)
    check(target, source, kind, ids="cohort", **declared)
    check(target, source, kind, exact_ids=True, **declared)


def test_one_cohort_that_spells_its_ids_in_two_ways():
    source = patients(seed=1).assign(id=range(5000, 5200))
    target = patients().assign(id=[*map(str, range(100)), *map("{:05}".format, range(100))])
    with pytest.raises(InputError, match="one patient may count as two"):
        check(target, source, columns={"patient": "id"})
    assert check(target, source, columns={"patient": "id"}, exact_ids=True).cohorts[1].patients == 200


def test_an_undeclared_id_in_both_cohorts_unless_each_counts_its_own_rows():
    source, target = (patients(seed=seed).assign(mrn=np.arange(200) * 7 + 700 * seed) for seed in (1, 2))
    with pytest.raises(InputError, match="in both the source"):
        check(target, source)
    check(target, source, ids="cohort")
    check(target.assign(mrn=range(1, 201)), source.assign(mrn=range(1, 201)))


@pytest.mark.parametrize(
    ("case", "offer"),
    [
        ("undeclared-patients", "columns.patient: patient_id"),
        ("duplicated-rows", "independent_rows"),
        ("copied-source", "distinct_from_source"),
        ("overlap-zeros", "ids: cohort"),
    ],
)
def test_the_known_faults(shared_faults, case, offer):
    with pytest.raises(InputError, match=offer):
        reportgen.check(shared_faults / case / "spec.yaml")


@pytest.mark.parametrize("respell", [str.lower, lambda id: f" {id} ", lambda id: f"[{id[1:]}]"])
def test_ids_that_repeat_only_in_another_spelling_are_not_taken_for_distinct(respell):
    first = [f"K{number}" for number in range(100, 130)]
    again = list(map(respell, first))
    first = [id[1:] for id in first] if again[0].startswith("[") else first
    table = pd.DataFrame({"patient_id": first + again, "y": [0, 1] * 30, "risk": np.linspace(0.1, 0.9, 60)})
    spec = {
        "title": "T",
        "outcome": {"column": "y", "positive": 1},
        "models": [{"name": "m", "column": "risk", "kind": "probability"}],
        "cohorts": [{"name": "c", "role": "target"}],
    }
    with pytest.raises(InputError, match="60 cases have 30 ids"):
        reportgen.check(spec, table)


def images(seed, first_image, patient):
    return patients(seed=seed).assign(image_id=first_image + np.arange(200), patient_id=patient)


def test_an_images_id_does_not_stand_for_the_patients():
    source, keys = images(99, 0, 7000 + np.arange(200)), {"columns": {"patient": "image_id"}}
    twice = images(0, 500, 9000 + np.arange(200) // 2)
    with pytest.raises(InputError, match="200 values of 'image_id' have 100 ids"):
        check(twice, source, **keys)
    with pytest.raises(InputError, match=r"'patient_id'.*in both the source"):
        check(images(0, 500, 7190 + np.arange(200)), source, **keys)
    check(twice, source, independent_rows=True, **keys)
    check(twice.assign(subject_no=twice.index % 50), source, columns={"patient": "patient_id"})
    by_hospital = [table.assign(hospital=table.index % 2) for table in (twice, source)]
    check(*by_hospital, columns={"patient": "image_id", "site": "hospital"})
