"""Turns a document's blocks into HTML, PDF and DOCX files."""

from collections.abc import Collection
from itertools import chain

from reportgen.report.blocks import Document
from reportgen.tools.garbage import collecting_rarely
from reportgen.tools.progress import progress
from reportgen.workers import engine, printer
from reportgen.workers.printing import Page

from .charts import draw
from .drawing import Drawing
from .exports import exported
from .grids import grids
from .html import phone_drawings, template_names, write_html
from .outline import Outline
from .text import beyond_font, printable
from .word import write_word

__all__ = ["print_html", "render_files", "template_names"]


@collecting_rarely()
def render_files(
    document: Document,
    formats: Collection[str],
    attachments: dict[str, bytes],
    exports: bool,
    stem: str = "report",
) -> dict[str, bytes]:
    """The files of those `formats` that are documents, by name. The PDF carries the attachments."""
    pango_loaded = printer.start() if "pdf" in formats else None
    main = Outline(printable(document))
    outlines = {stem: main} | ({"supplement": main.supplement} if main.supplement else {})
    drawings, printing = {}, {}
    for name, outline in outlines.items():
        drawings[name] = _drawings(outline)
        if pango_loaded:
            pango_loaded()
            printing[name] = printer.to_pdf(_page(outline, drawings[name], attachments), document.templates)
    files: dict[str, bytes] = {}
    for name, outline in outlines.items():
        written = _beside_the_pdf(outline, drawings[name], formats, exports)
        files |= {f"{name}.{kind}": content for kind, content in written.items()}
        files |= exported(outline, drawings[name]) if exports else {}
    files |= {f"{name}.pdf": wait() for name, wait in progress(printing.items(), "Printing the PDF")}
    documents = [f"{name}.{kind}" for name in outlines for kind in ("html", "pdf", "docx") if kind in formats]
    return {name: files[name] for name in documents} | files


def _page(outline: Outline, drawings: dict[str, list[Drawing]], attachments: dict[str, bytes]) -> Page:
    every = list(chain(*drawings.values()))
    started = {blank: chart for drawing in every for blank, chart in drawing.inlays.items()}
    html, letters = write_html(outline, drawings, None), beyond_font("".join(drawing.letters for drawing in every))
    charts = {blank: chart.result() for blank, chart in started.items()}
    return Page(html, charts, letters, attachments, outline.document.date)


def _beside_the_pdf(
    outline: Outline, drawings: dict[str, list[Drawing]], formats: Collection[str], exports: bool
) -> dict[str, bytes]:
    narrow = phone_drawings(outline, drawings) if "html" in formats else {}
    if "docx" in formats or exports:
        for drawing in chain(*drawings.values()):
            drawing.start_png()
    return {
        kind: write_html(outline, drawings, narrow).encode() if kind == "html" else write_word(outline, drawings)
        for kind in progress([kind for kind in ("html", "docx") if kind in formats], "Writing documents")
    }


def print_html(document: Document) -> str:
    """The page from which the PDF is printed."""
    outline = Outline(printable(document))
    return write_html(outline, _drawings(outline), None)


def _drawings(outline: Outline) -> dict[str, list[Drawing]]:
    if outline.figures:
        engine.start()
    drawings = {figure.id: draw(figure.chart) for figure in outline.figures}
    for table in outline.tables:
        grids(table, outline)  # fitted while the engine works
    for drawing in progress(list(chain(*drawings.values())), "Drawing figures"):
        _ = drawing.size  # waits for the engine
    return drawings
