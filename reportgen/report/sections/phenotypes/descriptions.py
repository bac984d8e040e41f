"""Each phenotype in words: the features that set it apart from the other patients."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from reportgen.metrics.phenotypes import CLASS
from reportgen.report.blocks import Cell, Table
from reportgen.report.numbers import capitalised, count, keys_of
from reportgen.report.prose import joined
from reportgen.report.tabulating import TableRow
from reportgen.results.phenotypes import SOURCE

from .view import StudyView, class_name

DESCRIPTIONS = "phenotypes/descriptions"
_MARKED = 0.3  # standardised difference
_MOST_MARKS, _FEWEST_IN_TAG = 4, 2
_AFFIRMATIVE = ("yes", "y", "true", "1")


@dataclass(frozen=True)
class _Mark:
    strength: float
    words: str
    figure: str


def bare_label(view: StudyView, feature: str) -> str:
    """Without a closing bracket, which is mostly a unit, unless that is what tells two features apart."""
    features = (*view.study.continuous, *view.study.categorical)
    bare = {name: re.sub(r"(?<=\S) \([^()]*\)$", "", view.label(name)) for name in {*features, feature}}
    return bare[feature] if list(bare.values()).count(bare[feature]) == 1 else view.label(feature)


def level_words(view: StudyView, feature: str, level: str) -> str:
    label = bare_label(view, feature)
    return label if level.casefold() in _AFFIRMATIVE else f"{label} “{level}”"


def _marks(view: StudyView, number: int) -> list[_Mark]:
    """The strongest first. A categorical feature counts once, by the level that is most over-represented."""
    term, found = f"{CLASS}={number}", dict[str, _Mark]()
    for row in view.results.index.select(analysis=SOURCE, metric="smd", term=term):
        strength = (row.estimate or 0) if row.level else abs(row.estimate or 0)
        own = view.of_source("share" if row.level else "mean", variable=row.variable, level=row.level, term=term)
        rival = found.get(row.variable)
        if strength < _MARKED or own is None or own.estimate is None or (rival and rival.strength >= strength):
            continue
        value = view.numbers.value(own.metric, own.estimate)
        if row.level:
            words = level_words(view, row.variable, row.level)
            found[row.variable] = _Mark(strength, f"{words} more often", f"{words}: {value}")
        else:
            way = "higher" if (row.estimate or 0) > 0 else "lower"
            figure = f"{way} {view.label(row.variable)}: {value}"
            found[row.variable] = _Mark(strength, f"{way} {bare_label(view, row.variable)}", figure)
    return sorted(found.values(), key=lambda mark: -mark.strength)[:_MOST_MARKS]


def tagged(view: StudyView, number: int) -> str:
    """As in "phenotype 1 (higher creatinine, higher age)", with further marks if another would read the same."""
    others = [[mark.words for mark in _marks(view, each)] for each in range(view.study.classes)]
    own, most = others.pop(number), _FEWEST_IN_TAG
    while most < len(own) and any({*own[:most]} == {*other[:most]} for other in others):
        most += 1
    words = ", ".join(own[:most])
    words = words or ("near the average" if _is_average(view, number) else "")
    return f"{CLASS} {number} ({words})" if words else f"{CLASS} {number}"


def _is_average(view: StudyView, number: int) -> bool:
    rows = view.results.index.select(analysis=SOURCE, metric="smd", term=f"{CLASS}={number}")
    return bool(rows) and all(row.estimate is not None and abs(row.estimate) < _MARKED for row in rows)


def _unmarked(view: StudyView, number: int) -> str:
    return "near the average on every feature" if _is_average(view, number) else "without a feature that can be shown"


def sentences(view: StudyView) -> Iterator[str]:
    for number in range(view.study.classes):
        share = view.of_source("class_share", variable=CLASS, level=str(number))
        size = f" ({view.numbers.value('class_share', share.estimate)})" if share and share.estimate is not None else ""
        marks = joined(mark.words for mark in _marks(view, number)[:3])
        yield f"{class_name(number)}{size} " + (
            f"was marked by {marks}." if marks else f"was {_unmarked(view, number)}."
        )


def table(view: StudyView) -> Table:
    numbers, rows = view.numbers, list[TableRow]()
    outcomes = [outcome for outcome in view.plan.outcomes if not outcome.time][:2]
    for number in range(view.study.classes):
        found = [
            view.of_source(metric, variable=variable, level=str(number))
            for metric, variable in (("class_share", CLASS), *(("class_event_rate", each.label) for each in outcomes))
        ]
        size, *rates = (
            Cell(f"{count(row.numerator)} ({numbers.value(row.metric, row.estimate)})", shows=keys_of(row))
            if row and row.estimate is not None
            else Cell(numbers.text(row))
            for row in found
        )
        marks = "; ".join(mark.figure for mark in _marks(view, number))
        rows.append((class_name(number), size, capitalised(marks or _unmarked(view, number)), *rates))
    note = (
        f"Up to {_MOST_MARKS} features that differ from those of all patients by at least {_MARKED} standard "
        "deviations, the largest difference first, with the phenotype’s mean or percentage."
    )
    header = ("", "Patients", "What sets it apart", *(capitalised(view.label(each.label)) for each in outcomes))
    return Table(DESCRIPTIONS, f"The phenotypes in {view.source}.", header, tuple(rows), prose=True, notes=(note,))
