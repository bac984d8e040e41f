"""Applies the spec's rules to rows."""

import operator
from collections.abc import Iterable
from datetime import date

import numpy as np
import pandas as pd

from reportgen.errors import InputError, Problem
from reportgen.spec.rules import ORDERINGS, Rule
from reportgen.stats.sample import Mask
from reportgen.tables import Table

_OPERATORS = dict(zip(ORDERINGS, (operator.lt, operator.le, operator.gt, operator.ge), strict=True))


def satisfies(table: Table, rules: Iterable[Rule]) -> tuple[Mask, Mask]:
    """The rows that satisfy every rule, and those for which a missing value leaves that open."""
    fails = np.zeros(len(table), bool)
    unknown = np.zeros(len(table), bool)
    for rule in rules:
        holds, missing = _test(table, rule)
        fails |= ~holds & ~missing
        unknown |= missing
    return ~fails & ~unknown, unknown & ~fails


def _test(table: Table, rule: Rule) -> tuple[Mask, Mask]:
    if rule.comparison in ORDERINGS:
        return _compare(table, rule)
    missing = table.missing(rule.column)
    if rule.comparison in ("missing", "present"):
        return missing == (rule.comparison == "missing"), np.zeros(len(table), bool)
    matches = table.matches(rule.column, rule.value)
    return matches == (rule.comparison == "is"), missing & ~matches


def _compare(table: Table, rule: Rule) -> tuple[Mask, Mask]:
    compare, written = _OPERATORS[rule.comparison], rule.value[0]
    try:
        limit = float(written) if written.count("-") < 2 else pd.Timestamp(date.fromisoformat(written))
    except ValueError:
        message = f"the rule on {rule.column!r} compares with {written!r}, which is no number or date"
        raise InputError(Problem(message, "Write a number, or a date as YYYY-MM-DD.")) from None
    # A date covers its whole day.
    values = table.numbers(rule.column) if isinstance(limit, float) else table.dates(rule.column).normalize()
    return np.asarray(compare(values, limit)), np.asarray(pd.isna(values))
