"""The averaged ROC curves, each reader with and without the aid, and the forest of groups."""

import math
from collections.abc import Callable, Iterator

from reportgen import catalogue
from reportgen.report.blocks import Figure
from reportgen.report.charts import Axis, Forest, ForestColumn, ForestRow, Panel, Plot, Series
from reportgen.report.claim_words import level_label
from reportgen.report.figures import panels
from reportgen.report.figures.froc import readers_panel
from reportgen.report.figures.panels import DIAGONAL, UNIT, Place
from reportgen.report.numbers import capitalised
from reportgen.report.prose import joined
from reportgen.report.reader_words import condition_title, contrast_name, when
from reportgen.report.view import View
from reportgen.results import Estimate
from reportgen.tools.batches import batched

from .view import ReaderView, reader_views

_MOST_MODELS = 2
_MOST_PANELS = 3
_LONGEST_NAME_IN_PANEL = 18


def first(make: Callable[[ReaderView], Figure | None], view: View) -> Figure | None:
    """Of the first cohort that was read."""
    return next(map(make, reader_views(view.results)), None)


def _operating_points(study: ReaderView, name: str, rows: dict[str, list[Estimate | None]]) -> Iterator[Series]:
    """`rows` holds a sensitivity and a specificity under each label."""
    points = [
        (
            1 - miss.estimate,
            hit.estimate,
            f"{label}: sensitivity {study.numbers.bare(hit)}, specificity {study.numbers.bare(miss)}",
        )
        for label, (hit, miss) in rows.items()
        if hit and miss and hit.estimate is not None and miss.estimate is not None
    ]
    if points:
        x, y, labels = zip(*points, strict=True)
        yield Series(name, "points", x, y, labels=labels)


def roc_panel(study: ReaderView, title: str, each_reader: bool = False) -> Panel | None:
    """With the mean operating point of each condition, or with every reader's."""
    rates, series = ("sensitivity", "specificity"), list[Series]()
    for condition in study.panel.conditions:
        name, auroc = condition_title(study.spec, condition), study.row("auroc", condition)
        for curve in study.view.curves(
            analysis=catalogue.READERS, cohort=study.cohort.name, model=condition, metric="roc"
        ):
            prefix = name if len(name) <= _LONGEST_NAME_IN_PANEL else ""
            note = "" if each_reader else f"{prefix} {study.numbers.bare(auroc)}".strip()
            series.append(Series(name, "line", curve.x, curve.y, note=note))
        rows = {name: [study.row(metric, condition) for metric in rates]}
        if each_reader:
            rows = {
                study.reader_name(r): [study.of_reader(r, m, condition) for m in rates] for r in study.panel.readers
            }
        series += _operating_points(study, name, rows)
    if not series or (each_reader and all(each.mark == "line" for each in series)):
        return None
    for model in () if each_reader else study.view.main_models[:_MOST_MODELS]:
        series += panels.roc_series(
            f"{capitalised(model)} alone", Place(study.view, study.cohort.name, model), True, False
        )
    return Panel(title, (DIAGONAL, *series), Axis("1 − specificity", UNIT), Axis("Sensitivity", UNIT))


def paired_panel(study: ReaderView, metric: str) -> Panel | None:
    """A point a reader. Above the diagonal the figure is higher than under the baseline."""
    numbers, series = study.numbers, []
    for condition in study.others:
        pairs = {
            r: (study.of_reader(r, metric, study.baseline), study.of_reader(r, metric, condition))
            for r in study.panel.readers
        }
        points = [
            (
                before.estimate,
                after.estimate,
                f"{study.reader_name(r)}: {numbers.bare(before)} to {numbers.bare(after)}",
            )
            for r, (before, after) in pairs.items()
            if before and after and before.estimate is not None and after.estimate is not None
        ]
        if points:
            x, y, labels = zip(*points, strict=True)
            series.append(Series(condition_title(study.spec, condition), "points", x, y, labels=labels))
    if not series:
        return None
    domain = _around([value for each in series for value in (*each.x, *each.y) if value is not None], study, metric)
    is_percent = study.spec.metric(metric).style == "percent"
    compared = condition_title(study.spec, study.others[0]) if len(study.others) == 1 else "Other conditions"
    x_axis, y_axis = (
        Axis(title, domain, is_percent) for title in (condition_title(study.spec, study.baseline), compared)
    )
    title = f"{capitalised(numbers.label(metric))}, by reader"
    return Panel(title, (Series("", "guide", domain, domain), *series), x_axis, y_axis)


def _around(values: list[float], study: ReaderView, metric: str) -> tuple[float, float]:
    least, most = study.spec.metric(metric).range
    step = 0.05 if most == 1 else 10 ** math.floor(math.log10(max(*values, 1e-9))) / 2
    low, high = math.floor(min(values) / step - 0.2) * step, math.ceil(max(values) / step + 0.2) * step
    return max(round(low, 10), least), min(round(high, 10), most)


def roc_figure(study: ReaderView) -> Figure | None:
    drawn = list(filter(None, [roc_panel(study, "Readers’ mean"), roc_panel(study, "Each reader", each_reader=True)]))
    if not drawn:
        return None
    has_curves = any(each.mark == "line" for each in drawn[0].series)
    caption = f"{'Average ROC curves' if has_curves else 'Operating points'} of the {study.readers_text}{study.about}."
    if has_curves:
        caption += " The numbers are mean AUROCs."
    if len(drawn) > 1:
        caption += " Points are the mean sensitivity and specificity of the readers’ decisions, and then each reader’s."
    return Figure(study.id("readers-roc"), caption, Plot(tuple(drawn)))


def paired_figure(study: ReaderView) -> Figure | None:
    drawn = tuple(filter(None, (paired_panel(study, metric) for metric in study.metrics)))
    if not drawn:
        return None
    caption = (
        f"Each reader’s result{when(study.spec, study.others[0]) if len(study.others) == 1 else ''} against that"
        f"{when(study.spec, study.baseline)}{study.about}. A point is a reader; on the diagonal nothing changed."
    )
    return Figure(study.id("each_reader-figure"), caption, Plot(drawn, columns=2 if len(drawn) == 4 else None))


def summary_figure(study: ReaderView) -> Figure | None:
    """For page one."""
    roc = roc_panel(study, "Average ROC curves" if "auroc" in study.metrics else "Mean operating points")
    roc = readers_panel(study.view, study.cohort.name, "FROC curves") or roc
    metrics = dict.fromkeys([study.main_metric, *study.metrics])
    paired = list(filter(None, (paired_panel(study, metric) for metric in metrics)))
    each_reader = None if paired else roc_panel(study, "Each reader", each_reader=True)
    drawn = [panel for panel in (roc, *paired, each_reader) if panel]
    if not drawn:
        return None
    caption = f"Performance of the {study.readers_text}{study.about}."
    if roc and any(each.mark == "points" for each in roc.series):
        caption += " In the first panel, points are operating points. In the others, each is a reader."
    elif paired:
        caption += " Each point is a reader."
    return Figure("summary-readers-figure", caption, Plot(tuple(drawn[:_MOST_PANELS]), columns=_MOST_PANELS))


def group_figures(study: ReaderView) -> Iterator[Figure]:
    """Of the differences from the baseline or, with one condition, of the means."""
    if not study.groups:
        return
    numbers = study.numbers
    contrasts = [(name, study.baseline) for name in study.others] or [(study.baseline, "")]
    for model, versus in contrasts:
        metrics = [metric for metric in study.metrics if metric != "reading_time"]
        # A forest has two columns, and sensitivity belongs beside specificity.
        alone = len(metrics) % 2
        for pair in filter(None, (metrics[:alone], *batched(metrics[alone:], 2))):
            rows = [ForestRow("All", tuple(numbers.mark(study.row(m, model, versus)) for m in pair), summary=True)]
            for variable, levels in study.groups.items():
                rows.append(ForestRow(study.heading(variable)))
                for level in levels:
                    marks = tuple(numbers.mark(study.row(m, model, versus, variable, level)) for m in pair)
                    rows.append(ForestRow(group_label(study, variable, level), marks))
            columns = tuple(_column(study, metric, model, versus) for metric in pair)
            labels = joined(map(numbers.label, pair))
            subject = (
                f"Difference in the readers’ mean {labels} ({contrast_name(study.spec, model, versus)})"
                if versus
                else f"Readers’ mean {labels}"
            )
            caption = f"{subject}, by subgroup{study.about}. Lines are unadjusted {numbers.interval_name}s."
            yield Figure(study.id("reader_groups-forest", pair[0], model), caption, Forest(columns, tuple(rows)))


def group_label(study: ReaderView, variable: str, level: str) -> str:
    members = study.panel.groups.get(variable, {}).get(level)
    return f"{level_label(level)} ({len(members)})" if members else level_label(level)


def _column(study: ReaderView, metric: str, model: str, versus: str) -> ForestColumn:
    axis, whole = study.numbers.axis(metric), study.row(metric, model, versus)
    count_title = "Events/n" if whole and " in " in study.numbers.basis(whole) else "Cases"
    if versus:
        return ForestColumn(
            Axis(f"{axis.title}, difference", percent=axis.percent, difference=True), 0.0, count_title=count_title
        )
    return ForestColumn(axis, whole.estimate if whole else None, count_title=count_title)
