"""A detection study on page one and in a manuscript."""

from collections.abc import Iterator

from reportgen import catalogue
from reportgen.report.blocks import See, Span, Strong, Text
from reportgen.report.claim_words import level_label, variable_phrase
from reportgen.report.detection_words import hit_rule, matching_rules
from reportgen.report.numbers import count, keys_of
from reportgen.report.prose import joined
from reportgen.report.view import View, views
from reportgen.results import MISSING_LEVEL, Estimate, Results
from reportgen.results.terms import LesionFate, MarkFate
from reportgen.spec.detection import Detection

from ..subgroups.view import GroupView
from ..topic import ANALYSIS, GROUPS, PARTICIPANTS, PERFORMANCE, Highlights, MainItem, Point
from . import readers
from .accounting import ACCOUNTING_TABLE, counted
from .groups import levels, test_of

_IN_GENERAL = "Every mark and lesion is accounted for"
_DROPPED = {
    MarkFate.ON_IGNORED: "on ignored findings",
    MarkFate.REPEATED: "repeated",
    MarkFate.OVER_LIMIT: "over the limit for a case",
}


def highlights(results: Results) -> Highlights:
    if not (detection := results.spec.detection):
        return Highlights()
    (view,) = views(results)
    rules = dict(matching_rules(view.spec, detection))
    marks: tuple[Span, ...] = (_accounted(view), See(otherwise=view.id(ACCOUNTING_TABLE)), ".")
    kinds = tuple(_weak_kinds(view, detection))
    unit = "The patient was the unit of analysis, and missed lesions stayed in every denominator."
    return Highlights(
        scope=((Strong("Matching: "), f"{hit_rule(detection)} ", *marks),),
        findings=kinds,
        design=(hit_rule(detection),),
        methods=(Point(ANALYSIS, " ".join([*(text for title, text in rules.items() if title != "Limit"), unit]), 1),),
        results=(Point(PARTICIPANTS, marks, 1), *(Point(GROUPS, text, 2) for text in kinds)),
        items=(
            MainItem(PERFORMANCE, readers.FIGURE, 4),
            MainItem(GROUPS, "lesion-forest", 5),
            MainItem(PARTICIPANTS, ACCOUNTING_TABLE, 6),
        ),
    )


def _accounted(view: View) -> str:
    """In figures only where there is one set of them."""
    if len(view.targets) > 1 or len(view.models) != 1 or view.spec.readers:
        return _IN_GENERAL

    def number(metric: str, fate: str) -> float | None:
        row = counted(view, view.targets[0], view.models[0].name, metric, fate)
        return row.estimate if row else None

    found, missed, false = (
        number("lesions", LesionFate.FOUND), number("lesions", LesionFate.MISSED), number("marks", MarkFate.FALSE)
    )  # fmt: skip
    if found is None or missed is None or false is None:
        return _IN_GENERAL
    dropped = [f"{count(many)} {words}" for fate, words in _DROPPED.items() if (many := number("marks", fate))]
    text = f"Marks of any score found {count(found)} of {count(found + missed)} lesions, and {count(false)} were false"
    return f"{text}; not counted were {joined(dropped)}" if dropped else text


def _weak_kinds(view: View, detection: Detection) -> Iterator[Text]:
    """Where the kinds of lesion differ beyond chance, the one that is found least often."""
    for cohort in view.targets if view.models else ():
        for model in view.main_models:
            groups = GroupView(view, cohort, model)
            metric = (
                "cpm" if next(m for m in view.models if m.name == model).threshold is None else "lesion_sensitivity"
            )
            for variable in (group.variable for group in detection.subgroups):
                test, rows = test_of(groups, variable, metric), _ordered(groups, variable, metric)
                if (
                    test
                    and test.p_adjusted is not None
                    and test.p_adjusted < 1 - view.spec.statistics.level
                    and rows[1:]
                ):
                    ends = [f"{view.numbers.inline(row)} for “{level_label(row.level)}”" for row in (rows[0], rows[-1])]
                    about = view.about(cohort if len(view.targets) > 1 else "", model)
                    label = variable_phrase(view.spec, variable)
                    text = f"Detection differed by {label}{about}: {view.numbers.label(metric)} was"
                    yield f"{text} {ends[0]}, against {ends[1]}", See(keys_of(rows[0], rows[-1])), "."


def _ordered(groups: GroupView, variable: str, metric: str) -> list[Estimate]:
    named = (level for level in levels(groups, variable) if level != MISSING_LEVEL)
    rows = (groups.one(catalogue.LESION_GROUPS, variable, level, metric=metric) for level in named)
    return sorted((row for row in rows if row and row.estimate is not None and not row.sparse), key=_estimate)


def _estimate(row: Estimate) -> float:
    return row.estimate or 0.0
