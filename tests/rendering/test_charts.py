import json
import re

import altair as alt
import jsonschema
import pytest
import vl_convert
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from reportgen.rendering.charts import draw, to_altair
from reportgen.rendering.charts.scales import ruler
from reportgen.rendering.charts.series import looks_of
from reportgen.rendering.charts.style import PAPER, PHONE, TALLEST
from reportgen.rendering.text import TEXT_WIDTH
from reportgen.report import charts as c
from tests.rendering.specimen import charts, forest, mark, roc


def hovers(drawing):
    return [title.text for title in etree.fromstring(drawing.inline("x", "alt")).iterfind(".//{*}title")]


def shown(drawing):
    """The values of the visible marks, and the number of points on each curve."""
    root = etree.fromstring(drawing.inline("x", "alt"))
    marks = [title.text for title in root.iterfind(".//{*}title") if title.getparent().get("opacity") != "0"]
    return sorted(marks), sorted(len(re.findall("[ML]", path)) for path in root.xpath("//*[@stroke-linejoin]/@d"))


def texts(drawing):
    return [text.text for text in etree.fromstring(drawing.svg).iterfind(".//{*}text")]


def plot(*series, x=None, y=None):
    return c.Plot((c.Panel("", series, x or c.Axis("x"), y or c.Axis("y")),))


@pytest.mark.parametrize("name", charts())
def test_specs_are_valid_vega_lite(name):
    drawing = draw(charts()[name])[0]
    jsonschema.Draft7Validator(alt.load_schema()).validate(json.loads(json.dumps(drawing.spec)))


@pytest.mark.parametrize("name", ["risk.v2", "risk [%]", "it's", "__proto__", 'a"b\\'])
def test_any_column_name_draws_its_points_and_is_the_label(name):
    points = c.Series(name, "points", (0.0, 1.0, 2.0), (0.1, 0.5, 0.9))
    (drawing,) = draw(plot(points, x=c.Axis("x", ticks=(name, "b", "c")), y=c.Axis(name)))
    assert len(hovers(drawing)) == 3
    assert texts(drawing).count(name) == 2


def test_a_point_is_drawn_where_its_axes_say():
    unit = c.Axis("", (0, 1))
    (drawing,) = draw(plot(c.Series("", "points", (0.0, 0.25, 1.0), (0.0, 0.6, 1.0)), x=unit, y=unit))
    marks = etree.fromstring(drawing.inline("x", "alt")).xpath("//*[*[local-name()='title']]/@transform")
    (x0, y0), (x, y), (x1, y1) = (map(float, re.findall(r"[\d.]+", place)) for place in marks)
    assert ((x - x0) / (x1 - x0), (y - y0) / (y1 - y0)) == pytest.approx((0.25, 0.6), abs=0.001)


def test_a_line_keeps_its_order_and_breaks_at_a_gap():
    line = c.Series("", "line", (3.0, 2.0, 1.5, 1.0, 0.0), (1.0, 2.0, None, 3.0, 4.0))
    (path,) = etree.fromstring(draw(plot(line))[0].svg).xpath("//*[@stroke-linejoin]/@d")
    across = [float(x) for x in re.findall(r"[ML]([\d.]+)", path)]
    assert path.count("M") == 2
    assert across == sorted(across, reverse=True)


def test_series_differ_in_dash_as_well_as_colour():
    lines = etree.fromstring(draw(c.Plot((roc(""),)))[0].svg).xpath("//*[@stroke-linejoin]")
    assert len({line.get("stroke") for line in lines}) == len({line.get("stroke-dasharray") for line in lines}) == 4


@pytest.mark.parametrize(
    "chart",
    [
        plot(),
        plot(c.Series("a", "line", (), ())),
        plot(c.Series("a", "bars", (0.5,), (1.0,), ends=(0.6,)), c.Series("b", "points", (0.5,), (None,))),
        plot(c.Series("a", "points", (1.0, 2.0), (0.0, 4.0), (0.0, 1.0), (None, 9.0)), y=c.Axis("y", log=True)),
        c.Forest((c.ForestColumn(c.Axis("x", log=True)),), (c.ForestRow("a", (c.Mark(0, 0, None, "0"),)),)),
        c.Forest((c.ForestColumn(c.Axis("x")),), (c.ForestRow("a", (c.Mark(None, None, None, "none"),)),)),
        c.Forest((c.ForestColumn(c.Axis("x")),) * 2, (c.ForestRow("a", (mark(0.5), c.Mark(None, None, None, "–"))),)),
        c.Plot((c.Panel("a", (), c.Axis("x"), c.Axis("y")),) * 7),
        c.Bars(c.Axis("x"), (c.Bar("a", c.Mark(0.0, None, None, "0")),)),
        c.HeatMap(("a",), ("b",), ((None,),), (("–",),)),
    ],
)
@pytest.mark.parametrize("sheet", [PAPER, PHONE])
def test_degenerate_charts_are_drawn_without_nan(chart, sheet):
    (drawing,) = draw(chart, sheet)
    assert texts(drawing)
    assert not re.search("NaN|undefined|Infinity", drawing.svg)


@pytest.mark.parametrize(
    ("chart", "label", "count"),
    [
        (forest(30), "Level two", 30),
        (c.Bars(c.Axis("x"), tuple(c.Bar(f"Bar {n}", mark(0.5)) for n in range(90))), mark(0.5).text, 90),
        (c.HeatMap(("r",) * 50, ("c",) * 20, ((1.0,) * 20,) * 50, (("0.123",) * 20,) * 50), "0.123", 1000),
        (c.Plot((roc("Panel", ("a",)),) * 41), "Panel", 41),
    ],
)
def test_a_chart_too_large_for_a_page_is_drawn_in_parts(chart, label, count):
    parts = draw(chart)
    assert len(parts) > 1
    assert sum(texts(part).count(label) for part in parts) == count
    assert all(part.size[0] <= TEXT_WIDTH + 10 and part.size[1] <= TALLEST for part in parts)


def test_a_forest_of_the_promised_rows_is_one_drawing():
    tall = forest(11)
    assert len(draw(c.Forest(tall.columns, tall.rows[: c.FOREST_ROWS]))) == 1


@settings(max_examples=300)
@given(st.lists(st.floats(-1e9, 1e9), min_size=1, max_size=4), st.booleans())
def test_an_axis_holds_its_values(values, log):
    along = ruler(c.Axis("", log=log), [v for v in values if abs(v) > 1e-12])
    assert along.low < along.high
    assert all(along.holds(v) for v in values if abs(v) > 1e-12 and (v > 0 or not log))


@pytest.mark.parametrize(
    ("axis", "values", "ticks"),
    [
        (c.Axis("", percent=True), (0.0, 1.0), {"0%", "100%"}),
        (c.Axis("", percent=True), (0.001, 0.009), {"0.2%", "0.8%"}),
        (c.Axis("", log=True), (0.1, 100.0), {"0.1", "1", "10", "100"}),
        (c.Axis("", log=True), (0.85, 1.2), {"0.9", "1"}),
        (c.Axis("", whole=True), (0.0, 2.0), {"0", "1", "2"}),
    ],
)
def test_ticks_have_the_digits_that_they_need(axis, values, ticks):
    labels = texts(draw(plot(c.Series("", "points", values, (0.0, 0.0)), x=axis, y=c.Axis("", ticks=("y",))))[0])
    assert ticks <= set(labels)
    assert all(labels.count(label) == 1 for label in filter(None, labels))


@pytest.mark.parametrize("name", charts())
def test_on_a_phone_a_chart_is_one_drawing_that_fits_and_loses_no_estimate(name):
    chart = charts(groups=2)[name]
    (narrow,) = draw(chart, PHONE)
    assert narrow.size[0] <= PHONE.width + 12
    assert shown(narrow) == shown(draw(chart)[0])


@pytest.mark.parametrize("name", ["pair", "narrow forest", "beneath", "multiples"])
def test_a_chart_becomes_an_altair_chart_that_can_be_restyled(name):
    chart = to_altair(charts()[name]).properties(title="Mine").configure_axis(labelColor="#123456")
    svg = vl_convert.vegalite_to_svg(chart.configure_range(category=["#abcdef"]).to_dict())
    assert "Mine" in svg
    assert "#123456" in svg
    assert ("#abcdef" in svg) == (name != "narrow forest")


@pytest.mark.parametrize("ends", [(0.8, 1.4), (0.2, 2.3), (0.95, 1.08), (0.01, 40)])
def test_a_short_logarithmic_axis_has_ticks_to_read_a_ratio_by(ends):
    scale = ruler(c.Axis("O/E ratio", log=True), ends)
    ticks = scale._round_ratios(120)
    assert len(ticks) >= 2
    assert 1 in ticks
    assert all(map(scale.holds, ticks))


@pytest.mark.parametrize("ends", [(0.2, 2.2), (0.68, 1.3), (3.5, 4.4), (4.4, 5.4)])
def test_every_tick_that_was_chosen_for_a_logarithmic_axis_is_drawn(ends):
    axis = c.Axis("Ratio", ends, log=True)
    row = c.ForestRow("All", (c.Mark(ends[0], None, None, "text"),) * 2)
    (drawing,) = draw(c.Forest((c.ForestColumn(axis),) * 2, (row,)))
    chosen = re.search(r'"values": (\[[\d., ]+\])', json.dumps(drawing.spec))[1]
    assert len(json.loads(chosen)) >= 2
    assert {f"{tick:g}" for tick in json.loads(chosen)} <= set(texts(drawing))


def test_an_axis_of_percentage_points_has_no_per_cent_sign():
    axis = c.Axis("x", (0.0, 0.2), percent=True, difference=True)
    labels = texts(draw(plot(c.Series("", "points", (0.1,), (0.5,)), x=axis))[0])
    assert "10" in labels
    assert "%" not in "".join(labels)


def test_a_named_guide_looks_the_same_beside_a_diagonal():
    named, diagonal = (c.Series(name, "guide", (0.0, 1.0), (0.0, 1.0)) for name in ("Treat all", ""))
    assert looks_of(plot(named)).items() <= looks_of(plot(diagonal, named)).items()


@pytest.mark.parametrize("label", ["SpO₂ (%)", "White cells (10⁹/L)", "Rate (10⁻³)"])
def test_a_raised_or_lowered_digit_leaves_a_label_in_the_documents_font(label):
    (drawing,) = draw(plot(c.Series("", "points", (0.1,), (0.5,)), x=c.Axis(label)))
    (pdf,) = drawing.inlays.values()
    assert set(re.findall(rb"/BaseFont /\w+\+(\w+)", pdf.result())) == {b"LiberationSans"}
