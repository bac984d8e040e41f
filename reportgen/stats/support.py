"""How much a binary sample has to go on."""

from dataclasses import replace

import numpy as np

from reportgen.catalogue.reasons import NO_CASES, Reason
from reportgen.tools.immutable import immutable

from .influence import sparse_if
from .measure import Measured, NotEstimable
from .sample import Design, Sample
from .tally import Cells, Sums, Tally


@immutable
class Support:
    n: int
    events: int
    with_event: float
    """The effective number of patients who have an event: Kish's count, and at most the events' weight in
    units of the sample's typical weight."""
    with_non_event: float
    holders: tuple[int, int] | None = None
    """The plain numbers of patients with a non-event and with an event, where rows are clustered or weighted."""

    @classmethod
    def of(cls, sample: Sample) -> "Support":
        n, events, design = len(sample), int(np.count_nonzero(sample.outcome)), sample.design
        if not (design.clustered or design.weighted):
            return cls(n, events, events, n - events)
        return cls.in_cells(Tally.of(Sums(sample.event, 2, design)), 2)

    @classmethod
    def in_cells(cls, tally: Tally, events: Cells) -> "Support":
        others = (len(tally.rows) - 1) & ~events
        holders = tally.patients(others), tally.patients(events)
        return cls(tally.rows[-1], tally.rows[events], _effective(tally, events), _effective(tally, others), holders)

    @property
    def one_sided(self) -> NotEstimable | None:
        """Why nothing that compares events with non-events can be estimated, if that is so."""
        if 0 < self.events < self.n:
            return None
        return self.lacking(NO_CASES if not self.n else Reason("no_non_events") if self.events else Reason("no_events"))

    def lacking(self, reason: Reason) -> NotEstimable:
        return NotEstimable(reason, self.n, self.events)

    def demand(self, fewest: int, measured: Measured) -> Measured:
        """Marks the measure sparse unless this many patients have an event, and as many a non-event."""
        if round(self.with_event) < fewest:
            return sparse_if(True, measured, Reason("too_few_events"))
        if round(self.with_non_event) < fewest:
            return sparse_if(True, measured, Reason("too_few_non_events"))
        return measured


def within_outcomes(sample: Sample) -> Sample:
    """Without weights that depend on the outcome alone, which leave each outcome a simple sample of its kind."""
    design = sample.design
    if not design.weighted or any(design.take(sample.outcome == side).weighted for side in (0, 1)):
        return sample
    return replace(sample, design=Design(design.patient, np.ones(len(design))))


def _effective(tally: Tally, side: Cells) -> float:
    total = tally.weight[side]
    return total and total / max(tally.product(side, side) / total, tally.typical_weight(-1))
