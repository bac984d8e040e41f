"""The batched EM, held to StepMix 3.0.0 from the same starts."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.phenotype_cohort import simulate
from benchmarks.phenotype_fit import matrix, ours, theirs
from reportgen.stats.latent import choice, starts
from reportgen.stats.latent.em import Effort, fit
from reportgen.stats.latent.mixture import Features

# StepMix has one in a docstring.
pytestmark = pytest.mark.filterwarnings("ignore:invalid escape sequence")


def numbers_only(x):
    return Features(x, np.empty((len(x), 0), np.intp), ())


@pytest.mark.parametrize(
    ("separation", "missing", "classes"), [(1.0, 0.05, 4), (1.0, 0.0, 4), (0.4, 0.05, 3), (0.5, 0.3, 2), (1.0, 0.05, 5)]
)
def test_likelihood_posteriors_and_criteria_are_stepmix_s(separation, missing, classes):
    x = matrix(simulate(500, missing=missing, separation=separation))
    effort = Effort(starts=3, mixed_starts=False, momentum=False)
    fitted, reference = ours(x, classes, effort), theirs(x, classes, effort)
    expected = reference.predict_proba(x)
    order = np.argsort(-np.bincount(expected.argmax(axis=1)), kind="stable")
    # One step at the tolerance is worth 7e-4, and rounding can decide whether the last one is taken.
    assert fitted.log_likelihood == pytest.approx(reference.score(x) * len(x), abs=1e-3)
    assert fitted.posterior == pytest.approx(expected[:, order], abs=5e-3)
    assert choice.criteria(fitted)["bic"] == pytest.approx(reference.bic(x), abs=2e-3)
    assert choice.criteria(fitted)["aic"] == pytest.approx(reference.aic(x), abs=2e-3)
    assert choice.entropies(fitted.posterior).sum() == pytest.approx(reference.entropy(x), abs=0.1)
    assert ours(x, classes, replace(effort, momentum=True)).log_likelihood > reference.score(x) * len(x) - 1e-3


@pytest.mark.parametrize("momentum", [False, True])
def test_a_tight_tolerance_gives_stepmix_s_optimum_to_many_digits(momentum):
    x = matrix(simulate(300, separation=0.7))
    effort = Effort(starts=2, abs_tol=1e-13, rel_tol=0, mixed_starts=False, momentum=momentum)
    fitted, reference = ours(x, 2, effort), theirs(x, 2, effort)
    assert fitted.log_likelihood == pytest.approx(reference.score(x) * len(x), abs=1e-8)
    assert np.sort(fitted.posterior) == pytest.approx(np.sort(reference.predict_proba(x)), abs=1e-4)


@pytest.mark.parametrize("separation", [0.3, 1.0])
def test_momentum_never_loses_likelihood_and_climbs_faster(separation):
    x, effort = matrix(simulate(1500, separation=separation)), Effort(starts=1, mixed_starts=False)
    path = [ours(x, 5, replace(effort, max_iterations=steps)) for steps in range(1, 100, 2)]
    assert np.diff([each.log_likelihood for each in path]).min() > -1e-4
    assert path[30].log_likelihood > ours(x, 5, replace(effort, max_iterations=61, momentum=False)).log_likelihood


def test_the_limit_on_iterations_is_reported():
    assert not ours(matrix(simulate(300)), 4, Effort(starts=2, max_iterations=3)).converged


def test_a_large_cohort_draws_its_starts_from_a_sample(monkeypatch):
    x = matrix(simulate(1000))
    whole = ours(x, 4, Effort(starts=5))
    monkeypatch.setattr(starts, "MOST_ROWS", 100)
    assert ours(x, 4, Effort(starts=5, mixed_starts=False)).log_likelihood == pytest.approx(
        whole.log_likelihood, abs=0.01
    )


def test_a_spike_on_one_outlier_does_not_win():
    rng = np.random.default_rng(1)
    x = rng.normal(size=(40, 3)) + 2.5 * (np.arange(40) % 2)[:, None]
    fitted = fit(numbers_only(x), 4, Effort(starts=200), rng)
    assert fitted.mixture.variances.min() > 1e-6


def test_hundreds_of_features_and_a_wild_value_stay_finite():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(120, 600)) + (np.arange(120) % 2)[:, None]
    fitted = fit(numbers_only(x), 2, Effort(starts=3), rng)
    assert fitted.sizes.tolist() == [60, 60]
    x[0, 0] = 1e6
    posterior, log_likelihood = fitted.mixture.classify(numbers_only(x))
    assert np.isfinite(log_likelihood).all()
    assert posterior.sum(axis=1) == pytest.approx(1)


@given(st.integers(0, 10_000), st.integers(1, 4), st.integers(4, 40), st.floats(0, 0.7))
def test_any_small_table_gives_a_finite_fit_no_worse_than_one_class(seed, classes, n, missing):
    rng = np.random.default_rng(seed)
    x = np.where(rng.random((n, 2)) < missing, np.nan, rng.integers(3, size=(n, 2)) - 1.0)
    features = Features(x, rng.integers(-1, 3, size=(n, 2)), (3, 3))
    fitted, single = (fit(features, size, Effort(starts=2, max_iterations=200), rng) for size in (classes, 1))
    assert fitted.posterior.sum(axis=1) == pytest.approx(1)
    assert np.isfinite(fitted.log_likelihood)
    assert fitted.log_likelihood > single.log_likelihood - 0.01
    assert (np.diff(fitted.sizes) <= 0).all()


def test_mixed_starts_find_an_optimum_in_the_stroke_trial_that_stepmix_s_miss(shared_data):
    frame = pd.read_csv(shared_data / "ist_stroke" / "ist.csv")
    numbers = frame[["age", "sbp", "delay_hours"]]
    factors = frame.loc[:, "atrial_fib":"brainstem"].drop(columns=["prior_aspirin", "onset_on_waking"])
    codes = frame[["sex", "consciousness"]].join(factors).apply(lambda column: pd.factorize(column)[0]).to_numpy()
    features = Features(((numbers - numbers.mean()) / numbers.std()).to_numpy(), codes, tuple(codes.max(axis=0) + 1))
    mixed, plain = (fit(features, 4, Effort(20, mixed_starts=on), np.random.default_rng(0)) for on in (True, False))
    assert mixed.log_likelihood > plain.log_likelihood + 500


def standardised(n, separation, seed=0):
    x = matrix(simulate(n, separation=separation, seed=seed))
    return Features(x[:, :8], np.nan_to_num(x[:, 8:], nan=-1).astype(np.intp), (2, 2, 3, 4))


@pytest.mark.parametrize(("separation", "criterion"), [(1.0, "bic"), (0.45, "bic"), (0.7, "icl"), (0.7, "aic")])
def test_a_thrifty_search_chooses_what_fitting_every_size_chooses(separation, criterion):
    features, rng = standardised(2000, separation, seed=1), np.random.default_rng(0)
    every = choice.best([fit(features, size, Effort(20), rng) for size in range(1, 5)], criterion, 0.05)
    found = choice.search(
        lambda size, needed: fit(features, size, Effort(20, thrifty=True), rng, needed), range(1, 5), criterion, 0.05
    )
    assert choice.best(found, criterion, 0.05).log_likelihood == pytest.approx(every.log_likelihood, abs=0.1)
