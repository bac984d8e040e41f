"""A controlled document for a submission: what was required, what was found, and who signs for it."""

from collections.abc import Sequence
from dataclasses import replace

from reportgen.results import Results

from ..blocks import Block, Paragraph, Section, Table
from ..sections import summary
from ..sections.populations import populations
from ..sections.sensitivity import VARIATIONS
from ..testing_words import hypotheses_table, tested_text
from . import chapters
from .chapters import Arrangement
from .control import document_control
from .endpoint_tables import endpoint_analyses
from .methods import statistical_methods
from .model_card import model_cards
from .parts import Parts
from .tree import taken, without

_NO_CRITERIA = "No performance goal was set, so this report tests no hypothesis and passes no verdict."
_NO_PLAN = (
    "The analysis was not run against a locked plan. This report therefore cannot show that its goals, "
    "thresholds and subgroups were fixed before the data were seen."
)
_NO_SIZE = "No planned sample size was recorded, so the size achieved cannot be compared with one."
_MISSING_DATA = ("assessability", "unverified")
"""A regulator reads what the missing results could change as sensitivity analyses."""


def arrange(parts: Parts) -> Arrangement:
    results = parts.results
    population = [name for name in chapters.names_in("participants") if name not in _MISSING_DATA]
    sensitivity = [*_MISSING_DATA, *chapters.names_in("sensitivity")]
    evidence = chapters.evidence(
        parts, ("detection", "lesion_groups", "operating_point", "sites"), without=[*population, *sensitivity]
    )
    deviations = _deviations(parts)
    sizes, counts = taken(deviations, "deviations/sizes"), taken(evidence, "two-by-two")
    two_by_two = [Section("counts", "The 2×2 table, with invalid results", tuple(counts))] if counts else []
    body = [
        *chapters.introduction(parts),
        *(replace(section, title="Intended use and the frozen model") for section in parts.sections("model")),
        *_titled("design", "Study design", [*parts.sections("settings"), *chapters.conduct(parts)]),
        Section("chapter:hypotheses", "Hypotheses", tuple(_hypotheses(results.leading))),
        Section("chapter:size", "Planned and achieved sample size", tuple(sizes) or (Paragraph(_NO_SIZE),)),
        *without(deviations, {block.id for block in sizes}),
        *_titled("populations", "Analysis populations", [*populations(results), *parts.sections(*population)]),
        *two_by_two,
        *endpoint_analyses(results),
        *_titled("sensitivity", "Sensitivity analyses", parts.sections(*sensitivity)),
        *without(evidence, {block.id for block in counts}),
        *parts.sections("coverage"),
        *chapters.observations(parts),
        *parts.sections("limits"),
        *chapters.discussion(parts),
        *chapters.declarations(parts),
        chapters.REFERENCES,
    ]
    conclusion = replace(summary.section(results, parts.highlights, calibration=False), title="Conclusion")
    front = [conclusion, replace(document_control(results), own_page=True)]
    appendix = [*chapters.statistics(statistical_methods(parts)), *model_cards(parts), *parts.sections("provenance")]
    return Arrangement("Performance validation report", front, body, appendix)


def _titled(id: str, title: str, blocks: Sequence[Section | Table]) -> list[Section]:
    """A regulator looks for these titles, so they stay even over a lone section."""
    if len(blocks) == 1 and isinstance(blocks[0], Section):
        return [replace(blocks[0], title=title)]
    parts = (
        replace(each, title=VARIATIONS) if isinstance(each, Section) and each.id == "sensitivity" else each
        for each in blocks
    )
    return [Section(f"chapter:{id}", title, tuple(parts))] if blocks else []


def _hypotheses(results: Results) -> list[Block]:
    """A regulator looks for this chapter, so its absence is said and not left to be noticed."""
    if not results.spec.claims:
        return [Paragraph(_NO_CRITERIA)]
    rule = "H₀ is rejected, and the goal met, if the whole confidence interval satisfies the goal."
    table = hypotheses_table(results.spec, results.claims)
    return [Paragraph(f"{rule} {tested_text(results)}"), *filter(None, [table])]


def _deviations(parts: Parts) -> list[Section]:
    if parts.results.plan:
        return chapters.deviations(parts)
    return [Section("without:deviations", "Deviations from the plan", (Paragraph(_NO_PLAN), *parts.text("deviations")))]
