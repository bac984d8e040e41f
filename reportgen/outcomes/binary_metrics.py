"""One binary sample, and the estimators that share work on it. That work is done once, on demand."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.spec.statistics import Statistics
from reportgen.stats.bootstrap import bootstrapped
from reportgen.stats.calibration import Calibration
from reportgen.stats.calibration_curve import CalibrationCurve
from reportgen.stats.confusion import EVENTS, AtPrevalence, Confusion, Table, tallies_of, tally_of
from reportgen.stats.discrimination import auroc, average_precision
from reportgen.stats.measure import Measured
from reportgen.stats.ranking import Ranking
from reportgen.stats.sample import Design, Ints, Mask, Sample
from reportgen.stats.streams import stream
from reportgen.stats.support import Support, within_outcomes
from reportgen.stats.thinning import Crowd
from reportgen.tools.caching import cached_property
from reportgen.tools.immutable import immutable

from .base import named

AGREEMENT = ("positive_percent_agreement", "negative_percent_agreement")
# These depend on prevalence. The first need no threshold, and the second do.
OF_RISKS = (
    "average_precision", "observed_expected", "calibration_intercept", "calibration_slope", "ici", "e90", "brier",
    "scaled_brier", "log_loss",
)  # fmt: skip
AT_PREVALENCE = (
    "ppv", "npv", "accuracy", "error_rate", "f1", "alerts_per_1000", "false_alerts_per_1000", "missed_per_1000",
    "reviewed_per_true_case", "net_benefit", "net_benefit_treat_all", "interventions_avoided",
)  # fmt: skip


@immutable
class Fits:
    """One sample, and the metrics that need no threshold."""

    sample: Sample
    statistics: Statistics
    clip: float | None = None
    names: tuple[str, ...] = ()
    """What its random stream is named after."""
    flagged: Mask | None = None
    """The calls at the model's own threshold, if it has one."""
    threshold: float = 0.5
    """The risk at which those calls are weighed."""

    def measure(self, metric: str) -> Measured:
        match metric:
            case "prevalence":
                return self.own_table.prevalence
            case "auroc":
                return self.auroc
            case "average_precision":
                return average_precision(self.ranking, self.support)
            case "ici" | "e90":
                return named(self.curve, metric)
            case _:
                return named(self.calibration, metric)

    def table(self, flagged: Mask, threshold: float) -> Confusion:
        tally = tally_of(self.sample, flagged)
        evened = tally if self._evened is self.sample else tally_of(self._evened, flagged)
        return Confusion(tally, evened, threshold, self.statistics.proportion_interval)

    def tables(self, grade: Ints, flagged: Mask, thresholds: Sequence[float]) -> list[Confusion]:
        """One for each row of `flagged`, which marks the grades of the cases that it flags."""
        tallies = tallies_of(self.sample, grade, flagged)
        evened = tallies if self._evened is self.sample else tallies_of(self._evened, grade, flagged)
        method = self.statistics.proportion_interval
        return [Confusion(*each, method) for each in zip(tallies, evened, thresholds, strict=True)]

    def at_prevalence(self, prevalence: float | None) -> "Fits":
        """Reweighted so that events make up this share, if one is given."""
        if prevalence is None or self.support.one_sided:
            return self
        design, stratum = self.sample.design, self.sample.event
        factor = np.array([1 - prevalence, prevalence]) / np.bincount(stratum, design.share)
        design = Design(design.patient, design.weight * factor[stratum], stratum)
        return replace(self, sample=replace(self.sample, design=design))

    @cached_property
    def support(self) -> Support:
        return Support.of(self.sample) if self.sample.design.simple else Support.in_cells(self.own_table.tally, EVENTS)

    @cached_property
    def own_table(self) -> Confusion:
        return self.table(np.zeros(len(self.sample), bool) if self.flagged is None else self.flagged, self.threshold)

    @cached_property
    def _evened(self) -> Sample:
        return within_outcomes(self.sample)

    @cached_property
    def ranking(self) -> Ranking:
        return Ranking.of(self.sample)

    @cached_property
    def crowd(self) -> Crowd:
        return Crowd.of(self.sample.prediction, self.sample.design)

    @cached_property
    def calibration(self) -> Calibration:
        return Calibration(self.sample, self.support, self.clip, self.statistics.calibration_interval)

    @cached_property
    def curve(self) -> CalibrationCurve:
        return CalibrationCurve(self.ranking, self.support, self.statistics.seed)

    @property
    def auroc(self) -> Measured:
        settings = self.statistics
        measured = auroc(self.ranking, self.support, settings.auroc_interval)
        if settings.auroc_interval != "bootstrap":
            return measured
        rng = stream(settings.seed, *self.names, "auroc")
        return bootstrapped(measured, self.ranking, self.support, settings.resamples, rng)


def at_prevalence(table: Confusion, prevalence: float | None) -> Table:
    return AtPrevalence(table, prevalence, table.threshold) if prevalence else table
