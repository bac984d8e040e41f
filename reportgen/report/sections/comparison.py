"""Differences between models, and between each target and the source."""

from collections.abc import Callable

from reportgen.results import Estimate

from ..blocks import Block, Heading, Paragraph, Section, Table
from ..numbers import capitalised
from ..prose import named
from ..tabulating import TableRow, estimate_notes
from ..view import View

_NOT_EQUIVALENCE = (
    "An interval that includes zero does not show that the two are alike; that takes a claim with a margin."
)


def sections(view: View) -> list[Section]:
    blocks: list[Block] = []
    if rows := view.select(analysis="comparison", variable=""):
        caption = f"Paired differences between models{view.about()}, on the cases for which both gave a result."
        blocks.append(_table(view, "model-differences", caption, rows, lambda row: f"{row.model} minus {row.versus}"))
    if rows := view.select(analysis="transfer"):
        caption = f"Each target minus the source, {named(rows[0].versus)}{view.about()}."
        blocks.append(_table(view, "transfer", caption, rows, lambda row: row.model * (len(view.models) > 1)))
    return (
        [
            Section(
                view.id("comparison"), "Comparisons between models and cohorts", (Paragraph(_NOT_EQUIVALENCE), *blocks)
            )
        ]
        if blocks
        else []
    )


def _table(view: View, id: str, caption: str, rows: list[Estimate], heading: Callable[[Estimate], str]) -> Table:
    side_by_side = len({row.cohort for row in rows}) == 1 and 1 < len({heading(row) for row in rows}) <= 3
    places = [("", f"{heading(row)}, {row.cohort}") if side_by_side else (heading(row), row.cohort) for row in rows]
    columns = list(dict.fromkeys(column for _, column in places))
    lines: dict[str, dict[str, dict[str, Estimate]]] = {}
    for (title, column), row in zip(places, rows, strict=True):
        lines.setdefault(title, {}).setdefault(row.metric, {})[column] = row
    body: list[TableRow] = []
    for title, metrics in lines.items():
        body += [Heading(title)] * bool(title)
        for metric, by_column in metrics.items():
            cells = (view.numbers.cell(by_column.get(column), counts=False) for column in columns)
            body.append((capitalised(view.numbers.label(metric)), *cells))
    return Table(view.id(id), caption, ("Metric", *columns), tuple(body), notes=estimate_notes(view, rows))


def methods(view: View) -> list[Block]:
    source = view.spec.source
    if not (source and source.published and view.select(analysis="transfer")):
        return []
    return [
        Paragraph("Differences from the source use its published 95% intervals, and treat the cohorts as independent.")
    ]
