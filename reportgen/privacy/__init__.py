"""A minimum cell size: small counts are hidden, with whatever they could be worked out from."""

from dataclasses import replace
from typing import Any

from reportgen.results import Estimate, Results

from .curves import protected_curves
from .flow import protected_cohorts
from .hiding import Hiding

HIDDEN = "hidden by the minimum cell size"
ROUNDED = "rounded, and its counts hidden, by the minimum cell size"


def suppress(results: Results) -> Results:
    """Every output is made from the results, so this one step protects them all. Verdicts stand."""
    fewest = results.spec.privacy.min_cell_size
    if fewest is None:
        return results
    hiding = Hiding(results, fewest)
    rows = [_protected(hiding, row) for row in results.estimates]
    changed = {new.key for old, new in zip(results.estimates, rows, strict=True) if new is not old}
    # The `term` of a coverage row is its topic, so it is matched to its estimate without one.
    uncounted = {replace(key, term="") for key in changed if key.analysis == "performance"}
    return replace(
        results,
        estimates=tuple(rows),
        cohorts=protected_cohorts(hiding),
        curves=tuple(protected_curves(hiding)),
        claims=tuple(
            replace(verdict, estimate=None, lower=None, upper=None, bound=None, note=HIDDEN)
            if verdict.key in changed
            else verdict
            for verdict in results.claims
        ),
        coverage=tuple(
            replace(row, cases=None, more_needed=None) if replace(row.key, term="") in uncounted else row
            for row in results.coverage
        ),
    )


def _protected(hiding: Hiding, row: Estimate) -> Estimate:
    if row.method == "as published":
        return row
    if hiding.hides(hiding.reader.revealed(row)) or _states_few(hiding, row):
        if row.metric in ("mean", "sd") and not row.term and not hiding.is_small(row.n):
            return _rounded(row)
        return replace(_bare(row), note=HIDDEN, suppressed=True)
    return _rounded(row) if hiding.hides(hiding.reader.revealed_if_exact(row)) else row


def _states_few(hiding: Hiding, row: Estimate) -> bool:
    """A last guard, for rows that the conventions do not foresee."""
    parts = [count for count in (row.events, row.numerator) if count is not None]
    return hiding.is_small(row.n, row.patients, *parts, *((row.n or 0) - count for count in parts))


def _rounded(row: Estimate) -> Estimate:
    estimate, lower, upper = (value and float(f"{value:.3g}") for value in (row.estimate, row.lower, row.upper))
    note = "; ".join(filter(None, [row.note, ROUNDED]))
    return replace(
        _bare(row), estimate=estimate, lower=lower, upper=upper, method=row.method, note=note, sparse=row.sparse
    )


def _bare(row: Estimate) -> Estimate:
    """Only its key, so that a field added to rows later is hidden too."""
    key: dict[str, Any] = row.key_fields
    return Estimate(**key)
