"""The mean of a per-case value."""

import math

import numpy as np

from reportgen.catalogue.methods import SKEWED_T
from reportgen.catalogue.reasons import NO_CASES, Reason
from reportgen.metrics.binary import FEWEST_FOR_MEAN

from .influence import from_influence, sparse_if
from .intervals import UNBOUNDED, UNIT
from .measure import Interval, Measured, NotEstimable
from .proportions import proportion
from .sample import Design, Floats

METHOD = SKEWED_T


def mean(values: Floats, design: Design, bounds: Interval = UNBOUNDED) -> Measured:
    """Mean = Σwx / Σw. Source: Student 1908; Hall 1992, for the correction of skewness.

    Values that are all 0 or 1 are a proportion, if both occur or `bounds` says that they could.

    >>> mean(np.array([1.0, 2.0, 3.0, 6.0]), Design.independent(4)).value
    3.0
    """
    if not len(values):
        return NotEstimable(NO_CASES, 0)
    binary = values[0] in (0, 1) and ((values == 0) | (values == 1)).all() and (bounds == UNIT or np.ptp(values) > 0)
    if binary and design.stratum is None:
        return proportion(values == 1, design)
    value = float(design.share @ values)
    errors = values - value
    skewness = _skewness_from_rows(errors, design) if design.clustered else 0.0
    measure = from_influence(value, design.share * errors, design, METHOD, bounds=bounds, skewness=skewness)
    return sparse_if(design.effective_patients < FEWEST_FOR_MEAN, measure, Reason("too_few_patients"))


def _skewness_from_rows(errors: Floats, design: Design) -> float:
    """The mean's skewness if patients' means are as skewed as rows are. A few patients show too little of it.

    It fades as patients' means vary less than half as much as rows do, since averaging evens them out.
    """
    weighted = design.share * errors
    if not (spread := math.sqrt(weighted @ errors)):
        return 0.0
    standard, size = errors / spread, math.sqrt(1 / design.effective_patients)
    sums, shares = design.by_patient(weighted) / spread, design.patient_share / size
    alike = math.sqrt(sums @ sums) / size
    return float(weighted @ standard**2 / spread * (shares**2 @ shares) * min(2 * alike, 1))
