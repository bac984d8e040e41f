"""The model: what it is for, what was frozen, and whether it was adapted."""

from reportgen.report.blocks import Block, Facts, Paragraph, Section, Strong, Table, Text
from reportgen.report.numbers import percent
from reportgen.report.prose import joined, named
from reportgen.report.statement_words import NOT_STATED, stated, statements
from reportgen.report.view import endpoint_label
from reportgen.results import Results
from reportgen.spec import CohortSpec, Model, Spec
from reportgen.spec.statements import Component, Frozen, IntendedUse
from reportgen.spec.threshold_rule import ThresholdRule

from . import equation

_OUTPUTS = {
    "probability": "a probability",
    "score": "a score that ranks cases but is not a probability",
    "label": "a label",
    "value": "a predicted measurement",
}
_RULES = {
    "max": "the highest of the outputs recorded for it",
    "mean": "the mean of the outputs recorded for it",
    "any": "positive if any of the outputs recorded for it is",
    "majority": "positive if more than half of the outputs recorded for it are",
}
_ADAPTATIONS = {
    "none": "None; the frozen model is used as it is.",
    "intercept": "The intercept is updated.",
    "recalibration": "The intercept and slope are refitted.",
    "threshold": "A new threshold is set.",
    "external": "The model is revised elsewhere.",
}


def sections(results: Results) -> list[Section]:
    return of_spec(results.spec)


def of_spec(spec: Spec) -> list[Section]:
    if not spec.models:
        return []
    outcomes = joined(map(endpoint_label, spec.endpoints), most=8)
    outputs: dict[str, list[str]] = {}
    for model in spec.models:
        outputs.setdefault(output_text(spec, model), []).append(_name(model))
    blocks: list[Block] = [
        Paragraph(f"The outcome is {outcomes}."),
        *(Paragraph((Strong(f"{joined(names)}. "), text)) for text, names in outputs.items()),
        Section("intended_use", "Intended use", _intended_use(spec)),
        Section("frozen", "Frozen components", _frozen(spec)),
    ]
    if equations := [block for model in spec.models if model.equation for block in equation.blocks(model, spec)]:
        blocks.append(Section("equation", "Equation", tuple(equations)))
    adaptations = Facts(tuple((cohort.name, _adaptation(cohort)) for cohort in spec.targets))
    blocks.append(Section("declared_adaptation", "Adaptation", (adaptations,)))
    return [Section("model", "The models" if len(spec.models) > 1 else "The model", tuple(blocks))]


def operating_rule(model: Model, threshold: float) -> str:
    side = "above" if model.direction == "higher" else "below"
    return f"{'at or ' if model.at_threshold == 'positive' else ''}{side} {threshold:.10g}"


def derivation(rule: ThresholdRule) -> str:
    aim = "the one with the largest sum of sensitivity and specificity (Youden’s index)"
    if rule.sensitivity:
        aim = f"the most specific one with a sensitivity of at least {percent(rule.sensitivity)}"
    if rule.specificity:
        aim = f"the most sensitive one with a specificity of at least {percent(rule.specificity)}"
    return f"{aim} in the development cohort"


def _name(model: Model) -> str:
    return named(model.name) + (f" (version {model.version})" if model.version else "")


def output_text(spec: Spec, model: Model) -> str:
    if spec.detection:
        counting = (
            "No threshold was declared."
            if model.threshold is None
            else f"A mark counts {operating_rule(model, model.threshold)}."
        )
        return (
            f"The output is a set of marks, each with a score. A {model.direction} score is more suspicious. {counting}"
        )
    sentences = [f"The output is {_OUTPUTS[model.kind]}."]
    if model.kind == "probability" and (classes := spec.endpoints[0].outcome.classes):
        sentences = [
            f"The output is a probability for each of {joined(classes, most=12)}; the most probable is the call."
        ]
    if model.kind == "score":
        sentences.append(f"A {model.direction} score means that the outcome is more likely.")
    rules = [f"{operating_rule(model, cut)} for {name}" for name, cut in model.threshold_by_outcome.items()]
    if model.threshold is not None:
        rules.append(operating_rule(model, model.threshold) + (" otherwise" if rules else ""))
    if rules:
        sentences.append(f"A result is positive {joined(rules)}.")
    elif model.kind in ("probability", "score") and spec.endpoints[0].outcome.positive and not model.threshold_rule:
        sentences.append("No threshold was declared.")
    if model.threshold_rule:
        sentences.append(f"The threshold is {derivation(model.threshold_rule)}, and frozen there.")
        sentences.append("Figures at that threshold are therefore optimistic in the development cohort.")
    if model.risk_threshold:
        sentences.append(f"Its net benefit is taken at a threshold risk of {percent(model.risk_threshold)}.")
    if spec.aggregate:
        sentences.append(f"A case's result is {_RULES[model.aggregation or spec.aggregate.rule]}.")
    return " ".join(sentences)


def _by_statement(spec: Spec, name: str) -> dict[object, str]:
    """Models that share a statement share its place on the page."""
    owners: dict[object, list[str]] = {}
    for model in spec.models:
        owners.setdefault(getattr(model, name), []).append(model.name)
    return {part: joined(map(named, names), most=4) for part, names in owners.items()}


def _intended_use(spec: Spec) -> tuple[Block, ...]:
    uses, blocks = _by_statement(spec, "intended_use"), list[Block]()
    for use, names in uses.items():
        if not isinstance(use, IntendedUse):
            blocks.append(Paragraph(f"The intended use of {names} was not stated."))
            continue
        if len(uses) > 1:
            blocks.append(Paragraph(f"For {names}:"))
        blocks.append(Facts(tuple((title, stated(value)) for title, value in statements(IntendedUse, use))))
    return tuple(blocks)


def _frozen(spec: Spec) -> tuple[Block, ...]:
    blocks: list[Block] = []
    for position, (frozen, names) in enumerate(_by_statement(spec, "frozen").items(), 1):
        if not isinstance(frozen, Frozen):
            blocks.append(Paragraph(f"The frozen components of {names} were not stated."))
            continue
        rows = tuple((title, *_component(value)) for title, value in statements(Frozen, frozen))
        caption = f"The components of {names} that the authors declare were fixed before the validation."
        blocks.append(
            Table(f"frozen/{position}", caption, ("Component", "What it is", "Version or file"), rows, prose=True)
        )
    return tuple(blocks)


def _component(component: object) -> tuple[Text, Text]:
    if not isinstance(component, Component):
        return NOT_STATED, NOT_STATED
    return component.description, ", ".join(filter(None, [component.version, component.file])) or NOT_STATED


def _adaptation(cohort: CohortSpec) -> Text:
    if not (adaptation := cohort.adaptation):
        return NOT_STATED
    sentences = [_ADAPTATIONS[adaptation.method], adaptation.description and adaptation.description.rstrip(".") + "."]
    if folds := adaptation.cross_validated_in:
        sentences.append(
            f"That update uses the whole cohort, and is reported apart, with {folds}-fold cross-validation."
        )
    elif adaptation.method != "none":
        sentences.append("That is a separate procedure, reported after the frozen model and on other patients.")
    return " ".join(filter(None, sentences))
