"""Stopping starts early, held to taking every start of every number of classes to its end."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.phenotype_cohort import CATEGORICAL, CONTINUOUS, LAB_VALUES, WITH_SCORES, rounded, simulate
from benchmarks.phenotype_shortcuts import no_shortcuts, outline
from reportgen.stats.latent import em
from reportgen.stats.latent.mixture import Features
from reportgen.tools.parallel import one_blas_thread


def features_of(frame):
    numbers = frame.filter(regex=r"^x\d")
    codes = frame[CATEGORICAL].apply(lambda column: pd.factorize(column)[0]).to_numpy()
    return Features(((numbers - numbers.mean()) / numbers.std(ddof=0)).to_numpy(), codes, tuple(codes.max(axis=0) + 1))


@pytest.mark.parametrize("thrifty", [False, True])
def test_a_start_that_crawls_and_then_leaps_onto_one_value_of_a_score_is_not_lost(thrifty):
    features = features_of(rounded(simulate(2000, separation=0.8, numbers=5, seed=5), WITH_SCORES))
    with one_blas_thread():
        quick = em.fit(features, 6, em.Effort(thrifty=thrifty), np.random.default_rng(6))
        with no_shortcuts():
            full = em.fit(features, 6, em.Effort(), np.random.default_rng(6))
    assert (full.repeats, full.mixture.spikes.any()) == (1, True)
    assert quick.log_likelihood == pytest.approx(full.log_likelihood, abs=0.05)


def simulated(separation, steps, seed):
    return lambda _: (rounded(simulate(3200, 2, separation=separation, seed=seed), steps), CONTINUOUS, CATEGORICAL)


def rotterdam(examples):
    frame = pd.read_csv(examples / "breast_cancer" / "rotterdam.csv").iloc[::4]
    return frame.assign(site=np.arange(len(frame)) % 2), ["age", "nodes", "pgr", "er"], ["menopause", "size"]


COHORTS = {
    "clear": simulated(1.0, (), 31),
    "weakly separated": simulated(0.45, (), 32),
    "lab values": simulated(0.8, LAB_VALUES, 33),
    "scores": simulated(0.8, WITH_SCORES, 34),
    "rotterdam": rotterdam,
}


@pytest.mark.parametrize("name", COHORTS)
def test_a_study_has_the_classes_likelihoods_and_verdicts_of_full_climbs(name, study, examples):
    frame, continuous, categorical = COHORTS[name](examples)
    model = {"continuous": continuous, "categorical": categorical, "classes": None, "starts": 12}
    model["selection"] = {"min_classes": 2, "max_classes": 5}
    tests = {
        "refit": True,
        "multisite": {"site_column": "site", "scheme": "holdout", "holdout_sites": [str(frame.site[0])]},
    }
    keys = {"model": model, "tests": tests, "claims": [{"metric": "ari", "at_least": 0.6}]}
    *quick, likelihoods = outline(study(frame, **keys).results)
    with no_shortcuts():
        assert outline(study(frame, **keys).results) == (*quick, pytest.approx(likelihoods, abs=0.1))
