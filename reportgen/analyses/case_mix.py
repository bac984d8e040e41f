"""How much of the change from source to target is a change of mixture, and how much lies within groups."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from reportgen import catalogue
from reportgen.catalogue.reasons import Reason, together
from reportgen.data.cohort import Grouping, Study
from reportgen.results.terms import left_out, level_named
from reportgen.stats.case_mix import (
    DECLARED,
    DECOMPOSITION,
    SOURCE,
    TARGET,
    CaseMix,
    Strata,
    stand_in_error,
    standardised,
)
from reportgen.stats.contrasts import difference
from reportgen.stats.measure import Measure, Measured, NotEstimable
from reportgen.stats.proportions import proportion
from reportgen.stats.sample import Average, Design, Floats, Ints, Mask
from reportgen.tools.caching import cached_property

from .recording import Recorded
from .scoring import Scorer, scorers

_CHANGES = (
    *DECOMPOSITION,
    *(f"change_at_{name}_mixture" for name in ("source", "target", "pooled", "declared")),
)  # fmt: skip


@dataclass(frozen=True)
class _Side:
    scorer: Scorer

    @cached_property
    def averages(self) -> dict[str, Average]:
        """Prevalence is a mean too, but it is no measure of the model."""
        metric = self.scorer.study.spec.metric
        return {name: average for name, average in self.scorer.averages.items() if metric(name).better is not None}

    @cached_property
    def overall(self) -> dict[str, Measured]:
        return self.scorer.measure(metrics=self.averages)

    @cached_property
    def design(self) -> Design:
        return self.scorer.cohort.design.take(self.scorer.rows())

    def group_of_row(self, grouping: Grouping) -> Ints:
        group = np.zeros(len(self.scorer.cohort), np.intp)
        for position, level in enumerate(grouping.variable.levels):
            group[grouping.members[level]] = position
        return group[self.scorer.rows()]


def analyse(study: Study) -> Iterator[Recorded]:
    for original in scorers(study, [study.source] if study.source else []):
        source = _Side(original)
        for cohort in study.targets:
            target = _Side(Scorer(study, cohort, original.model))
            metrics = [metric for metric in source.averages if metric in target.averages]
            for metric in metrics:
                yield from _stand_in(source, target, metric)
            extremes = {metric: _extremes(study, metric, source, target) for metric in metrics}
            for groupings in zip(original.cohort.subgroups, cohort.subgroups, strict=True):
                if groupings[0].variable.partition:
                    yield from _variable((source, target), groupings, extremes)


def _stand_in(source: _Side, target: _Side, metric: str) -> Iterator[Recorded]:
    estimate, gap = source.overall[metric], difference(target.overall[metric], source.overall[metric])
    if isinstance(estimate, Measure) and isinstance(gap, Measure) and estimate.se is not None and gap.interval:
        for name, measure in stand_in_error(estimate, gap).items():
            yield target.scorer.record(catalogue.CASE_MIX, measure, metric=name, term=metric)


def _extremes(study: Study, metric: str, *sides: _Side) -> tuple[float, float]:
    """The metric's range, or where that has no end, a round number beyond the values seen."""
    values = np.concatenate([side.averages[metric].value[side.averages[metric].base > 0] for side in sides])
    low, high = study.spec.metric(metric).range
    if not len(values) or np.isfinite([low, high]).all():
        return low, high
    step = 10 ** np.floor(np.log10(np.ptp(values) or 1))
    return float(np.floor(values.min() / step) * step), float(np.ceil(values.max() / step) * step)


def _variable(
    sides: tuple[_Side, _Side], groupings: tuple[Grouping, Grouping], extremes: dict[str, tuple[float, float]]
) -> Iterator[Recorded]:
    scorer, variable = sides[1].scorer, groupings[0].variable
    codes = [side.group_of_row(grouping) for side, grouping in zip(sides, groupings, strict=True)]
    mixture = scorer.study.spec.mixtures.get(variable.name, {})
    shares = {level_named(name, variable.levels): share for name, share in mixture.items()}
    declared = np.array([shares.get(level, 0.0) for level in variable.levels]) / (sum(shares.values()) or 1)
    record = partial(scorer.record, catalogue.CASE_MIX, variable=variable.name)
    for metric, limits in extremes.items():
        source, target = (
            Strata.of(side.averages[metric], side.design, group, len(variable.levels))
            for side, group in zip(sides, codes, strict=True)
        )
        for term, measured in _terms(source, target, limits, declared).items():
            versus = sides[0].scorer.cohort.name if term in _CHANGES else ""
            yield record(measured, metric=metric, term=term, versus=versus)
        for side, group, own, other in zip(sides, codes, (source, target), (target, source), strict=True):
            term = left_out(metric, side.scorer.cohort.spec.role)
            alone = (own.cases > 0) & (other.cases == 0)
            for level, share in _left_out(side, metric, group, alone, variable.levels):
                yield record(share, metric="share", level=level, term=term)


def _terms(source: Strata, target: Strata, extremes: tuple[float, float], declared: Floats) -> dict[str, Measured]:
    shared = (source.cases > 0) & (target.cases > 0)
    if not shared.any():
        reason = NotEstimable(Reason("no_shared_group"), int(target.cases.sum()))
        return dict.fromkeys(DECOMPOSITION, reason)
    mix = CaseMix(source.take(shared), target.take(shared), extremes, declared[shared])
    sums, blends = dict(DECOMPOSITION), {"source": SOURCE, "target": TARGET, "pooled": mix.pooled}
    for name, blend in (blends | {"declared": DECLARED} if declared.any() else blends).items():
        sums.update(zip(_at_mixture(name), standardised(blend), strict=True))
    terms = dict(zip(sums, mix.sums(list(sums.values())), strict=True))
    if declared[~shared].any():
        names = _at_mixture("declared")
        terms |= dict.fromkeys(names, NotEstimable(Reason("lacks_mixture_group"), terms[names[2]].n))
    if (source.cases + target.cases)[~shared].any():
        return {term: _noted(measured) for term, measured in terms.items()}
    return terms


def _at_mixture(name: str) -> list[str]:
    return [f"{part}_at_{name}_mixture" for part in ("source", "target", "change")]


def _noted(measured: Measured) -> Measured:
    if isinstance(measured, NotEstimable):
        return measured
    return replace(measured, note=together(Reason("over_shared_groups"), measured.note))


def _left_out(
    side: _Side, metric: str, group: Ints, alone: Mask, levels: tuple[str, ...]
) -> Iterator[tuple[str, Measured]]:
    """The share of the metric's cases in each group that the other cohort lacks, then in all such groups."""
    if alone.any():
        base = side.averages[metric].base
        design, group = Design(side.design.patient, side.design.weight * base).take(base > 0), group[base > 0]
        for position in np.flatnonzero(alone):
            yield levels[position], proportion(group == position, design)
        yield "", proportion(alone[group], design)
