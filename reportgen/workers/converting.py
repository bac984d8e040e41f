"""vl-convert, which turns chart specs into SVG, and SVG into PNG or PDF.

It holds the interpreter's lock while it works, and it ends its whole process if it cannot reserve memory.
"""

import re
import unicodedata
from importlib.resources import files
from typing import Any

import vl_convert

# vl-convert prefers its own, older Liberation Sans. For one character that this lacks, as in SpO₂ or 10⁹/L, it would
# set the whole label in another font.
_SHIFTED = re.compile("([⁰¹²³⁴-⁻]*[⁰⁶⁹⁺⁻][⁰¹²³⁴-⁻]*|[₀-₋]+)(?=[^<>]*</text>)")


def to_svg(spec: dict[str, Any]) -> str:
    return vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])


def to_png(svg: str, dpi: int) -> bytes:
    # vl-convert takes a pixel for 1/72 inch, where the page takes it for 1/96.
    return vl_convert.svg_to_png(_with_plain_digits(svg), scale=72 / 96, ppi=dpi)


def to_pdf(svg: str) -> bytes:
    return vl_convert.svg_to_pdf(_with_plain_digits(svg))


def _with_plain_digits(svg: str) -> str:
    def shifted(match: re.Match[str]) -> str:
        shift = "-15%" if match[0] >= "₀" else "35%"
        return f'<tspan baseline-shift="{shift}" font-size="65%">{unicodedata.normalize("NFKC", match[0])}</tspan>'

    return _SHIFTED.sub(shifted, svg)


vl_convert.register_font_directory(str(files("reportgen.templates") / "fonts"))
to_svg({"mark": "point", "data": {"values": []}})  # loads Vega before the first chart is ready
