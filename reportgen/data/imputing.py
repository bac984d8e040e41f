"""Fills in the missing inputs of declared equations, within one cohort's eligible rows."""

from collections.abc import Iterator

import numpy as np

from reportgen.errors import InputError, Problem, Problems
from reportgen.spec import CohortSpec, Spec
from reportgen.spec.imputation import Imputation, imputed_inputs
from reportgen.stats.chained import Chain, Variable, cumulative_hazard
from reportgen.stats.sample import Floats, Ints, present
from reportgen.stats.streams import stream
from reportgen.tables import Table
from reportgen.tools.parallel import parallel_map

from .cases import id_codes, id_frame
from .equation import read_input
from .times import read_follow_up
from .values import read_outcome

FEWEST_DONORS = 20
_MOST_CATEGORIES = 100


def completed_tables(spec: Spec, imputation: Imputation, cohort: CohortSpec, table: Table) -> list[Table] | None:
    """One for each set, or None if no input is missing."""
    inputs, to_fill = _inputs(spec, table), imputed_inputs(spec)
    incomplete = [name for name in to_fill if not present(inputs[name].values).all()]
    if not incomplete:
        return None
    problems = Problems()
    for name in incomplete:
        if (known := int(present(inputs[name].values).sum())) < FEWEST_DONORS:
            message = f"only {known} rows of {cohort.name!r} have {name!r}, and imputing it needs {FEWEST_DONORS}"
            problems.found.append(Problem(message, "Give the equation a `fill` for it.", key=("imputation",)))
    problems.raise_any()
    helpers = (each for each in _helpers(spec, imputation, cohort, table) if present(each.values).any())
    variables = {name: each for name, each in inputs.items() if present(each.values).any()}
    everything = [*variables.values(), *helpers]
    patient = id_codes(id_frame(table, spec)) if spec.columns.patient else None
    # By patient and content, so that the order of the table's rows changes no draw.
    order = np.lexsort([*(each.values for each in everything), *([] if patient is None else [patient])])
    chain = Chain.of(
        [Variable(each.values[order], each.nominal) for each in everything],
        np.arange(len(table)) if patient is None else patient[order],
    )

    def completed(number: int) -> Table:
        donors = chain.donors(stream(spec.statistics.seed, "imputation", cohort.name, str(number)))
        filled = table
        for name, own in zip(variables, donors, strict=False):
            if name in incomplete:
                filled = filled.with_cells_from(name, _in_table_order(own, order))
        return filled

    return parallel_map(completed, range(imputation.sets), "Imputing", len(table))


def _in_table_order(donors: Ints, order: Ints) -> Ints:
    rows = np.empty_like(donors)
    rows[order] = order[donors]
    return rows


def _inputs(spec: Spec, table: Table) -> dict[str, Variable]:
    inputs: dict[str, Variable] = {}
    for equation in (model.equation for model in spec.models if model.equation):
        for name in equation.columns:
            if name not in inputs:
                inputs[name] = Variable(read_input(table, equation, name), name in equation.categories)
    return inputs


def _helpers(spec: Spec, imputation: Imputation, cohort: CohortSpec, table: Table) -> Iterator[Variable]:
    """What predicts the inputs, and is itself left as it was recorded."""
    for position, name in enumerate(imputation.auxiliary):
        if table.is_numeric(name) and not spec.is_site(name):
            yield Variable(table.measurements(name))
        elif len(table.categories(name).categories) <= _MOST_CATEGORIES:
            yield _categories(table, name)
        else:
            message = f"{name!r} has more than {_MOST_CATEGORIES} categories"
            raise InputError(Problem(message, "Remove it, or group them.", key=("imputation", "auxiliary", position)))
    site = spec.columns.site
    if site and len(table.categories(site, site=True).categories) <= _MOST_CATEGORIES:
        yield _categories(table, site, site=True)
    if spec.columns.weight:
        yield Variable(table.numbers(spec.columns.weight))
    outcomes = [spec.outcome] if spec.outcome else spec.outcomes
    for outcome in map(cohort.recorded, outcomes if imputation.with_outcome else ()):
        values = read_outcome(table, outcome)
        yield Variable(values, outcome.kind != "continuous")
        if outcome.time:
            time = read_follow_up(table, outcome)
            for cause in (1, 2) if outcome.competing else (1,):
                yield Variable(cumulative_hazard(time, np.where(present(values), values == cause, np.nan)))


def _categories(table: Table, name: str, site: bool = False) -> Variable:
    codes: Floats = table.categories(name, site=site).codes.astype(float)
    return Variable(np.where(codes < 0, np.nan, codes), nominal=True)
