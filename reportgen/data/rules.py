"""Applies the spec's rules to rows."""

import operator
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from reportgen.errors import Problem, SpecPath, suggestion
from reportgen.spec import Spec
from reportgen.spec.redaction import id_columns
from reportgen.spec.rules import ORDERINGS, Rule, Where, keyed_rules
from reportgen.stats.sample import Mask
from reportgen.tables import Table, fold_header

_OPERATORS = dict(zip(ORDERINGS, (operator.lt, operator.le, operator.gt, operator.ge), strict=True))


def satisfies(table: Table, rules: Iterable[Rule], site: str | None = None) -> tuple[Mask, Mask]:
    """The rows that satisfy every rule, and those for which a missing value leaves that open.

    In the column `site`, NA is a name.
    """
    fails = np.zeros(len(table), bool)
    unknown = np.zeros(len(table), bool)
    for rule in rules:
        holds, missing = _test(table, rule, is_site=fold_header(rule.column) == fold_header(site or ""))
        fails |= ~holds & ~missing
        unknown |= missing
    return ~fails & ~unknown, unknown & ~fails


def unmatched_codes(spec: Spec, tables: Sequence[Table], where: Where, at: SpecPath) -> Iterator[Problem]:
    """A code that picks rows, or leaves them out, must be in some row."""
    for rule, key in keyed_rules(where, at):
        if rule.comparison not in ("is", "is_not") or rule.dates or fold_header(rule.column) in id_columns(spec):
            continue
        for code in rule.value:
            if not any(table.matches(rule.column, [code]).any() for table in tables):
                remedy = suggestion(code, tables[0].categories(rule.column, keep=rule.value, site=True).categories)
                if code[0] in "<>":
                    remedy = f"Write a comparison as in `{rule.column}: {{at_least: {code.lstrip('<>= ')}}}`."
                yield Problem(f"no row of {tables[0].name} has {code!r} in the column {rule.column!r}", remedy, key=key)


def _test(table: Table, rule: Rule, is_site: bool) -> tuple[Mask, Mask]:
    if rule.comparison in ORDERINGS:
        return _compare(table, rule)
    missing = table.categories(rule.column, site=True).isna() if is_site else table.missing(rule.column)
    if rule.comparison in ("missing", "present"):
        return missing == (rule.comparison == "missing"), np.zeros(len(table), bool)
    if rule.dates and not table.not_dates(rule.column).any():
        matches = _days(table, rule).isin(pd.DatetimeIndex(rule.dates))
    else:
        matches = table.matches(rule.column, rule.value)
    return matches == (rule.comparison == "is"), missing & ~matches


def _compare(table: Table, rule: Rule) -> tuple[Mask, Mask]:
    values = _days(table, rule) if rule.dates else table.numbers(rule.column)
    limit = pd.Timestamp(rule.dates[0]) if rule.dates else rule.number
    if limit is None:
        # The spec's checks have refused this rule, and the tables are read only to find further faults.
        return np.ones(len(table), bool), np.zeros(len(table), bool)
    return np.asarray(_OPERATORS[rule.comparison](values, limit)), np.asarray(pd.isna(values))


def _days(table: Table, rule: Rule) -> pd.DatetimeIndex:
    """A date covers its whole day."""
    return table.dates(rule.column).normalize()
