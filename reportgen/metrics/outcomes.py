"""Metrics of time-to-event, multiclass, ordinal and continuous outcomes that a binary outcome lacks."""

from functools import partial

from .metric import ANY, AT_MOST_ONE, POSITIVE, SIGNED_UNIT, Metric

_count = partial(Metric, topic="description", range=POSITIVE, better=None, style="count")
_risk = partial(Metric, topic="description", better=None, style="percent", digits=1, scale="logit")
_ranking = partial(Metric, topic="discrimination", scale="logit", rests_on="events", needs=("score",))
_kappa = partial(Metric, topic="accuracy", range=SIGNED_UNIT)
_share = partial(Metric, topic="accuracy", style="percent", digits=1, scale="logit")
_error = partial(Metric, topic="accuracy", range=POSITIVE, better="lower", style="measurement", scale="log")
_offset = partial(Metric, topic="accuracy", range=ANY, style="measurement")

_TIME_TO_EVENT = (
    _count("events_by_horizon", "events by the horizon"),
    _count("competing_by_horizon", "competing events by the horizon"),
    _count("censored_before_horizon", "censored before the horizon"),
    _count("followed_to_horizon", "event-free at the horizon"),
    _count("at_risk", "number at risk"),
    Metric("median_follow_up", "median follow-up", "description", POSITIVE, None, "measurement"),
    _risk("observed_risk", "observed risk", rests_on="events"),
    _risk("expected_risk", "mean predicted risk", needs=("probability",)),
    _ranking("harrell_c", "Harrell's C"),
    _ranking("uno_c", "Uno's C"),
)

_CLASSES = (
    _count("confusion", "cases by true and predicted class"),
    _ranking("pairwise_auroc", "pairwise AUROC", rests_on="cases"),
    _share("accuracy", "accuracy"),
    _share("within_one_class", "share within one class"),
    _kappa("kappa", "kappa"),
    _kappa("linear_kappa", "linear weighted kappa"),
    _kappa("quadratic_kappa", "quadratic weighted kappa"),
    Metric(
        "multiclass_brier",
        "multiclass Brier score",
        "calibration",
        (0.0, 2.0),
        "lower",
        needs=("probability",),
    ),
)

_CONTINUOUS = (
    _offset("bias", "bias", better=0.0),
    _error("mae", "MAE"),
    _error("mse", "mean squared error"),
    _error("rmse", "RMSE"),
    Metric("r_squared", "R²", "accuracy", AT_MOST_ONE),
    Metric("concordance_correlation", "Lin's concordance", "accuracy", SIGNED_UNIT),
    _offset("lower_agreement_limit", "lower limit of agreement", better="higher"),
    _offset("upper_agreement_limit", "upper limit of agreement", better="lower"),
    _share("within_tolerance", "share within tolerance"),
)

OUTCOMES = (*_TIME_TO_EVENT, *_CLASSES, *_CONTINUOUS)

# The sparse rules. Below these counts of patients, intervals fell short of their level in the coverage study.
FEWEST_FOR_RISK = 5
"""With the event, and without it: in the sample for an observed risk, and among the flagged for net benefit."""
FEWEST_FOR_CONCORDANCE = 10
FEWEST_FOR_PSEUDO_VALUES = 30
FEWEST_FOR_CENSORED_CURVE = 100
FEWEST_FOR_CLASSES = 30
"""In all, for kappa and the losses."""
FEWEST_FOR_SPREAD = 50
"""In all, for every metric of a measurement but bias and the share within tolerance."""
CLASS_METRICS = (
    "prevalence", "sensitivity", "specificity", "positive_percent_agreement", "negative_percent_agreement", "ppv",
    "npv", "auroc", "observed_expected", "calibration_slope", "ici", "brier",
)  # fmt: skip
"""Those that each class has, against the rest."""
