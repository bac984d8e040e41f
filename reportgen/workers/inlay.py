"""Sets charts into the PDF as vectors that vl-convert has drawn.

WeasyPrint reads SVG too, but sets its text letter by letter, which is slow and garbles scripts whose letters join.
So it lays the page out around a blank picture of each chart's size, and the chart then takes that picture's place.
"""

import io
from collections.abc import Mapping
from typing import Any

import pydyf
from pypdf import PdfReader
from pypdf.generic import IndirectObject, StreamObject


def inlay(pdf: pydyf.PDF, charts: Mapping[bytes, bytes]) -> None:
    """Turns each stand-in among the keys of `charts` into the one-page PDF that is its value."""
    for picture in [each for each in pdf.objects if getattr(each, "extra", {}).get("Filter") == "/DCTDecode"]:
        if chart := charts.get(picture.stream[0].data):
            page = PdfReader(io.BytesIO(chart)).pages[0]
            copier, (_, _, width, height) = _Copier(pdf), map(float, page.mediabox)
            content = copier.stream(page["/Contents"])
            picture.stream = content.stream
            picture.extra = {
                **content.extra,
                "Type": "/XObject",
                "Subtype": "/Form",
                "BBox": copier.copy(page.mediabox),
                # A picture is drawn in the unit square.
                "Matrix": f"[{1 / width:.10f} 0 0 {1 / height:.10f} 0 0]",
                "Resources": copier.copy(page["/Resources"]),
            }
            picture.compress = True


class _Copier:
    """Copies what pypdf has read from one file into what pydyf is about to write."""

    def __init__(self, pdf: pydyf.PDF) -> None:
        self._pdf = pdf
        self._references: dict[int, bytes] = {}

    def copy(self, value: Any) -> Any:
        if isinstance(value, IndirectObject):
            if value.idnum not in self._references:
                self._pdf.add_object(copied := self.copy(value.get_object()))
                self._references[value.idnum] = copied.reference
            return self._references[value.idnum]
        if isinstance(value, StreamObject):
            return self.stream(value)
        if isinstance(value, dict):
            # vl-convert lists resources in an order that changes from run to run.
            return pydyf.Dictionary({key[1:]: self.copy(item) for key, item in sorted(value.items())})
        if isinstance(value, list):
            return pydyf.Array(map(self.copy, value))
        value.write_to_stream(written := io.BytesIO())
        return written.getvalue()

    def stream(self, value: Any) -> pydyf.Stream:
        described = {key: item for key, item in value.items() if key not in ("/Filter", "/DecodeParms", "/Length")}
        return pydyf.Stream([value.get_data()], self.copy(described), compress=True)
