"""A table of published summaries: one site for each of its rows."""

import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from reportgen import catalogue
from reportgen.analyses.recording import Recorded, estimates
from reportgen.catalogue.methods import LOG_WALD, POISSON_LOG_WALD, Method
from reportgen.catalogue.reasons import Reason
from reportgen.errors import InputError, Problem
from reportgen.results import CohortSummary, FlowStep, InputFile, Key
from reportgen.spec import Spec, TableFormat
from reportgen.stats.aggregates import se_from_limits
from reportgen.stats.confusion import Confusion
from reportgen.stats.intervals import Wald
from reportgen.stats.measure import Measure, Measured, NotEstimable
from reportgen.stats.proportions import fraction
from reportgen.stats.random_effects import without_variance
from reportgen.stats.sample import Floats, Mask
from reportgen.tables import Table, read_table

from .site import Site

_CELLS = ("tp", "fn", "fp", "tn")
_SHARES = ("auroc", "auroc_se", "auroc_lower", "auroc_upper", "observed_risk", "expected_risk")
COLUMNS = ("n", "events", "expected_events", *_SHARES, *_CELLS)
_MOST_CASES = 1e10
Figures = dict[str, float]


class Publications:
    """The columns of one table, checked. A figure that a paper does not give is NaN."""

    def __init__(self, path: Path, name: str) -> None:
        table = read_table(path, TableFormat(), ("study", *COLUMNS), name)
        self.file = InputFile(role="table", name=name, sha256=table.sha256, reading=table.reading)
        if not table.has("study"):
            remedy = f"A table of published summaries has `study`, and any of {', '.join(COLUMNS)}."
            raise InputError(Problem("there is no column `study`", remedy, name))
        self.columns = {
            column: table.numbers(column) if table.has(column) else np.full(len(table), np.nan) for column in COLUMNS
        }
        if not any(map(self.gives, ("auroc", "expected_events", "expected_risk", "tp"))):
            remedy = "Name the columns auroc; or events and expected_events; or tp, fn, fp and tn."
            raise InputError(Problem("no row gives a measure of performance", remedy, name))
        if problems := [table.problem(*fault) for fault in _faults(table, self.columns) if fault[0].any()]:
            raise InputError(*problems)
        self._names = [str(study) for study in table.ids("study")]

    def gives(self, column: str) -> bool:
        return not np.isnan(self.columns[column]).all()

    def sites(self, spec: Spec) -> Iterator[Site]:
        """The figures are those of the spec's first model."""
        if len(spec.endpoints) > 1 or not spec.endpoints[0].outcome.positive:
            message = "published summaries can join only a study of one yes-or-no outcome, at one horizon"
            raise InputError(Problem(message, "Combine them apart.", self.file.name))
        for position, name in enumerate(self._names):
            given = {column: float(values[position]) for column, values in self.columns.items()}
            given = {column: value for column, value in given.items() if not math.isnan(value)}
            n, events = _counts(given)
            rows = {}
            for metric, measured in _measures(spec, given, n, events):
                at = Key(analysis=catalogue.PERFORMANCE, model=spec.models[0].name, metric=metric)
                (rows[at],) = estimates([Recorded(at, measured, counted=n is not None)], spec.statistics.level)
            flow = (FlowStep(kind="read", removed=0, remaining=n),)
            yield Site(
                name, self.file, rows, {"": CohortSummary(name=name, cases=n, patients=n, events=events, flow=flow)}
            )


def _faults(table: Table, given: dict[str, Floats]) -> Iterator[tuple[Mask, str, str, str]]:
    """The rows, the column, the message and the remedy."""
    check = "Check it against the paper."
    yield table.missing("study"), "study", "a study has no name", "Name it."
    for column, values in given.items():
        if column in _SHARES:
            yield (values < 0) | (values > 1), column, "this is not from 0 to 1", "Write 81% as 0.81."
        else:
            yield (values < 0) | (values > _MOST_CASES), column, "this cannot be a number of cases", check
        if column in ("n", *_CELLS):
            yield np.nan_to_num(values) % 1 > 0, column, "a count is not a whole number", check
    n, events, auroc, lower, upper = (given[name] for name in ("n", "events", "auroc", "auroc_lower", "auroc_upper"))
    tp, fn, fp, tn = cells = np.array([given[cell] for cell in _CELLS])
    yield n == 0, "n", "a study has no cases", "Leave the cell empty if the number is unknown."
    yield events > n, "events", "there are more events than cases", check
    yield given["expected_events"] > n, "expected_events", "more events are expected than there are cases", check
    yield (lower > auroc) | (upper < auroc) | (lower >= upper), "auroc", "the interval does not hold the AUROC", check
    yield (
        np.isnan(lower) != np.isnan(upper),
        "auroc",
        "only one limit of the interval is given",
        "Give both or neither.",
    )
    partly = np.isnan(cells).any(axis=0) & ~np.isnan(cells).all(axis=0)
    yield partly, "study", "the 2×2 table lacks a cell", "Give tp, fn, fp and tn, or none of them."
    yield (tp + fn + fp + tn > n) | (tp + fn > events), "study", "the 2×2 table holds more cases than the study", check
    rows = np.nan_to_num(np.array(list(given.values())), nan=-1).T
    seen = [(str(name), *row) for name, row in zip(table.ids("study"), rows.tolist(), strict=True)]
    first = {row: at for at, row in reversed(list(enumerate(seen)))}
    repeated = np.array([first[row] != at for at, row in enumerate(seen)], bool)
    yield repeated, "study", "this study is listed twice, with the same figures", "Keep one row."


def _counts(given: Figures) -> tuple[int | None, int | None]:
    n, events = given.get("n"), given.get("events")
    if "tp" in given:
        n = n or sum(given[cell] for cell in _CELLS)
        if events is None and n == sum(given[cell] for cell in _CELLS):
            events = given["tp"] + given["fn"]
    return None if n is None else round(n), None if events is None else round(events)


def _measures(spec: Spec, given: Figures, n: int | None, events: int | None) -> Iterator[tuple[str, Measured]]:
    method = spec.statistics.proportion_interval
    if n and events is not None:
        yield "prevalence", replace(fraction(events, n, method), events=events)
    if "auroc" in given:
        yield "auroc", _auroc(given, n, events)
    if "tp" in given:
        tp, fn, fp, tn = (round(given[cell]) for cell in _CELLS)
        table = Confusion.of(tp, fn, fp, tn, method=method)
        for metric in _OF_TABLE:
            yield metric, getattr(table, metric)
    if ratio := _observed_expected(given, n, events):
        yield "observed_expected", ratio


_OF_TABLE = (
    "true_positives", "false_positives", "false_negatives", "true_negatives", "sensitivity", "specificity",
    "ppv", "npv", "positive_likelihood_ratio", "negative_likelihood_ratio",
)  # fmt: skip


def _auroc(given: Figures, n: int | None, events: int | None) -> Measure:
    """Its standard error as published; or from its interval; or from the counts."""
    value, se, method = given["auroc"], given.get("auroc_se"), Method("published_se")
    if not se and "auroc_lower" in given:
        limits = given["auroc_lower"], given["auroc_upper"]
        se, method = se_from_limits(value, limits, 0.95, "logit"), Method("se_from_interval")
    if not se and n and events and events < n:
        se, method = without_variance(Measure(value, method, n, events))[1], Method("se_from_counts")
    if not se:
        return Measure(value, Method("published"), n or 0, events, note=Reason("unpublished_interval"))
    rule = Wald(value, se, "logit" if 0 < value < 1 else "identity", bounds=(0.0, 1.0))
    return Measure(value, method, n or 0, events, se=se, interval=rule)


def _observed_expected(given: Figures, n: int | None, events: int | None) -> Measured | None:
    """var(log O/E) = (1 − O/n)/O, or 1/O without n. Risks, which allow for censoring, go before counts."""
    if "observed_risk" in given and "expected_risk" in given and "expected_events" not in given and n:
        observed, expected = n * given["observed_risk"], n * given["expected_risk"]
    elif "events" in given and "expected_events" in given:
        observed, expected = given["events"], given["expected_events"]
    else:
        return None
    if not expected:
        return NotEstimable(Reason("all_risks_zero"), n or 0, events)
    if not observed:
        return NotEstimable(Reason("no_events"), n or 0, events)
    value = observed / expected
    se = value * math.sqrt((1 - observed / n if n else 1) / observed)
    return Measure(value, LOG_WALD if n else POISSON_LOG_WALD, n or 0, events, se=se, interval=Wald(value, se, "log"))
