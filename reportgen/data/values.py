"""Reads outcomes and labels as numbers, refusing any value whose meaning is not declared."""

from collections.abc import Sequence

import numpy as np

from reportgen.errors import InputError, listing
from reportgen.spec import Outcome
from reportgen.stats.sample import Floats, Mask
from reportgen.tables import Table, fold

# Without a positive row to contrast with, only these are safely read as "no".
_PLAIN_NEGATIVES = {fold(code) for code in ("0", "no", "n", "negative", "neg", "absent")}
# Codes that could be the only other one in a column and still not mean "no".
_NEVER_NEGATIVE = {
    "unknown", "unclear", "indeterminate", "inconclusive", "equivocal", "pending", "not done", "?",
    "9", "99", "-9", "-99", "999", "-999",
}  # fmt: skip


def refuse(table: Table, rows: Mask, column: str, message: str, remedy: str) -> None:
    if rows.any():
        raise InputError(table.problem(rows, column, message, remedy))


def read_outcome(table: Table, outcome: Outcome) -> Floats:
    """The values of `Sample.outcome`, with NaN where the reference result is missing."""
    if outcome.kind == "continuous":
        return table.measurements(outcome.column)
    if outcome.classes:
        return class_positions(table, outcome.column, outcome.classes)
    return yes_or_no(table, outcome.column, outcome.positive, outcome.negative, outcome.competing, "outcome")


def check_one_coding(tables: Sequence[Table], outcome: Outcome) -> None:
    """Tables that imply different negative codes, as 0 and 1 against 1 and 2, may differ in the positive one too."""
    if outcome.negative or not outcome.positive:
        return
    implied: dict[str, tuple[Table, Mask]] = {}
    for table in tables:
        other = _coded(table, outcome.column, [outcome.positive, outcome.competing])[1]
        for code in table.take(other).categories(outcome.column).categories:
            implied.setdefault(fold(code), (table, other))
    for code, (table, rows) in implied.items():
        if len(implied) > 1 and code not in _PLAIN_NEGATIVES:
            message = (
                f"the cohorts code the outcome differently: besides the positive code, there is {listing(implied)}"
            )
            remedy = "Give this cohort its own `outcome`, or list the codes under the outcome's `negative`."
            refuse(table, rows, outcome.column, message, remedy)


def _coded(table: Table, column: str, codes: Sequence[Sequence[str]]) -> tuple[Floats, Mask]:
    """Each row's position in `codes`, and the rows that hold some other code."""
    values = np.full(len(table), np.nan)
    for position, spellings in enumerate(codes):
        if spellings:
            values[table.matches(column, spellings)] = position
    return values, np.isnan(values) & ~table.missing(column)


def class_positions(table: Table, column: str, classes: Sequence[str]) -> Floats:
    values, other = _coded(table, column, [[code] for code in classes])
    remedy = "Add it to `outcome.classes`, or to `format.missing` if it means no result."
    refuse(table, other, column, f"a code is none of {listing(classes)}", remedy)
    return values


def yes_or_no(
    table: Table,
    column: str,
    positive: Sequence[str],
    negative: Sequence[str],
    competing: Sequence[str],
    owner: str,
) -> Floats:
    values, other = _coded(table, column, [negative, positive, competing])
    if not other.any():
        return values
    codes = table.take(other).categories(column).remove_unused_categories()
    seen = [fold(code) for code in codes.categories]
    has_positives = bool((values == 1).any())
    if (
        not negative
        and len(seen) == 1
        and (seen[0] in _PLAIN_NEGATIVES or (has_positives and seen[0] not in _NEVER_NEGATIVE))
    ):
        return np.where(other, 0.0, values)
    if has_positives and not negative and len(seen) > 1:
        # The commonest other code is presumably the negative one, so point to the rest.
        other[other] = codes.codes != np.bincount(codes.codes).argmax()
    message = (
        f"besides the declared {listing([*positive, *negative, *competing])}, there is {listing(codes.categories)}"
    )
    remedy = (
        f"List each code under the {owner}'s `positive` or `negative`, or under `format.missing` if it means no result."
    )
    raise InputError(table.problem(other, column, message, remedy))
