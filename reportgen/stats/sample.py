"""The arrays that estimators take."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from reportgen.tools.caching import cached_property
from reportgen.tools.immutable import immutable

if TYPE_CHECKING:
    from .detection.findings import Findings

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Mask = NDArray[np.bool_]
Rows = Mask | Ints

_MOST_KINDS_IN_FULL = 8  # with more, most of a patient's sums are 0


@immutable
class Design:
    """Whose rows these are, and how much each counts.

    `patient` holds codes that mean the same throughout a study. It never falls from one row to the
    next, so a patient's rows are adjacent; `take` keeps that so, given a mask or rising positions.
    """

    patient: Ints
    weight: Floats
    stratum: Ints | None = None
    """Set where each stratum's share of the weight is declared, and so has no sampling error."""

    @classmethod
    def independent(cls, n: int) -> "Design":
        return cls(np.arange(n), np.ones(n))

    def __len__(self) -> int:
        return len(self.patient)

    def take(self, rows: Rows) -> "Design":
        return Design(self.patient[rows], self.weight[rows], None if self.stratum is None else self.stratum[rows])

    @cached_property
    def starts(self) -> Ints:
        """The first row of each patient."""
        return run_starts(self.patient)

    @cached_property
    def ids(self) -> Ints:
        """Each patient's code, once."""
        return self.patient[self.starts] if self.clustered else self.patient

    @cached_property
    def place(self) -> Ints:
        """The position of each row's patient among `ids`."""
        return run_numbers(self.starts, len(self))

    @cached_property
    def share(self) -> Floats:
        """The weights, scaled to sum to one."""
        return self.weight / (self.weight.sum() or 1.0)

    @cached_property
    def patient_share(self) -> Floats:
        return self.by_patient(self.share)

    @cached_property
    def effective_patients(self) -> float:
        """Kish's count, (ΣW)² / ΣW² over the patients' total weights."""
        if not (self.clustered or self.weighted):
            return len(self)
        return 1 / float(self.patient_share @ self.patient_share)

    @cached_property
    def patients(self) -> int:
        return len(self.starts)

    @cached_property
    def clustered(self) -> bool:
        return self.patients < len(self)

    @cached_property
    def weighted(self) -> bool:
        return bool(np.count_nonzero(self.weight != self.weight[:1]))

    @property
    def simple(self) -> bool:
        """Independent, unweighted rows: what the published intervals are for."""
        return not (self.clustered or self.weighted) and self.stratum is None

    @cached_property
    def typical_weight(self) -> float:
        """Σw² / Σw: the weight of the row that stands for a case picked at random from the population."""
        return float(self.share @ self.weight)

    def by_patient(self, values: Floats) -> Floats:
        """Sums of `values` over each patient's rows."""
        if not self.clustered:
            return values
        if values.ndim > 1:
            return np.add.reduceat(values, self.starts)
        return np.bincount(self.place, values).astype(float, copy=False)  # far quicker on short runs

    def by_kind_and_patient(self, values: Floats | None, kind: Ints, kinds: int) -> Floats:
        """The same with a row for each kind of row. Without values, it counts."""
        sums = np.bincount(kind * self.patients + self.place, values, kinds * self.patients)
        return sums.reshape(kinds, self.patients).astype(float, copy=False)

    def by_kind(self, values: Floats | None, kind: Ints, kinds: int) -> Any:
        """The same with a row for each patient, as a matrix to multiply by. It is sparse if there are many kinds."""
        if kinds <= _MOST_KINDS_IN_FULL:
            return self.by_kind_and_patient(values, kind, kinds).T
        from scipy.sparse import csr_array

        values = np.ones(len(self)) if values is None else values
        return csr_array((values, kind, np.append(self.starts, len(self))), shape=(self.patients, kinds))

    def influence(self, rows: Floats) -> Floats:
        """Each patient's part in an error, from each row's."""
        if self.stratum is not None:
            level = np.bincount(self.stratum, rows) / np.bincount(self.stratum, self.weight)
            rows = rows - self.weight * level[self.stratum]
        return self.by_patient(rows)


@immutable
class Sample:
    """One model's predictions on some cases, with nothing missing.

    | Outcome kind  | `outcome`                          | `prediction`                                   |
    |---------------|------------------------------------|------------------------------------------------|
    | binary        | 0 or 1                             | higher means more likely; a label is 0 or 1    |
    | time to event | 0 censored, 1 event, 2 competing   | the same, for the horizon                      |
    | classes       | the class's position               | a column a class, or a label's position        |
    | continuous    | the measurement                    | the predicted measurement                      |
    """

    outcome: Floats
    prediction: Floats
    design: Design
    time: Floats | None = None
    findings: "Findings | None" = None
    """In a detection study, the lesions and false marks behind each case's outcome and prediction."""
    censoring: Ints | None = None
    """Each case's stratum, where censoring is estimated within strata."""

    @classmethod
    def of(cls, outcome: ArrayLike, prediction: ArrayLike, time: ArrayLike | None = None) -> "Sample":
        """Independent, unweighted cases."""
        outcomes, times = np.asarray(outcome, dtype=float), None if time is None else np.asarray(time, dtype=float)
        return cls(outcomes, np.asarray(prediction, dtype=float), Design.independent(len(outcomes)), times)

    def __len__(self) -> int:
        return len(self.outcome)

    @cached_property
    def event(self) -> Ints:
        """1 where the outcome is 1, and 0 elsewhere."""
        return np.equal(self.outcome, 1).astype(np.intp)

    def take(self, rows: Rows) -> "Sample":
        time = None if self.time is None else self.time[rows]
        findings = self.findings and self.findings.take(rows)
        censoring = None if self.censoring is None else self.censoring[rows]
        return Sample(self.outcome[rows], self.prediction[rows], self.design.take(rows), time, findings, censoring)


@dataclass(frozen=True)
class Average:
    """A metric that is a mean over cases: sum(weight × base × value) / sum(weight × base).

    `base` is how far a case belongs to the metric's denominator: 1 for everyone in an error rate, the
    outcome in a sensitivity, times a censoring weight where there is one.
    """

    value: Floats
    base: Floats


def products_of(one: Any, other: Any) -> Floats:
    """Σ over patients of their sum for each kind in one `Design.by_kind` times that for each kind in the other."""
    products = one.T @ other
    return np.asarray(products if isinstance(products, np.ndarray) else products.toarray())


def present(values: NDArray[Any]) -> Mask:
    """The rows that have a value, in every column if there are several."""
    missing: Mask = np.isnan(values)
    return ~missing if missing.ndim == 1 else ~np.asarray(missing.any(axis=1))


def run_starts(values: NDArray[Any]) -> Ints:
    """The first position of each run of equal values."""
    first = np.empty(len(values), dtype=bool)
    first[:1], first[1:] = True, values[1:] != values[:-1]
    return first.nonzero()[0]


def run_numbers(starts: Ints, length: int) -> Ints:
    """The run that each position lies in."""
    steps = np.zeros(length, dtype=np.intp)
    steps[starts[1:]] = 1
    steps.cumsum(out=steps)
    return np.asarray(steps)
