"""One model in one cohort: its outcome kind's metrics and the declared losses, on any of the rows."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from reportgen.catalogue.reasons import Reason
from reportgen.data.cohort import Cohort, Study
from reportgen.outcomes import Assessor, assessor_for
from reportgen.outcomes.base import Detail, StandIn
from reportgen.results.rows import analysis_for, new_key
from reportgen.spec import Model
from reportgen.stats.means import mean
from reportgen.stats.measure import Measured, NotEstimable
from reportgen.stats.sample import Average, Floats, Ints, Sample, present
from reportgen.tools.caching import cached_property

from .recording import Recorded, record

_ALSO_COMPARED = ("prevalence", "ppv", "npv", "error_rate", "calibration_intercept", "brier", "net_benefit")

SOLE_CALL = {"ppv": 1.0, "reviewed_per_true_case": 1.0, "npv": 0.0}
"""The call of all the cases that a predictive value rests on."""


@dataclass(frozen=True)
class Scorer:
    study: Study
    cohort: Cohort
    model: Model

    @cached_property
    def assessor(self) -> Assessor:
        return assessor_for(self.study.endpoint, self.model, self.cohort.spec, self.study.spec.statistics)

    @cached_property
    def losses(self) -> dict[str, Floats]:
        spec = self.study.spec
        own = [loss.column for loss in spec.losses if spec.model_name(loss.model) == self.model.name]
        return {column: self.cohort.extras["loss", column] for column in own}

    @cached_property
    def metrics(self) -> tuple[str, ...]:
        return (*self.assessor.metrics, *self.losses)

    @cached_property
    def headline(self) -> tuple[str, ...]:
        return (*self.assessor.headline, *self.losses)

    def compared(self, further: bool = False) -> tuple[str, ...]:
        """The metrics whose differences are given: the headline ones, those claimed of a difference, and more."""
        return self._compared[further]

    @cached_property
    def _compared(self) -> list[tuple[str, ...]]:
        wanted = {*self.headline, *(claim.metric for claim in self.study.spec.claims if claim.minus)}
        wanted |= {"ppv"} if self.study.spec.fairness else set()
        return [tuple(filter(each.__contains__, self.metrics)) for each in (wanted, {*wanted, *_ALSO_COMPARED})]

    def rows(self, within: Ints | None = None) -> Ints:
        return self._scored if within is None else self.cohort.scored(self.model.name, within=within)

    @cached_property
    def _scored(self) -> Ints:
        return self.cohort.scored(self.model.name)

    @cached_property
    def _whole(self) -> Sample:
        return self.cohort.sample(self.model.name)

    def sample(self, within: Ints | None = None) -> Sample:
        """Its results on all rows or on some, without the rows where it gave none."""
        return self._whole if within is None else self.cohort.sample(self.model.name, within)

    def filled(self, way: StandIn, term: str = "") -> "Scorer":
        """With a stand-in for each missing result. Only the metrics that rest on calls mean anything then."""
        output = self.cohort.predictions[self.model.name]
        stand_ins = self.assessor.stand_ins(self.cohort.with_scores(output), way, term)
        predictions = self.cohort.predictions | {self.model.name: np.where(np.isnan(output), stand_ins, output)}
        return replace(self, cohort=replace(self.cohort, predictions=predictions))

    @cached_property
    def _counting(self) -> "Scorer | None":
        """With the missing results counted as the spec declares, if it does and there are any."""
        way = self.model.no_result
        return self.filled(way) if way and way != "excluded" and len(self.rows()) < len(self.cohort) else None

    def for_metric(self, metric: str) -> "Scorer":
        """The scorer whose `rows` are those that this metric rests on."""
        return self._counting if self._counting and self.assessor.rests_on_calls(metric) else self

    def one(self, metric: str, term: str = "", within: Ints | None = None) -> Measured:
        if not term:
            return self.measure(within, [metric])[metric]
        found = (each for name, own, each in self.for_metric(metric)._details(within) if (name, own) == (metric, term))
        return self.finished(metric, next(found), term)

    def details(self, within: Ints | None = None) -> Iterator[Detail]:
        counted = {(name, term): each for name, term, each in self._counting._details(within)} if self._counting else {}
        for metric, term, measured in self._details(within):
            own = counted[metric, term] if counted and self.assessor.rests_on_calls(metric) else measured
            yield metric, term, self.finished(metric, own, term)

    def _details(self, within: Ints | None) -> Iterator[Detail]:
        return self.assessor.details(self.sample(within))

    def measure(self, within: Ints | None = None, metrics: Collection[str] | None = None) -> dict[str, Measured]:
        """These metrics, or all, on the rows for which the model gave a result or the spec says how they count."""
        wanted = self.metrics if metrics is None else metrics
        if self._counting:
            measured = self._measure(within, [name for name in wanted if self.for_metric(name) is self])
            measured |= self._counting._measure(within, [name for name in wanted if name not in measured])
        else:
            measured = self._measure(within, wanted)
        return {name: self.finished(name, measured[name]) for name in filter(measured.__contains__, self.metrics)}

    def finished(self, metric: str, measured: Measured, term: str = "") -> Measured:
        """Allowing for the cases without a reference result."""
        lacking = self.cohort.never_verified.get(self.model.name)
        if lacking is not None and self._is_rate(metric) and (term or SOLE_CALL.get(metric) in (None, lacking)):
            reason = Reason("no_positive_verified") if lacking else Reason("no_negative_verified")
            return NotEstimable(reason, measured.n, measured.events)
        return self.cohort.estimated.applied_to(measured) if self.cohort.estimated else measured

    def _is_rate(self, metric: str) -> bool:
        return self.assessor.rests_on_calls(metric) and self.study.spec.metric(metric).style != "count"

    def _measure(self, within: Ints | None, wanted: Collection[str]) -> dict[str, Measured]:
        measured = self.assessor.measure(self.sample(within), wanted)
        for name, values in self.losses.items():
            if name in wanted:
                rows = self.rows(within)
                rows = rows[present(values[rows])]
                measured[name] = mean(values[rows], self.cohort.design.take(rows))
        return measured

    @cached_property
    def averages(self) -> dict[str, Average]:
        """The metrics that are means over cases, with one entry for each of `rows()`."""
        averages = self.assessor.averages(self.sample())
        for name, values in self.losses.items():
            scored = values[self.rows()]
            averages[name] = Average(np.nan_to_num(scored), present(scored).astype(float))
        return averages

    def record(
        self,
        analysis: str,
        measured: Measured,
        variable: str = "",
        level: str = "",
        metric: str = "",
        term: str = "",
        versus: str = "",
    ) -> Recorded:
        key = new_key(analysis_for(analysis, metric), *self._names, variable, level, metric, term, "", versus)
        return record(key, measured)

    @cached_property
    def _names(self) -> tuple[str, str]:
        return self.cohort.name, self.model.name


class RememberingScorer(Scorer):
    """Measures a compared metric only once on the same rows. It holds their influence values, so it is short-lived."""

    @cached_property
    def _known(self) -> dict[bytes, dict[str, Measured]]:
        return {}

    def measure(self, within: Ints | None = None, metrics: Collection[str] | None = None) -> dict[str, Measured]:
        is_whole = within is None or len(within) == len(self.cohort)
        known = self._known.setdefault(b"all" if within is None or is_whole else within.tobytes(), {})
        wanted = [name for name in self.metrics if metrics is None or name in metrics]
        lacking = [name for name in wanted if name not in known]
        found = known | super().measure(within, lacking) if lacking else known
        known |= {name: found[name] for name in self.compared(further=is_whole) if name in found}
        return {name: found[name] for name in wanted if name in found}


def on_shared_rows(compared: Iterable[Scorer], within: Ints | None) -> Ints:
    """The rows for which each of them has a result."""
    for scorer in compared:
        within = scorer.rows(within)
    assert within is not None
    return within


def scorers(study: Study, cohorts: Collection[Cohort] | None = None) -> Iterator[Scorer]:
    for cohort in study.cohorts if cohorts is None else cohorts:
        for model in study.models:
            yield Scorer(study, cohort, model)
