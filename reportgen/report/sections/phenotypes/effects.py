"""Whether the phenotypes relate to outcomes in the validation cohorts as they did at derivation."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from reportgen.catalogue.methods import Method
from reportgen.report.blocks import Block, Figure, Heading, Paragraph, Table
from reportgen.report.charts import Axis, Panel, Plot, Series
from reportgen.report.numbers import NOT_APPLICABLE, SPARSE_NOTE, capitalised, p_value
from reportgen.report.prose import counted, joined
from reportgen.report.tabulating import TableRow
from reportgen.results import Estimate
from reportgen.results.phenotypes import DERIVATION, Split
from reportgen.spec.phenotypes import PhenotypeOutcome

from .view import StudyView, class_name

_MOST_ROWS = 12
_MOST_PANELS = 6
_MOST_SUMMARIES = 14
_SUMMARIES = {
    "effect_pearson": "Pearson r", "effect_spearman": "Spearman ρ", "effect_ccc": "Lin’s CCC",
    "sign_agreement": "Same sign",
}  # fmt: skip


@dataclass(frozen=True)
class Comparison:
    split: Split
    outcome: PhenotypeOutcome
    before: Estimate
    after: Estimate
    difference: Estimate

    @property
    def reversed(self) -> bool:
        """Whether both intervals exclude 1, on opposite sides."""
        above, below = ((row.lower or 0) > 1 for row in self._sides), ((row.upper or 1) < 1 for row in self._sides)
        return any(above) and any(below)

    @property
    def _sides(self) -> tuple[Estimate, Estimate]:
        return self.before, self.after


def comparisons(view: StudyView) -> list[Comparison]:
    """Those that could be tested, from the smallest adjusted p-value up."""
    found = []
    for split in view.alike(view.study.splits):
        for outcome in view.plan.outcomes:
            for row in view.select(split, metric="log_effect_difference", variable=outcome.label, term=""):
                key = {"variable": outcome.label, "level": row.level}
                before, after = (view.one(split, outcome.metric, term=term, **key) for term in (DERIVATION, ""))
                tested = row.p_adjusted is not None and view.describes(row.level)
                if tested and before and before.estimate and after and after.estimate:
                    found.append(Comparison(split, outcome, before, after, row))
    return sorted(found, key=lambda each: each.difference.p_adjusted or 0)


def _differing(view: StudyView, found: list[Comparison]) -> list[Comparison]:
    return [each for each in found if (each.difference.p_adjusted or 0) < view.tests.outcome_concordance.alpha]


def tally_text(view: StudyView) -> str:
    return _tally(view, comparisons(view)) + view.unlike_note


def _tally(view: StudyView, found: list[Comparison]) -> str:
    if not found:
        return "No ratio could be compared between derivation and validation."
    kinds = joined(sorted((f"{view.numbers.label(each.outcome.metric)}s" for each in found), reverse=True))
    differing, tested = _differing(view, found), counted(len(found), kinds)
    if not differing:
        return f"Of {tested} compared, none differed significantly from derivation, which does not show them equal."
    text = f"Of {tested} compared, {len(differing)} differed from derivation."
    if (families := len({(each.split.label, each.outcome.label) for each in found})) > 1:
        by_chance = view.tests.outcome_concordance.alpha * families
        text += f" Of the {families} pairs of cohort and outcome, chance alone would flag about {by_chance:.1f}."
    return text


def effects_text(view: StudyView, most: int) -> str:
    def named(chosen: list[Comparison]) -> str:
        return joined(
            (
                f"phenotype {c.after.level} with {view.label(c.outcome.label)} in {view.in_sentence(c.split)}"
                for c in chosen
            ),
            most,
        )

    text, differing = tally_text(view), _differing(view, comparisons(view))
    if turned := [each for each in differing if each.reversed]:
        text += f" Reversed: {named(turned)}."
    if changed := [each for each in differing if not each.reversed]:
        text += f" Changed, but not shown to be reversed: {named(changed)}."
    return text


def blocks(view: StudyView) -> Iterator[Block]:
    if not (view.plan.outcomes and view.tests.outcome_concordance.enabled):
        return
    found = comparisons(view)
    yield Paragraph(effects_text(view, 3))
    if found:
        yield _scatter(view, found)
        yield _differences(
            view, found if len(found) <= _MOST_ROWS else _differing(view, found) or found[:5], len(found)
        )
        yield from _summaries(view)


def _scatter(view: StudyView, found: list[Comparison]) -> Figure:
    shown = {split.label for split in view.charted}
    panels = []
    for outcome in view.plan.outcomes:
        own = [each for each in found if each.outcome == outcome and each.split.label in shown]
        if not own:
            continue
        values = [row.estimate or 1.0 for each in own for row in (each.before, each.after)]
        span = min(1.0, *values) / 1.25, max(1.0, *values) * 1.25
        series = [Series("", "guide", span, span)]
        for level in sorted({each.after.level for each in own}, key=int):
            points = [each for each in own if each.after.level == level]
            x, y = tuple(c.before.estimate or 1.0 for c in points), tuple(c.after.estimate for c in points)
            labels = tuple(f"{view.name(c.split)}: {view.numbers.text(c.after)}" for c in points)
            series.append(Series(class_name(level), "points", x, y, labels=labels))
        ratio = capitalised(view.numbers.label(outcome.metric))
        across, up = (Axis(f"{ratio} at {side}", span, log=True) for side in ("derivation", "validation"))
        panels.append(Panel(capitalised(view.label(outcome.label)), tuple(series), across, up))
    caption = (
        f"Each phenotype’s ratio against phenotype {view.plan.reference_class} on the two sides of a split, with one "
        "point for each cohort. Points on the diagonal agree; small cohorts scatter widely by chance."
    )
    return Figure("phenotypes/concordance", caption, Plot(tuple(panels[:_MOST_PANELS])))


def _differences(view: StudyView, chosen: list[Comparison], total: int) -> Table:
    numbers, splits = view.numbers, view.study.splits
    chosen = sorted(chosen[:_MOST_ROWS], key=lambda each: (splits.index(each.split), int(each.after.level)))
    rows: list[TableRow] = []
    for outcome in view.plan.outcomes:
        if own := [each for each in chosen if each.outcome == outcome]:
            rows.append(Heading(f"{capitalised(view.label(outcome.label))}: {numbers.label(outcome.metric)}s"))
            for each in own:
                cells = numbers.cell(each.before), numbers.cell(each.after), p_value(each.difference.p_adjusted)
                rows.append((view.name(each.split), each.after.level, *cells))
    which = (
        f" Shown: {len(chosen)} of {total}, by strength of evidence for a difference." if len(chosen) < total else ""
    )
    notes = [f"In parentheses, {numbers.interval_name}. Wald tests, with the Benjamini–Hochberg adjustment."]
    sparse = [row for c in chosen for row in (c.before, c.after) if row.sparse and not c.split.seen_by]
    if sparse:
        notes.append(sparse_note(sparse))
    caption = f"Ratios against phenotype {view.plan.reference_class} at derivation and at validation.{which}"
    header = ("Cohort", "Phenotype", "Derivation", "Validation", "Adjusted p")
    return Table("phenotypes/differences", caption, header, tuple(rows), labels=2, notes=tuple(notes))


def sparse_note(ratios: Iterable[Estimate]) -> str:
    penalised = any(row.method and row.method.includes(Method("firth")) for row in ratios)
    return SPARSE_NOTE + (" Where a class has no events, or only events, the ratio has Firth’s penalty." * penalised)


def _summaries(view: StudyView) -> Iterator[Table]:
    def text(row: Estimate | None) -> str:
        return view.numbers.text(row) if row and row.estimate is not None else NOT_APPLICABLE

    found = {
        (outcome.label, split.label): [view.one(split, metric, variable=outcome.label) for metric in _SUMMARIES]
        for outcome in view.plan.outcomes
        for split in view.alike(view.study.splits)
    }
    sizes = {key: rows[2].n or 0 for key, rows in found.items() if rows[2] and rows[2].estimate is not None}
    chosen = set(sorted(sizes, key=lambda key: -sizes[key])[:_MOST_SUMMARIES])
    rows: list[TableRow] = []
    for outcome in view.plan.outcomes:
        if splits := [split for split in view.study.splits if (outcome.label, split.label) in chosen]:
            rows.append(Heading(capitalised(view.label(outcome.label))))
            rows += [(view.name(split), *map(text, found[outcome.label, split.label])) for split in splits]
    if rows:
        note = (
            "Each figure rests on one point for each class besides the reference, so it describes and does not test. "
            "CCC: concordance correlation. Signs count where both log ratios pass "
            f"{view.tests.outcome_concordance.effect_floor:g}."
        )
        some = " The largest cohorts are shown." if len(chosen) < len(sizes) else ""
        caption = f"Agreement of the phenotypes’ log ratios between derivation and validation.{some}"
        yield Table(
            "phenotypes/effect-agreement", caption, ("Cohort", *_SUMMARIES.values()), tuple(rows), notes=(note,)
        )
