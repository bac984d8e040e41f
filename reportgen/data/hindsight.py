"""Which rules choose rows by what nobody knows when the model is used: the follow-up, the outcome or its own result."""

from collections.abc import Iterator

from reportgen.spec import CohortSpec, Model, Outcome, Rule, Spec
from reportgen.spec.transport_checks import second_references
from reportgen.tables import fold, fold_header
from reportgen.tables.printed import item_name


def uses_hindsight(spec: Spec, cohort: CohortSpec, rule: Rule) -> bool:
    columns = filter(None, _known_later(spec, cohort, rule))
    return _in_the_file(cohort, rule.column) in {_in_the_file(cohort, column) for column in columns}


def _known_later(spec: Spec, cohort: CohortSpec, rule: Rule) -> Iterator[str | None]:
    for outcome in spec.outcomes or filter(None, [spec.outcome]):
        own = cohort.recorded(outcome)
        yield outcome.time
        yield None if _takes_one_outcome(rule, own) else own.column
        yield from (second.column for second in second_references(cohort) if second.column != own.column)
    yield spec.not_assessable.column if spec.not_assessable else None
    for model in () if spec.detection else spec.models:
        if _is_under_test(spec, model):
            yield from model.output_columns
            yield model.abstained.column if model.abstained else None


def _takes_one_outcome(rule: Rule, outcome: Outcome) -> bool:
    """A cohort of cases alone is a design. One of only some kinds of case is not."""
    if outcome.kind in ("time_to_event", "continuous") or rule.comparison not in ("is", "is_not"):
        return False
    codes, positive, negative = (set(map(fold, each)) for each in (rule.value, outcome.positive, outcome.negative))
    is_unlisted = rule.comparison == "is" and len(codes) == 1 and codes.isdisjoint(positive | negative)
    return is_unlisted or codes in (positive, negative)


def _is_under_test(spec: Spec, model: Model) -> bool:
    """A comparator without a goal of its own may be a plain fact, such as age."""
    if model is spec.models[0] or model.kind == "probability":
        return True
    return any(
        own.name == model.name and "probability" not in spec.metric(claim.metric).needs
        for claim in spec.claims
        for endpoint in spec.endpoints
        for own in spec.claimed_models(claim, endpoint)
    )


def _in_the_file(cohort: CohortSpec, column: str) -> str:
    """One name for a column, however the spec reaches it: renamed, or by an item."""
    renamed = {fold_header(new): old for new, old in cohort.columns.items()}
    if fold_header(column) not in renamed and (item := item_name(column)):
        column = item[0]
    column = renamed.get(fold_header(column), column)
    return fold_header(item[0] if (item := item_name(column)) else column)
