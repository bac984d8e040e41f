"""The differences between groups, under the names of the criteria of fairness."""

from collections.abc import Iterator

from reportgen import catalogue
from reportgen.results import MISSING_LEVEL, MIXED_LEVEL, Estimate, Results, Variable
from reportgen.results.terms import REST
from reportgen.spec.fairness import CRITERIA, Criterion, claim_names, variables

from ..blocks import Block, Cell, Heading, Paragraph, Section, See, Strong, Table
from ..claim_words import goal_text, level_label, variable_phrase
from ..numbers import NOT_APPLICABLE, keys_of
from ..prose import joined
from ..tabulating import TableRow, abbreviations, estimate_notes
from ..verdict_words import word_verdict
from ..view import View
from .subgroups.view import GroupView
from .topic import GROUPS, Highlights, Point

_TITLES = {
    "sensitivity": "Equal opportunity: sensitivity",
    "specificity": "Equalised odds: also specificity",
    "ppv": "Predictive parity: PPV",
    "observed_expected": "Calibration: O/E ratio",
}


def sections(view: View) -> list[Section]:
    if not view.spec.fairness:
        return []
    models = dict.fromkeys([*view.main_models, *(each.model for each in view.results.claims if each.variable)])
    tables = [table for cohort in view.targets for model in models for table in _table(GroupView(view, cohort, model))]
    text = (
        "Equal opportunity asks for the same sensitivity in each group; equalised odds, for the same specificity too;"
        " predictive parity, for the same PPV; and calibration, for risks that are right on average in each. Where the"
        " outcome is more common in one group, an imperfect model cannot satisfy them all. An interval that includes"
        " zero does not show fairness; that takes a goal with a margin."
    )
    return [Section(view.id("fairness"), "Fairness", (Paragraph(text), *tables))] if tables else []


def _table(groups: GroupView) -> Iterator[Table]:
    view = groups.view
    criteria = [
        criterion
        for criterion in CRITERIA.values()
        if (whole := groups.one(catalogue.PERFORMANCE, metric=criterion.metrics[-1]))
        and (whole.estimate is not None or whole.suppressed)
    ]
    rows: list[TableRow] = []
    shown: list[Estimate | None] = []
    for variable in (each for each in groups.variables if each.name in variables(view.spec)):
        rows += _rows(groups, variable, criteria, shown)
    if criteria:
        metrics = [criterion.metrics[-1] for criterion in criteria]
        notes = ("Each difference stands above the group’s own value.", *abbreviations(metrics))
        yield Table(
            groups.id("fairness", "table"),
            f"Criteria of fairness{groups.about}.",
            ("Group", *(_TITLES[metric] for metric in metrics)),
            tuple(rows),
            notes=(*notes, *estimate_notes(view, shown)),
        )


def _rows(
    groups: GroupView, variable: Variable, criteria: list[Criterion], shown: list[Estimate | None]
) -> Iterator[TableRow]:
    numbers, name = groups.view.numbers, variable.name
    if name in groups.view.summary(groups.cohort).unrecorded:
        yield Heading(groups.heading(variable, "not recorded"))
        return
    differences = groups.select(analysis=catalogue.SUBGROUPS, variable=name, term="")
    baseline = differences[0].versus if differences else REST
    yield Heading(
        groups.heading(variable, f"against {'the other cases' if baseline == REST else level_label(baseline)}")
    )
    for level in (level for level in groups.levels(variable) if level not in (MISSING_LEVEL, MIXED_LEVEL)):
        cells = []
        for criterion in criteria:
            own = groups.one(catalogue.PERFORMANCE, name, level, metric=criterion.metrics[-1])
            change = groups.one(catalogue.SUBGROUPS, name, level, metric=criterion.metrics[-1], versus=baseline)
            if not criterion.compares or own is None or own.estimate is None:
                cells.append(numbers.cell(own))
            else:
                text = "Reference" if level == baseline else numbers.text(change)
                cells.append(Cell(text, numbers.counted(own), keys_of(change)))
            shown.append(change if criterion.compares else own)
        yield level_label(level), *cells
    verdicts = [_verdict(groups, name, criterion) for criterion in criteria]
    if any(verdicts):
        yield Strong("Verdict"), *(cell or NOT_APPLICABLE for cell in verdicts)


def _verdict(groups: GroupView, variable: str, criterion: Criterion) -> Cell | None:
    spec, place = groups.view.spec, (groups.cohort, groups.model, groups.view.endpoint.name)
    names = claim_names(spec, variable, criterion)
    own = [
        verdict
        for verdict in groups.view.results.claims
        if spec.claims[verdict.claim].name in names and (verdict.cohort, verdict.model, verdict.outcome) == place
    ]
    if not own:
        return None
    words = word_verdict(spec, own)
    return Cell(words.badge, f"Goal: {goal_text(spec, spec.claims[own[0].claim])} {words.terms}".strip())


def methods(view: View) -> list[Block]:
    if not view.spec.fairness:
        return []
    text = (
        "The criteria of fairness are differences between groups at the frozen threshold, and each group’s O/E ratio."
    )
    if view.spec.fairness.margins:
        text += (
            " A criterion with a margin was met only if every group’s whole interval lay within it; equalised odds,"
            " only if that held for both sensitivity and specificity."
        )
    return [Paragraph(text)]


def highlights(results: Results) -> Highlights:
    spec = results.spec
    if not spec.fairness:
        return Highlights()
    found = []
    for variable in variables(spec):
        for criterion in CRITERIA.values():
            names = claim_names(spec, variable, criterion)
            if own := [verdict for verdict in results.claims if spec.claims[verdict.claim].name in names]:
                title = criterion.title.lower().removesuffix(" by group")
                found.append(f"{title} by {variable_phrase(spec, variable)} was {word_verdict(spec, own).phrase}")
    labels = joined(variable_phrase(spec, variable) for variable in variables(spec))
    text = (
        f"Of the goals of fairness, {joined(found, most=6)}" if found else f"Criteria of fairness are given by {labels}"
    )
    return Highlights(results=(Point(GROUPS, (text, See(otherwise="fairness"), "."), 2),))
