"""The methods of a phenotype study, written from what ran."""

from collections.abc import Iterator

from reportgen.catalogue.methods import Method
from reportgen.report.blocks import Block, Cite, Paragraph, Span
from reportgen.report.numbers import percent
from reportgen.report.prose import counted, joined
from reportgen.results.phenotypes import WORST_CASES

from ..drift import definitions
from .view import StudyView

_STEPMIX = Cite(
    "Morin S, Legault R, Laliberté F, et al. StepMix: a Python package for pseudo-likelihood estimation of generalized "
    "mixture models with external variables. Journal of Statistical Software 2025;113(8):1–39."
)
_HUBERT = Cite("Hubert L, Arabie P. Comparing partitions. Journal of Classification 1985;2:193–218.")
_LIN = Cite("Lin LI. A concordance correlation coefficient to evaluate reproducibility. Biometrics 1989;45:255–268.")
_FIRTH = Cite("Firth D. Bias reduction of maximum likelihood estimates. Biometrika 1993;80:27–38.")
_GRAMBSCH = Cite(
    "Grambsch PM, Therneau TM. Proportional hazards tests and diagnostics based on weighted residuals. "
    "Biometrika 1994;81:515–526."
)
_OWN_STARTS = (
    "Half the starts were seeded from a few random patients, steps were lengthened by momentum, and a start "
    "could be stopped early if it had met another or was rising too slowly to overtake the best. "
)
_GAPS = {
    "none": "Missing values were not imputed: each patient’s likelihood uses the features that were recorded.",
    "simple": "Missing values were replaced by the derivation mean or commonest category.",
    "knn": "A missing number was replaced by the mean of the five nearest derivation patients (of at most 5,000), "
    "and a missing category by the commonest.",
    "iterative": "Missing numbers were imputed once by chained linear regressions, and categories by the commonest.",
}
_SELECTORS = {
    "variance": "how much they vary",
    "correlation": "their correlations",
    "combined": "how much they vary and by their correlations",
    "mutual_info": "mutual information",
    "lasso": "the lasso",
}


def blocks(view: StudyView) -> Iterator[Block]:
    yield Paragraph(tuple(_model(view)))
    if view.study.splits:
        yield Paragraph(tuple(_splits(view)))
    if view.plan.outcomes:
        yield Paragraph(tuple(_outcomes(view)))
    if view.study.splits and view.tests.drift.enabled:
        yield definitions(view.tests.drift.n_bins)


def _model(view: StudyView) -> Iterator[Span]:
    plan, rule = view.plan, view.plan.selection
    yield (
        "Phenotypes are the classes of a latent class model in which, within a class, features are independent and "
        "either normal or categorical. This is the measurement model of StepMix"
    )
    yield _STEPMIX
    yield f". Each model is the best fit of the EM algorithm from {counted(plan.starts, 'random starts')}. "
    if plan.start_method == "mixed":
        yield _OWN_STARTS
    if plan.model:
        yield "The saved model, with its preprocessing, was applied without change. "
    else:
        if plan.winsorize:
            yield f"Continuous features were clipped at {percent(plan.winsorize)} of each tail. "
        yield f"{_GAPS[plan.imputation]} "
    if plan.feature_selection:
        yield f"Features were selected by {_SELECTORS[plan.feature_selection.method]}. "
    if not plan.classes and not plan.model:
        yield (
            f"Of {rule.min_classes} to {rule.max_classes} classes, the number with the lowest {rule.criterion.upper()} "
            f"was taken, among models whose smallest class held at least {percent(rule.min_class_share)} of patients. "
        )
    yield "Each patient was assigned to their most probable class."


def _splits(view: StudyView) -> Iterator[Span]:
    tests, modes = view.tests, {split.fit_mode for split in view.study.splits}
    if "per_split" in modes:
        yield (
            "In each split, preprocessing and the model were fitted to the derivation rows, and its classes were "
            "numbered to match those of the whole development cohort by the Hungarian method. "
        )
    if "global" in modes:
        yield "The model of the whole development cohort scored the cohorts that no split’s own model did. "
    yield "A category that a model never saw counted as missing. "
    if view.results.spec.claims and tests.missing_data == "guarded":
        if any(row.term in WORST_CASES for row in view.results.estimates):
            yield "A goal for a ratio was met only if it held however the unknown outcomes fell. "
        if any(split.classes_in_doubt for split in view.study.splits):
            yield "No goal was met where further missing features could have changed the class of 3% of patients. "
    repeated = any(cohort.clustered for cohort in view.results.cohorts)
    otherwise = ", or Korn–Graubard ones for repeated patients" if repeated else ""
    yield f"Prevalences have Wilson intervals{otherwise}, given the model. "
    if not tests.refit:
        return
    yield f"Cohorts of at least {tests.min_validation_size_for_refit} rows were refitted with the same settings"
    yield (
        (
            ". A refit could drop a class that was scarce in its cohort, and add one that improved the information "
            "criterion and gained more than twice as much as it did in a sample of derivation rows"
        )
        if tests.refit_classes == "own"
        else ""
    )
    yield ". The two sets of classes were paired by the Hungarian method and compared by the adjusted Rand index"
    yield _HUBERT
    yield (
        f" and related measures. Their intervals come from their spread over {tests.refit_resamples} bootstrap "
        "samples of patients, each refitted from the cohort’s fit and two random starts. "
        "The index to expect comes from as many refitted samples of derivation "
        "patients. Each limit lies √(w² + z²s²) from the estimate: w is the reach of Wilson’s limit for the spread "
        "without refitting, and s² the remaining mean squared error, or the variance to expect if that is larger."
    )


def _outcomes(view: StudyView) -> Iterator[Span]:
    timed = any(outcome.time for outcome in view.plan.outcomes)
    models = joined(("Cox" if outcome.time else "logistic" for outcome in view.plan.outcomes), word="or")
    yield (
        f"Outcomes were related to the assigned class, against phenotype {view.plan.reference_class}, by unadjusted "
        f"{models} regression among patients with a known outcome"
    )
    ratios = (row for metric in ("odds_ratio", "hazard_ratio") for row in view.results.index.select(metric=metric))
    if any(row.method and row.method.includes(Method("firth")) for row in ratios):
        yield from (". Where a class had no events, Firth’s penalty was used", _FIRTH)
    if timed:
        yield from (". Proportional hazards were checked by a score test on the rank of time", _GRAMBSCH)
    if view.study.splits and view.tests.outcome_concordance.enabled:
        yield ". Log ratios were compared between the sides of a split by Wald tests"
        if any(row.estimate is not None for row in view.results.index.select(metric="effect_ccc")):
            yield from (" and Lin’s concordance correlation", _LIN)
    yield "."
