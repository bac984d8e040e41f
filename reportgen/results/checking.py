"""Holds the rows of a run against the catalogue of analyses."""

from operator import attrgetter

from reportgen.catalogue import Level, Rows, Term, UndeclaredRowError, Versus, declared

from .container import Results
from .rows import Key, key_values

_USE_OF_FIELDS = attrgetter("analysis", "level", "term", "versus")


def check_rows(results: Results) -> None:
    """Raises UndeclaredRowError for a repeated key, or one that its analysis's entry does not provide for."""
    seen = set()
    # Only estimates: a curve with gaps comes in several pieces.
    for estimate in results.estimates:
        if (key := key_values(estimate)) in seen:
            raise UndeclaredRowError(f"two rows share the key {estimate.key}")
        seen.add(key)
    rows = (*results.estimates, *results.curves)
    for row in dict(zip(map(_USE_OF_FIELDS, rows), rows, strict=True)).values():
        if field := _undeclared_field(row, results):
            raise UndeclaredRowError(f"the catalogue does not provide for the `{field}` of {row.key}")


def _undeclared_field(row: Key, results: Results) -> str | None:
    analysis = declared(row.analysis)
    if analysis.rows is Rows.NONE:
        return "analysis"
    if row.level and analysis.level is Level.NONE:
        return "level"
    if row.term and analysis.term is Term.NONE:
        return "term"
    return "versus" if row.versus and not _can_subtract(row.versus, analysis.versus, results) else None


def _can_subtract(name: str, kind: Versus, results: Results) -> bool:
    spec = results.spec
    if kind is Versus.MODEL:
        is_condition = any(cohort.panel and name in cohort.panel.conditions for cohort in results.cohorts)
        return is_condition or any(model.name == name for model in spec.models)
    if kind is Versus.SOURCE:
        return spec.source is not None and spec.source.name == name
    return kind is not Versus.NONE
