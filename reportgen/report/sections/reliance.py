"""Whether the model relies on the intended evidence, and whether that evidence can be assessed."""

from collections.abc import Iterator

from reportgen import catalogue
from reportgen.results import Variable
from reportgen.spec.robustness import Reliance

from ..blocks import Block, Heading, Paragraph, Section, Table
from ..claim_words import level_label, variable_label
from ..daggers import sparse_notes
from ..numbers import capitalised
from ..side_by_side import by_place, paired_table
from ..tabulating import TableRow
from ..view import View

_HEADERS = {
    "evidence_assessable": "Finding assessable",
    "saliency_on_finding": "Saliency on the finding",
    "removal_drop": "Score drop, finding removed",
    "reliance_gap": "Drop beyond the control's",
}
_MOST_LEVELS = 12


def sections(view: View) -> list[Section]:
    rows, reliance = view.select(analysis=catalogue.RELIANCE), view.spec.reliance
    if not rows or not reliance:
        return []
    model, cohorts = rows[0].model, list(dict.fromkeys(row.cohort for row in rows))
    blocks: list[Block] = [Paragraph(_introduction(view, reliance, cohorts)), _settings(view, reliance, model, cohorts)]
    compared = by_place(row for row in rows if row.term and row.cohort in view.targets)
    if groups := {_group_name(view, *place): found for place, found in compared.items()}:
        caption = (
            f"Performance{view.about('', model)} where the finding is and is not assessable; "
            "not assessable minus assessable."
        )
        columns = {"assessable": "Assessable", "not_assessable": "Not assessable"}
        blocks += [
            paired_table(view, view.id("reliance", "assessability"), caption, columns, groups),
            Paragraph(
                "Lower performance where the finding cannot be assessed points to acquisition and intended use, and "
                "not necessarily to a shortcut. Good performance there suggests that the model uses something else."
            ),
        ]
    return [Section(view.id("reliance"), "Evidence reliance", tuple(blocks))]


def _introduction(view: View, reliance: Reliance, cohorts: list[str]) -> str:
    sentences = [f"The intended evidence is {reliance.finding.rstrip('.')}." if reliance.finding else ""]
    if reliance.removed:
        sentences.append(
            "If the model relies on the finding, its score falls further when the finding is removed than when a "
            "control region is, and the drop beyond the control's is above zero."
        )
    else:
        sentences.append("The finding was never removed, so these results do not show that the score depends on it.")
    if reliance.saliency:
        sentences.append("Saliency shows where an explanation method points; alone, it does not establish reliance.")
    sentences += [f"Reliance was not assessed in {cohort}." for cohort in view.targets if cohort not in cohorts]
    return " ".join(filter(None, sentences))


def _group_name(view: View, cohort: str, model: str) -> str:
    unknown = view.one(analysis=catalogue.RELIANCE, cohort=cohort, model=model, metric="missing")
    if unknown is None or unknown.estimate == 0:
        return cohort
    return f"{cohort} (assessability unknown, and left out: {view.numbers.basis(unknown) or 'hidden'})"


def _settings(view: View, reliance: Reliance, model: str, cohorts: list[str]) -> Table:
    metrics = [metric for metric in reliance.metrics if metric in _HEADERS]
    rows: list[TableRow] = []
    shown = []
    for cohort in cohorts:
        rows.append(Heading(cohort))
        for name, variable, level in _levels(view, cohort):
            key = {
                "analysis": catalogue.RELIANCE,
                "cohort": cohort,
                "model": model,
                "variable": variable,
                "level": level,
            }
            found = [view.one(**key, metric=metric) for metric in metrics]
            if not variable or any(row and row.n != 0 for row in found):
                rows.append((name, *map(view.numbers.cell, found)))
                shown += found
    caption = f"Evidence reliance{view.about('', model)}, by setting, with {view.numbers.interval_name}s."
    notes = ("Results for every other group are in estimates.csv.",) if view.results.variables else ()
    header = ("Setting", *(_HEADERS[metric] for metric in metrics))
    return Table(view.id("reliance", "settings"), caption, header, tuple(rows), notes=(*notes, *sparse_notes(shown)))


def _levels(view: View, cohort: str) -> Iterator[tuple[str, str, str]]:
    yield f"All {view.unit}", "", ""
    for variable in view.results.variables if cohort in view.targets else ():
        if _is_setting(view, variable) and len(variable.levels) <= _MOST_LEVELS:
            label = capitalised(variable_label(view.spec, variable.name))
            for level in variable.levels:
                yield level if level.startswith(f"{label} ") else f"{label}: {level_label(level)}", variable.name, level


def _is_setting(view: View, variable: Variable) -> bool:
    spec = view.spec
    claimed = any(c.variable == variable.name and spec.metric(c.metric).topic == "reliance" for c in spec.claims)
    on_axis = any(g.column == variable.name and g.axis == "acquisition" for g in spec.subgroups)
    return claimed or on_axis or (variable.is_site and spec.report.detail == "all")


def methods(view: View) -> list[Block]:
    if not view.select(analysis=catalogue.RELIANCE):
        return []
    text = (
        "Reliance was summarised from per-case values that the authors supplied, over the cases that have them. "
        "The drop beyond the control's is the score with a control region removed minus the score with the finding "
        "removed, paired within each case."
    )
    frames = " A case's value is the mean over its rows, and it is assessable if any row is."
    return [Paragraph(text + frames if view.spec.aggregate else text)]
