"""Derives a model from some rows alone: its features, preprocessing, number of classes and parameters."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress

import numpy as np

from reportgen.errors import InputError, Problem, listing
from reportgen.results.phenotypes import PhenotypeModel
from reportgen.spec.phenotypes import FeatureSelection, Phenotypes
from reportgen.stats.latent import choice, selectors
from reportgen.stats.latent.agreement import cross_table, partners
from reportgen.stats.latent.em import Effort, Fit, fit
from reportgen.stats.latent.imputation import donors_of
from reportgen.stats.latent.mixture import Features
from reportgen.stats.sample import Floats, Ints
from reportgen.stats.streams import stream
from reportgen.tools.parallel import parallel_map

from .coding import Scored, encode, mixture_of, unfitted, with_mixture
from .describing import FEWEST_DESCRIBED
from .patients import Patients


@dataclass(frozen=True)
class Fitter:
    """Fits with the spec's effort. Each fit's starts come from the seed, its place and its size alone."""

    plan: Phenotypes
    seed: int
    place: tuple[str, ...]
    thrifty: bool = False

    @property
    def effort(self) -> Effort:
        plan, own = self.plan, self.plan.start_method == "mixed"
        limits = plan.starts, plan.max_iterations, plan.abs_tol, plan.rel_tol
        return Effort(*limits, mixed_starts=own, momentum=own, thrifty=own and self.thrifty)

    def at(self, *names: str) -> "Fitter":
        return replace(self, place=(*self.place, *names))

    def rng(self, *names: str) -> np.random.Generator:
        return stream(self.seed, "phenotypes", *self.place, *names)

    def fit(self, features: Features, classes: int, needed: float = -math.inf) -> Fit:
        return fit(features, classes, self.effort, self.rng(str(classes)), needed)


@dataclass(frozen=True)
class Derived:
    model: PhenotypeModel
    numbers: tuple[int, ...]
    """The study's number for each of the model's classes, in rising order."""
    warnings: tuple[str, ...] = ()
    donors: Floats | None = None
    """Derivation rows, scaled, for nearest-neighbour imputation. They reach no output."""

    @property
    def single_valued(self) -> tuple[str, ...]:
        return tuple(compress((each.name for each in self.model.continuous), mixture_of(self.model).spikes))

    def score(self, patients: Patients) -> Scored:
        return Scored.of(self.model, patients, encode(self.model, patients.features, self.donors))


def select(patients: Patients, rule: FeatureSelection, fitter: Fitter) -> tuple[str, ...]:
    plain = fitter.plan.model_copy(update={"imputation": "none"})
    model = unfitted(patients, fitter.plan.features, plain)
    features, target = encode(model, patients.features), patients.target
    kept = np.ones(len(model.features), bool)
    if rule.method in ("variance", "combined"):
        kept = selectors.by_variation(features, rule.frequency_threshold)
    if rule.method in ("correlation", "combined"):
        kept = selectors.by_correlation(features, rule.correlation_threshold, kept)
    if rule.method == "mutual_info":
        kept = selectors.by_information(features, target, rule.n_features)
    if rule.method == "lasso" and target is not None:
        kept = selectors.by_lasso(features, target, rule.n_features, rule.lasso_alpha, fitter.rng("folds"))
    return tuple(name for name, keep in zip(model.features, kept, strict=True) if keep)


def derive(
    patients: Patients, names: Sequence[str], classes: int | None, fitter: Fitter, all_reported: bool = False
) -> tuple[Derived, Scored, list[Fit]]:
    """The model, its own rows' classes, and every fit that was tried. Unless all are reported, losers are cut short."""
    plan, where = fitter.plan, " ".join(fitter.place)
    model = unfitted(patients, names, plan)
    rule = plan.selection
    sizes = [classes] if classes else list(range(rule.min_classes, min(rule.max_classes, len(patients)) + 1))
    if not model.features:
        remedy = "Check the features' columns, and any `feature_selection`."
        raise InputError(Problem(f"no feature is left that varies in {where}", remedy, key=("phenotypes",)))
    if not sizes or sizes[0] > len(patients):
        raise InputError(Problem(f"{where} has fewer rows than classes", "Ask for fewer.", key=("phenotypes",)))
    donors = donors_of(encode(model, patients.features).numbers) if plan.imputation == "knn" else None
    features = encode(model, patients.features, donors)
    fit_of_size = partial(fitter.fit, features)
    if all_reported:
        # The largest take longest, so they go first.
        fits = parallel_map(fit_of_size, sizes[::-1], "Classes")[::-1]
    else:
        fits = choice.search(fit_of_size, sizes, rule.criterion, rule.min_class_share)
    chosen = choice.best(fits, rule.criterion, rule.min_class_share)
    warnings = [
        *constant_warning([name for name in names if name not in model.features], "the model"),
        *fit_warnings(chosen, [each.name for each in model.continuous], fitter, "the model"),
    ]
    if not classes and not choice.large_enough(chosen, rule.min_class_share):
        warnings.append("every number of classes that was tried gave a class below the least share")
    if len(sizes) > 1 and len(chosen.mixture) == sizes[-1]:
        warnings.append("the largest number of classes that was tried was chosen, so more might fit better")
    derived = Derived(with_mixture(model, chosen.mixture), tuple(range(len(chosen.mixture))), tuple(warnings), donors)
    return derived, Scored.of(derived.model, patients, features), fits


def renumbered(derived: Derived, own: Ints, study_labels: Ints, classes: int) -> Derived:
    """Gives each class the number of the study's class that it shares most patients with.

    The parameters are permuted here, once, so that nothing computed from the model can be out of step.
    """
    numbers = partners(cross_table(study_labels, own, (classes, len(derived.numbers))))
    unpaired = np.flatnonzero(numbers < 0)
    numbers[unpaired] = classes + np.arange(len(unpaired))
    order = np.argsort(numbers)
    model = with_mixture(derived.model, mixture_of(derived.model).take(order))
    return replace(derived, model=model, numbers=tuple(numbers[order].tolist()))


def constant_warning(names: Sequence[str], subject: str) -> Iterator[str]:
    if names:
        yield f"{subject} leaves out {listing(names)}, which did not vary or had no value"


def fit_warnings(fitted: Fit, continuous: Sequence[str], fitter: Fitter, subject: str) -> Iterator[str]:
    if not fitted.converged:
        yield f"{subject} had not converged at the limit on iterations"
    if fitted.repeats == 1 and fitter.plan.starts > 1 and len(fitted.mixture) > 1:
        yield f"only one start reached the optimum of {subject}, so more starts might find a better one"
    if ((fitted.sizes > 0) & (fitted.sizes < FEWEST_DESCRIBED)).any():
        yield f"a class of {subject} has only one or two patients, who may be outliers that winsorising would tame"
    elif spikes := list(compress(continuous, fitted.mixture.spikes)):
        yield f"a class of {subject} rests on a single value of {listing(spikes)}, which may suit a categorical feature"
