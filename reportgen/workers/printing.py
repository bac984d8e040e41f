"""WeasyPrint, which prints a page as a PDF that meets both PDF/A-3a and PDF/UA-1."""

import datetime
import logging
import zlib
from collections.abc import Mapping
from importlib.resources import files
from logging.handlers import BufferingHandler
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import pydyf
    import weasyprint

# PDF/A allows the PDF/UA identifier only together with this description of it.
_ALSO_PDF_UA = b"""<rdf:Description rdf:about="" xmlns:pdfuaid="http://www.aiim.org/pdfua/ns/id/"
 xmlns:pdfaExtension="http://www.aiim.org/pdfa/ns/extension/"
 xmlns:pdfaSchema="http://www.aiim.org/pdfa/ns/schema#"
 xmlns:pdfaProperty="http://www.aiim.org/pdfa/ns/property#">
<pdfuaid:part>1</pdfuaid:part>
<pdfaExtension:schemas><rdf:Bag><rdf:li rdf:parseType="Resource">
<pdfaSchema:schema>PDF/UA identification schema</pdfaSchema:schema>
<pdfaSchema:namespaceURI>http://www.aiim.org/pdfua/ns/id/</pdfaSchema:namespaceURI>
<pdfaSchema:prefix>pdfuaid</pdfaSchema:prefix>
<pdfaSchema:property><rdf:Seq><rdf:li rdf:parseType="Resource">
<pdfaProperty:name>part</pdfaProperty:name>
<pdfaProperty:valueType>Integer</pdfaProperty:valueType>
<pdfaProperty:category>internal</pdfaProperty:category>
<pdfaProperty:description>The part of ISO 14289 that the file meets</pdfaProperty:description>
</rdf:li></rdf:Seq></pdfaSchema:property>
</rdf:li></rdf:Bag></pdfaExtension:schemas>
</rdf:Description>"""


class Page(NamedTuple):
    html: str
    charts: Mapping[bytes, bytes]
    """Each chart as a PDF, by the picture that keeps its place."""
    letters: str
    """Those of the charts that need an installed font. vl-convert does not say if it finds none."""
    attachments: Mapping[str, bytes]
    date: datetime.date


class Printed(NamedTuple):
    pdf: bytes
    missing: set[str]
    """The characters that no installed font has."""
    complaints: list[tuple[int, str]]
    """What else WeasyPrint logged, by level."""


class OutsideAddressError(Exception):
    """The page asks for something that it does not hold."""


def load() -> None:
    """Raises OSError without Pango."""
    import pydyf
    import weasyprint  # noqa: F401

    from . import inlay  # noqa: F401

    # pydyf packs each stream twice, at zlib's slowest level: a tenth of the printing, for 1% of the file's size.
    pydyf.zlib = SimpleNamespace(**vars(zlib) | {"compressobj": lambda level: zlib.compressobj()})
    lay_out("<p>WeasyPrint reads its own styles and finds the fonts while the analyses run.")


def lay_out(page: str) -> "weasyprint.Document":
    from weasyprint import HTML, URLFetcher, urls

    embedded = URLFetcher(allowed_protocols={"data"})
    fonts = {path.as_uri(): path for path in Path(str(files("reportgen.templates"))).glob("fonts/*.ttf")}

    def fetch(url: str) -> "weasyprint.urls.URLFetcherResponse":
        if url in fonts:
            return urls.URLFetcherResponse(url, fonts[url].read_bytes())
        if not url.startswith("data:"):
            raise urls.FatalURLFetchingError(url)
        return embedded.fetch(url)

    fetcher = URLFetcher(allowed_protocols=())
    fetcher.fetch = fetch
    # With a base, a relative address is refused like any other and not silently dropped.
    return HTML(string=page, base_url="file:///", url_fetcher=fetcher).render(output_intent="srgb")


def print_page(page: Page) -> Printed:
    from weasyprint import Attachment, urls

    from .inlay import inlay

    def finish(_: "weasyprint.Document", pdf: "pydyf.PDF") -> None:
        inlay(pdf, page.charts)
        metadata = pdf.objects[int(pdf.catalog["Metadata"].split()[0])]
        metadata.stream[0] = metadata.stream[0].replace(b"</rdf:RDF>", _ALSO_PDF_UA + b"</rdf:RDF>")

    made = datetime.datetime.combine(page.date, datetime.time(), datetime.UTC)
    attached = [
        Attachment(string=data, name=name, description=name, relationship="Data", created=made, modified=made)
        for name, data in sorted(page.attachments.items())
    ]
    logging.getLogger("weasyprint").handlers = [log := BufferingHandler(capacity=2**62)]
    try:
        pdf = lay_out(page.html).write_pdf(pdf_variant="pdf/a-3a", attachments=attached, finisher=finish)
    except urls.FatalURLFetchingError as error:
        raise OutsideAddressError(str(error)) from error
    if page.letters:
        lay_out(page.letters).write_pdf()
    printed = Printed(pdf, set(), [])
    for record in log.buffer:
        if str(record.msg).startswith(".notdef") and isinstance(record.args, tuple):
            printed.missing.add(str(record.args[0]))
        else:
            printed.complaints.append((record.levelno, record.getMessage()))
    return printed
