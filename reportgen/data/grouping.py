"""Reads features, subgroups and sites, with the same levels in every cohort."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from reportgen import limits
from reportgen.errors import InputError, Problem, SpecPath, suggestion
from reportgen.results import MISSING_LEVEL, MIXED_LEVEL, Variable
from reportgen.results.terms import level_named, range_names
from reportgen.spec import Spec, Subgroup
from reportgen.stats.sample import Floats, Ints
from reportgen.tables import Table, fold

from .cases import Cases
from .cohort import Grouping
from .rules import satisfies

_MOST_CODED_LEVELS = 5  # a numeric column with no more values than this holds codes


@dataclass(frozen=True)
class Describer:
    """Each method gives a list with one entry a cohort."""

    spec: Spec
    cohorts: Sequence[tuple[Table, Cases]]

    def feature(self, column: str, key: SpecPath) -> list[Floats] | list[pd.Categorical]:
        subgroup = next((group for group in self.spec.subgroups if group.column == column), None)
        if subgroup.cuts if subgroup else column != self.spec.columns.site and self._is_measurement(column):
            return self._numbers(column)
        return self._categories(column, subgroup.levels if subgroup else (), key)

    def sites(self, column: str) -> list[Grouping]:
        subgroup = next((group for group in self.spec.subgroups if group.variable == column), None)
        declared = subgroup.levels if subgroup else ()
        return _partition(column, self._categories(column, declared, ("columns", "site")), declared, is_site=True)

    def subgroup(self, subgroup: Subgroup, key: SpecPath) -> list[Grouping]:
        if subgroup.groups:
            groupings = self._by_rules(subgroup)
        else:
            values, covered = self._levels(subgroup, key)
            groupings = _partition(subgroup.variable, values, covered, subgroup.variable == self.spec.columns.site)
        levels = groupings[0].variable.levels
        for name in (*subgroup.levels, *filter(None, [subgroup.reference])):
            if level_named(name, levels) is None:
                raise InputError(Problem(f"there is no level {name!r}", suggestion(name, levels), key=key))
        return groupings

    def _levels(self, subgroup: Subgroup, key: SpecPath) -> tuple[list[pd.Categorical], Sequence[str]]:
        """Each case's level, and the levels that the intended use covers."""
        if subgroup.column and not subgroup.cuts:
            return self._categories(subgroup.column, subgroup.levels, key), subgroup.levels
        if subgroup.column:
            names = range_names(subgroup.cuts)
            edges = [-math.inf, *subgroup.cuts, math.inf]
            values = [pd.cut(numbers, edges, right=False, labels=names) for numbers in self._numbers(subgroup.column)]
            return values, subgroup.levels or names
        by_name = {group.variable: group for group in self.spec.subgroups}
        parts = [self._levels(by_name[name], key) for name in subgroup.intersection]
        axes = [list(values[0].categories) for values, _ in parts]
        _check_level_count(math.prod(map(len, axes)), limits.LEVELS, subgroup.variable, key)
        names = [" × ".join(levels) for levels in product(*axes)]
        crossed = [_crossed(cohort, names) for cohort in zip(*(values for values, _ in parts), strict=True)]
        covered = [_covered(axis, declared) for axis, (_, declared) in zip(axes, parts, strict=True)]
        return crossed, subgroup.levels or [" × ".join(levels) for levels in product(*covered)]

    def _by_rules(self, subgroup: Subgroup) -> list[Grouping]:
        cohorts, partition = [], True
        for table, cases in self.cohorts:
            tested = {name: satisfies(table, rules) for name, rules in subgroup.groups.items()}
            masks = {name: cases.any(holds) for name, (holds, _) in tested.items()}
            open_rows = [cases.any(unknown) & ~masks[name] for name, (_, unknown) in tested.items()]
            masks[MISSING_LEVEL] = np.logical_or.reduce(open_rows)
            partition &= bool((np.sum(list(masks.values()), axis=0) == 1).all())
            cohorts.append({name: np.flatnonzero(mask) for name, mask in masks.items()})
        return _groupings(subgroup.variable, cohorts, subgroup.levels, partition, is_site=False)

    def _numbers(self, column: str) -> list[Floats]:
        return [cases.mean(table.numbers(column)) for table, cases in self.cohorts]

    def _is_measurement(self, column: str) -> bool:
        if not any(table.is_numeric(column) for table, _ in self.cohorts):
            return False
        try:
            values = np.unique(np.concatenate([table.numbers(column) for table, _ in self.cohorts]))
        except InputError:
            # Stages 1, 2, 3 and 4S are codes; many numbers and one "<0.01" are a measurement with a fault.
            return any(len(table.categories(column).unique()) > 2 * _MOST_CODED_LEVELS for table, _ in self.cohorts)
        values = values[~np.isnan(values)]
        return len(values) > _MOST_CODED_LEVELS or bool((values % 1).any())

    def _categories(self, column: str, declared: Sequence[str], key: SpecPath) -> list[pd.Categorical]:
        is_site = column == self.spec.columns.site
        named = [*declared, *(code for cohort in self.spec.cohorts for code in cohort.where.get(column, ()))]
        cohorts = [
            cases.category(table.categories(column, keep=named, site=is_site)).remove_unused_categories()
            for table, cases in self.cohorts
        ]
        seen = [level for values in cohorts for level in values.categories]
        _check_level_count(len(set(seen)), limits.SITES if is_site else limits.LEVELS, column, key)
        if len(set(seen)) > max(20, sum(map(len, cohorts)) / 2):
            message = f"most cases have a value of their own in {column!r}, so a report of it would show patients' rows"
            raise InputError(Problem(message, "Group its values; for numbers, give `cuts`.", key=key))
        spelling: dict[str, str] = {}
        for level in (*declared, *sorted(seen, key=_natural)):
            spelling.setdefault(fold(level), level)
        levels = list(spelling.values())
        return [
            values.rename_categories(lambda level: spelling[fold(level)]).set_categories(levels) for values in cohorts
        ]


def _natural(level: str) -> tuple[bool, list[tuple[float, str]]]:
    parts = re.findall(r"(^-?\d+\.?\d*|\d+)|(\D+)", level.casefold())
    return level == MIXED_LEVEL, [(float(number or "inf"), text) for number, text in parts]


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
        return tuple(filter(None, (level_named(name, levels) for name in declared)))
    return tuple(level for level in levels if level not in (MISSING_LEVEL, MIXED_LEVEL))


def _partition(name: str, cohorts: list[pd.Categorical], declared: Sequence[str], is_site: bool) -> list[Grouping]:
    members = []
    for values in cohorts:
        sizes = np.bincount(values.codes.astype(int) + 1, minlength=len(values.categories) + 1)
        missing, *rows = np.split(np.argsort(values.codes, kind="stable"), np.cumsum(sizes)[:-1])
        members.append(dict(zip(values.categories, rows, strict=True)) | {MISSING_LEVEL: missing})
    return _groupings(name, members, declared, partition=True, is_site=is_site)


def _groupings(
    name: str, cohorts: list[dict[str, Ints]], declared: Sequence[str], partition: bool, is_site: bool
) -> list[Grouping]:
    any_missing = any(len(members[MISSING_LEVEL]) for members in cohorts)
    levels = tuple(level for level in cohorts[0] if level != MISSING_LEVEL or any_missing)
    # A site belongs to one cohort, so it is no gap in another unless the spec lists it.
    covered = () if is_site and not declared else _covered(levels, declared)
    variable = Variable(name=name, levels=levels, covered=covered, partition=partition, is_site=is_site)
    return [Grouping(variable, {level: members[level] for level in levels}) for members in cohorts]
