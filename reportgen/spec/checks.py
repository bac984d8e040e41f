"""Checks that span several parts of a spec."""

from collections import Counter
from collections.abc import Iterable, Iterator

from reportgen.errors import Problem, SpecPath, unknown
from reportgen.metrics import METRICS

from . import equation, outcome_checks, phenotype_checks, transport_checks
from .claims import Claim
from .completeness import missing_statements
from .model import Model
from .redaction import id_columns
from .study import Spec

_MODEL_KINDS = {
    "binary": ("probability", "score", "label"),
    "time_to_event": ("probability", "score"),
    "multiclass": ("probability", "label"),
    "ordinal": ("probability", "label"),
    "continuous": ("value",),
}


def cross_check(spec: Spec) -> Iterator[Problem]:
    if shape := list(_shape(spec)):
        yield from shape
        return
    for position, model in enumerate(spec.models):
        yield from _model(spec, model, ("models", position))
    yield from _cohorts(spec)
    yield from _subgroups(spec)
    for position, claim in enumerate(spec.claims):
        yield from _claim(spec, claim, ("claims", position))
    for part in (equation, outcome_checks, transport_checks, phenotype_checks):
        yield from part.problems(spec)
    if spec.status == "final":
        for key in missing_statements(spec):
            yield Problem("a final spec needs this statement", f"Add `{key[-1]}`, or set `status: draft`.", key=key)


def _repeated(names: Iterable[str], key: str) -> Iterator[Problem]:
    seen: Counter[str] = Counter()
    for position, name in enumerate(names):
        seen[name.casefold()] += 1
        if seen[name.casefold()] > 1:
            yield Problem(f"the name {name!r} is used twice", "Give each its own `name`.", key=(key, position))


def _shape(spec: Spec) -> Iterator[Problem]:
    if spec.outcome and spec.outcomes:
        yield Problem("`outcome` and `outcomes` are both given", "Keep one of them.", key=("outcomes",))
    if bool(spec.endpoints) != bool(spec.models) or not (spec.models or spec.phenotypes):
        yield Problem("a study needs `outcome` and `models`, or `phenotypes`", "Add what is missing.")
    if spec.models and not spec.targets:
        yield Problem("there is no target cohort", "Give a cohort `role: target`.", key=("cohorts",))
    if not spec.models:
        for key in (
            "subgroups",
            "losses",
            "aggregate",
            "not_assessable",
            "verification",
            "features",
            "period",
        ):
            if getattr(spec, key):
                yield Problem("this applies to `models`, and there are none", f"Remove `{key}`.", key=(key,))


def _model(spec: Spec, model: Model, key: SpecPath) -> Iterator[Problem]:
    names = [endpoint.key for endpoint in spec.endpoints]
    for name in model.threshold_by_outcome:
        yield from unknown(name, names, "finding or horizon", (*key, "threshold_by_outcome", name))
    classes = spec.endpoints[0].outcome.classes
    for name in model.columns:
        yield from unknown(name, classes or names, "class, finding or horizon", (*key, "columns", name))
    if classes and model.kind == "probability" and len(model.columns) != len(classes):
        yield Problem("class probabilities need a column for each class", "Give them under `columns`.", key=key)
    if classes and (model.threshold is not None or model.thresholds or model.positive):
        yield Problem("a model of classes takes no threshold or positive code", "Remove it.", key=key)
    if len(names) > 1 and model.column and model.kind != "score":
        yield Problem("one column cannot predict several findings or horizons", "Give `columns`.", key=key)
    if model.aggregation and not spec.aggregate:
        yield Problem("nothing is aggregated", "Add `aggregate` to the spec.", key=(*key, "aggregation"))
    if model.kind == "label" and not model.positive and any(c.outcome and c.outcome.positive for c in spec.cohorts):
        yield Problem("outcome codes differ by cohort, so the label's are unclear", "Add `positive`.", key=key)
    for endpoint in spec.endpoints:
        for applied in spec.models_for(endpoint):
            if applied.name == model.name:
                yield from _fits_outcome(applied, endpoint.outcome.kind, key)


def _fits_outcome(model: Model, outcome_kind: str, key: SpecPath) -> Iterator[Problem]:
    if model.kind not in (kinds := _MODEL_KINDS[outcome_kind]):
        message = f"a {outcome_kind} outcome cannot be predicted by a {model.kind}"
        yield Problem(message, f"Use `kind: {'` or `kind: '.join(kinds)}`.", key=(*key, "kind"))
    if outcome_kind in ("binary", "time_to_event"):
        rules = ["max", "any", "majority"] + ["mean"] * (model.kind != "label")
    else:
        rules = ["max"] * (model.kind == "value" or (outcome_kind, model.kind) == ("ordinal", "label"))
        rules += ["mean"] * (model.kind != "label")
    if model.aggregation and model.aggregation not in rules:
        remedy = f"Use {' or '.join(rules)}." if rules else "Aggregate the rows before the validation."
        yield Problem(f"the rule `{model.aggregation}` has no meaning for this model's output", remedy, key=key)


def _cohorts(spec: Spec) -> Iterator[Problem]:
    yield from _repeated((model.name for model in spec.models), "models")
    yield from _repeated((cohort.name for cohort in spec.cohorts), "cohorts")
    yield from _repeated((outcome.label for outcome in spec.outcomes), "outcomes")
    for endpoint in spec.endpoints:
        if not spec.models_for(endpoint):
            yield Problem(f"no model predicts {endpoint.key!r}", "Add it to a model's `columns`.", key=("models",))
    if spec.ids == "site" and not spec.columns.site:
        yield Problem("ids are local to a site, but there is no site", "Add `columns.site`.", key=("ids",))
    models, endpoints = [model.name for model in spec.models], [endpoint.key for endpoint in spec.endpoints]
    for position, cohort in enumerate(spec.cohorts):
        key: SpecPath = ("cohorts", position)
        if cohort.role == "source" and cohort is not spec.source:
            yield Problem("there is more than one source", "Keep one, and make the others targets.", key=key)
        if cohort.role == "source" and cohort.adaptation and cohort.adaptation.method != "none":
            yield Problem("only a target has an adaptation", "Remove it.", key=(*key, "adaptation"))
        if cohort.outcome and len(spec.outcomes) > 1:
            yield Problem("several findings cannot share one coding", "Use `columns` instead.", key=(*key, "outcome"))
        if cohort.published and (cohort.file or cohort.role == "target"):
            yield Problem("only a source without a `file` has published figures", "Remove one of them.", key=key)
        for place, figure in enumerate(cohort.published.figures if cohort.published else ()):
            at = (*key, "published", "figures", place)
            yield from unknown(figure.metric, METRICS, "metric", (*at, "metric"))
            yield from unknown(figure.model or "" if len(models) > 1 else figure.model, models, "model", at)
            yield from unknown(figure.outcome or "" if len(endpoints) > 1 else None, endpoints, "outcome", at)
            values = [value for value in (figure.lower, figure.estimate, figure.upper) if value is not None]
            if figure.metric in METRICS:
                low, high = METRICS[figure.metric].range
                if len(values) == 2 or sorted([low, *values, high]) != [low, *values, high]:
                    message = f"lower, estimate and upper must rise, from {low:g} to {high:g} at most"
                    yield Problem(message, "Give both limits or none, and write 85% as 0.85.", key=at)


def _subgroups(spec: Spec) -> Iterator[Problem]:
    yield from _repeated((subgroup.variable for subgroup in spec.subgroups), "subgroups")
    for position, subgroup in enumerate(spec.subgroups):
        earlier = [other.variable for other in spec.subgroups[:position] if not other.groups]
        for name in subgroup.intersection:
            yield from unknown(name, earlier, "earlier subgroup by column", ("subgroups", position, "intersection"))
    shown: dict[SpecPath, str | None] = {("subgroups", i): group.column for i, group in enumerate(spec.subgroups)}
    shown |= {("features", position): column for position, column in enumerate(spec.features)}
    for key, column in shown.items():
        if column and column.casefold() in id_columns(spec):
            yield Problem(f"{column!r} holds ids, which no report may show", "Remove it.", key=key)
    for position, loss in enumerate(spec.losses):
        yield from unknown(loss.model, [model.name for model in spec.models], "model", ("losses", position, "model"))
        if loss.column in METRICS:
            remedy = "Give it another name here, and map that name under each cohort's `columns`."
            yield Problem(f"{loss.column!r} is the name of a built-in metric", remedy, key=("losses", position))


def _claim(spec: Spec, claim: Claim, key: SpecPath) -> Iterator[Problem]:
    described = "prevalence" if spec.models else "psi"
    metrics = [name for name, metric in METRICS.items() if metric.topic != "description" or name == described]
    if problems := list(unknown(claim.metric, [*metrics, *(loss.column for loss in spec.losses)], "metric", key)):
        yield from problems
        return
    low, high = spec.metric(claim.metric).range
    low, high = (low - high, high - low) if claim.minus else (low, high)
    if any(goal is not None and not low <= goal <= high for goal in (claim.at_least, claim.at_most)):
        yield Problem(f"the goal must lie from {low:g} to {high:g}", "Write 85% as 0.85.", key=key)
    if spec.metric(claim.metric).topic == "phenotypes" or not spec.models:
        if not spec.generalizability:
            yield Problem("there is no phenotype study to claim this of", "Add `generalizability`.", key=key)
        return
    models = [model.name for model in spec.models]
    variables = [*(group.variable for group in spec.subgroups), *filter(None, [spec.columns.site])]
    yield from unknown(claim.cohort, [cohort.name for cohort in spec.targets], "target", (*key, "cohort"))
    yield from unknown(claim.model, models, "model", (*key, "model"))
    yield from unknown(claim.outcome, [e.key for e in spec.endpoints], "finding or horizon", (*key, "outcome"))
    yield from unknown(claim.variable, variables, "subgroup or site column", (*key, "variable"))
    yield from unknown(claim.of_class, spec.endpoints[0].outcome.classes, "class", (*key, "of_class"))
    if claim.minus:
        yield from unknown(claim.minus.model, [name for name in models if name != claim.model], "other model", key)
        yield from unknown(claim.minus.cohort, [spec.source.name] if spec.source else [], "source", key)
    if claim.variable and claim.minus and claim.minus.level not in (None, spec.reference_level(claim.variable)):
        remedy = f"Subtract {spec.reference_level(claim.variable)!r}, or change the subgroup's `reference`."
        yield Problem("a variable has one reference level", remedy, key=(*key, "minus"))
    if claim.variable and (claim.perturbation or claim.adapted or (claim.minus and claim.minus.cohort)):
        yield Problem("this kind of claim holds for a whole cohort", "Remove `variable`.", key=key)
    if claim.prevalence is not None and claim.prevalence not in spec.statistics.prevalences:
        yield Problem("this prevalence is not declared", "Add it to `statistics.prevalences`.", key=key)
