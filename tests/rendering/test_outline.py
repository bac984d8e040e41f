import pytest
from hypothesis import given
from hypothesis import strategies as st

from reportgen.rendering import render_files
from reportgen.rendering.grids import grids
from reportgen.rendering.outline import Outline
from reportgen.rendering.text import printable, width, wrap
from reportgen.report import blocks as b
from tests.rendering.specimen import holding, specimen


def test_parts_are_numbered_in_order_and_appendices_are_lettered():
    labels = {name: target.label for name, target in Outline(specimen()).targets.items()}
    assert labels["summary"] == "Summary"
    assert labels["about pair"] == "Section 3.2"
    assert (labels["wide"], labels["long"]) == ("Table 1", "Table 2")  # the claims table has no caption
    assert labels["flow"] == "Figure 10"
    assert (labels["checks"], labels["items"]) == ("Appendix A", "Table A1")


def test_a_reference_is_listed_once_and_numbered_by_first_use():
    text = ("One ", b.Cite("Z"), ", two", b.Cite("A"), b.Cite("Z"), ".")
    outline = Outline(holding(b.Paragraph(text)))
    assert outline.citations == ["Z", "A"]
    assert outline.plain(text) == "One [1], two [2] [1]."


def test_a_reference_to_nothing_is_a_bug():
    with pytest.raises(LookupError, match="nowhere"):
        render_files(holding(b.Paragraph(b.Ref("nowhere"))), ["html"], {}, exports=False)


def test_a_repeated_id_is_a_bug():
    with pytest.raises(LookupError, match="only"):
        Outline(holding(b.Section("only", "Again", ())))


def test_ids_that_look_alike_get_different_anchors():
    ids = ["a b", "a/b", "A_B", "北京", "上海", "contents", *("x" * 50 + str(n) for n in range(30))]
    anchors = [t.anchor for t in Outline(holding(*(b.Section(i, i, ()) for i in ids))).targets.values()]
    assert len({"contents", *anchors}) == len(ids) + 2
    assert max(map(len, anchors)) <= 35  # Word allows a bookmark 40 characters


def test_a_section_on_its_own_page_also_ends_it():
    card = b.Section("card", "Card", (b.Section("inner", "Inner", ()),), own_page=True)
    outline = Outline(holding(card, b.Section("next", "Next", ()), b.Section("last", "Last", ())))
    assert [name for name, target in outline.targets.items() if target.new_page] == ["card", "next"]


def test_control_characters_are_spelled_out():
    assert printable(b.Paragraph(("a\x00b", b.Strong("\ufffe\t")))) == b.Paragraph((r"a\x00b", b.Strong(r"\ufffe ")))


def test_width_is_that_of_the_font():
    # Adobe's metrics for Helvetica, which Liberation Sans shares: a digit is 556/1000 em, a full stop 278.
    assert width("0.81", 1000) == pytest.approx(3 * 556 + 278, abs=1)


@given(st.text("aW. 北", max_size=80), st.integers(30, 200))
def test_wrapping_fits_and_loses_nothing(text, room):
    lines = wrap(text, room, 10, most=100)
    assert all(width(line, 10) <= room for line in lines)
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")


def test_a_label_that_is_too_long_keeps_both_its_ends():
    lines = wrap("start " + "middle " * 100 + "end", 100, 10)
    assert lines[0].startswith("start")
    assert lines[-2].endswith("…")
    assert lines[-1].endswith("end")


@pytest.mark.parametrize(
    ("text", "interval"),
    [
        ("−0.28 ml (−0.73 to +0.16)", "(−0.73 to +0.16)"),
        ("+1.3 points (−1.3 to +4.0)†", "(−1.3 to +4.0)†"),
        ("2 sites (both new)", None),
    ],
)
def test_an_estimate_with_a_unit_breaks_only_before_its_interval(text, interval):
    table = b.Table("t", "", ("", "Bias"), (("All", text),))
    entry = grids(table, Outline(holding(table)))[0].rows[0][1]
    assert (entry.interval and entry.interval.text) == interval
