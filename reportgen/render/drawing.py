"""A drawn chart, in the form that each format needs."""

import base64
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import vl_convert
from lxml import etree

from .text import FONT, needs_shaping

SVG = "{http://www.w3.org/2000/svg}"
DPI = 300


@dataclass(frozen=True)
class Drawing:
    spec: Mapping[str, object]
    converted: str
    """The SVG as vl-convert wrote it."""

    @cached_property
    def size(self) -> tuple[float, float]:
        root = etree.fromstring(self.converted)
        return float(root.attrib["width"]), float(root.attrib["height"])

    @cached_property
    def svg(self) -> str:
        """A file that stands alone."""
        return _serialised(self._tree(hover=False), "clip")

    @cached_property
    def png(self) -> bytes:
        # vl-convert takes a pixel for 1/72 inch, where the page takes it for 1/96.
        return vl_convert.svg_to_png(self.svg, scale=72 / 96, ppi=DPI)

    @property
    def print_url(self) -> str:
        """WeasyPrint sets SVG text letter by letter, which would garble Arabic, Hebrew or Hindi."""
        kind, content = ("png", self.png) if needs_shaping(self.svg) else ("svg+xml", self.svg.encode())
        return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"

    def inline(self, prefix: str, alt: str) -> str:
        """An element for a web page, whose marks show their values on hover."""
        root = self._tree(hover=True)
        root.attrib.update({"role": "img", "aria-label": alt})
        return _serialised(root, prefix)

    def _tree(self, hover: bool) -> etree._Element:
        root = etree.fromstring(self.converted)
        root.set("font-family", f"{FONT}, Arial, Helvetica, sans-serif")
        for element in reversed(list(root.iterdescendants())):
            is_mark = element.tag != f"{SVG}g"
            value = element.get("aria-label") if is_mark else None
            if _draws_nothing(element) or (element.get("opacity") == "0" and not (hover and value)):
                element.getparent().remove(element)
                continue
            for name in [name for name in element.attrib if _NEEDLESS.fullmatch(name)]:
                del element.attrib[name]
            if hover and value:
                etree.SubElement(element, f"{SVG}title").text = value
            if not is_mark and len(element) == 1 and not element.attrib:
                element.getparent().replace(element, element[0])
        return root


_NEEDLESS = re.compile("class|role|aria-.*|pointer-events|font-family")
_EXCESS_DIGITS = re.compile(r"(?<=\.\d\d)\d+(?![\de])")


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
