"""The sample sizes, in words and tables."""

from collections.abc import Iterator

from reportgen.report.blocks import Block, Cell, Cite, Facts, Paragraph, Section, Span, Strong, Table, Text
from reportgen.report.claim_words import claim_text, goal_number
from reportgen.report.numbers import Numbers, capitalised, count, decimal, percent
from reportgen.report.prose import joined
from reportgen.results.terms import plain
from reportgen.spec import Spec
from reportgen.spec.testing import testing_order

from . import reader_section
from .assumed import SIMULATED_CASES
from .criteria import Criterion
from .goals import Calculation
from .power import design_effect
from .sizes import ClaimSize, Sizes

_RILEY = Cite(
    "Riley RD, Debray TPA, Collins GS, et al. Minimum sample size for external validation of a clinical "
    "prediction model with a binary outcome. Stat Med 2021;40:4230–51."
)
_RILEY_TIMED = Cite(
    "Riley RD, Collins GS, Ensor J, et al. Minimum sample size calculations for external validation of a clinical "
    "prediction model with a time-to-event outcome. Stat Med 2022;41:1280–95."
)
_CHERNICK = Cite(
    "Chernick MR, Liu CY. The saw-toothed behavior of power versus sample size and software solutions. "
    "Am Stat 2002;56:149–55."
)
_ELDRIDGE = Cite(
    "Eldridge SM, Ashby D, Kerry S. Sample size for cluster randomized trials: effect of coefficient of "
    "variation of cluster size and analysis method. Int J Epidemiol 2006;35:1292–300."
)
_NAM = Cite(
    "Nam J. Establishing equivalence of two treatments and sample size requirements in matched-pairs design. "
    "Biometrics 1997;53:1422–30."
)
_SIMULATION = f"the standard errors in one simulated cohort of {SIMULATED_CASES:,} patients with constant hazards"
_CALCULATIONS: dict[Calculation, tuple[Span, ...]] = {
    "binomial": (
        "Power for a proportion is exact binomial, under the interval that will decide the goal. It rises unevenly "
        "with size",
        _CHERNICK,
        ", so each figure is the size from which it stays at the target.",
    ),
    "paired_proportions": ("Power for a difference of paired proportions is that of the score test", _NAM, "."),
    "auroc": ("Power for an AUROC is by the normal approximation, for normal scores of equal spread.",),
    "paired_auroc": ("Power for a difference of AUROCs is by the normal approximation, for bivariate normal scores.",),
    "calibration": ("Power for calibration is by the normal approximation, with standard errors as in", _RILEY, "."),
    "readers": reader_section.CALCULATION,
    "simulated": (f"Power is by the normal approximation, from {_SIMULATION}", _RILEY_TIMED, "."),
}


def size_section(sizes: Sizes) -> Section:
    spec = sizes.assumed.spec
    blocks: list[Block] = [Paragraph(conclusion(spec, sizes))]
    if sizes.criteria or sizes.claims:
        blocks.append(Facts(tuple(_assumptions(spec, sizes))))
    if sizes.claims:
        blocks += [_power_table(spec, sizes), *reader_section.trade_off(spec, sizes)]
    if sizes.criteria:
        blocks.append(_precision_table(spec, sizes))
    return Section("sample_size", "Sample size", tuple(blocks))


def conclusion(spec: Spec, sizes: Sizes) -> Text:
    if not (need := sizes.headline):
        return (
            "No prevalence was assumed, so the numbers needed are given for each goal, and not in all."
            if sizes.claims
            else "No sample size was calculated, because the specification states no assumptions for one."
        )
    subject = "Each validation cohort" if len(spec.targets) > 1 else "The study"
    size = f"{count(need.cases)} evaluable {spec.report.unit or 'patients'}"
    if spec.plan.clustering:
        size = f"{count(need.cases)} evaluable {spec.report.unit or 'cases'} from {count(need.patients)} patients"
    if spec.plan.readers:
        size = f"{spec.plan.readers.number} readers and {size}"
    enrolment: tuple[Span, ...] = (" No allowance is made for losses.",)
    if spec.plan.losses:
        enrolled = Strong(f"{count(sizes.to_enrol)} patients")
        enrolment = (f" Allowing for {percent(spec.plan.losses)} losses, ", enrolled, " will be enrolled.")
    events = f", about {count(need.events)} of them with the outcome," if need.events else ""
    events += f" {_purpose(spec, sizes)}."
    return f"{subject} needs ", Strong(size), events, *enrolment, _worst_case(spec, sizes), _unpowered(spec, sizes)


def _purpose(spec: Spec, sizes: Sizes) -> str:
    deciding, purposes = [part.claim for part in sizes.deciding_claims], []
    if deciding:
        together = [claims for claims in sizes.co_primary if set(claims) <= set(deciding)]
        aims = [f"the co-primary {_goals(claims)} together" for claims in together]
        if alone := [claim for claim in deciding if not any(claim in claims for claims in together)]:
            aims.append(f"each of {_goals(alone)}" if len(alone) > 1 else _goals(alone))
        purposes.append(f"to meet {', and '.join(aims)} with {percent(spec.plan.power)} power")
    if sizes.deciding_criteria:
        measures = joined(spec.metric(part.metric).label for part in sizes.deciding_criteria)
        purposes.append(f"to estimate the {measures} with the stated precision")
    return ", and ".join(purposes)


def _worst_case(spec: Spec, sizes: Sizes) -> str:
    """More patients make up for lost references, but not for missing results that count against a goal."""
    at_threshold = any(part.goal.calculation in ("binomial", "paired_proportions") for part in sizes.claims)
    if not (spec.plan.losses and at_threshold and any(m.makes_calls and not m.no_result for m in spec.models)):
        return ""
    return (
        " The power assumes that every patient with a reference result has a result from the model. Any who lack one "
        "will count against a goal at the threshold, and enrolling more does not make up for that."
    )


def _unpowered(spec: Spec, sizes: Sizes) -> str:
    lacking = [n for n, claim in enumerate(spec.claims) if spec.confirms(claim) and claim.expected is None]
    return f" No power was calculated for {_goals(lacking)}, for want of an expected value." if lacking else ""


def _goals(positions: list[int] | tuple[int, ...]) -> str:
    return f"{'goals' if len(positions) > 1 else 'goal'} {joined(str(position + 1) for position in positions)}"


def _assumptions(spec: Spec, sizes: Sizes) -> Iterator[tuple[str, Text]]:
    plan, timed = spec.plan, sizes.assumed.is_timed
    yield from reader_section.assumptions(spec, sizes)
    if plan.prevalence:
        yield "Risk by the horizon" if timed else "Prevalence", f"{percent(plan.prevalence)}, in each cohort and group"
    if timed and plan.prevalence:
        yield "Censoring", f"{percent(plan.censored)} before the horizon, at a constant rate; no competing events"
    if plan.auroc:
        yield "AUROC", plain(plan.auroc)
    if any(part.metric == "calibration_slope" for part in sizes.criteria):
        yield "Predicted risks", f"Well calibrated, with {_distribution(spec)}"
    if clustering := plan.clustering:
        spread = f" (coefficient of variation {plain(clustering.variation)})" if clustering.variation else ""
        text = (
            f"{plain(clustering.cases_per_patient)} cases a patient{spread}, with an intraclass correlation of "
            f"{plain(clustering.icc)}. Sizes are multiplied by the design effect, "
            f"{decimal(design_effect(clustering), 2)}"
        )
        yield "Clustering", (text, _ELDRIDGE)
    else:
        yield "Clustering", "None: one case a patient"
    result = "a result from the model" if spec.models else "its readings"
    lost = percent(plan.losses) if plan.losses else "None"
    yield (
        "Losses",
        f"{lost}. An evaluable case has both a reference result and {result}",
    )
    if spec.columns.weight or spec.verification:
        yield "Weights", "Not allowed for. Unequal weights call for more cases than are given here"


def _distribution(spec: Spec) -> str:
    risks = spec.plan.risks
    if risks and risks.beta:
        return f"a beta distribution with shapes {plain(risks.beta[0])} and {plain(risks.beta[1])}"
    if risks and risks.logit_normal:
        mean, sd = risks.logit_normal
        return f"a normal linear predictor (mean {decimal(mean, 2)}, standard deviation {decimal(sd, 2)})"
    return "the normal linear predictor that gives the assumed prevalence and AUROC"


def _precision_table(spec: Spec, sizes: Sizes) -> Table:
    def row(part: Criterion) -> tuple[Text | Cell, ...]:
        name, need = Cell(capitalised(spec.metric(part.metric).label)), sizes.for_criterion(part)
        if point := part.point:
            accuracy = f"sensitivity {percent(point.sensitivity)}, specificity {percent(point.specificity)}"
            name = Cell(f"Standardised net benefit at threshold {plain(point.threshold)}", accuracy)
        needed = (need.cases, need.patients) if spec.plan.clustering else (need.cases,)
        return name, decimal(part.assumed, 2), plain(part.width), *map(count, needed)

    notes: list[Text] = [("By the criteria of Riley and colleagues", _RILEY, ".")]
    if sizes.assumed.is_timed:
        notes = [(f"From {_SIMULATION}, after Riley and colleagues", _RILEY_TIMED, ".")]
    if others := [spec.metric(part.metric).label for part in sizes.criteria if part not in sizes.deciding_criteria]:
        notes.append(f"The figures for the {joined(others)} are for information, and do not set the size of the study.")
    return Table(
        "sample_size/precision",
        f"Numbers needed to estimate each measure with a {Numbers(spec).interval_name} of the stated width.",
        ("Measure", "Assumed value", "Interval width", *(("Cases",) if spec.plan.clustering else ()), "Patients"),
        tuple(map(row, sizes.criteria)),
        notes=tuple(notes),
    )


def _power_table(spec: Spec, sizes: Sizes) -> Table:
    def row(part: ClaimSize) -> tuple[Text | Cell, ...]:
        claim = spec.claims[part.claim]
        pairing = ""
        if part.goal.calculation == "paired_proportions":
            pairing = f"discordance {percent(claim.discordance or 0)}"
        elif part.goal.calculation == "paired_auroc":
            pairing = f"correlation {plain(claim.correlation or 0)}"
        elif claim.reader_sd is not None:
            pairing = f"SD across readers {goal_number(spec, claim, claim.reader_sd)}"
        unit = f"{part.goal.unit} in each of {part.groups} groups" if part.groups > 1 else part.goal.unit
        return (
            f"{part.claim + 1}. {claim_text(spec, claim)}",
            Cell(goal_number(spec, claim, claim.expected or 0), pairing),
            f"{(1 - part.confidence) / 2:.3g}",
            Cell(count(part.counted), unit),
            _chance(sizes.power(part)),
        )

    rows = [*map(row, sizes.claims)]
    rows += [
        (f"{capitalised(_goals(part))} together", "", "", "", _chance(sizes.joint_power(part)))
        for part in sizes.co_primary
    ]
    notes: list[Text] = [_CALCULATIONS[name] for name in dict.fromkeys(part.goal.calculation for part in sizes.claims)]
    return Table(
        "sample_size/power",
        "The number planned for each goal, and its power at the size of the study if the expected value is true.",
        ("Performance goal", "Expected", "One-sided α", "Planned", "Power"),
        tuple(rows),
        notes=(*notes, " ".join(_caveats(spec, sizes))),
    )


def _caveats(spec: Spec, sizes: Sizes) -> Iterator[str]:
    steps = testing_order(spec)
    yield "The prevalence is an assumption, so enrolment should go on until each planned number is reached."
    if sizes.co_primary or any(part.tests > 1 for part in sizes.claims):
        yield (
            "Where several tests must all succeed, their powers are multiplied. That is exact for different patients, "
            "and conservative for results that are positively correlated."
        )
    if any(part.groups > 1 for part in sizes.claims):
        yield "Groups are taken to be equally large; unequal ones call for more patients in all."
    if len(steps) > 1:
        yield "The power of a later step assumes that the earlier ones succeeded."
    if any(step.method == "holm" for step in steps):
        yield "Holm's method is planned at its strictest level."
    if spec.plan.clustering:
        yield "Power is calculated at the effective sample size."


def _chance(power: float) -> str:
    return ">99.9%" if power > 0.999 else f"{decimal(100 * power, 1)}%"
