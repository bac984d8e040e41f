"""Why estimates are marked †. Most rest on too few cases, which must not be said of the others."""

from collections.abc import Iterable

from reportgen.catalogue.reasons import OMITS_LOST_OUTPUTS, Reason
from reportgen.results import Estimate, Results

from .charts import Forest
from .numbers import SPARSE, SPARSE_NOTE
from .prose import joined
from .wording import worded

_NOT_FOR_SIZE = (OMITS_LOST_OUTPUTS, *map(Reason, ("lacks_hidden_sites", "small_sites", "uncertain_spread")))


def doubts(row: Estimate) -> list[Reason]:
    """Why a row is marked, apart from its size."""
    return [why for why in _NOT_FOR_SIZE if row.sparse and row.note and row.note.includes(why)]


def sparse_notes(rows: Iterable[Estimate | None]) -> tuple[str, ...]:
    return tuple(
        f"{SPARSE} No verdict rests on it, as {_clause(why)}." if why else SPARSE_NOTE for why in _causes(rows)
    )


def open_markers(results: Results, forest: Forest) -> str:
    """A sentence for the caption, with a space before it, if the forest has any."""
    keys = (key for row in forest.rows for mark in row.marks if mark.hollow for key in mark.shows)
    reasons = joined(map(_clause, _causes(results.index.one(**key.key_fields) for key in keys)), word="or")
    return reasons and f" An open marker ({SPARSE}) decides no goal, as {reasons}."


def _causes(rows: Iterable[Estimate | None]) -> list[Reason | None]:
    """None stands for too few cases."""
    causes = (doubts(row) or (None,) for row in rows if row and row.sparse)
    return list(dict.fromkeys(why for own in causes for why in own))


def _clause(why: Reason | None) -> str:
    if why is None:
        return "it rests on too few cases"
    return f"it {worded(why)}" if why == OMITS_LOST_OUTPUTS else worded(why)
