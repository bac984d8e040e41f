"""Transferred classes against those of a fresh fit."""

from collections.abc import Iterator
from dataclasses import replace

from reportgen.metrics.phenotypes import CLASS
from reportgen.report.blocks import Block, Bullets, Figure, Paragraph, Table
from reportgen.report.charts import Axis, Forest, ForestColumn, ForestRow, Panel, Plot, Series
from reportgen.report.numbers import SPARSE_NOTE, count, percent
from reportgen.report.prose import counted, joined
from reportgen.report.tabulating import TableRow
from reportgen.results import Index
from reportgen.results.phenotypes import SPLITS, Split

from .descriptions import bare_label, level_words
from .view import StudyView

_MOST_CURVES = 6
_MOST_NAMED = 8
_COLUMNS = {"nmi": "NMI", "matched_accuracy": "Matched accuracy", "class_brier": "Brier score", "class_ece": "ECE"}


def blocks(view: StudyView) -> Iterator[Block]:
    if refitted := [split for split in view.charted if split.match]:
        yield Paragraph(
            "Each cohort was also fitted afresh. The adjusted Rand index (ARI) is 1 where the transferred and the "
            "refitted classes divide the patients alike, and about 0 where they are unrelated. A small cohort gives "
            "a low index even when nothing has shifted, so each is shown beside the index to expect at its size."
        )
        yield Bullets((shortfall_text(view), *novel_texts(view, _MOST_NAMED), *absent_texts(view)))
        yield _forest(view, refitted)
        yield _table(view, [split for split in view.tabled if split.match] or refitted[:1])
        yield from _reliability(view)
    elif view.tests.refit:
        yield Paragraph("No cohort could be refitted, so agreement with a fresh fit was not assessed.")


def compared(view: StudyView) -> dict[bool, list[Split]]:
    """The cohorts with an ARI, by whether it is below the range to expect."""
    found: dict[bool, list[Split]] = {True: [], False: []}
    for split in view.study.splits:
        seen, expected = view.one(split, "ari"), view.one(split, "ari", term="expected")
        if seen and expected and seen.estimate is not None and expected.lower is not None:
            found[seen.estimate < expected.lower].append(split)
    return found


def shortfall_text(view: StudyView) -> str:
    found = compared(view)
    values = [view.value(split, "ari") for splits in found.values() for split in splits]
    if not values:
        return "The adjusted Rand index could not be estimated in any cohort."
    span = " to ".join(dict.fromkeys(view.numbers.value("ari", value) for value in (min(values), max(values))))
    text = f"Agreement with a fresh fit (adjusted Rand index, ARI) was {span} in {counted(len(values), 'cohorts')}. "
    if not found[True]:
        return text + "Nowhere was it lower than the cohort’s size explains, which does not show that nothing shifted."
    chance = percent((1 - view.results.spec.statistics.level) / 2)
    text += f"It was lower than the cohort’s size explains in {view.names(found[True], _MOST_NAMED)}"
    return text + (f"; chance alone does that in about {chance} of cohorts." if len(values) > 1 else ".")


def novel_words(view: StudyView, split: Split, number: int) -> str:
    """As in "72 patients (14.4%) with low temperature"."""
    assert split.match
    share = view.one(split, "class_share", variable=CLASS, level=str(number), term="novel")
    size = counted(share.numerator if share else None, "patients")
    size += f" ({view.numbers.value('class_share', share.estimate)})" if share and share.estimate else ""
    words = joined(
        level_words(view, feature, mark) if feature in view.study.categorical else f"{mark} {bare_label(view, feature)}"
        for feature, mark in split.match.novel[number]
    )
    return f"{size} with {words}" if words else size


def novel_texts(view: StudyView, most: int) -> Iterator[str]:
    novel = [(split, number) for split in view.alike(view.study.splits) if split.match for number in split.match.novel]
    for split, number in novel[:most]:
        yield f"A novel class in {view.in_sentence(split)} holds {novel_words(view, split, number)}."
    if rest := novel[most:]:
        yield f"There are further novel classes in {view.names(split for split, _ in rest)}."


def absent_texts(view: StudyView) -> Iterator[str]:
    absent: dict[int, list[Split]] = {}
    for split in view.alike(view.study.splits):
        for number in split.match.absent if split.match else ():
            absent.setdefault(number, []).append(split)
    for number in filter(view.describes, sorted(absent)):
        yield f"Phenotype {number} has no counterpart in the fresh fit of {view.names(absent[number])}."


def _forest(view: StudyView, splits: list[Split]) -> Figure:
    rows = []
    for split in splits:
        seen, expected = (view.one(split, "ari", term=term) for term in ("", "expected"))
        rows.append(
            ForestRow(view.name(split), (view.numbers.mark(seen), replace(view.numbers.mark(expected), count="")))
        )
    domain = (min(0.0, *(mark.lower or 0 for row in rows for mark in row.marks)), 1.0)
    goals = tuple(claim.at_least for claim in view.results.spec.claims if claim.metric == "ari" and claim.at_least)
    columns = (
        ForestColumn(Axis("Observed ARI", domain), goals=goals, count_title="Rows"),
        ForestColumn(Axis("Expected with no shift", domain)),
    )
    caption = (
        f"The adjusted Rand index between transferred and refitted classes, with its {view.numbers.interval_name}; and "
        f"the median and central {percent(view.results.spec.statistics.level)} of the index in cohorts of the same "
        "size that are drawn from the derivation rows." + (" A dashed line marks a goal." if goals else "")
    )
    return Figure(
        "phenotypes/ari", caption + view.note(view.charted) + _sparse_note(view, splits), Forest(columns, tuple(rows))
    )


def _sparse_note(view: StudyView, splits: list[Split]) -> str:
    rows = (view.one(split, "ari") for split in splits if not split.seen_by)
    return f" {SPARSE_NOTE}" if any(row and row.sparse for row in rows) else ""


def _table(view: StudyView, splits: list[Split]) -> Table:
    metrics = [metric for metric in _COLUMNS if view.one(splits[0], metric)]
    rows: tuple[TableRow, ...] = tuple(
        (view.name(split), *(view.numbers.cell(view.one(split, metric), counts=False) for metric in metrics))
        for split in splits
    )
    note = (
        f"In parentheses, {view.numbers.interval_name}. NMI: normalised mutual information."
        + (" ECE: expected calibration error." if view.tests.calibration.enabled else "")
        + " The refitted classes stand in for a truth that is not known."
    )
    caption = f"Further measures of agreement between transferred and refitted classes.{view.note(view.tabled)}"
    header = ("Cohort", *(_COLUMNS[metric] for metric in metrics))
    return Table("phenotypes/agreement", caption, header, rows, notes=(note + _sparse_note(view, splits),))


def _reliability(view: StudyView) -> Iterator[Figure]:
    curves, panels = Index(view.results.curves), []
    for split in view.worst(_MOST_CURVES, lambda split: (view.value(split, "class_ece", -1.0),)):
        if curve := curves.one(analysis=SPLITS, cohort=split.label, metric="reliability"):
            labels = tuple(f"{count(n)} patients" for n in curve.n)
            series = (
                Series("", "guide", (0.0, 1.0), (0.0, 1.0)),
                Series("", "line", curve.x, curve.y),
                Series("", "points", curve.x, curve.y, labels=labels),
            )
            x, y = (Axis(title, (0.0, 1.0)) for title in ("Probability of the class", "Share that the refit confirms"))
            panels.append(Panel(view.name(split), series, x, y))
    if panels:
        which = f" The {len(panels)} cohorts with the largest calibration error are shown."
        caption = (
            "Reliability: patients grouped by the probability of their transferred class, against the share whom the "
            "fresh fit puts in the matching class. Points below the diagonal are overconfident."
        )
        refitted = sum(bool(split.match) for split in view.study.splits)
        yield Figure(
            "phenotypes/reliability", caption + which if refitted > _MOST_CURVES else caption, Plot(tuple(panels))
        )
