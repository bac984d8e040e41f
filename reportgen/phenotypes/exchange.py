"""Models to and from StepMix. Their columns are the continuous features, in their own units, then the codes
of the categorical ones."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from reportgen.errors import InputError, Problem
from reportgen.results import Results
from reportgen.results.phenotypes import CategoricalFeature, ContinuousFeature, PhenotypeModel
from reportgen.spec import TableFormat
from reportgen.stats.sample import Floats
from reportgen.tables import from_frame

from .coding import encode
from .patients import read_features
from .saved import first_fault, load_model, model_json

if TYPE_CHECKING:
    from stepmix import StepMix

ModelSource = Results | str | Path


def to_stepmix(source: ModelSource) -> "StepMix":
    """The model of some results, or of a saved file, as a fitted StepMix. Its classes keep their numbers."""
    from sklearn.exceptions import ConvergenceWarning
    from stepmix import StepMix

    model = _model(source)
    classes, sizes = len(model.weights), [len(factor.levels) for factor in model.categorical]
    parts: dict[str, dict[str, object]] = {}
    if model.continuous:
        means, deviations = (
            np.array([getattr(f, name) for f in model.continuous]).T for name in ("means", "deviations")
        )
        parts["gaussian_diag_nan"] = {"means": means, "covariances": deviations**2}
    if sizes:
        padded = [np.pad(f.probabilities, ((0, 0), (0, max(sizes) - len(f.levels)))) for f in model.categorical]
        parts["categorical_nan"] = {
            "pis": np.hstack(padded),
            "max_n_outcomes": max(sizes),
            "total_outcomes": sum(sizes),
        }
    widths = {"gaussian_diag_nan": len(model.continuous), "categorical_nan": len(sizes)}
    descriptor = {name: {"model": name, "n_columns": widths[name]} for name in parts}
    stepmix = StepMix(classes, measurement=descriptor, max_iter=1, random_state=0, progress_bar=0)
    with warnings.catch_warnings():
        # StepMix predicts only after a fit of its own, so it gets one step on made-up rows.
        warnings.simplefilter("ignore", ConvergenceWarning)
        stepmix.fit(np.tile(np.arange(2.0 * classes)[:, None] % 2, len(model.features)))
    stepmix.set_parameters(
        {"weights": np.array(model.weights), "measurement": parts, "measurement_in": len(model.features)}
    )
    return stepmix.set_params(max_iter=1000)


def stepmix_input(source: ModelSource, frame: pd.DataFrame) -> Floats:
    """The matrix for `to_stepmix(source)`: clipped, imputed and coded as the model says. Unseen levels are NaN."""
    model = _model(source)
    levels = {factor.name: factor.levels for factor in model.categorical}
    raw = read_features(from_frame(frame, "the frame", TableFormat()), [f.name for f in model.continuous], levels)
    if not raw:
        raise InputError(Problem("the frame has none of the model's features", "Check its column names."))
    features = encode(model, raw)
    numbers = features.numbers * [f.scale for f in model.continuous] + [f.centre for f in model.continuous]
    return np.hstack([numbers, np.where(features.codes < 0, np.nan, features.codes)])


def save_stepmix(
    stepmix: "StepMix",
    path: str | Path,
    continuous: Sequence[str] = (),
    categorical: Mapping[str, Sequence[object]] | None = None,
) -> None:
    """Saves a fitted StepMix as a model that a spec can declare.

    `continuous` names its diagonal Gaussian columns in their order; it must have been fitted to them unscaled.
    `categorical` names its binary and categorical columns in their order, each with the levels coded 0, 1 and so on.
    """
    parameters, factors = stepmix.get_parameters(), categorical or {}
    nested = isinstance(stepmix.measurement, dict)
    kinds = [part["model"] for part in stepmix.measurement.values()] if nested else [stepmix.measurement]
    parts = parameters["measurement"].values() if nested else [parameters["measurement"]]
    normals: list[tuple[Floats, Floats]] = []
    tables: list[Floats] = []
    for kind, part in zip((kind.removesuffix("_nan") for kind in kinds), parts, strict=True):
        if kind in ("gaussian_diag", "continuous"):
            normals += zip(part["means"].T, np.sqrt(part["covariances"]).T, strict=True)
        elif kind in ("categorical", "multinoulli"):
            tables += np.hsplit(part["pis"], part["pis"].shape[1] // part["max_n_outcomes"])
        elif kind in ("binary", "bernoulli"):
            tables += [np.column_stack([1 - share, share]) for share in part["pis"].T]
        else:
            raise _refusal(f"its measurement model {kind!r} is not diagonal Gaussian, binary or categorical")
    if "structural" in parameters:
        raise _refusal("it has a structural model")
    if (len(normals), len(tables)) != (len(continuous), len(factors)):
        raise _refusal(
            f"it has {len(normals)} continuous and {len(tables)} categorical columns, and other numbers are named"
        )
    weights = parameters["weights"]
    model = PhenotypeModel(
        weights=tuple(weights.tolist()),
        continuous=tuple(_continuous(name, weights, *normal) for name, normal in zip(continuous, normals, strict=True)),
        categorical=tuple(_categorical(*factor, table) for factor, table in zip(factors.items(), tables, strict=True)),
    )
    if fault := first_fault(model):
        raise _refusal(fault)
    Path(path).write_bytes(model_json(model))


def _continuous(name: str, weights: Floats, means: Floats, deviations: Floats) -> ContinuousFeature:
    centre = float(weights @ means)
    scale = float(np.sqrt(weights @ (deviations**2 + (means - centre) ** 2)))
    return ContinuousFeature(
        name=name, means=tuple(means.tolist()), deviations=tuple(deviations.tolist()), centre=centre, scale=scale
    )


def _categorical(name: str, levels: Sequence[object], padded: Floats) -> CategoricalFeature:
    probabilities = tuple(map(tuple, padded[:, : len(levels)].tolist()))
    return CategoricalFeature(name=name, levels=tuple(map(str, levels)), probabilities=probabilities)


def _refusal(reason: str) -> InputError:
    remedy = "Use a measurement model of those kinds alone, and name every column and level."
    return InputError(Problem(f"this StepMix cannot be saved: {reason}", remedy))


def _model(source: ModelSource) -> PhenotypeModel:
    if not isinstance(source, Results):
        return load_model(Path(source))
    if not (source.phenotypes and source.phenotypes.model):
        remedy = "Use the results of a phenotype study with no tiny class or count that withholds the model."
        raise InputError(Problem("these results hold no phenotype model", remedy))
    return source.phenotypes.model
