"""How the study departs from its locked plan: in its verdicts, its size and its specification."""

from collections.abc import Iterator

from reportgen.results import Deviation, PlannedSize, PlanRecord, Results
from reportgen.results.appraisal import by_claim
from reportgen.results.terms import plain
from reportgen.spec import Spec

from ..blocks import Block, Cell, Heading, Notice, Paragraph, Section, Table
from ..claim_words import claim_text, variable_label
from ..numbers import NOT_APPLICABLE, capitalised, count
from ..plan_words import plan_sentences
from ..tabulating import TableRow
from ..verdict_words import word_verdict
from ..view import endpoint_label


def sections(results: Results) -> list[Section]:
    plan = results.plan
    if plan is None:
        return []
    blocks: list[Block] = [Paragraph(" ".join(plan_sentences(results)))]
    if results.as_planned and (results.as_planned.claims or results.claims):
        blocks.append(_verdicts(results.as_planned, results))
    if plan.sizes:
        blocks.append(_sizes(plan, results.leading.spec))
    if plan.deviations:
        blocks.append(_changes(plan))
    if items := tuple(_post_hoc(plan, results)):
        blocks.append(Notice("Post hoc: added or changed after the plan was locked", items, "warning"))
    return [Section("deviations", "Deviations from the plan", tuple(blocks))]


def _post_hoc(plan: PlanRecord, results: Results) -> Iterator[str]:
    spec = results.spec
    if not results.as_planned:
        yield from (f"Performance goal: {claim_text(spec, spec.claims[position])}" for position in plan.post_hoc_claims)
    yield from (f"Threshold: {plain(threshold)} for {model}" for model, threshold in plan.post_hoc_thresholds)
    yield from (f"Subgroup: {variable_label(spec, variable)}" for variable in plan.post_hoc_variables)


def _verdicts(planned: Results, amended: Results) -> Table:
    rows: list[TableRow] = []
    for title, results in (("As planned", planned), ("As amended after the lock", amended)):
        if results.claims:
            rows.append(Heading(title))
        for position, verdicts in by_claim(results.claims).items():
            words, met = word_verdict(results.spec, verdicts), sum(verdict.verdict == "met" for verdict in verdicts)
            result = f"met in {met} of {len(verdicts)} comparisons" if len(verdicts) > 1 else words.result
            rows.append((claim_text(results.spec, results.spec.claims[position]), result or NOT_APPLICABLE, words.cell))
    caption = "Verdicts under the locked plan, and under the amended analysis. Only the first are confirmatory."
    return Table("deviations/verdicts", caption, ("Performance goal", "Result", "Verdict"), tuple(rows), prose=True)


def _sizes(plan: PlanRecord, spec: Spec) -> Table:
    outcomes = {endpoint.name: endpoint_label(endpoint) for endpoint in spec.endpoints if endpoint.name}

    def row(size: PlannedSize) -> TableRow:
        purpose = (
            "" if size.claim is None else f"for goal {size.claim + 1} ({claim_text(spec, spec.claims[size.claim])})"
        )
        place = [size.cohort if len(spec.targets) > 1 else "", outcomes.get(size.outcome, "")]
        name = ", ".join(
            filter(None, [capitalised(size.unit) if purpose or size.unit != "cases" else "All cases analysed", *place])
        )
        achieved = "hidden" if size.achieved is None else count(size.achieved)
        return Cell(name, purpose), count(size.planned), achieved, "No" if size.short else "Yes"

    on_groups = any(size.claim is not None and spec.claims[size.claim].variable for size in plan.sizes)
    notes = ("For a goal on several groups, the figures are those of the smallest.",) if on_groups else ()
    header = ("Count", "Planned", "Achieved", "Reached")
    rows = tuple(map(row, plan.sizes))
    return Table("deviations/sizes", "Planned and achieved sample size.", header, rows, notes=notes)


def _change(found: Deviation) -> TableRow:
    item, planned, actual = found.words or (found.key, found.planned, found.actual)
    return capitalised(item), capitalised(found.change), planned or NOT_APPLICABLE, actual or NOT_APPLICABLE


def _changes(plan: PlanRecord) -> Table:
    rows: list[TableRow] = []
    for title, binding in (("Changes that can move a verdict", True), ("Other changes", False)):
        found = [change for change in plan.deviations if change.binding == binding]
        if found and plan.amended:
            rows.append(Heading(title))
        rows += map(_change, found)
    return Table(
        "deviations/list",
        "Every difference between the locked plan and the specification of this report.",
        ("Item", "Change", "Planned", "Actual"),
        tuple(rows),
        notes=(
            "The title, status, labels, appearance, minimum cell size and locations of the tables are not compared. "
            "The date of the lock is the one in its file.",
        ),
        prose=True,
    )
