"""Pieces of the tables that set two results for the same cases side by side."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from reportgen.catalogue.methods import EXACT
from reportgen.results import Estimate

from .blocks import Cell, Heading, Table, Text
from .daggers import sparse_notes
from .numbers import HIDDEN, NOT_APPLICABLE, Numbers, capitalised, count, keys_of
from .tabulating import TableRow, shared_basis
from .view import View
from .wording import worded

Row = tuple[Text | Cell, ...]
Place = tuple[str, str]
"""A cohort and a model."""


def by_place(rows: Iterable[Estimate]) -> dict[Place, list[Estimate]]:
    places: dict[Place, list[Estimate]] = {}
    for row in rows:
        places.setdefault((row.cohort, row.model), []).append(row)
    return places


def place_name(view: View, cohort: str, model: str) -> str:
    return f"{cohort}, {model}" if model and len(view.models) > 1 else cohort


def other_models_note(view: View) -> tuple[Text, ...]:
    return ("Results for the other models are in estimates.csv.",) if len(view.main_models) < len(view.models) else ()


def size_cell(row: Estimate | None) -> Cell:
    if row is None or row.n is None:
        return Cell(HIDDEN)
    return Cell(count(row.n) if row.events is None or not row.n else f"{count(row.n)} ({count(row.events)})")


def size_header(view: View) -> str:
    return capitalised(view.unit) + (" (events)" if view.endpoint.outcome.positive else "")


def change_cell(numbers: Numbers, change: Estimate | None, before: Estimate | None, after: Estimate | None) -> Cell:
    """A difference, above the two values that it lies between."""
    if change is None or change.estimate is None:
        return numbers.cell(change)
    return Cell(numbers.text(change), f"from {numbers.bare(before)} to {numbers.bare(after)}", keys_of(change))


def under_headings(groups: Mapping[str, Iterable[Row]]) -> tuple[TableRow, ...]:
    rows: list[TableRow] = []
    for heading, own in groups.items():
        rows += [Heading(heading), *own]
    return tuple(rows)


def paired_table(
    view: View, id: str, caption: str, columns: dict[str, str], groups: Mapping[str, Sequence[Estimate]]
) -> Table:
    """For each group of rows, every metric under the two terms in `columns`, and the second minus the first."""
    header = ("Metric", *columns.values(), "Difference")
    rows = under_headings({name: _pairs(view, columns, group) for name, group in groups.items()})
    shown = (row for group in groups.values() for row in group if row.versus or row.term in columns)
    caption = f"{caption} Each estimate has its {view.numbers.interval_name}."
    return Table(id, caption, header, rows, notes=sparse_notes(shown))


def _pairs(view: View, terms: Iterable[str], rows: Sequence[Estimate]) -> Iterator[Row]:
    values = {(row.metric, row.term): row for row in rows if not row.versus}
    changes = [row for row in rows if row.versus and view.shows(row.metric)]
    shared = {term: shared_basis(view.numbers, (values[each.metric, term] for each in changes)) for term in terms}
    if any(shared.values()):
        yield "Based on", *(basis or NOT_APPLICABLE for basis in shared.values()), ""
    for change in changes:
        pair = ((values[change.metric, term], basis) for term, basis in shared.items())
        cells = (view.numbers.cell(row, counts=view.numbers.basis(row) != basis) for row, basis in pair)
        yield (
            capitalised(view.numbers.label(change.metric)),
            *cells,
            Cell(view.numbers.text(change), worded(change.note) if change.method == EXACT else ""),
        )
