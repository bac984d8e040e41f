"""What forests and bar charts share: labelled rows, a horizontal scale and intervals along it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from reportgen.report.charts import Mark

from .scales import Ruler
from .sketch import ENDS, HOVER, RULES, Row, Sketch, Spec, own, pixels


def pages(heights: Sequence[float], room: float) -> Iterator[range]:
    """Runs of rows that each fit a page, of about equal height."""
    even = min(sum(heights) / (sum(heights) // room + 1) + max(heights, default=0), room)
    start, used = 0, 0.0
    for place, height in enumerate(heights):
        if used and used + height > even:
            yield range(start, place)
            start, used = place, 0
        used += height
    yield range(start, len(heights))


@dataclass
class Track:
    """A horizontal scale between two pixel positions, and the marks along it."""

    ruler: Ruler
    left: float
    width: float
    rules: list[Row] = field(default_factory=list)
    bars: list[Row] = field(default_factory=list)
    points: list[Row] = field(default_factory=list)

    def upright(self, x: float, top: float, bottom: float, colour: str, dash: Sequence[float] = (1, 0)) -> None:
        if self.ruler.holds(x):
            self.rules.append({"x": x, "x2": x, "y": top, "y2": bottom, "colour": colour, "dash": dash, "weight": 0.9})

    def interval(self, mark: Mark, y: float, colour: str) -> None:
        """An end that the axis cuts off, or that has no bound, becomes an arrow."""
        if mark.lower is None and mark.upper is None:
            return
        ends = []
        for end, limit, arrow in (
            (mark.lower, self.ruler.low, "left"),
            (mark.upper, self.ruler.high, "right"),
        ):
            ends.append(limit if end is None else self.ruler.clamp(end))
            if end is None or abs(end - ends[-1]) > 1e-9:
                side = arrow if ends[-1] == limit else {"left": "right", "right": "left"}[arrow]
                self.point(ends[-1], y, f"triangle-{side}", colour, colour, 14, mark.text)
        self.rules.append(
            {"x": ends[0], "x2": ends[1], "y": y, "y2": y, "colour": colour, "dash": (1, 0), "weight": 1.2}
        )

    def point(self, x: float, y: float, shape: str, colour: str, fill: str, size: float, text: str) -> None:
        self.points.append(
            {"x": x, "y": y, "shape": shape, "colour": colour, "fill": fill, "size": size, "hover": text}
        )

    def layer(self, sketch: Sketch, title: list[str] | None = None) -> Spec:
        axis = self.ruler.guide(self.width, title=title, grid=False, orient="bottom")
        return self._placed(sketch, self.ruler.position("x", self.left, self.left + self.width, axis))

    def in_pixels(self, sketch: Sketch) -> Spec:
        """For a track whose ruler measures pixels. It has no axis."""
        return self._placed(sketch, pixels("x"))

    def _placed(self, sketch: Sketch, across: Spec) -> Spec:
        bars = {"type": "rect", "fill": own("fill"), "stroke": own("colour"), "strokeWidth": 0.8}
        points = {
            "type": "point",
            "shape": own("shape"),
            "stroke": own("colour"),
            "fill": own("fill"),
            "size": own("size"),
            "strokeWidth": 1,
            "opacity": 1,
        }
        layers = [
            *sketch.layer("bars", self.bars, bars, {**ENDS, **HOVER}),
            *sketch.layer("intervals", self.rules, RULES, ENDS),
            *sketch.layer("estimates", self.points, points, HOVER),
        ]
        return {"layer": layers, "encoding": {"x": across, "y": pixels("y")}}
