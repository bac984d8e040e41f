"""What a phenotype study offers to page one and the manuscript."""

from reportgen.report.blocks import Paragraph, See
from reportgen.results import Results

from .. import phenotypes
from ..topic import ANALYSIS, Highlights, MainItem, Point

_HEADING = "Phenotypes"
_MOST_METHODS = 3


def highlights(results: Results) -> Highlights:
    if not results.phenotypes:
        return Highlights()
    methods = [block.text for block in phenotypes.methods(results) if isinstance(block, Paragraph)]
    paragraphs = [block.text for block in phenotypes.results_paragraphs(results) if isinstance(block, Paragraph)]
    first = 6 if results.spec.models else 1
    return Highlights(
        aim=phenotypes.aim(results),
        conclusion=phenotypes.conclusion(results),
        scope=tuple(phenotypes.scope(results)),
        findings=tuple(phenotypes.findings(results)),
        design=(phenotypes.design(results),),
        methods=(
            *(Point(ANALYSIS, text, 1 if position < 1 else 2) for position, text in enumerate(methods[:_MOST_METHODS])),
            Point(ANALYSIS, ("Further details are available", See(otherwise="methods:phenotypes"), "."), 1),
        ),
        results=tuple(Point(_HEADING, text, 1 if position < 2 else 2) for position, text in enumerate(paragraphs)),
        items=tuple(MainItem(_HEADING, id, rank) for rank, id in enumerate(phenotypes.MAIN_ITEMS, first)),
    )
