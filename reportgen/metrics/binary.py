"""Metrics of a yes-or-no outcome. Other outcome kinds reuse those that mean the same for them."""

from functools import partial

from .metric import ANY, AT_MOST_ONE, POSITIVE, SIGNED_UNIT, Metric

_rate = partial(Metric, topic="operating_point", style="percent", digits=1, scale="logit", needs=("threshold",))
_cell = partial(Metric, topic="description", range=POSITIVE, better=None, style="count", needs=("threshold",))
_ratio = partial(Metric, topic="operating_point", range=POSITIVE, digits=2, scale="log", needs=("threshold",))
_workload = partial(Metric, topic="workload", range=(0.0, 1000.0), better="lower", digits=1, needs=("threshold",))
_calibration = partial(Metric, topic="calibration", rests_on="events", needs=("probability",))
_utility = partial(Metric, topic="utility", range=AT_MOST_ONE, needs=("probability", "threshold"))

BINARY = (
    Metric(
        "prevalence",
        "prevalence",
        "description",
        better=None,
        style="percent",
        digits=1,
        scale="logit",
        estimators=("confusion.Confusion.prevalence",),
    ),
    Metric(
        "auroc",
        "AUROC",
        "discrimination",
        scale="logit",
        rests_on="events",
        needs=("score",),
        estimators=("discrimination.auroc", "class_metrics.ClassRisks.auroc"),
    ),
    Metric(
        "average_precision",
        "average precision",
        "discrimination",
        rests_on="events",
        needs=("score",),
        estimators=("discrimination.average_precision",),
    ),
    _cell("true_positives", "true positives"),
    _cell("false_positives", "false positives"),
    _cell("false_negatives", "false negatives"),
    _cell("true_negatives", "true negatives"),
    _rate("sensitivity", "sensitivity", rests_on="events", estimators=("confusion.Confusion.sensitivity",)),
    _rate("specificity", "specificity", rests_on="non-events", estimators=("confusion.Confusion.specificity",)),
    _rate(
        "positive_percent_agreement",
        "positive percent agreement",
        rests_on="comparator positives",
        estimators=("confusion.Confusion.positive_percent_agreement",),
    ),
    _rate(
        "negative_percent_agreement",
        "negative percent agreement",
        rests_on="comparator negatives",
        estimators=("confusion.Confusion.negative_percent_agreement",),
    ),
    _rate(
        "ppv", "PPV", rests_on="positive results", estimators=("confusion.Confusion.ppv", "confusion.AtPrevalence.ppv")
    ),
    _rate(
        "npv", "NPV", rests_on="negative results", estimators=("confusion.Confusion.npv", "confusion.AtPrevalence.npv")
    ),
    _ratio(
        "positive_likelihood_ratio",
        "positive likelihood ratio",
        estimators=("confusion.Confusion.positive_likelihood_ratio",),
    ),
    _ratio(
        "negative_likelihood_ratio",
        "negative likelihood ratio",
        better="lower",
        estimators=("confusion.Confusion.negative_likelihood_ratio",),
    ),
    _rate(
        "accuracy",
        "accuracy",
        topic="accuracy",
        estimators=("confusion.Table.accuracy", "class_metrics.ClassCalls.accuracy"),
    ),
    _rate(
        "error_rate",
        "error rate",
        better="lower",
        estimators=(
            "confusion.Confusion.error_rate",
            "confusion.AtPrevalence.error_rate",
            "class_metrics.ClassCalls.error_rate",
        ),
    ),
    _rate(
        "balanced_accuracy",
        "balanced accuracy",
        estimators=("confusion.Confusion.balanced_accuracy", "class_metrics.ClassCalls.balanced_accuracy"),
    ),
    _rate("f1", "F1 score", style="decimal", digits=3, estimators=("confusion.Table.f1",)),
    _workload("alerts_per_1000", "alerts per 1,000", better=None, estimators=("confusion.Table.alerts_per_1000",)),
    _workload("false_alerts_per_1000", "false alerts per 1,000", estimators=("confusion.Table.false_alerts_per_1000",)),
    _workload("missed_per_1000", "missed cases per 1,000", estimators=("confusion.Table.missed_per_1000",)),
    _workload(
        "reviewed_per_true_case",
        "cases reviewed per true case",
        range=(1.0, POSITIVE[1]),
        digits=2,
        estimators=("confusion.Table.reviewed_per_true_case",),
    ),
    _calibration(
        "observed_expected",
        "O/E ratio",
        range=POSITIVE,
        better=1.0,
        digits=2,
        scale="log",
        estimators=(
            "calibration.Calibration.observed_expected",
            "survival_calibration.SurvivalCalibration.observed_expected",
        ),
    ),
    _calibration(
        "calibration_intercept",
        "calibration intercept",
        range=ANY,
        better=0.0,
        digits=2,
        estimators=(
            "calibration.Calibration.calibration_intercept",
            "survival_calibration.SurvivalCalibration.calibration_intercept",
        ),
    ),
    _calibration(
        "calibration_slope",
        "calibration slope",
        range=ANY,
        better=1.0,
        digits=2,
        estimators=(
            "calibration.Calibration.calibration_slope",
            "survival_calibration.SurvivalCalibration.calibration_slope",
            "agreement.Agreement.calibration_slope",
        ),
    ),
    _calibration(
        "ici",
        "ICI",
        range=POSITIVE,
        better="lower",
        estimators=("calibration_curve.CalibrationCurve.ici", "survival_calibration.SurvivalCalibration.ici"),
    ),
    _calibration(
        "e90",
        "E90",
        range=POSITIVE,
        better="lower",
        estimators=("calibration_curve.CalibrationCurve.e90", "survival_calibration.SurvivalCalibration.e90"),
    ),
    _calibration(
        "brier",
        "Brier score",
        better="lower",
        rests_on="cases",
        estimators=("calibration.Calibration.brier", "survival_calibration.SurvivalCalibration.brier"),
    ),
    _calibration(
        "scaled_brier",
        "scaled Brier score",
        range=AT_MOST_ONE,
        estimators=("calibration.Calibration.scaled_brier", "survival_calibration.SurvivalCalibration.scaled_brier"),
    ),
    _calibration(
        "log_loss",
        "log loss",
        range=POSITIVE,
        better="lower",
        rests_on="cases",
        estimators=("calibration.Calibration.log_loss", "class_metrics.ClassRisks.log_loss"),
    ),
    _cell("extreme_risks", "risks of exactly 0 or 1", needs=("probability",)),
    _cell("contradicted_risks", "risks of exactly 0 or 1 that the outcome contradicts", needs=("probability",)),
    _utility(
        "net_benefit", "net benefit", estimators=("confusion.Table.net_benefit", "survival_calibration.net_benefit")
    ),
    _utility(
        "net_benefit_treat_all",
        "net benefit of treating all",
        better=None,
        estimators=("confusion.Table.net_benefit_treat_all",),
    ),
    _utility(
        "interventions_avoided",
        "net interventions avoided per 100",
        range=(ANY[0], 100.0),
        digits=1,
        estimators=("confusion.Table.interventions_avoided", "survival_calibration.interventions_avoided"),
    ),
)

_nri = partial(
    Metric,
    topic="utility",
    range=SIGNED_UNIT,
    style="percent",
    digits=1,
    estimators=("reclassification.net_improvement",),
)
BETWEEN_MODELS = (
    _nri("event_nri", "event NRI", rests_on="events"),
    _nri("non_event_nri", "non-event NRI", rests_on="non-events"),
    Metric("reclassified", "cases by old and new band of risk", "description", POSITIVE, None, "count"),
)
NRI = {"event_nri": "sensitivity", "non_event_nri": "specificity"}
"""Each is a difference in this metric, between moving up and moving down taken as tests."""

# The sparse rule. Below these counts of patients, intervals fell short of their level in the coverage study.
FEWEST_EVENTS = {
    "auroc": 5,
    "observed_expected": 10,
    "calibration_intercept": 10,
    "calibration_slope": 15,
    **dict.fromkeys(("average_precision", "brier", "scaled_brier", "log_loss"), 20),
    **dict.fromkeys(("ici", "e90"), 50),
}
FEWEST_FOR_NAMED_AUROC = 100
FEWEST_FOR_WALD_PROPORTION = 40
FEWEST_CLUSTERS = 5
FEWEST_FOR_MEAN = 20
