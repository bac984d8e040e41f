"""Which groups have too few patients to be described, and which rows rest on them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from operator import attrgetter
from typing import NamedTuple

from reportgen.catalogue import Level, Rows, Term, Versus, declared
from reportgen.catalogue.methods import PUBLISHED
from reportgen.results import MISSING_LEVEL, Estimate, Key, Results, terms
from reportgen.results.rows import KEY_FIELDS

from .cells import ANY_LEVEL, VARIANT, Group, Reader

_place = attrgetter(*(name for name in KEY_FIELDS if name != "metric"))


def is_published(row: Estimate) -> bool:
    return row.method is not None and row.method.code == PUBLISHED.code


class Size(NamedTuple):
    cases: int
    patients: int

    @classmethod
    def of(cls, rows: list[Estimate]) -> "Size":
        """The widest of a group's rows is about all of it."""
        cases = max(row.n or 0 for row in rows)
        patients = [row.patients for row in rows if row.patients and row.patients < (row.n or 0)]
        whole = [row.patients for row in rows if row.patients and row.n == cases]
        return cls(cases, max(whole or patients or [cases]))


class Sample(NamedTuple):
    """A group's cases with this outcome's reference and this model's result."""

    group: Group
    outcome: str
    model: str


@dataclass(frozen=True)
class Sizes:
    results: Results
    _on_few: dict[object, bool] = field(default_factory=dict)

    @cached_property
    def reader(self) -> Reader:
        return Reader(self.results.spec)

    def is_few(self, patients: int | None) -> bool:
        return 0 < (patients or 0) < self.fewest

    @cached_property
    def fewest(self) -> int:
        return self.results.spec.privacy.min_group_size

    @cached_property
    def of_samples(self) -> dict[Sample, Size]:
        alike: dict[object, list[Estimate]] = defaultdict(list)
        for row in self.results.estimates:
            if row.model and not row.versus and row.metric not in ("missing", "psi") and not is_published(row):
                alike[_place(row)].append(row)
        rows_of: dict[Sample, list[Estimate]] = defaultdict(list)
        for rows in alike.values():
            row, analysis = rows[0], declared(rows[0].analysis)
            # A group of cases has its size from the rows that count cases. A group of lesions has no others.
            gives_size = not analysis.part_of and (row.variable or not analysis.of_lesions)
            if analysis.rows is Rows.COUNTING and analysis.cases != "all" and gives_size:
                rows_of[Sample(self.group(row), row.outcome, row.model)] += rows
        return {sample: Size.of(rows) for sample, rows in rows_of.items()}

    @cached_property
    def small(self) -> dict[Sample, Size]:
        """A whole cohort is never among them, nor a variant of a small one: it is what the study is about."""
        return {
            sample: size
            for sample, size in self.of_samples.items()
            if self.is_few(size.patients)
            and sample.group.level
            and not (sample.group.variable.startswith(VARIANT) and self.is_small_cohort(sample.group.cohort))
        }

    def is_small_cohort(self, cohort: str) -> bool:
        return any(each.name == cohort and self.is_few(each.patients or each.cases) for each in self.results.cohorts)

    def group(self, row: Key) -> Group:
        """Two subgroups can cut one column differently, so here each keeps its own name."""
        group = self.reader.group(row)
        return (
            group._replace(variable=row.variable) if self.reader.columns.get(row.variable) == group.variable else group
        )

    def rests_on_few(self, row: Key) -> bool:
        analysis = declared(row.analysis)
        if analysis.level is Level.VALUE:
            return bool(row.term) and self._describes_few(row)
        if not self.small:
            return False
        if (place := _place(row)) not in self._on_few:
            models = (row.model, row.versus) if analysis.versus is Versus.MODEL else (row.model,)
            samples = (Sample(group, row.outcome, model) for group in self._groups(row) for model in models)
            self._on_few[place] = not self._places.isdisjoint(samples)
        return self._on_few[place]

    def lies_within_few(self, row: Key) -> bool:
        """Even the size of such a cell, or its being empty, would tell more of a small group than its own size."""
        return (row.cohort, row.outcome, row.variable, row.level) in self._cells_of_small_groups

    @cached_property
    def _places(self) -> set[Sample]:
        """With those that a row with no model, or a difference between variants, would name."""
        places = set(self.small)
        for group, outcome, model in self.small:
            if group.variable.startswith(VARIANT):
                places.add(Sample(group._replace(level=ANY_LEVEL), outcome, model))
            else:
                places.add(Sample(group, outcome, ""))
        return places

    def _groups(self, row: Key) -> Iterator[Group]:
        analysis = declared(row.analysis)
        named = Group(row.cohort, row.variable, row.level) if analysis.level is Level.GROUP else self.group(row)
        yield from {self.group(row), named}
        subtracted = row.versus if analysis.versus is Versus.LEVEL else ""
        if analysis.term is Term.BASELINE:
            subtracted = terms.read(row.term).value
        if subtracted == terms.REST:
            yield from self._small_rest(named, row)
        elif subtracted:
            yield named._replace(level=subtracted)

    def _small_rest(self, group: Group, row: Key) -> Iterator[Group]:
        """If the rest are few, they are the variable's small groups."""
        own, whole = (self.of_samples.get(Sample(each, row.outcome, row.model)) for each in (group, Group(row.cohort)))
        if own and whole and self.is_few(min(whole.cases - own.cases, whole.patients - own.patients)):
            yield from (each.group for each in self.small if each.group[:2] == group[:2])

    def _describes_few(self, row: Key) -> bool:
        """By outcome: where few have one of the two, which the other would give away, or few have the value."""
        place = {"analysis": row.analysis, "cohort": row.cohort, "outcome": row.outcome, "variable": row.variable}
        strata = self.results.index.select(**place, metric="missing")
        if any(stratum.term and self.is_few(stratum.n) for stratum in strata):
            return True
        overall = self.results.index.one(**place, level=row.level, metric="share") if row.level else None
        group = Group(row.cohort, row.variable, MISSING_LEVEL if row.metric == "missing" else row.level)
        return bool(overall and self.is_few(overall.numerator)) or Sample(group, row.outcome, "") in self._places

    @cached_property
    def _cells_of_small_groups(self) -> set[tuple[str, str, str, str]]:
        levels = {variable.name: variable.levels for variable in self.results.variables}
        cells = set()
        for crossing, (group, outcome, _) in product(self.results.spec.subgroups, self.small):
            if group.variable in crossing.intersection and group.level != MISSING_LEVEL:
                axes = ([group.level] if name == group.variable else levels[name] for name in crossing.intersection)
                cells |= {(group.cohort, outcome, crossing.variable, terms.crossed(cell)) for cell in product(*axes)}
        return cells
