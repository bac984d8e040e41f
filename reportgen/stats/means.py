"""The mean of a per-case value."""

import numpy as np

from reportgen.metrics.binary import FEWEST_FOR_MEAN

from .influence import from_influence, sparse_if
from .intervals import UNBOUNDED, UNIT
from .measure import Interval, Measured, NotEstimable
from .proportions import proportion
from .sample import Design, Floats

METHOD = "t interval corrected for skewness"


def mean(values: Floats, design: Design, bounds: Interval = UNBOUNDED) -> Measured:
    """Σwx / Σw. Values that are all 0 or 1 are a proportion, if both occur or `bounds` says that they could."""
    if not len(values):
        return NotEstimable("no cases", 0)
    binary = ((values == 0) | (values == 1)).all() and (bounds == UNIT or np.ptp(values) > 0)
    if binary and design.stratum is None:
        return proportion(values == 1, design)
    value = float(design.share @ values)
    measure = from_influence(value, design.share * (values - value), design, METHOD, bounds=bounds)
    return sparse_if(design.effective_patients < FEWEST_FOR_MEAN, measure, "too few patients")
