"""How the analysis departs from its locked plan."""

from reportgen.results import PlanRecord, Results
from reportgen.results.terms import plain
from reportgen.spec import Spec

from ..blocks import Block, Notice, Paragraph, Section, Table
from ..claim_words import claim_text, variable_label
from ..numbers import NOT_APPLICABLE, capitalised
from ..prose import counted


def sections(results: Results) -> list[Section]:
    plan = results.plan
    if plan is None:
        return []
    outcome = f"departs from it in {counted(len(plan.deviations), 'places')}" if plan.deviations else "follows it"
    blocks: list[Block] = [
        Paragraph(
            f"The analysis plan was locked on {plan.locked_on.isoformat()}, by the date in its lock file. "
            f"The specification of this report {outcome}."
        )
    ]
    if items := _post_hoc(plan, results.spec):
        blocks.append(Notice("Post hoc: added or changed after the plan was locked", items, "warning"))
    if plan.deviations:
        blocks.append(_table(plan))
    return [Section("deviations", "Deviations from the plan", tuple(blocks))]


def _post_hoc(plan: PlanRecord, spec: Spec) -> tuple[str, ...]:
    return (
        *(f"Claim: {claim_text(spec, spec.claims[position])}" for position in plan.post_hoc_claims),
        *(f"Threshold: {plain(threshold)} for {model}" for model, threshold in plan.post_hoc_thresholds),
        *(f"Subgroup: {variable_label(spec, variable)}" for variable in plan.post_hoc_variables),
    )


def _table(plan: PlanRecord) -> Table:
    return Table(
        "deviations/list",
        "Every difference between the locked plan and the specification of this report.",
        ("Item", "Change", "Planned", "Actual"),
        tuple(
            (capitalised(row.key), capitalised(row.change), row.planned or NOT_APPLICABLE, row.actual or NOT_APPLICABLE)
            for row in plan.deviations
        ),
        notes=("The title, status, labels, appearance, minimum cell size and places of the tables are not compared.",),
        prose=True,
    )
