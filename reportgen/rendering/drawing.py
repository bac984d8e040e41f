"""A drawn chart, in the form that each format needs."""

import base64
import hashlib
import io
import re
from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

from lxml import etree

from reportgen.workers import engine

from .text import FONT
from .web_font import FAMILY

SVG = "{http://www.w3.org/2000/svg}"
DPI = 300
_FONTS = f"{FONT}, Arial, Helvetica, sans-serif"


@dataclass(frozen=True)
class Drawing:
    spec: Mapping[str, object]
    source: str | Future[str]
    """The SVG as vl-convert writes it."""
    cuts: tuple[float, ...]

    @property
    def converted(self) -> str:
        return self.source if isinstance(self.source, str) else self.source.result()

    @cached_property
    def size(self) -> tuple[float, float]:
        root = etree.fromstring(self.converted)
        return float(root.attrib["width"]), float(root.attrib["height"])

    @cached_property
    def svg(self) -> str:
        """A file that stands alone."""
        return _serialised(self._tree(hover=False), "clip")

    @cached_property
    def _png(self) -> Future[bytes]:
        return engine.to_png(self.svg, DPI)

    def start_png(self) -> None:
        _ = self._png

    @property
    def png(self) -> bytes:
        return self._png.result()

    @cached_property
    def inlays(self) -> dict[bytes, Future[bytes]]:
        """Each piece of the chart as a PDF, by the blank picture that keeps its place on the page."""
        return {blank: engine.to_pdf(svg) for blank, svg in self._pieces}

    def print_urls(self) -> list[str]:
        return [_url("jpeg", blank) for blank, _ in self._pieces] or [_url("svg+xml", self.svg.encode())]

    @cached_property
    def _pieces(self) -> list[tuple[bytes, str]]:
        """The whole chart, or a tall one's head, the strips between which a page may end, and its foot."""
        if not self.spec:
            return []  # the authors' own picture
        if len(self.cuts) < 3:
            return [(_stand_in(self.svg, *self.size), self.svg)]
        origin = _shift(etree.fromstring(self.svg).findall(f"{SVG}g")[-1])
        edges = [0, *(round(origin + cut) for cut in self.cuts), self.size[1]]
        spans = list(map(_span, _marks(etree.fromstring(self.svg))))
        strips = [(self._strip(top, bottom, spans), bottom - top) for top, bottom in pairwise(edges)]
        return [(_stand_in(svg, self.size[0], height), svg) for svg, height in strips]

    def _strip(self, top: float, bottom: float, spans: list[tuple[float, float]]) -> str:
        root = etree.fromstring(self.svg)
        root.attrib.update({"height": f"{bottom - top:g}", "viewBox": f"0 {top:g} {self.size[0]:g} {bottom - top:g}"})
        for mark, (start, end) in zip(_marks(root), spans, strict=True):
            if start > bottom or end < top:
                mark.getparent().remove(mark)
        return etree.tostring(root, encoding="unicode")

    @cached_property
    def letters(self) -> str:
        return "".join(map(str, etree.fromstring(self.converted).itertext()))

    def inline(self, prefix: str, alt: str, hover: bool = True) -> str:
        """An element for a web page. With `hover`, its marks show their values under the pointer."""
        root = self._tree(hover)
        root.attrib.update({"role": "img", "aria-label": alt, "font-family": f"{FAMILY}, {_FONTS}"})
        return _serialised(root, prefix)

    def _tree(self, hover: bool) -> etree._Element:
        root = etree.fromstring(self.converted)
        root.set("font-family", _FONTS)
        for text in root.findall(f".//{SVG}text[{SVG}tspan]"):
            _part_lines(text)
        for parent, element in reversed([(node, child) for node in root.iter() for child in node]):
            is_mark = element.tag != f"{SVG}g"
            value = element.get("aria-label") if is_mark else None
            if _draws_nothing(element) or (element.get("opacity") == "0" and not (hover and value)):
                parent.remove(element)
                continue
            for name in [name for name in element.attrib if _NEEDLESS.fullmatch(name)]:
                del element.attrib[name]
            if hover and value:
                etree.SubElement(element, f"{SVG}title").text = value
            if not is_mark and len(element) == 1 and not element.attrib:
                parent.replace(element, element[0])
        return root


_NEEDLESS = re.compile("class|role|aria-.*|pointer-events|font-family")
_EXCESS_DIGITS = re.compile(r"(?<=\.\d\d)\d+(?![\de])")


def _stand_in(svg: str, width: float, height: float) -> bytes:
    """A JPEG file, since only those reach the PDF byte for byte and can be found there. Its comment sets it apart."""
    from PIL import Image

    file, comment = io.BytesIO(), hashlib.sha256(svg.encode()).hexdigest()
    Image.new("L", (round(width), round(height)), "white").save(file, "JPEG", optimize=True, comment=comment)
    return file.getvalue()


def _url(kind: str, content: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def _marks(root: etree._Element) -> Any:
    return root.xpath("//*[@transform and not(*)]")


def _span(mark: etree._Element) -> tuple[float, float]:
    """The heights between which a strip shows some of it."""
    start = sum(map(_shift, [mark, *mark.iterancestors()]))
    reach = 0 if mark.tag == f"{SVG}text" else 8
    return start - reach, start + float(mark.get("y2", 0)) + reach


def _shift(element: etree._Element) -> float:
    """How far down an element is moved."""
    moved = re.match(r"translate\([^,]+,([^)]+)", element.get("transform", ""))
    return float(moved[1]) if moved else 0.0


def _part_lines(text: etree._Element) -> None:
    """Makes each line a text of its own: the rasteriser mixes up the lines of one that has Arabic in it."""
    text.tag, drop = f"{SVG}g", 0.0
    for line in text:
        drop += float(line.attrib.pop("dy", 0))
        line.tag = f"{SVG}text"
        line.attrib.update({"x": "0", "y": f"{drop:g}"})


def _draws_nothing(element: etree._Element) -> bool:
    if element.get("class") in ("background", "foreground") or element.get("display") == "none":
        return True
    return element.tag == f"{SVG}g" and not len(element)


def _serialised(root: etree._Element, prefix: str) -> str:
    """vl-convert numbers ids by what the process drew before, so they are renumbered for equal bytes."""
    ids = {}
    for place, element in enumerate(root.iterfind(".//*[@id]"), 1):
        ids[f"url(#{element.get('id')})"] = f"url(#{prefix}-{place})"
        element.set("id", f"{prefix}-{place}")
    for element in root.iter():
        for name, value in element.items():
            if name == "clip-path":
                element.set(name, ids[value])
            elif name in ("d", "transform", "x2", "y2"):
                element.set(name, _EXCESS_DIGITS.sub("", value))
    return etree.tostring(root, encoding="unicode")
