"""The analyses that a spec calls for, in words."""

from collections.abc import Iterator

from reportgen.report import imputation_words
from reportgen.report.blocks import Facts, Paragraph, Section
from reportgen.report.claim_words import variable_label
from reportgen.report.detection_words import matching_rules, rates_text
from reportgen.report.numbers import capitalised, percent
from reportgen.report.prose import joined
from reportgen.report.sections.reclassification import band_names
from reportgen.report.sections.sensitivity.changes import change_text
from reportgen.report.view import endpoint_label
from reportgen.results.terms import plain
from reportgen.spec import Spec, fairness

from . import reader_section

_PROPORTIONS = {
    "default": (
        "Clopper–Pearson intervals where they have a goal, and otherwise Wilson intervals; clustered or weighted cases "
        "will have Korn–Graubard intervals, which allow for one more adverse case where few are on one side"
    ),
    "korn_graubard": "Korn–Graubard intervals",
    "wilson": "Wilson intervals",
    "clopper_pearson": "Clopper–Pearson intervals",
    "wald": "Wald intervals",
    "logit": "Wald intervals on the logit scale",
}
_AUROC = {
    "default": "DeLong's variance, on the logit scale or, if few cases are misranked, allowing for one more",
    "delong_wald": "DeLong's variance with a Wald interval",
    "bootstrap": "a bootstrap of patients",
}
_NO_RESULT = {
    None: (
        "Patients without a result will be left out of the estimates. A goal at a threshold will be met only if it "
        "also holds in the worst case for them."
    ),
    "excluded": "Patients without a result will be left out, and each verdict will say what share remains.",
    "positive": "At a threshold, patients without a result will count as positive.",
    "negative": "At a threshold, patients without a result will count as negative.",
}


def methods_section(spec: Spec) -> Section:
    settings = spec.statistics
    general = f"Intervals will be two-sided, at the {percent(settings.level)} level."
    if spec.models:
        general += f" Proportions will have {_PROPORTIONS[settings.proportion_interval]}."
    ranks = any(model.kind != "label" for model in spec.models)
    if ranks and any(endpoint.outcome.kind == "binary" for endpoint in spec.endpoints):
        general += f" The interval of the AUROC will come from {_AUROC[settings.auroc_interval]}."
    if spec.columns.patient:
        general += " The patient is the unit of sampling in every interval."
    general += f" The random seed is {settings.seed}."
    facts = (
        *reader_section.planned(spec),
        *_of_detection(spec),
        *(_of_models(spec) if spec.models else ()),
        *_of_groups(spec),
        *_of_transfer(spec),
    )
    return Section("methods", "Planned analyses", (Paragraph(general), Facts(facts)))


def _of_detection(spec: Spec) -> Iterator[tuple[str, str]]:
    if not (detection := spec.detection):
        return
    yield from ((f"Matching: {title.lower()}", text) for title, text in matching_rules(spec, detection))
    if spec.models:
        curve = (
            f"percentile limits from {spec.statistics.resamples:,} resamples of patients"
            if detection.interval == "bootstrap"
            else "limits from each patient’s influence, which allow for the threshold’s being estimated"
        )
        yield (
            "Lesion detection",
            f"Lesion sensitivity will be given at each model’s threshold and at {rates_text(detection.false_marks)}, "
            "with the FROC curve, the CPM, lesion average precision and the wAFROC area. Missed lesions will stay in "
            f"every denominator. The curve and the CPM will have {curve}. Every mark and lesion will be accounted for.",
        )
    if spec.models and detection.subgroups:
        names = joined(spec.label(group.variable) for group in detection.subgroups)
        yield "Kinds of lesion", f"Sensitivity and the CPM will be given by {names}, at the whole cohort’s thresholds."


def _of_models(spec: Spec) -> Iterator[tuple[str, str]]:
    yield "Outcome", capitalised(f"{joined(map(endpoint_label, spec.endpoints), 12)}.")
    yield (
        "Missing references",
        "Patients without a reference result will be counted in the flow diagram. A goal will be met only if it also "
        "holds after correcting for who had one, by the model's output.",
    )
    for model in spec.models:
        title = f"Missing results of {model.name}" if len(spec.models) > 1 else "Missing results"
        yield title, _NO_RESULT[model.no_result]
    if spec.imputation or spec.columns.imputation:
        yield "Multiple imputation", imputation_words.planned(spec)
    if strata := joined(map(spec.label, spec.statistics.censoring_strata)):
        yield "Censoring", f"Censoring weights will be estimated within strata of {strata}."
    if spec.verification:
        yield "Partial verification", "Verified cases will be weighted by the inverse of their chance of verification."
    for model in spec.models:
        frozen = [model.threshold, *model.threshold_by_outcome.values()]
        parts = {"Frozen": [cut for cut in frozen if cut is not None], "Further": list(model.thresholds)}
        if text := " ".join(f"{kind}: {joined(map(plain, cuts))}." for kind, cuts in parts.items() if cuts):
            yield f"Thresholds of {model.name}", text
    if prevalences := spec.statistics.prevalences:
        yield "Other prevalences", f"Predictive values will also be given at {joined(map(percent, prevalences))}."
    if len(spec.models) > 1:
        yield "Models", "Models will be compared by paired differences, on the cases for which both gave a result."


def _of_groups(spec: Spec) -> Iterator[tuple[str, str]]:
    for role, title in ((True, "Confirmatory subgroups"), (False, "Exploratory subgroups")):
        if names := [
            variable_label(spec, g.variable) for g in spec.subgroups if spec.is_confirmatory(g.variable) == role
        ]:
            yield title, f"{joined(map(capitalised, names))}."
    if spec.subgroups and spec.models:
        scan = (
            " Intersections of two subgroups will be searched, for hypotheses only." if spec.scan_intersections else ""
        )
        yield (
            "Subgroup tests",
            "Each group will be compared with the rest, or with its reference level. Tests of differences and "
            f"of heterogeneity will be adjusted for the false discovery rate (Benjamini–Hochberg).{scan}",
        )
    if names := [variable_label(spec, variable) for variable in fairness.variables(spec)]:
        criteria = joined(criterion.title.lower() for criterion in fairness.CRITERIA.values())
        yield "Fairness", f"By {joined(names)}, one table will give {criteria}."
    if spec.risk_bands:
        bands = joined(band_names(spec))
        yield "Reclassification", f"Event and non-event NRI will be given apart, at bands of risk of {bands}."
    if spec.models and spec.columns.site:
        yield (
            "Sites",
            "Results will be given by site and pooled by random effects, with a prediction interval for a new site.",
        )
    if spec.models and spec.columns.date:
        yield "Time", f"Results will be given by calendar {spec.period or 'period'}."


def _of_transfer(spec: Spec) -> Iterator[tuple[str, str]]:
    if spec.models and spec.source:
        further = "" if spec.source.published else " The report will describe drift and changes of case mix."
        yield "Transportability", f"Each validation cohort will be compared with {spec.source.name}.{further}"
    for analysis in spec.sensitivity_analyses:
        yield f"Sensitivity analysis: {analysis.name}", change_text(spec, analysis)
    if spec.sensitivity_analyses and spec.claims:
        yield (
            "Role of the sensitivity analyses",
            "Each goal will be judged again at the level that decided it. This spends no α and changes no verdict.",
        )
    if spec.perturbations:
        names = joined(part.name for part in spec.perturbations)
        yield "Robustness", f"Results will be compared with the original ones, at each severity, under {names}."
    if spec.reliance:
        yield "Evidence reliance", "Per-case evidence of what the model relies on will be summarised by setting."
    if adapted := [target.name for target in spec.targets if target.adaptation and target.adaptation.cases]:
        yield (
            "Adaptation",
            f"In {joined(adapted)}, the adapted model will be evaluated beside the frozen one, on patients "
            "who were not used to adapt it.",
        )
    for target in spec.targets:
        if target.adaptation and (folds := target.adaptation.cross_validated_in):
            text = f"The model will be updated on the whole cohort, with {folds}-fold cross-validation by patient."
            yield f"Updating in {target.name}", f"{text} The frozen model will be reported first."
    if spec.phenotypes:
        yield (
            "Phenotypes",
            "A latent class model will be fitted in the development cohort and tested in each validation cohort.",
        )
