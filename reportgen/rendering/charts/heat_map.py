"""A matrix of shaded cells. Each prints its value, so the shades need no legend."""

from collections.abc import Iterator

from reportgen.report.charts import HeatMap

from ..text import widest, wrap
from .intervals import pages
from .sketch import HOVER, SPAN, Layers, Row, Sketch, View, canvas, stacked, words
from .style import LEADING, SIZE, Sheet

# Both ends are light enough for dark text.
NEGATIVE, NEUTRAL, POSITIVE = "#eda456", "#f7f9fb", "#6fa3d2"


def draw_heat_map(chart: HeatMap, sheet: Sheet) -> Iterator[tuple[Sketch, View]]:
    if sheet.paged:
        yield from _parts(chart, sheet, None)
    else:
        sketch = Sketch()
        yield sketch, stacked([view for _, view in _parts(chart, sheet, sketch)])


def _parts(chart: HeatMap, sheet: Sheet, shared: Sketch | None) -> Iterator[tuple[Sketch, View]]:
    labels = [wrap(label, 100 if sheet.narrow else 170, SIZE) for label in chart.rows]
    left = widest([text for label in labels for text in label], SIZE) + 10
    room = sheet.width - 6 - left
    texts = [part for row in chart.texts for text in row for part in text.split("\n")]
    longest_word = widest([word for name in chart.columns for word in name.split()], SIZE, True)
    least = max(min(widest(texts, SIZE), 120), min(longest_word, 90), 24) + 8
    width = max(min(room / len(chart.columns), 96), least)
    cells = [[wrap(text, width - 6, SIZE) for text in row] for row in chart.texts]
    heights = [
        max(map(len, [label, *row])) * LEADING + (9 if len(labels) <= 12 else 3)
        for label, row in zip(labels, cells, strict=True)
    ]
    for columns in pages([width] * len(chart.columns), room + 1):
        titles = {place: wrap(chart.columns[place], width - 6, SIZE, True) for place in columns}
        for rows in pages(heights, sheet.height - 70):
            y = max(map(len, titles.values())) * LEADING + 4
            written: list[Row] = []
            shaded: list[Row] = []
            starts = {column: left + (column - columns.start) * width for column in columns}
            for column, x in starts.items():
                written += words(
                    titles[column], x + width / 2, y - 4 - len(titles[column]) * LEADING / 2, "center", True
                )
            for row in rows:
                written += words(labels[row], 0, y + heights[row] / 2)
                for column, x in starts.items():
                    written += words(cells[row][column], x + width / 2, y + heights[row] / 2, "center")
                    text = f"{chart.rows[row]}, {chart.columns[column]}: {chart.texts[row][column]}"
                    place = {"x": x, "x2": x + width, "y": y, "y2": y + heights[row]}
                    shaded.append({**place, "value": chart.values[row][column], "hover": text})
                y += heights[row]
            sketch = shared or Sketch()
            layers = [*_shades(sketch, chart, shaded), *sketch.texts(written)]
            yield sketch, canvas(layers, left + len(columns) * width, y)


def _shades(sketch: Sketch, chart: HeatMap, cells: list[Row]) -> Layers:
    values = [0.0, chart.least_reach, *(value for row in chart.values for value in row if value is not None)]
    reach = max(map(abs, values)) or 1.0
    if chart.diverging:
        scale = {"domain": [-reach, 0, reach], "range": [NEGATIVE, NEUTRAL, POSITIVE], "interpolate": "rgb"}
    else:
        scale = {"domain": [min(values), max(values) or 1.0], "range": [NEUTRAL, POSITIVE], "interpolate": "rgb"}
    shade = {"field": "value", "type": "quantitative", "scale": scale, "legend": None}
    mark = {"type": "rect", "stroke": "white", "strokeWidth": 1.5}
    return sketch.layer("cells", cells, mark, {**SPAN, **HOVER, "color": shade})
