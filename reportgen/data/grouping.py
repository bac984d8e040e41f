"""Reads features, subgroups and sites, with the same levels in every cohort."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np
import pandas as pd

from reportgen.errors import InputError, Problem, SpecPath, suggestion
from reportgen.results import MISSING_LEVEL, MIXED_LEVEL, Variable
from reportgen.results.terms import REST, level_named, range_names
from reportgen.spec import Spec, Subgroup
from reportgen.spec.rules import as_rules
from reportgen.stats.sample import Floats, Ints
from reportgen.tables import Table
from reportgen.tools import limits
from reportgen.tools.codes import fold, natural_order

from .cases import Cases
from .cohort import Grouping
from .rules import satisfies

_MOST_CODED_LEVELS = 5  # a numeric column with no more values than this holds codes


@dataclass(frozen=True)
class Describer:
    """Each method gives a list with one entry a cohort."""

    spec: Spec
    cohorts: Sequence[tuple[Table, Cases]]
    _read: dict[tuple[str, ...], list[pd.Categorical]] = field(default_factory=dict)

    def feature(self, column: str, key: SpecPath) -> list[Floats] | list[pd.Categorical]:
        subgroup = next((group for group in self.spec.subgroups if group.column == column), None)
        if subgroup:
            return self._numbers(column) if subgroup.cuts else self._categories(column, subgroup.levels, key)
        if not self.spec.is_site(column) and self._is_measurement(column):
            return self._numbers(column)
        return self._categories(column, (), key)

    def sites(self, column: str) -> list[Grouping]:
        named = (group for group in self.spec.subgroups if group.variable == column)
        return self.subgroup(next(named, Subgroup(column=column)), ("columns", "site"))

    def subgroup(self, subgroup: Subgroup, key: SpecPath) -> list[Grouping]:
        if subgroup.groups:
            groupings = self._by_rules(subgroup)
        else:
            values, covered = self._levels(subgroup, key)
            members = [_members(cohort) for cohort in values]
            groupings = self._groupings(subgroup.variable, members, covered, partition=True)
        levels = groupings[0].variable.levels
        for name in (*subgroup.levels, *filter(None, [subgroup.reference])):
            if level_named(name, levels) is None:
                raise InputError(Problem(f"there is no level {name!r}", suggestion(name, levels), key=key))
        if subgroup.column and self.spec.is_site(subgroup.column) and not subgroup.cuts:
            tables = (table for table, _ in self.cohorts)
            return [_with_recruited(*pair, subgroup.column) for pair in zip(groupings, tables, strict=True)]
        return groupings

    def _levels(self, subgroup: Subgroup, key: SpecPath) -> tuple[list[pd.Categorical], tuple[str, ...]]:
        """Each case's level, and the levels that the intended use covers."""
        if not subgroup.column:
            return self._intersection(subgroup, key)
        if subgroup.cuts:
            names, edges = range_names(subgroup.cuts), [-math.inf, *subgroup.cuts, math.inf]
            values = [pd.cut(numbers, edges, right=False, labels=names) for numbers in self._numbers(subgroup.column)]
            return values, _covered(names, subgroup.levels)
        values = self._categories(subgroup.column, subgroup.levels, key)
        if self.spec.is_site(subgroup.column) and not subgroup.levels:
            # A site belongs to one cohort, so it is no gap in another unless the spec lists it.
            return values, ()
        return values, _covered(list(values[0].categories), subgroup.levels)

    def _intersection(self, subgroup: Subgroup, key: SpecPath) -> tuple[list[pd.Categorical], tuple[str, ...]]:
        by_name = {group.variable: group for group in self.spec.subgroups}
        values, covered = zip(*(self._levels(by_name[name], key) for name in subgroup.intersection), strict=True)
        axes = [list(of_axis[0].categories) for of_axis in values]
        _check_level_count(math.prod(map(len, axes)), limits.LEVELS, subgroup.variable, key)
        names = [" × ".join(levels) for levels in product(*axes)]
        crossed = [_crossed(cohort, names) for cohort in zip(*values, strict=True)]
        if subgroup.levels:
            return crossed, _covered(names, subgroup.levels)
        return crossed, tuple(" × ".join(levels) for levels in product(*covered))

    def _by_rules(self, subgroup: Subgroup) -> list[Grouping]:
        cohorts, partition = [], True
        for table, cases in self.cohorts:
            masks, undecided = {}, np.zeros(len(cases), bool)
            for name, rules in subgroup.groups.items():
                holds, unknown = map(cases.any, satisfies(table, rules, self.spec.columns.site))
                masks[_shown(name)] = holds
                undecided |= unknown & ~holds
            masks[MISSING_LEVEL] = undecided | masks.get(MISSING_LEVEL, False)
            partition &= bool((np.sum(list(masks.values()), axis=0) == 1).all())
            cohorts.append({name: np.flatnonzero(mask) for name, mask in masks.items()})
        return self._groupings(subgroup.variable, cohorts, _covered(list(cohorts[0]), subgroup.levels), partition)

    def _groupings(
        self, name: str, cohorts: list[dict[str, Ints]], covered: tuple[str, ...], partition: bool
    ) -> list[Grouping]:
        any_missing = any(len(members[MISSING_LEVEL]) for members in cohorts)
        levels = tuple(level for level in cohorts[0] if level != MISSING_LEVEL or any_missing)
        is_site = name == self.spec.columns.site
        variable = Variable(name=name, levels=levels, covered=covered, partition=partition, is_site=is_site)
        return [Grouping(variable, {level: members[level] for level in levels}) for members in cohorts]

    def _numbers(self, column: str) -> list[Floats]:
        return [cases.mean(table.measurements(column)) for table, cases in self.cohorts]

    def _is_measurement(self, column: str) -> bool:
        if not any(table.is_numeric(column) for table, _ in self.cohorts):
            return False
        try:
            values = np.unique(np.concatenate([table.numbers(column) for table, _ in self.cohorts]))
        except InputError:
            # Stages 1, 2, 3 and 4S are codes; many numbers and one "<0.01" are a measurement with a fault.
            return any(len(table.categories(column).unique()) > 2 * _MOST_CODED_LEVELS for table, _ in self.cohorts)
        values = values[~np.isnan(values)]
        # Clinical grades come in halves too, as oedema's 0, 0.5 and 1.
        return len(values) > _MOST_CODED_LEVELS or bool((values % 0.5).any())

    def _categories(self, column: str, declared: Sequence[str], key: SpecPath) -> list[pd.Categorical]:
        """A column is wanted again as a feature and in each intersection, so it is read once."""
        if (column, *declared) not in self._read:
            self._read[column, *declared] = self._read_categories(column, declared, key)
        return self._read[column, *declared]

    def _read_categories(self, column: str, declared: Sequence[str], key: SpecPath) -> list[pd.Categorical]:
        """Levels come from all eligible rows, so that one whose cases all lack a reference result is absent."""
        is_site = self.spec.is_site(column)
        rules = (rule for cohort in self.spec.cohorts for rule in as_rules(cohort.where) if rule.comparison == "is")
        named = [*declared, *(code for rule in rules if rule.column == column for code in rule.value)]
        cohorts = [
            _of_cases(table.categories(column, keep=named, site=is_site), cases) for table, cases in self.cohorts
        ]
        seen = [level for values in cohorts for level in values.categories]
        _check_level_count(len(set(seen)), limits.SITES if is_site else limits.LEVELS, column, key)
        if len(set(seen)) > max(20, sum(map(len, cohorts)) / 2):
            message = f"most cases have a value of their own in {column!r}, so a report of it would show patients' rows"
            raise InputError(Problem(message, "Group its values; for numbers, give `cuts`.", key=key))
        spelling: dict[str, str] = {}
        for level in (*declared, *sorted(seen, key=lambda level: (level == MIXED_LEVEL, natural_order(level)))):
            spelling.setdefault(fold(level), _shown(level))
        levels = [level for folded, level in spelling.items() if folded != MISSING_LEVEL]
        return [
            values.rename_categories(lambda level: spelling[fold(level)]).set_categories(levels) for values in cohorts
        ]


def _with_recruited(sites: Grouping, table: Table, column: str) -> Grouping:
    recruited = set(map(fold, table.categories(column, site=True).categories)) - {MISSING_LEVEL, MIXED_LEVEL}
    return replace(sites, recruited=tuple(level for level in sites.members if fold(level) in recruited))


def _of_cases(rows: pd.Categorical, cases: Cases) -> pd.Categorical:
    """A table may already spell the levels that stand for no value, as R's forcats does."""
    reserved = [level for level in rows.categories if fold(level) in (MISSING_LEVEL, MIXED_LEVEL)]
    values = cases.category(rows.remove_categories(reserved))
    unused = MIXED_LEVEL in values.categories and MIXED_LEVEL not in values
    return values.remove_categories([MIXED_LEVEL]) if unused else values


def _shown(level: str) -> str:
    """A level called rest, as in a stress test, must not pass for "all other cases"."""
    return level.capitalize() if level == REST else level


def _crossed(parts: Sequence[pd.Categorical], names: list[str]) -> pd.Categorical:
    codes = np.array([part.codes for part in parts])
    cell = np.ravel_multi_index(tuple(codes), [max(len(part.categories), 1) for part in parts], mode="clip")
    return pd.Categorical.from_codes(np.where((codes < 0).any(axis=0), -1, cell), pd.Index(names, dtype=object))


def _check_level_count(count: int, limit: int, name: str, key: SpecPath) -> None:
    if count > limit:
        message = f"{name!r} has {count:,} levels, and the limit is {limit:,}"
        raise InputError(Problem(message, "Group its values; for numbers, give `cuts`.", key=key))


def _covered(levels: Sequence[str], declared: Sequence[str]) -> tuple[str, ...]:
    if declared:
        return tuple(dict.fromkeys(filter(None, (level_named(name, levels) for name in declared))))
    return tuple(level for level in levels if level not in (MISSING_LEVEL, MIXED_LEVEL))


def _members(values: pd.Categorical) -> dict[str, Ints]:
    sizes = np.bincount(values.codes.astype(int) + 1, minlength=len(values.categories) + 1)
    missing, *rows = np.split(np.argsort(values.codes, kind="stable"), np.cumsum(sizes)[:-1])
    return dict(zip(values.categories, rows, strict=True)) | {MISSING_LEVEL: missing}
