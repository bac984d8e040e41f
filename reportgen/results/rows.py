"""The numbers of a study: estimates and curves. They hold aggregates only."""

from dataclasses import dataclass, fields
from operator import attrgetter
from typing import Any

from reportgen.catalogue import DETECTION, PERFORMANCE, declared
from reportgen.catalogue.methods import Method
from reportgen.catalogue.reasons import Reason
from reportgen.metrics.detection import LESION_METRICS
from reportgen.tools.immutable import maker


def analysis_for(analysis: str, metric: str) -> str:
    """The name under which the analysis files this metric."""
    return DETECTION if analysis == PERFORMANCE and metric in LESION_METRICS else analysis


@dataclass(frozen=True, kw_only=True, slots=True)
class Key:
    """What an estimate is an estimate of. No two rows of a study share a key."""

    analysis: str
    """An entry of the catalogue, which says what `level`, `term` and `versus` mean for it."""
    cohort: str = ""
    model: str = ""
    variable: str = ""
    level: str = ""
    metric: str = ""
    term: str = ""
    outcome: str = ""
    """The finding or horizon, where a study has several."""
    versus: str = ""
    """The model, cohort or level that was subtracted, in a difference."""

    def __post_init__(self) -> None:
        declared(self.analysis)

    @property
    def key(self) -> "Key":
        return new_key(*key_values(self))

    @property
    def key_fields(self) -> dict[str, Any]:
        return dict(zip(KEY_FIELDS, key_values(self), strict=True))


KEY_FIELDS = tuple(part.name for part in fields(Key))
key_values = attrgetter(*KEY_FIELDS)
new_key = maker(Key)


@dataclass(frozen=True, kw_only=True, slots=True)
class Estimate(Key):
    """One row of `estimates.csv`. Where `estimate` is None, `note` says why."""

    estimate: float | None = None
    lower: float | None = None
    upper: float | None = None
    """None beside a `lower` means that the interval has no upper limit, and the other way round."""
    n: int | None = None
    events: int | None = None
    method: Method | None = None
    note: Reason | None = None
    numerator: int | None = None
    patients: int | None = None
    se: float | None = None
    p_value: float | None = None
    p_adjusted: float | None = None
    sparse: bool = False
    suppressed: bool = False
    missing_information: float | None = None
    """The fraction of missing information, where the estimate differs between imputed data sets."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Curve(Key):
    """Points to draw, named by `metric`. No point stands for a single patient."""

    x: tuple[float, ...]
    y: tuple[float, ...]
    lower: tuple[float, ...] = ()
    upper: tuple[float, ...] = ()
    n: tuple[int, ...] = ()
    """The cases behind each point, where points are groups."""
    ends: tuple[float, ...] = ()
    """Where points are the bins of a histogram, each runs from its `x` to here."""
    method: Method | None = None
