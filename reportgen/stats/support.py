"""How much a binary sample has to go on."""

from dataclasses import dataclass

import numpy as np

from .influence import sparse_if
from .measure import Measured, NotEstimable
from .sample import Floats, Sample


@dataclass(frozen=True)
class Support:
    n: int
    events: int
    with_event: float
    """The effective number of patients who have an event (Kish's count)."""
    with_non_event: float

    @classmethod
    def of(cls, sample: Sample) -> "Support":
        n, events, design = len(sample), int(np.count_nonzero(sample.outcome)), sample.design
        if not (design.clustered or design.weighted):
            return cls(n, events, events, n - events)
        sides = (design.by_patient(design.share * side) for side in (sample.outcome, 1 - sample.outcome))
        return cls(n, events, *map(_kish, sides))

    @property
    def one_sided(self) -> NotEstimable | None:
        """Why nothing that compares events with non-events can be estimated, if that is so."""
        if 0 < self.events < self.n:
            return None
        return self.lacking("no cases" if not self.n else "no non-events" if self.events else "no events")

    def lacking(self, reason: str) -> NotEstimable:
        return NotEstimable(reason, self.n, self.events)

    def demand(self, fewest: int, measured: Measured) -> Measured:
        """Marks the measure sparse unless this many patients have an event, and as many a non-event."""
        measured = sparse_if(round(self.with_event) < fewest, measured, "too few events")
        return sparse_if(round(self.with_non_event) < fewest, measured, "too few non-events")


def _kish(weights: Floats) -> float:
    return float(weights.sum() ** 2 / (weights @ weights)) if weights.any() else 0.0
