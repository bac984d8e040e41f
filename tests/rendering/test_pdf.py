import io
import itertools
import logging
import os
import random
import re
import shlex
import shutil
import subprocess

import pytest
from pypdf import PdfReader

from reportgen.errors import CannotDrawError, InputError
from reportgen.rendering import print_html, render_files
from reportgen.report import blocks as b
from reportgen.report import charts as c
from reportgen.workers import printer
from reportgen.workers.printing import lay_out
from tests.rendering.specimen import ATTACHMENTS, AWKWARD, PROSE, forest, holding, specimen, wide_table

VERAPDF = os.environ.get("VERAPDF") or shutil.which("verapdf")


def pages(content):
    return [" ".join(page.extract_text().split()) for page in PdfReader(io.BytesIO(content)).pages]


def printed(document):
    return render_files(document, ["pdf"], {}, exports=False)["report.pdf"]


def boxes(page, kind):
    return [box for box in page._page_box.descendants() if type(box).__name__ == kind]


@pytest.mark.skipif(not VERAPDF, reason="veraPDF is neither on PATH nor named by VERAPDF")
@pytest.mark.parametrize("flavour", ["3a", "ua1"])
def test_one_file_meets_both_standards(files, awkward_files, tmp_path, flavour):
    for name, content in (("plain", files), ("awkward", awkward_files)):
        (tmp_path / f"{name}.pdf").write_bytes(content["report.pdf"])
    command = [*shlex.split(VERAPDF), "-f", flavour, "--format", "text", "-v", *tmp_path.glob("*.pdf")]
    verdicts = subprocess.run(command, capture_output=True, text=True).stdout
    assert verdicts.count("PASS") == 2, verdicts


def test_bookmarks_attachments_and_fonts(pdf):
    assert [item.title for item in pdf.outline if not isinstance(item, list)][:3] == [
        "Summary",
        "Contents",
        "1 The model at Site",
    ]
    assert {name: content[0] for name, content in pdf.attachments.items()} == ATTACHMENTS
    fonts = [font.get_object()["/BaseFont"] for font in pdf.pages[0]["/Resources"]["/Font"].values()]
    assert all("Liberation-Sans" in font for font in fonts)


def test_every_page_has_the_stamp_the_identifier_and_its_number(files):
    texts = pages(files["report.pdf"])
    for number, text in enumerate(texts, 1):
        assert "Draft" in text
        assert "VAL-001, version 2" in text
        assert f"Page {number} of {len(texts)}" in text


def test_page_references_and_the_contents_point_at_the_right_pages(files):
    texts = pages(files["report.pdf"])
    whole = " ".join(texts)
    for row, start in (("long Table 2", "Table 2. Performance"), ("flow Figure 10", "Figure 10. The flow")):
        assert start in texts[int(re.search(rf"{row} (\d+)", whole)[1]) - 1]
    assert "3.8 Bars The model" in texts[int(re.search(r"Bars[ .]+(\d+)", whole)[1]) - 1]


def test_a_long_table_repeats_its_header(files):
    holding_rows = [text for text in pages(files["report.pdf"]) if "Site group" in text]
    assert len(holding_rows) > 1
    assert all("Place Patients" in text for text in holding_rows)


def test_a_tall_forest_runs_on_with_its_head_and_loses_no_row():
    document = holding(*[b.Paragraph(PROSE * 3)] * 5, b.Figure("forest", "A forest.", forest(10, 1)))
    first, second = (text.replace(" ", "") for text in pages(printed(document)))
    assert all("Sensitivity(95%CI)" in text and "Levelone" in text for text in (first, second))
    assert (first + second).count("Leveltwo") == 10


@pytest.mark.parametrize(
    "document",
    [holding(wide_table()), holding(wide_table(), page_size="Letter"), specimen(AWKWARD, groups=1)],
    ids=["A4", "Letter", "awkward"],
)
def test_nothing_passes_the_margin_or_its_cell(document, caplog):
    with caplog.at_level(logging.WARNING, "weasyprint"):
        laid_out = lay_out(print_html(document)).pages
    assert not caplog.records
    shown = []
    for page in laid_out:
        frame = page._page_box
        for box in boxes(page, "TextBox") + boxes(page, "BlockReplacedBox"):
            assert box.position_x + box.width <= frame.content_box_x() + frame.width + 1
        for cell in boxes(page, "TableCellBox"):
            lines = [box for box in cell.descendants() if type(box).__name__ == "TextBox"]
            assert all(line.position_x + line.width <= cell.position_x + cell.border_width() for line in lines)
            shown += [line.text for line in lines]
    assert all(any(f"(0.{40 + site} to 0.{80 + site})" in line for line in shown) for site in range(12))


def test_letter_paper():
    page = PdfReader(io.BytesIO(printed(holding(page_size="Letter")))).pages[0]
    assert (page.mediabox.width, page.mediabox.height) == (612, 792)


def test_a_glyph_that_no_font_has_is_reported_once(caplog):
    printed(holding(b.Paragraph("\U000e1234 twice \U000e1234")))
    (record,) = (record for record in caplog.records if record.levelno >= logging.WARNING)
    assert record.name == "reportgen"
    assert "No installed font" in record.getMessage()


def test_a_glyph_that_only_a_chart_lacks_is_reported_too(caplog):
    panel = c.Panel("", (c.Series("", "points", (0.5,), (0.5,)),), c.Axis("\U000e1234"), c.Axis("y"))
    printed(holding(b.Figure("plot", "A plot.", c.Plot((panel,)))))
    assert "No installed font has" in caplog.text


def test_every_chart_is_vectors_in_place_of_its_stand_in(pdf):
    drawn = [each.get_object() for each in pdf.pages[0]["/Resources"]["/XObject"].values()]
    assert sum("/Font" in each.get("/Resources", {}) for each in drawn) >= 10
    assert not any(each.get("/Filter") == "/DCTDecode" for each in drawn)


def test_what_weasyprint_says_of_an_override_is_passed_on(caplog):
    printed(holding(templates={"extra.css": "h1 { colour: teal }"}))
    assert "colour: teal" in caplog.text


@pytest.fixture
def weasyprint_replaced(monkeypatch, tmp_path):
    def replace(source):
        (tmp_path / "weasyprint.py").write_text(source)
        monkeypatch.syspath_prepend(tmp_path)
        monkeypatch.setattr(printer._printer, "_children", {})

    return replace


def test_a_printer_that_has_ended_is_reported(weasyprint_replaced):
    weasyprint_replaced("import os; os._exit(3)")
    with pytest.raises(CannotDrawError, match="PDF cannot be printed"):
        printed(holding())


def test_without_pango_the_error_names_the_packages_and_html_still_works(weasyprint_replaced, capfd):
    weasyprint_replaced("print('Its own advice'); raise OSError('cannot load library libpango-1.0-0')")
    with pytest.raises(InputError, match=r"Linux.*libpango.*macOS.*brew.*Windows.*MSYS2"):
        printed(holding())
    assert list(render_files(holding(), ["html"], {}, exports=False)) == ["report.html"]
    assert not capfd.readouterr().out


def test_tables_break_only_between_rows_and_say_that_they_continue():
    chance, numbers, blocks = random.Random(1), itertools.count(), []
    for table in range(14):
        rows = []
        for group in range(chance.randint(1, 7)):
            rows.append(b.Heading(f"Group {group}"))
            rows += [("Row", f"#{next(numbers)}#") for _ in range(chance.choice([1, 1, 2, 3, 9, 20]))]
        blocks.append(b.Paragraph(PROSE * chance.randint(1, 4)))
        blocks.append(b.Table(f"t{table}", "Caption", ("Head", "Value"), tuple(rows), notes=("Note",)))
    texts = pages(printed(holding(*blocks)))
    assert re.findall(r"#(\d+)#", "".join(texts)) == [str(number) for number in range(next(numbers))]
    for text in texts:
        assert not re.search(r"(Caption|Value|Group \d) Title", text), text  # the running head follows the body
        assert not text.startswith("Note")
        assert ("continued" in text) == text.startswith("Head"), text


def test_a_small_heading_shares_the_line_of_its_paragraph():
    passage = b.Section("passage", "Background", (b.Paragraph(PROSE * 3),), minor=True)
    lines = (line for page in lay_out(print_html(holding(passage))).pages for line in boxes(page, "LineBox"))
    texts = ["".join(getattr(box, "text", "") for box in line.descendants()) for line in lines]
    assert any(text.startswith(f"Background {PROSE[:20]}") for text in texts)
