"""vl-convert, which turns chart specs into SVG, and SVG into PNG or PDF.

It holds the interpreter's lock while it works, and it ends its whole process if it cannot reserve memory.
"""

from importlib.resources import files
from typing import Any

import vl_convert


def to_svg(spec: dict[str, Any]) -> str:
    return vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])


def to_png(svg: str, dpi: int) -> bytes:
    # vl-convert takes a pixel for 1/72 inch, where the page takes it for 1/96.
    return vl_convert.svg_to_png(svg, scale=72 / 96, ppi=dpi)


def to_pdf(svg: str) -> bytes:
    return vl_convert.svg_to_pdf(svg)


vl_convert.register_font_directory(str(files("reportgen.templates") / "fonts"))
to_svg({"mark": "point", "data": {"values": []}})  # loads Vega before the first chart is ready
