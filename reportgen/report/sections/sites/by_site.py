"""Each site's results, in a chart and a table whose size does not grow with the number of sites."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from reportgen import catalogue
from reportgen.report.blocks import Figure, Table, Text
from reportgen.report.charts import FOREST_ROWS, Axis, Forest, ForestColumn, ForestRow, Mark, Panel, Plot, Series
from reportgen.report.daggers import open_markers, sparse_notes
from reportgen.report.numbers import SPARSE, capitalised
from reportgen.report.prose import joined
from reportgen.report.side_by_side import Row, size_cell, size_header
from reportgen.report.view import View
from reportgen.results import MISSING_LEVEL, MIXED_LEVEL, Estimate

FEWEST_SITES_POOLED = 3
"""The interval of a mean of two sites spans nearly everything, and they give no prediction interval."""
_MOST_SITES = FOREST_ROWS - 4
_LARGEST = 15
_FEWEST_DRAWN = 5  # no point may stand for one patient
_SHARED = "‡"
_SHARED_NOTE = f"{_SHARED} Also supplied development data."
_BESIDE_RANKING = "observed_expected"
_UNPLACED = {MISSING_LEVEL: "No site", MIXED_LEVEL: "Several sites"}


def pooled_metrics(rows: Iterable[Estimate]) -> list[str]:
    """Those whose summary over sites can inform. A hidden number of sites does not hide the summary."""
    counts = (row for row in rows if row.term == "sites_pooled")
    return [row.metric for row in counts if row.estimate is None or row.estimate >= FEWEST_SITES_POOLED]


def interval_text(view: View, prediction: Estimate) -> str:
    unit = "%" if view.spec.metric(prediction.metric).style == "percent" else ""
    return view.numbers.interval(prediction) + unit + (SPARSE if prediction.sparse else "")


@dataclass(frozen=True)
class SiteResults:
    view: View
    cohort: str
    model: str

    def blocks(self) -> Iterator[Table | Figure]:
        """A model without a goal gets only those that show a finding."""
        findings = (each for each in self.view.results.findings if self.view.spec.is_site(each.variable))
        found = {each.metric for each in findings if (each.cohort, each.model) == (self.cohort, self.model)}
        for metrics, display in self._displays():
            yield replace(display, on_request=self.model not in self.view.main_models and not found & set(metrics))

    def _displays(self) -> Iterator[tuple[list[str], Table | Figure]]:
        plotted = [self.metrics[0], *sorted(self.metrics[1:], key=lambda metric: metric != _BESIDE_RANKING)[:1]]
        if len(self.sites) > _MOST_SITES:
            yield plotted, self._funnel(plotted)
            yield self.metrics, self._table(self.metrics)
        else:
            yield plotted, self._forest(plotted)
            if others := [metric for metric in self.metrics if metric not in plotted]:
                yield others, self._table(others)

    @cached_property
    def metrics(self) -> list[str]:
        rows = self.view.select(analysis=catalogue.SITES, cohort=self.cohort, model=self.model, term="random_effects")
        pooled = [row.metric for row in rows if row.metric != "calibration_intercept"]
        return [metric for metric in pooled if self.view.shows(metric)] or pooled

    @cached_property
    def sites(self) -> list[str]:
        """The largest first."""
        known = sorted(self.view.summary(self.cohort).sites, key=lambda site: -(self._size(site).n or 0))
        return [*known, *(level for level in _UNPLACED if self._size(level).n != 0)]

    def _row(self, site: str, metric: str) -> Estimate | None:
        place = {"cohort": self.cohort, "model": self.model, "variable": self.view.spec.columns.site or ""}
        return self.view.one(analysis=catalogue.PERFORMANCE, **place, level=site, metric=metric)

    def _size(self, site: str) -> Estimate:
        place = {"cohort": self.cohort, "model": self.model, "variable": self.view.spec.columns.site or ""}
        return self.view.one(analysis=catalogue.SITES, **place, level=site, metric="count") or Estimate(
            analysis=catalogue.SITES, n=0
        )

    def _summary(self, metric: str, term: str) -> Estimate | None:
        if metric not in pooled_metrics(
            self.view.select(analysis=catalogue.SITES, cohort=self.cohort, model=self.model)
        ):
            return None
        return self.view.one(analysis=catalogue.SITES, cohort=self.cohort, model=self.model, metric=metric, term=term)

    def _name(self, site: str) -> str:
        return _UNPLACED.get(site, site) + (_SHARED if site in self.view.summary(self.cohort).shared_sites else "")

    def _caption(self, metrics: list[str]) -> str:
        labels = capitalised(joined(map(self.view.numbers.label, metrics)))
        return f"{labels} at each site{self.view.about(self.cohort, self.model)}"

    def _domain(self, metric: str) -> tuple[float, float] | None:
        """Wide enough for every estimate and every sound interval, so that tiny sites do not squeeze the rest."""
        rows = [row for site in self.sites if (row := self._row(site, metric))]
        rows += filter(None, [self._summary(metric, "random_effects")])
        values = [value for row in rows if not row.sparse for value in (row.lower, row.upper)]
        facts = self.view.spec.metric(metric)
        values += [row.estimate for row in rows] + [facts.better if isinstance(facts.better, float) else None]
        shown = [value for value in values if value is not None and (value > 0 or facts.scale != "log")]
        return (min(shown), max(shown)) if len(set(shown)) > 1 and not all(row.sparse for row in rows) else None

    def _forest(self, metrics: list[str]) -> Figure:
        numbers = self.view.numbers
        rows = [ForestRow(self._name(site), self._marks(self._row(site, m) for m in metrics)) for site in self.sites]
        means = [self._summary(metric, "random_effects") for metric in metrics]
        if any(means):
            rows.append(ForestRow("Average site", self._marks(means), True))
            rows.append(ForestRow("New site", tuple(map(self._prediction, metrics)), True))
        columns = tuple(
            ForestColumn(numbers.axis(metric, self._domain(metric)), mean.estimate if mean else None)
            for metric, mean in zip(metrics, means, strict=True)
        )
        by_events = self.view.spec.metric(metrics[0]).rests_on == "events"
        forest = Forest((replace(columns[0], count_title="Events/n" if by_events else "n"), *columns[1:]), tuple(rows))
        caption = f"{self._caption(metrics)}, largest site first, with {numbers.interval_name}s."
        if any(means):
            caption += " The line is the random-effects mean and the last row its prediction interval."
        caption += " An arrow marks an interval that runs off the axis." + open_markers(self.view.results, forest)
        if self.view.summary(self.cohort).shared_sites:
            caption += f" {_SHARED_NOTE}"
        return Figure(self.view.id("sites", "forest", self.cohort, self.model), caption, forest)

    def _marks(self, rows: Iterable[Estimate | None]) -> tuple[Mark, ...]:
        """The columns share their cases, so only the first shows its count."""
        first, *others = map(self.view.numbers.mark, rows)
        return first, *(replace(mark, count="") for mark in others)

    def _prediction(self, metric: str) -> Mark:
        row = self._summary(metric, "prediction_interval")
        mark = replace(self.view.numbers.mark(row), count="")
        return replace(mark, text=interval_text(self.view, row)) if row and row.estimate is not None else mark

    def _funnel(self, metrics: list[str]) -> Figure:
        caption = (
            f"{self._caption(metrics)}, against the site's size. The line is the random-effects mean. "
            f"Small sites scatter widely by chance. Those with under {_FEWEST_DRAWN} {self.view.unit}, no estimate "
            "or a ratio of zero are not drawn."
        )
        chart = Plot(tuple(map(self._funnel_panel, metrics)), square=False)
        return Figure(self.view.id("sites", "funnel", self.cohort, self.model), caption, chart)

    def _funnel_panel(self, metric: str) -> Panel:
        numbers, axis = self.view.numbers, self.view.numbers.axis(metric)
        found = (self._row(site, metric) for site in self.sites)
        rows = [row for row in found if row and (row.n or 0) >= _FEWEST_DRAWN and row.estimate is not None]
        rows = [row for row in rows if row.estimate or not axis.log]
        x = tuple(float(row.n or 0) for row in rows)
        labels = tuple(f"{row.level}: {numbers.text(row)}" for row in rows)
        series = [Series("", "points", x, tuple(row.estimate for row in rows), labels=labels)]
        if rows and (mean := self._summary(metric, "random_effects")):
            series.append(Series("", "guide", (min(x), max(x)), (mean.estimate,) * 2))
        return Panel("", tuple(series), Axis(f"{capitalised(self.view.unit)} at the site", log=True), axis)

    def _table(self, metrics: list[str]) -> Table:
        view, sites = self.view, self.sites if len(self.sites) <= _MOST_SITES else self.sites[:_LARGEST]
        found = {site: [self._row(site, metric) for metric in metrics] for site in sites}
        rows: tuple[Row, ...] = tuple(
            (
                self._name(site),
                size_cell(self._size(site)),
                *(view.numbers.cell(row, counts=bool(row and row.numerator is not None)) for row in own),
            )
            for site, own in found.items()
        )
        notes: list[Text] = list(sparse_notes(row for own in found.values() for row in own))
        if set(sites) & set(view.summary(self.cohort).shared_sites):
            notes.append(_SHARED_NOTE)
        if len(sites) < len(self.sites):
            notes.append(f"The {len(sites)} largest of {len(self.sites):,} sites. Every site is in estimates.csv.")
        header = ("Site", size_header(view), *(capitalised(view.numbers.label(metric)) for metric in metrics))
        caption = f"{self._caption(metrics)}, with {view.numbers.interval_name}s."
        return Table(view.id("sites", "table", self.cohort, self.model), caption, header, rows, notes=tuple(notes))
