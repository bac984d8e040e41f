"""The sample sizes, in words and tables."""

from reportgen.report.blocks import Block, Cell, Cite, Facts, Paragraph, Section, Strong, Table, Text
from reportgen.report.claim_words import claim_text
from reportgen.report.numbers import NOT_APPLICABLE, Numbers, capitalised, count, decimal, percent
from reportgen.results.terms import plain
from reportgen.spec import Spec

from .sizes import ClaimSize, Criterion, Need, Sizes

_RILEY = Cite(
    "Riley RD, Debray TPA, Collins GS, et al. Minimum sample size for external validation of a clinical "
    "prediction model with a binary outcome. Stat Med 2021;40:4230–51."
)
_CHERNICK = Cite(
    "Chernick MR, Liu CY. The saw-toothed behavior of power versus sample size and software solutions. "
    "Am Stat 2002;56:149–55."
)
_ELDRIDGE = Cite(
    "Eldridge SM, Ashby D, Kerry S. Sample size for cluster randomized trials: effect of coefficient of "
    "variation of cluster size and analysis method. Int J Epidemiol 2006;35:1292–300."
)


def size_section(spec: Spec, sizes: Sizes) -> Section:
    blocks: list[Block] = [Paragraph(conclusion(spec, sizes))]
    if sizes.criteria or sizes.claims:
        blocks.append(Facts(tuple(_assumptions(spec, sizes))))
    if sizes.criteria:
        blocks.append(_precision_table(spec, sizes))
    if sizes.claims:
        blocks.append(_power_table(spec, sizes))
    return Section("sample_size", "Sample size", tuple(blocks))


def conclusion(spec: Spec, sizes: Sizes) -> Text:
    if not (need := sizes.largest):
        return (
            "No prevalence was assumed, so the cases needed are given for each claim, and not in all."
            if sizes.claims
            else "No sample size was calculated, because the specification states no assumptions for one."
        )
    patients = f" from {count(need.patients)} patients" if spec.plan.clustering else ""
    return (
        "A target needs at least ",
        Strong(f"{count(need.cases)} cases{patients}"),
        f", about {count(need.events)} of them with the outcome, to satisfy every calculation in this plan. "
        "These are cases with both a reference result and a result from the model, so recruitment must allow "
        "for losses.",
    )


def _assumptions(spec: Spec, sizes: Sizes) -> list[tuple[str, Text]]:
    plan = spec.plan
    facts: list[tuple[str, Text]] = []
    if plan.prevalence:
        facts.append(("Prevalence", f"{percent(plan.prevalence)}, in each target and group"))
    if any(part.metric == "calibration_slope" for part in sizes.criteria):
        facts.append(("Predicted risks", f"Well calibrated, with {_distribution(spec)}"))
    if clustering := plan.clustering:
        spread = f" (coefficient of variation {plain(clustering.variation)})" if clustering.variation else ""
        text = (
            f"{plain(clustering.cases_per_patient)} cases a patient{spread}, with an intraclass correlation of "
            f"{plain(clustering.icc)}. Sizes are multiplied by the design effect, {decimal(sizes.design_effect, 2)}"
        )
        facts.append(("Clustering", (text, _ELDRIDGE)))
    else:
        facts.append(("Clustering", "None: one case a patient"))
    if spec.columns.weight or spec.verification:
        facts.append(("Weights", "Not allowed for. Unequal weights call for more cases than are given here"))
    return facts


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
        name = Cell(capitalised(spec.metric(part.metric).label))
        if point := part.point:
            accuracy = f"sensitivity {percent(point.sensitivity)}, specificity {percent(point.specificity)}"
            name = Cell(f"Standardised net benefit at threshold {plain(point.threshold)}", accuracy)
        return name, decimal(part.assumed, 2), plain(part.width), *_need_cells(spec, part.need)

    interval = Numbers(spec).interval_name
    return Table(
        "sample_size/precision",
        f"Cases needed in a target to estimate each measure with a {interval} of the stated width.",
        ("Measure", "Assumed value", "Interval width", *_need_header(spec)),
        tuple(map(row, sizes.criteria)),
        notes=(("By the criteria of Riley and colleagues", _RILEY, "."),),
    )


def _power_table(spec: Spec, sizes: Sizes) -> Table:
    def row(part: ClaimSize) -> tuple[Text | Cell, ...]:
        claim = spec.claims[part.claim]
        counted = Cell(count(part.counted), spec.metric(claim.metric).rests_on)
        name = f"{part.claim + 1}. {claim_text(spec, claim)}"
        return name, percent(claim.expected or 0), percent(part.confidence), counted, *_need_cells(spec, part.need)

    method = (
        "Power is binomial at the effective sample size" if spec.plan.clustering else "Power is exact binomial",
        ", under the interval and the confidence level that will decide the claim. It rises unevenly with size",
        _CHERNICK,
        ", so each figure is the size from which it stays at the target.",
    )
    scope = (
        "The number needed is for each group that a claim covers. The cases in all are the sum over those groups, "
        "so groups of unequal size call for more. The chance of meeting all claims together is lower than the power."
    )
    return Table(
        "sample_size/power",
        f"Cases needed to meet each claim with {percent(spec.plan.power)} power, if its expected value is true.",
        ("Claim", "Expected", "Level", "Needed", *_need_header(spec)),
        tuple(map(row, sizes.claims)),
        notes=(method, scope),
    )


def _need_header(spec: Spec) -> tuple[str, ...]:
    return ("Cases in all", "Patients") if spec.plan.clustering else ("Cases in all",)


def _need_cells(spec: Spec, need: Need | None) -> tuple[str, ...]:
    cells = (count(need.cases), count(need.patients)) if need else (NOT_APPLICABLE, NOT_APPLICABLE)
    return cells[: len(_need_header(spec))]
