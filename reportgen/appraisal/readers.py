"""Where a claim on readers must hold, and what the missing readings could do to it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from reportgen import catalogue
from reportgen.analyses.readers.figures import Contrast, Figures, parts_of
from reportgen.data.cohort import Cohort
from reportgen.data.panel import Way
from reportgen.results import MISSING_LEVEL, MIXED_LEVEL, Key, Qualifier, Results
from reportgen.results.terms import level_named
from reportgen.spec import Claim
from reportgen.stats.measure import Measured
from reportgen.stats.sample import Mask
from reportgen.tools.caching import cached_property

from .missing import Loss, Missing, losses_at_entry

_OPPOSITE: dict[Way, Way] = {"lower": "higher", "higher": "lower"}


def places(results: Results, claim: Claim) -> Iterator[Key]:
    for summary in results.cohorts:
        if not (panel := summary.panel) or claim.cohort not in (None, summary.name):
            continue
        names = [*panel.conditions, *(model.name for model in results.spec.models)]
        versus = level_named(claim.minus.model or "", names) or "" if claim.minus else ""
        models = [level_named(claim.model, names) or claim.model] if claim.model else list(panel.conditions)
        for model in (model for model in models if model != versus):
            whole = Key(
                analysis=catalogue.READERS, cohort=summary.name, model=model, metric=claim.metric, versus=versus
            )
            yield from (
                replace(whole, variable=claim.variable or "", level=at) for at in _levels(results, claim, whole)
            )


def _levels(results: Results, claim: Claim, whole: Key) -> list[str]:
    if not claim.variable:
        return [""]
    rows = results.index.select(analysis=catalogue.READERS, cohort=whole.cohort, variable=claim.variable)
    seen = list(dict.fromkeys(row.level for row in rows))
    if claim.level:
        return [level_named(claim.level, seen) or claim.level]
    covered = next((variable.covered for variable in results.variables if variable.name == claim.variable), ())
    return list(covered) or [level for level in seen if level != MISSING_LEVEL and MIXED_LEVEL not in level] or [""]


@dataclass(frozen=True)
class MissingReadings(Missing):
    """No weight makes up for a reading, so a goal must survive the worst that the missing ones could have been."""

    @cached_property
    def cohort(self) -> Cohort:
        return next(cohort for cohort in self.corrections.study.cohorts if cohort.name == self.row.cohort)

    @cached_property
    def _contrast(self) -> Contrast:
        return Contrast(self.row.model, self.row.versus)

    @cached_property
    def figures(self) -> Figures:
        panel, row = self.cohort.panel, self.row
        assert panel
        part = next(
            each for each in parts_of(self.cohort, panel) if (each.variable, each.level) == (row.variable, row.level)
        )
        figures = Figures(self.corrections.study.spec, panel, row.metric, part).holding(self._contrast)
        assert figures
        return figures

    @cached_property
    def _sides(self) -> list[int]:
        return [self.figures.panel.conditions.index(side) for side in self._contrast.sides]

    @cached_property
    def _excused(self) -> list[int]:
        """A model whose cases without a result are left out, as the spec declares."""
        declared = {model.name for model in self.corrections.study.spec.models if model.no_result}
        return [side for side in self._sides if self.figures.panel.conditions[side] in declared]

    def _lacking(self, sides: list[int]) -> float:
        """The share of the readings that were due."""
        figures = self.figures
        due: Mask = figures.panel.assigned[figures.part.readers][:, figures.rows]
        read = figures.panel.read(self.row.metric)[sides][:, figures.part.readers][..., figures.rows]
        return float((due & ~read).sum() / max(due.sum() * len(sides), 1))

    @cached_property
    def worst_case(self) -> Qualifier | None:
        share = self._lacking([side for side in self._sides if side not in self._excused])
        return Qualifier(kind="worst_readings", share=share) if share else None

    def ways_against(self, claim: Claim) -> list[dict[str, Way]]:
        """For each worst case, where each side's missing readings take its figure."""
        goals: dict[Way, float | None] = {"lower": claim.at_least, "higher": claim.at_most}
        excused = [self.figures.panel.conditions[side] for side in self._excused]
        return [
            {
                side: own
                for side, own in zip(self._contrast.sides, (way, _OPPOSITE[way]), strict=False)
                if side not in excused
            }
            for way, goal in goals.items()
            if goal is not None and self.worst_case
        ]

    def worst_cases(self, claim: Claim) -> list[Measured]:
        panel = self.figures.panel
        filled = (
            panel.filled({panel.conditions.index(side): way for side, way in ways.items()})
            for ways in self.ways_against(claim)
        )
        return [replace(self.figures, panel=each).measured(self._contrast) for each in filled]

    def with_result(self, in_worst_case: bool) -> Qualifier | None:
        # No stand-in is the worst that a time could have been.
        if self.worst_case and (not in_worst_case or self.row.metric == "reading_time"):
            return Qualifier(kind="with_reading", share=1 - (self.worst_case.share or 0))
        lacking = self._lacking(self._excused)
        return Qualifier(kind="with_result", share=1 - lacking) if lacking else None

    @cached_property
    def losses(self) -> list[Loss]:
        cohort, row = self.cohort, self.row
        found = list(losses_at_entry(cohort.summary.flow))
        found.append(Loss("with_reference", len(cohort.eligible or cohort) - len(cohort), len(cohort)))
        found.append(Loss("with_value", cohort.unlabelled, len(cohort)))
        if row.level not in (MISSING_LEVEL, MIXED_LEVEL):
            for grouping in (grouping for grouping in cohort.groupings if grouping.name == row.variable):
                unknown = len(grouping.members.get(MISSING_LEVEL, ()))
                found.append(Loss("with_group", unknown, len(cohort) - unknown))
            if unknown := len(self.figures.panel.groups.get(row.variable, {}).get(MISSING_LEVEL, ())):
                found.append(Loss("with_group", unknown, len(self.figures.panel.readers) - unknown, bounded=False))
        return [loss for loss in found if loss.lost > 0]
