"""Measures from influence values: the sandwich variance, with patients as the independent units."""

import math
from functools import partial

import numpy as np

from reportgen.catalogue.methods import STUDENT, Method
from reportgen.catalogue.reasons import Reason, together
from reportgen.metrics import guards

from .intervals import RANGES, UNBOUNDED, Mapped, Scale, Skewed, Wald, clamped
from .maps import Affine, Map
from .measure import Influence, Interval, Measure, Measured, NotEstimable
from .sample import Design, Floats

_ROUNDING = 1e-13


def from_influence(
    value: float,
    rows: Floats,
    design: Design,
    method: Method,
    *,
    scale: Scale = "identity",
    bounds: Interval = UNBOUNDED,
    df: float | None = None,
    events: int | None = None,
    leverage: Floats | None = None,
    symmetric: bool = False,
    skewness: float = 0.0,
) -> Measure:
    """`rows` holds each row's part in the error, on the natural scale: w (x − mean) / Σw for a mean.

    With u their sums over each of K patients, se² = K/(K − 1) Σu². The interval is a t interval on `scale`
    with the jackknife's error, from u / (1 − h); h is a patient's `leverage`, or else share of the weight.
    Unless `df` is given, it has fewer degrees of freedom where few patients dominate the variance, and on
    the identity scale it is corrected for skewness unless `symmetric`. A `skewness` known otherwise is used if larger.
    Independent, unweighted rows whose mean is hardly skewed get Student's interval instead.
    """
    parts, patients, value = design.influence(rows), design.patients, float(value)
    total, influence = float(parts @ parts), Influence(design.ids, parts)
    measure = partial(Measure, value, n=len(design), events=events, patients=patients, influence=influence)
    if patients < 2 or math.sqrt(total) <= _ROUNDING * abs(value):
        return measure(method, sparse=True, note=Reason("no_variation"))
    se = math.sqrt(total * patients / (patients - 1))
    parts = parts / np.maximum(1 - (design.patient_share if leverage is None else design.by_patient(leverage)), 0.1)
    size = math.sqrt(parts @ parts)
    shares, error = parts / size, size * math.sqrt((patients - 1) / patients)
    if not RANGES[scale][0] < value < RANGES[scale][1]:
        scale, bounds = "identity", RANGES[scale]
    if df is not None or scale != "identity" or symmetric:
        return measure(method, se=se, interval=Wald(value, error, scale, df or satterthwaite(shares), bounds))
    skewness = max(float(shares**2 @ shares), skewness, key=abs)
    if design.simple and leverage is None and abs(skewness) <= guards.MOST_SKEWNESS_FOR_STUDENT:
        return measure(STUDENT, se=se, interval=Wald(value, se, df=patients - 1, bounds=bounds))
    return measure(method, se=se, interval=Skewed(value, error, skewness, satterthwaite(shares), bounds))


def satterthwaite(parts: Floats) -> float:
    """The degrees of freedom of Σu²: 2 (Σu²)² over its estimated variance, and at most K − 1."""
    squares = parts * parts
    total, most = float(parts @ parts), max(len(parts) - 1, 1)
    spread = float(squares @ squares) - total**2 / len(parts)
    return min(2 * total**2 / spread, most) if spread > 0 else most


def transformed(measured: Measured, function: Map, bounds: Interval = UNBOUNDED) -> Measured:
    """A monotone function of a measure, kept within `bounds`."""
    if isinstance(measured, NotEstimable):
        return measured
    slope = function.slope(measured.value)
    return measured.but(
        value=clamped(function(measured.value), bounds),
        numerator=None,
        se=measured.se and abs(slope) * measured.se,
        interval=measured.interval and Mapped(measured.interval, function, bounds),
        misranked=None,
        exact=measured.exact and Mapped(measured.exact, function, bounds),
        influence=measured.influence and measured.influence.times(slope),
        p_value=None,
    )


def rescaled(measured: Measured, factor: float, offset: float = 0.0, bounds: Interval = UNBOUNDED) -> Measured:
    return transformed(measured, Affine(factor, offset), bounds)


def sparse_if(condition: bool, measured: Measured, note: Reason) -> Measured:
    """Marks a measure as one on which no claim may rest. An earlier reason stands."""
    if not condition or isinstance(measured, NotEstimable) or measured.sparse:
        return measured
    return measured.but(sparse=True, note=together(measured.note, note))
