"""The table of the cohorts' characteristics."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from reportgen import catalogue
from reportgen.results import CohortSummary, Estimate

from ..blocks import Cell, Heading, Table
from ..claim_words import level_label
from ..numbers import NOT_APPLICABLE, capitalised, count, decimal, keys_of
from ..place_words import cohort_heading
from ..tabulating import TableRow
from ..view import View

_MOST_LEVELS_SHOWN = 15
_SKEWED = 0.2
"""The distance from the mean to the median, in standard deviations. An exponential distribution has 0.31."""
_SUMMARIES = {"mean": "mean (SD)", "median": "median (IQR)"}
_ABBREVIATIONS = {"mean": "SD: standard deviation.", "median": "IQR: interquartile range."}
_SMD_NOTE = (
    "SMD: standardised mean difference from the development cohort. Beyond ±0.1 is commonly taken as an imbalance."
)


@dataclass(frozen=True)
class _Column:
    title: str
    cohort: str
    term: str = ""
    is_smd: bool = False


def characteristics(view: View, cohorts: list[CohortSummary]) -> Iterator[Table]:
    if not view.select(analysis=catalogue.CHARACTERISTICS):
        return
    notes: tuple[str, ...] = ()
    if any(row.estimate != 0 for row in view.select(analysis=catalogue.CHARACTERISTICS, metric="missing", term="")):
        notes = ("Percentages are of those with a recorded value, except in the rows “not recorded”.",)
    if any(cohort.described_as_imputed for cohort in cohorts):
        notes += ("Imputed values count as recorded: each figure is the mean over the imputed data sets.",)
    elif any(cohort.imputations for cohort in cohorts):
        notes += ("Values are as recorded, before imputation.",)
    if any(cohort.weighted for cohort in cohorts):
        notes += ("Summaries and percentages are weighted; counts are not.",)
    columns = [
        _Column(f"{cohort_heading(view.spec, each.name)}, n\u00a0=\u00a0{count(each.cases)}", each.name)
        for each in cohorts
    ]
    compared = [c.name for c in cohorts if view.select(analysis=catalogue.CHARACTERISTICS, cohort=c.name, metric="smd")]
    columns += [_Column(f"SMD, {name}" if len(compared) > 1 else "SMD", name, is_smd=True) for name in compared]
    caption = (
        f"Characteristics of the {view.unit} with a reference result{view.about()}{', by cohort' * (len(cohorts) > 1)}."
    )
    yield _table(view, "cohort", caption, columns, (*notes, _SMD_NOTE) if compared else notes)
    if view.endpoint.outcome.kind == "binary":
        terms = {"events": "with outcome", "non_events": "without"}
        columns = [_Column(f"{c.name}, {words}", c.name, term) for c in cohorts for term, words in terms.items()]
        caption = f"Characteristics{view.about()}, by {'cohort and ' * (len(cohorts) > 1)}outcome."
        yield _table(view, "outcome", caption, columns, notes, on_request=len(cohorts) > 1)


def _table(
    view: View, name: str, caption: str, columns: list[_Column], notes: tuple[str, ...], on_request: bool = False
) -> Table:
    variables = dict.fromkeys(row.variable for row in view.select(analysis=catalogue.CHARACTERISTICS))
    described = [_Characteristic(view, variable, columns) for variable in variables]
    # Numbers come first: a lone row after a group of levels would look like one more level.
    rows = tuple(row for each in sorted(described, key=lambda each: bool(each.levels)) for row in each.rows())
    header = ("", *(column.title for column in columns))
    used = {each.summary for each in described if not each.levels}
    notes = (*(meaning for summary, meaning in _ABBREVIATIONS.items() if summary in used), *notes)
    return Table(view.id("characteristics", name), caption, header, rows, notes=notes, on_request=on_request)


@dataclass(frozen=True)
class _Characteristic:
    view: View
    variable: str
    columns: list[_Column]

    @property
    def levels(self) -> list[str]:
        rows = self.view.select(analysis=catalogue.CHARACTERISTICS, variable=self.variable, metric="share")
        return list(dict.fromkeys(row.level for row in rows))

    def rows(self) -> Iterator[TableRow]:
        label, levels = capitalised(self.view.spec.label(self.variable)), self.levels
        if levels:
            is_cut = len(levels) > _MOST_LEVELS_SHOWN
            yield Heading(f"{label} (first {_MOST_LEVELS_SHOWN} of {len(levels)} levels)" if is_cut else label)
            yield from (self._row(level_label(level), "share", level) for level in levels[:_MOST_LEVELS_SHOWN])
        else:
            yield self._row(f"{label}, {_SUMMARIES[self.summary]}", self.summary)
        missing = self.view.select(
            analysis=catalogue.CHARACTERISTICS, variable=self.variable, metric="missing", term=""
        )
        if any(row.estimate != 0 for row in missing):
            yield self._row("Not recorded" if levels else f"{label}, not recorded", "missing")

    def _find(self, column: _Column, metric: str, level: str = "") -> Estimate | None:
        place = {"cohort": column.cohort, "variable": self.variable, "level": level, "term": column.term}
        return self.view.one(analysis=catalogue.CHARACTERISTICS, metric=metric, **place)

    @cached_property
    def summary(self) -> str:
        """A median needs enough patients in every column, and is given unasked where some column is skewed."""
        is_skewed = False
        for column in self.columns:
            mean, sd, median = (
                row.estimate if row else None for row in (self._find(column, m) for m in ("mean", "sd", "median"))
            )
            if mean is not None and median is None:
                return "mean"
            if mean is not None and median is not None and sd:
                is_skewed |= abs(mean - median) > _SKEWED * sd
        return self.view.spec.report.summaries.get(self.variable, "median" if is_skewed else "mean")

    def _row(self, label: str, metric: str, level: str = "") -> TableRow:
        return label, *(self._cell(column, metric, level) for column in self.columns)

    def _cell(self, column: _Column, metric: str, level: str) -> Cell:
        numbers, row = self.view.numbers, self._find(column, "smd" if column.is_smd else metric, level)
        if column.is_smd and (row is None or row.estimate is None or metric == "missing"):
            return Cell(NOT_APPLICABLE)
        if column.is_smd or row is None or row.estimate is None:
            return Cell(numbers.text(row), shows=keys_of(row))
        if metric == "mean":
            text = f"{self._number(row, row)} ({self._number(self._find(column, 'sd'), row)})"
        elif metric == "median":
            lower, upper = (self._number(self._find(column, f"{end}_quartile"), row) for end in ("lower", "upper"))
            text = f"{self._number(row, row)} ({lower} to {upper})"
        else:
            text = f"{count(row.numerator)} ({numbers.text(row)})"
        return Cell(text, shows=keys_of(row))

    @cached_property
    def _has_whole_quartiles(self) -> bool:
        """A count's median is 3, not 3.00."""
        metrics = ("lower_quartile", "median", "upper_quartile")
        rows = (self._find(column, metric) for column in self.columns for metric in metrics)
        return all((row.estimate or 0) % 1 == 0 for row in rows if row)

    def _number(self, row: Estimate | None, centre: Estimate) -> str:
        """A spread has the decimals of its centre."""
        digits = self.view.spec.report.decimals.get(self.variable)
        if row is None or row.estimate is None:
            return self.view.numbers.text(row)
        if digits is not None or (centre.metric == "median" and self._has_whole_quartiles):
            return decimal(row.estimate, digits or 0)
        return self.view.numbers.value(row.metric, row.estimate, size=max(abs(centre.estimate or 0), abs(row.estimate)))
