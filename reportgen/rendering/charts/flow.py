"""The diagram of who entered the analysis, and who left on the way."""

from collections.abc import Iterator

from reportgen.report.charts import Flow, FlowStage

from ..text import widest, wrap
from .intervals import pages
from .sketch import Row, Sketch, View, box, canvas, line, words
from .style import COLOURS, LEADING, QUIET, RULE, SIZE, WASH, Look

STAGE = 270
SIDE = 330
SIDE_LEFT = STAGE / 2 + 70
PAD = 4
ARROW = Look(QUIET, (1, 0))


def draw_flow(flow: Flow) -> Iterator[tuple[Sketch, View]]:
    heights = [_height(_stage(stage)) + _height(_reasons(stage)) + 8 for stage in flow.stages]
    side = widest([text for stage in flow.stages for text in _reasons(stage)], SIZE) + 4 * PAD
    for page in pages(heights):
        boxes, lines = [], []
        texts: list[Row] = []
        heads: list[Row] = []
        y, middle = 0.0, STAGE / 2
        for place in page:
            stage, reasons = _stage(flow.stages[place]), _reasons(flow.stages[place])
            if place or reasons:
                drop = _height(reasons) + 8 if reasons else 16
                lines.append(line(middle, y, middle, y + drop - 3, ARROW))
                heads.append({"x": middle, "y": y + drop - 3, "shape": "triangle-down", "colour": QUIET})
                if reasons:
                    level = y + drop / 2
                    lines.append(line(middle, level, SIDE_LEFT - 3, level, ARROW))
                    heads.append({"x": SIDE_LEFT - 3, "y": level, "shape": "triangle-right", "colour": QUIET})
                    boxes.append(box(SIDE_LEFT, y + 4, side, _height(reasons), "white", RULE))
                    texts += words(reasons, SIDE_LEFT + 2 * PAD, level)
                y += drop
            boxes.append(box(0, y, STAGE, _height(stage), WASH, COLOURS[0]))
            texts += words(stage, middle, y + _height(stage) / 2, "center")
            y += _height(stage)
        sketch = Sketch()
        layers = [*sketch.lines(lines), *sketch.boxes(boxes), *sketch.symbols(heads), *sketch.texts(texts)]
        yield sketch, canvas(layers, max(SIDE_LEFT + side, STAGE), y)


def _stage(stage: FlowStage) -> list[str]:
    return wrap(stage.text, STAGE - 6 * PAD, SIZE, most=10)


def _reasons(stage: FlowStage) -> list[str]:
    return [text for reason in stage.excluded for text in wrap(reason, SIDE - 4 * PAD, SIZE, most=6)]


def _height(lines: list[str]) -> float:
    return len(lines) * LEADING + 2 * PAD
