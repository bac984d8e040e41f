"""Whether the conclusions stand when the analysis is varied."""

from reportgen.report.blocks import Block, Facts, Paragraph, Section, See, Strong, Text
from reportgen.report.goal_words import goal_phrase, result_against_goal
from reportgen.report.prose import joined, run_on, spelt
from reportgen.report.verdict_words import word_verdict
from reportgen.results import Results

from ..topic import ANALYSIS, Highlights, MainItem, Point
from .changes import change_text
from .comparing import Line, Standing, comparisons, title_of
from .display import FOREST, TABLE, forest, table

VARIATIONS = "Variations of the primary analysis"
"""The title where something else is a sensitivity analysis too."""
_HEADING = "Sensitivity analyses"
_MOST_SPELT_OUT = 3


def sections(results: Results) -> list[Section]:
    if not results.sensitivity:
        return []
    spec = results.spec
    changes = tuple(
        (title_of(results, variation), change_text(spec, analysis))
        for variation, analysis in zip(results.sensitivity, spec.sensitivity_analyses, strict=True)
    )
    caution = "These analyses reuse the same patients, so they are no further evidence, and decide no goal."
    amended = "They vary the analysis as it was amended after the plan." if results.as_planned else ""
    is_imputed = spec.imputation or spec.columns.imputation
    title = VARIATIONS if is_imputed else _HEADING
    blocks: list[Block] = [Paragraph(run_on([*_summary(results), caution, amended])), Facts(changes), table(results)]
    return [Section("sensitivity", title, (*blocks, *filter(None, [forest(results)])))]


def methods(results: Results) -> list[Block]:
    if not results.sensitivity:
        return []
    text = "Each sensitivity analysis repeated the primary analysis with the stated change and no other."
    if results.claims:
        text += (
            " Each goal that had been tested was judged again at the confidence level that had decided it, with the"
            " same allowances for missing data. No share of the error rate was spent on this."
        )
    return [Paragraph(text)]


def highlights(results: Results) -> Highlights:
    if not results.sensitivity:
        return Highlights()
    names = joined(f"“{title_of(results, each)}”" for each in results.sensitivity)
    design = f"Sensitivity analyses ({names}) repeated the primary analysis with a change each; they tested no further"
    summary, overturned = _summary(results), [line for line in _changed(results) if line.overturns]
    see: Text = (summary[-1].removesuffix("."), See(otherwise=TABLE), ".")
    findings: tuple[Text, ...] = ()
    if overturned:
        opening = Strong("A conclusion did not stand in every sensitivity analysis.")
        text = _sentence(overturned[0]) + (f" {_more(len(overturned) - 1)}" if overturned[1:] else "")
        findings = ((opening, f" {text.removesuffix('.')}", See(otherwise=TABLE), "."),)
    return Highlights(
        findings=findings,
        methods=(Point(ANALYSIS, f"{design} hypothesis.", 2),),
        results=(Point(_HEADING, run_on([*summary[:-1], see]), 1),),
        items=(MainItem(_HEADING, FOREST, 6),),
    )


def _changed(results: Results) -> list[Line]:
    """The gravest first."""
    lines = (line for own in comparisons(results) for line in own if line.standing is not Standing.SAME)
    return sorted(lines, key=lambda line: (not line.overturns, not line.before[0].confirmatory, line.standing))


def _summary(results: Results) -> list[str]:
    count = len(results.sensitivity)
    analyses = {1: "the sensitivity analysis", 2: "both sensitivity analyses"}.get(
        count, f"all {spelt(count)} sensitivity analyses"
    )
    if not any(comparisons(results)):
        return [f"The main estimates were repeated in {analyses}."]
    if not (changed := _changed(results)):
        return [f"Every verdict that was examined stayed the same in {analyses}."]
    sentences = list(map(_sentence, changed[:_MOST_SPELT_OUT]))
    if rest := len(changed[_MOST_SPELT_OUT:]):
        return [*sentences, _more(rest)]
    examined = sum(len(lines) - 1 for lines in comparisons(results))
    return [*sentences, "No other verdict changed."] if examined > len(changed) else sentences


def _more(changes: int) -> str:
    return f"There {'was' if changes == 1 else 'were'} {spelt(changes)} more such change{'s' if changes > 1 else ''}."


def _sentence(line: Line) -> str:
    spec, verdict = line.results.spec, line.deciding
    before, now = (word_verdict(spec, each).badge.text.lower() for each in (line.before, line.verdicts))
    figure = "" if verdict.estimate is None else f": {result_against_goal(line.results, verdict)}"
    return f"In “{line.name}”, the verdict on {goal_phrase(spec, verdict)} went from {before} to {now}{figure}."
