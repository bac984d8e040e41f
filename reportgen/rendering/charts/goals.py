"""A row for each goal: its words, the deciding interval against the range that would meet it, and the verdict."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from reportgen.report.charts import Axis, Goal, Goals

from ..text import widest, wrap
from .intervals import Track, pages
from .scales import Ruler, ruler
from .sketch import Row, Sketch, View, box, canvas, line, words
from .style import FAINT, INK, LEADING, QUIET, SIZE, TONES, Sheet

GAP = 10
INDENT = 10
SMALL = 9.4
PAD = 3
MEETS_GOAL = "#e3f1ea"


@dataclass(frozen=True)
class _Columns:
    """Where each column starts. On a narrow sheet the label has a line of its own."""

    track: float
    result: float
    verdict: float
    end: float

    @property
    def label_above(self) -> bool:
        return self.track == 0

    @property
    def label_room(self) -> float:
        return self.end if self.label_above else self.track - GAP


@dataclass
class _Marks:
    boxes: list[Row] = field(default_factory=list)
    lines: list[Row] = field(default_factory=list)
    texts: list[Row] = field(default_factory=list)
    small: list[Row] = field(default_factory=list)

    def cell(
        self, main: str, detail: str, x: float, top: float, room: float, bold: bool = False, colour: str = INK
    ) -> float:
        """Words with a quieter line beneath. Returns their height."""
        first = wrap(main, room, SIZE, bold, most=8) if main else []
        second = wrap(detail, room, SMALL, most=10) if detail else []
        self.texts += words(first, x, top + len(first) * LEADING / 2, bold=bold, colour=colour)
        self.small += words(second, x, top + (len(first) + len(second) / 2) * LEADING, colour=QUIET)
        return (len(first) + len(second)) * LEADING


def draw_goals(chart: Goals, sheet: Sheet) -> Iterator[tuple[Sketch, View]]:
    columns, rulers = _columns(chart, sheet), _rulers(chart)
    heights = [_words(_Marks(), goal, columns, 0)[1] for goal in chart.rows]
    for page in pages(heights, sheet.height - 30):
        marks, sketch = _Marks(), Sketch()
        # Each axis has its own scale and no ticks, so all tracks can share one scale of pixels.
        track = Track(Ruler(Axis(""), columns.track, columns.result - GAP), columns.track, 0)
        y = _head(marks, chart, columns)
        for place in page:
            goal = chart.rows[place]
            if place != page.start and not goal.within:
                marks.lines.append(line(0, y, columns.end, y, FAINT))
            top, height = _words(marks, goal, columns, y)
            _interval(marks, track, goal, rulers[goal.axis], top, y + height)
            y += height
        marks.lines.append(line(0, y, columns.end, y, INK))
        layers = [
            *sketch.boxes(marks.boxes),
            *sketch.lines(marks.lines),
            track.in_pixels(sketch),
            *sketch.texts(marks.texts),
            *sketch.texts(marks.small, SMALL),
        ]
        yield sketch, canvas(layers, columns.end, y)


def _columns(chart: Goals, sheet: Sheet) -> _Columns:
    end = sheet.width - 6
    verdict = widest(["Verdict", *(goal.verdict for goal in chart.rows)], SIZE, True) + 2 * PAD + 2
    if any(goal.terms for goal in chart.rows):
        verdict = max(verdict, 84 if sheet.narrow else 128)
    counts = widest([goal.mark.count for goal in chart.rows], SMALL)
    result = min(max(widest([goal.mark.text for goal in chart.rows], SIZE), counts) + 1, 126 if sheet.narrow else 175)
    result = max(result, 100, widest([chart.result_title], SIZE, True) + 1)
    start = end - verdict - GAP - result
    return _Columns(0 if sheet.narrow else start - GAP - 116, start, end - verdict, end)


def _rulers(chart: Goals) -> dict[Axis, Ruler]:
    values: dict[Axis, list[float | None]] = {}
    for goal in chart.rows:
        ends = [] if goal.mark.hollow else [goal.mark.lower, goal.mark.upper]
        values.setdefault(goal.axis, []).extend([goal.mark.value, goal.at_least, goal.at_most, *ends])
    rulers = {}
    for axis, shown in values.items():
        tight = ruler(axis, shown)
        # A wider margin leaves room on the failing side of a goal that every interval meets.
        reach = (tight.high / tight.low) ** 0.15 if axis.log else 0.15 * (tight.high - tight.low)
        ends = [tight.low / reach, tight.high * reach] if axis.log else [tight.low - reach, tight.high + reach]
        rulers[axis] = ruler(axis, ends)
    return rulers


def _head(marks: _Marks, chart: Goals, columns: _Columns) -> float:
    titles = [
        (chart.result_title, columns.result, columns.verdict - GAP - columns.result),
        ("Verdict", columns.verdict, columns.end - columns.verdict),
        ("Performance goal", 0, columns.result - GAP),
    ]
    bottom = max(marks.cell(title, "", x, 0, room, bold=True) for title, x, room in titles) + PAD
    marks.lines.append(line(0, bottom, columns.end, bottom, INK))
    return bottom


def _words(marks: _Marks, goal: Goal, columns: _Columns, y: float) -> tuple[float, float]:
    """Returns where the row's track starts, and the row's height."""
    indent = INDENT if goal.within else 0
    label = marks.cell(goal.label, goal.detail, indent, y + PAD, columns.label_room - indent)
    top = y + PAD + (label + 2 if columns.label_above else 0)
    result = marks.cell(goal.mark.text, "", columns.result, top, columns.verdict - GAP - columns.result)
    result += marks.cell("", goal.mark.count, columns.result, top + result, columns.verdict - GAP - columns.result)
    ink, ground = TONES[goal.tone]
    if not goal.within:
        marks.boxes.append(box(columns.verdict, top - 1, widest([goal.verdict], SIZE, True) + 2 * PAD, 14, ground))
    room = columns.end - columns.verdict - PAD
    verdict = marks.cell(goal.verdict, "", columns.verdict + PAD, top, room, not goal.within, ink)
    if goal.terms:
        verdict += 2 + marks.cell("", goal.terms, columns.verdict + PAD, top + verdict + 2, room)
    has_track = goal.mark.value is not None and not goal.within
    bottom = max(y + PAD + label, top + max(result, verdict, 2 * LEADING if has_track else 0))
    return top - PAD, bottom + PAD - y


def _interval(marks: _Marks, track: Track, goal: Goal, along: Ruler, top: float, bottom: float) -> None:
    mark = goal.mark
    if mark.value is None:
        return
    left, right = track.ruler.low, track.ruler.high

    def pixel(value: float | None) -> float | None:
        return None if value is None else left + along.share(value) * (right - left)

    middle = top + PAD + LEADING / 2
    start, stop = pixel(goal.at_least), pixel(goal.at_most)
    start, stop = left if start is None else start, right if stop is None else stop
    marks.lines.append(line(left, middle, right, middle, FAINT))
    marks.boxes.append(box(start, middle - 7, stop - start, 14, MEETS_GOAL))
    limits = [(x, text) for x, text in zip((start, stop), goal.limit_texts, strict=True) if text]
    for place, (x, text) in enumerate(limits):
        marks.lines.append(line(x, middle - 7, x, middle + 7, INK, 1))
        if bottom - middle > 18:
            apart = len(limits) == 2 and stop - start < widest([text], SMALL) + 8
            marks.small += words([text], x, middle + 14, ("right", "left")[place] if apart else "center", colour=QUIET)
    colour = TONES[goal.tone][0]
    track.interval(replace(mark, lower=pixel(mark.lower), upper=pixel(mark.upper)), middle, colour)
    fill = "white" if mark.hollow else colour
    track.point(
        track.ruler.clamp(pixel(mark.value) or 0), middle, "square", colour, fill, 30, f"{goal.label}: {mark.text}"
    )
