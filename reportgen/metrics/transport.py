"""Metrics of what changes between settings: drift, references, perturbations and evidence reliance."""

from functools import partial

from .metric import ANY, POSITIVE, SIGNED_UNIT, Metric

_plain = partial(Metric, topic="description", range=POSITIVE, better=None)
_share = partial(Metric, style="percent", digits=1, scale="logit")
_measurement = partial(Metric, range=ANY, better=None, style="measurement")
_certified = partial(_share, topic="stability", needs=("threshold",))

TRANSPORT = (
    _plain("psi", "PSI"),
    _plain("ks", "Kolmogorov–Smirnov distance", range=(0.0, 1.0)),
    _plain("chi_square", "chi-square", digits=1),
    _share("unseen", "share in unseen categories", "description", better=None),
    _plain("missing_difference", "difference in missing rate", range=SIGNED_UNIT, style="percent", digits=1),
    _plain("source_variance", "variance of the source's estimate", style="measurement", digits=2),
    _plain("squared_gap", "squared gap between target and source", style="measurement", digits=2),
    _measurement("adaptation_parameter", "fitted parameter", "description"),
    _share("reference_agreement", "agreement between references", "reference"),
    Metric("reference_kappa", "kappa between references", "reference", SIGNED_UNIT, digits=2),
    _measurement("reference_difference", "mean difference between references", "reference", better=0.0),
    _measurement(
        "reference_distance", "mean absolute difference between references", "reference", range=POSITIVE, better="lower"
    ),
    _measurement("score_shift", "mean score shift", "stability", better=0.0),
    _measurement("absolute_shift", "mean absolute score shift", "stability", range=POSITIVE, better="lower"),
    _share("flip_rate", "decision flip rate", "stability", better="lower", needs=("threshold",)),
    _share("lost_output_rate", "share of outputs lost", "stability", better="lower"),
    _certified("certified", "share beyond the bound's margin"),
    _certified("certified_right", "share beyond the margin and right"),
    _certified("certified_wrong", "share beyond the margin and wrong", better="lower"),
    _plain("bound_breaches", "shifts that break the declared bound", style="count"),
    _measurement(
        "point_distance", "mean distance from the expected point", "stability", range=POSITIVE, better="lower"
    ),
    Metric("box_overlap", "mean overlap with the expected box", "stability"),
    Metric("output_agreement", "mean agreement with the expected output", "stability"),
    _share("within_tolerance_rate", "share of outputs within tolerance", "stability"),
    _share("evidence_assessable", "share with assessable evidence", "reliance"),
    Metric("saliency_on_finding", "mean saliency on the finding", "reliance"),
    _measurement("removal_drop", "score drop with the finding removed", "reliance", better="higher"),
    _measurement("control_drop", "score drop with a control region removed", "reliance", better=0.0),
    _measurement("reliance_gap", "score drop beyond the control's", "reliance", better="higher"),
)
