"""The one table and the one forest plot of the sensitivity analyses."""

from collections.abc import Iterator
from dataclasses import replace

from reportgen import catalogue
from reportgen.catalogue.reasons import DIFFERS_BY_FEW
from reportgen.report.blocks import Cell, Figure, Heading, Table
from reportgen.report.charts import Forest, ForestColumn, ForestRow, Goal, Goals, Mark
from reportgen.report.claim_words import claim_text, setting_name
from reportgen.report.figures.goals import goal_row, place_among
from reportgen.report.numbers import SPARSE_NOTE, Numbers, capitalised, keys_of, percent
from reportgen.report.place_words import whose
from reportgen.report.prose import joined
from reportgen.report.tabulating import TableRow, abbreviations
from reportgen.report.verdict_words import word_verdict
from reportgen.report.view import views
from reportgen.results import Estimate, Key, Results

from ..performance.headline import headline_metrics
from .comparing import Line, Standing, comparisons, title_of

TABLE, FOREST = "sensitivity/table", "sensitivity/forest"
_MOST_SETTINGS_IN_FULL = 3
_STANDS = {
    Standing.SAME: Cell("Same"),
    Standing.REVERSED: Cell("Reversed"),
    Standing.WEAKENED: Cell("No longer shown"),
    Standing.IMPRECISE: Cell("No longer shown", "The estimate still satisfies the goal"),
    Standing.CHANGED: Cell("Differs"),
}


def table(results: Results) -> Table:
    numbers, compared = Numbers(results.spec), list(comparisons(results))
    rows: list[TableRow] = []
    for lines in compared:
        rows += [Heading(_goal_title(results, lines)), *(_verdict_row(line, line is lines[0]) for line in lines)]
    others = list(_other_figures(results))
    for own in others:
        first = own["Primary analysis"]
        title = capitalised(numbers.label(first.metric)) + whose(results.spec, first)
        rows.append(Heading(f"{title} (no goal)" if compared else title))
        rows += [(name, numbers.cell(row), *(("", "") if compared else ())) for name, row in own.items()]
    header = ("Analysis", "Estimate (CI)", *(("Verdict", "Against the primary") if compared else ()))
    shown = results.index.select(analysis=catalogue.SENSITIVITY)
    notes = [f"Intervals are {numbers.interval_name}s unless another level is given."]
    if any(len(line.verdicts) > 1 for lines in compared for line in lines):
        notes.append("Where a goal must hold in several groups, the least favourable is shown.")
    if any(row.note == DIFFERS_BY_FEW for row in shown):
        notes.append("Figures are hidden where subtracting them from other results would show a few patients.")
    metrics = [
        *(lines[0].verdicts[0].metric for lines in compared),
        *(own["Primary analysis"].metric for own in others),
    ]
    notes += abbreviations(dict.fromkeys(metrics))
    notes += [SPARSE_NOTE] if any(row.sparse for row in shown) else []
    subject = "Main estimates" if not compared else "Verdicts and main estimates" if others else "Verdicts"
    return Table(
        TABLE,
        f"{subject} in the primary analysis and each sensitivity analysis.",
        header,
        tuple(rows),
        notes=tuple(notes),
    )


def _goal_title(results: Results, lines: list[Line]) -> str:
    spec, first = results.spec, lines[0].verdicts[0]
    settings = {(each.cohort, each.model, each.outcome) for each in results.claims if each.claim == first.claim}
    title = claim_text(spec, spec.claims[first.claim])
    return f"{title}: {setting_name(spec, first)}" if len(settings) > 1 else title


def _goal(line: Line) -> Goal:
    verdict, words = line.deciding, word_verdict(line.results.spec, line.verdicts)
    row = goal_row(line.results, verdict, own_level=verdict.confidence != line.results.spec.statistics.level)
    names_a_group = verdict.level and verdict.estimate is not None
    place = capitalised(place_among(line.results, verdict, line.verdicts)) if names_a_group else ""
    # No pointer to a primary estimate may lead here.
    mark = replace(row.mark, shows=keys_of())
    return replace(
        row, label=line.name, detail=place, mark=mark, within=True, verdict=words.badge.text, terms=words.terms
    )


def _verdict_row(line: Line, is_primary: bool) -> TableRow:
    goal = _goal(line)
    verdict = word_verdict(line.results.spec, line.verdicts).cell
    stands = "" if is_primary else _STANDS[line.standing]
    return Cell(line.name, goal.detail), Cell(goal.mark.text, goal.mark.count), verdict, stands


def _settings(results: Results) -> list[Key]:
    return [
        Key(analysis=catalogue.PERFORMANCE, cohort=cohort, model=model, outcome=view.endpoint.name)
        for view in views(results)
        for cohort in view.targets
        for model in view.main_models
    ]


def _estimates(results: Results, key: Key) -> dict[str, Estimate]:
    """By analysis."""
    found = {"Primary analysis": results.index.one(**key.key_fields)}
    for variation in results.sensitivity:
        own = replace(key, analysis=catalogue.SENSITIVITY, term=variation.name)
        found[title_of(results, variation)] = results.index.one(**own.key_fields)
    return {name: row for name, row in found.items() if row} if found["Primary analysis"] else {}


def _other_figures(results: Results) -> Iterator[dict[str, Estimate]]:
    """The headline estimates that have no goal, under the analyses that move them."""
    settings, metrics, claimed = _settings(results), headline_metrics(results), {each.key for each in results.claims}
    if len(settings) > _MOST_SETTINGS_IN_FULL:
        metrics = [] if claimed else metrics[:1]
    for key in (replace(setting, metric=metric) for setting in settings for metric in metrics):
        if key not in claimed and (own := _estimates(results, key)):
            (title, primary), *others = own.items()
            moved = {name: row for name, row in others if (row.estimate, row.n) != (primary.estimate, primary.n)}
            if moved:
                yield {title: primary} | moved


def forest(results: Results) -> Figure | None:
    compared = list(comparisons(results))
    return _of_goals(results, compared) if compared else _of_estimates(results)


def _of_goals(results: Results, compared: list[list[Line]]) -> Figure:
    rows: list[Goal] = []
    for lines in compared:
        primary, *others = map(_goal, lines)
        rows.append(
            replace(
                primary, label=_goal_title(results, lines), detail="", mark=Mark(None, None, None, ""), within=False
            )
        )
        rows += [primary, *others]
    caption = (
        "Each performance goal in the primary analysis and the sensitivity analyses. A goal is met if the whole"
        " interval lies in the shaded range. Each measure has its own scale."
    )
    alt = " ".join(f"{row.label}: {row.verdict.lower()}." for row in rows)
    levels = {line.deciding.confidence for lines in compared for line in lines}
    level = f"{percent(min(levels))} CI" if len(levels) == 1 else "CI"
    return Figure(FOREST, caption, Goals(tuple(rows), f"Estimate ({level})"), alt)


def _of_estimates(results: Results) -> Figure | None:
    numbers, settings, metrics = Numbers(results.spec), _settings(results), headline_metrics(results)[:2]
    rows: list[ForestRow] = []
    for setting in settings:
        columns = [_estimates(results, replace(setting, metric=metric)) for metric in metrics]
        rows += [ForestRow(setting_name(results.spec, setting))] if len(settings) > 1 else []
        for position, name in enumerate(dict.fromkeys(name for column in columns for name in column)):
            rows.append(ForestRow(name, tuple(numbers.mark(column.get(name)) for column in columns), not position))
    if not metrics:
        return None
    chart = Forest(tuple(ForestColumn(numbers.axis(metric), count_title="Count") for metric in metrics), tuple(rows))
    subject = capitalised(joined(map(numbers.label, metrics)))
    caption = f"{subject} in the primary analysis and the sensitivity analyses. Lines are {numbers.interval_name}s."
    return Figure(FOREST, caption, chart)
