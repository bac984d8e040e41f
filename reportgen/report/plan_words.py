"""How a study stands to its locked plan, in the sentences that page one, the abstract and the command line share."""

from reportgen.results import PlannedSize, Results
from reportgen.results.appraisal import by_claim

from .numbers import count
from .prose import counted, joined, long_date, named
from .verdict_words import tallied

_IDS_UNCHECKED = (
    "The lock records how many patients were included or excluded by id, but not which, so an exchange of one for"
    " another would not have been noticed."
)


def plan_sentences(results: Results) -> list[str]:
    """What must stand beside the verdicts of `results.leading`. Empty without a lock."""
    plan = results.plan
    if plan is None:
        return []
    locked = f"the analysis plan locked on {long_date(plan.locked_on)}"
    unchecked = [_IDS_UNCHECKED] if plan.ids_unchecked else []
    if not plan.departures:
        return [f"The study followed {locked}.", *unchecked]
    deviations = f"The study has {counted(plan.departures, 'deviations')} from {locked}."
    return [deviations, *filter(None, [shortfall_sentence(results), amendment_sentence(results)]), *unchecked]


def shortfall_sentence(results: Results) -> str:
    shortfalls = results.plan.shortfalls if results.plan else []
    if not shortfalls:
        return ""
    return f"It is smaller than planned: {joined((_shortfall(results, size) for size in shortfalls), most=2)}."


def amendment_sentence(results: Results) -> str:
    plan = results.plan
    if plan is None or results.as_planned is None:
        return ""
    tally = joined(tallied(results.spec, by_claim(results.claims).values()))
    amended = f"The amended analysis gives all other figures{f' and these verdicts: {tally}' if tally else ''}."
    if plan.not_computable:
        return f"The planned analysis cannot be done, so no goal counts as met: {plan.not_computable}. {amended}"
    return f"The analysis was changed after the lock, so the verdicts that count are those of the plan. {amended}"


def _shortfall(results: Results, size: PlannedSize) -> str:
    achieved = "fewer than" if size.achieved is None else f"{count(size.achieved)} of"
    place = f" in {named(size.cohort)}" if len(results.leading.spec.targets) > 1 else ""
    return f"{achieved} the planned {count(size.planned)} {size.unit}{place}"
