"""Prints the page as a PDF that meets both PDF/A-3a and PDF/UA-1."""

import contextlib
import datetime
import io
import logging
import warnings
from collections.abc import Iterator
from types import ModuleType
from typing import TYPE_CHECKING

from reportgen.errors import InputError, Problem, listing
from reportgen.report.blocks import Document

from .text import FONTS

if TYPE_CHECKING:
    import weasyprint

_INSTALL_PANGO = (
    "Install Pango. Linux: `apt install libpango-1.0-0 libpangoft2-1.0-0` or `dnf install pango`. "
    "macOS: `brew install pango`. Windows: install MSYS2 and run `pacman -S mingw-w64-x86_64-pango`. "
    "Or leave the PDF out with `--format html`."
)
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


def printer() -> ModuleType:
    """WeasyPrint, which loads Pango on import and prints its own advice if that fails."""
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            import weasyprint
    except OSError as error:
        message = "A PDF needs the Pango library, which could not be loaded."
        raise InputError(Problem(message, _INSTALL_PANGO)) from error
    module: ModuleType = weasyprint
    return module


def lay_out(page: str) -> "weasyprint.Document":
    engine = printer()
    embedded = engine.URLFetcher(allowed_protocols={"data"})
    fonts = {path.as_uri(): path for path in FONTS.glob("*.ttf")}

    def fetch(url: str) -> "weasyprint.urls.URLFetcherResponse":
        if url in fonts:
            return engine.urls.URLFetcherResponse(url, fonts[url].read_bytes())
        if not url.startswith("data:"):
            raise engine.urls.FatalURLFetchingError(url)
        return embedded.fetch(url)

    fetcher = engine.URLFetcher(allowed_protocols=())
    fetcher.fetch = fetch
    # With a base, a relative address is refused like any other and not silently dropped.
    return engine.HTML(string=page, base_url="file:///", url_fetcher=fetcher).render(output_intent="srgb")


def write_pdf(page: str, document: Document, attachments: dict[str, bytes]) -> bytes:
    engine = printer()
    made = datetime.datetime.combine(document.date, datetime.time(), datetime.UTC)
    attached = [
        engine.Attachment(string=data, name=name, description=name, relationship="Data", created=made, modified=made)
        for name, data in sorted(attachments.items())
    ]
    try:
        # WeasyPrint leaves its colour profile's file for the garbage collector to close.
        with _telling_of_missing_glyphs(), warnings.catch_warnings(action="ignore", category=ResourceWarning):
            pdf: bytes = lay_out(page).write_pdf(pdf_variant="pdf/a-3a", attachments=attached, finisher=_declare_pdf_ua)
    except engine.urls.FatalURLFetchingError as error:
        message = f"A template asks for {str(error)[:100]!r}, but a report loads nothing from outside."
        raise InputError(Problem(message, "Embed it as a data: URL.", ", ".join(document.templates))) from error
    return pdf


def _declare_pdf_ua(_: "weasyprint.Document", pdf: "weasyprint.pdf.pydyf.PDF") -> None:
    metadata = pdf.objects[int(pdf.catalog["Metadata"].split()[0])]
    metadata.stream[0] = metadata.stream[0].replace(b"</rdf:RDF>", _ALSO_PDF_UA + b"</rdf:RDF>")


@contextlib.contextmanager
def _telling_of_missing_glyphs() -> Iterator[None]:
    """WeasyPrint logs each box that it prints. The user gets one warning for all of them."""
    missing: set[str] = set()

    def passes(record: logging.LogRecord) -> bool:
        if str(record.msg).startswith(".notdef") and isinstance(record.args, tuple):
            missing.add(str(record.args[0]))
            return False
        return True

    logger = logging.getLogger("weasyprint")
    logger.addFilter(passes)
    try:
        yield
    finally:
        logger.removeFilter(passes)
    if missing:
        logging.getLogger("reportgen").warning(
            "No installed font has %s, so the PDF shows boxes there and meets neither PDF/A nor PDF/UA. "
            "Install a font for that script, such as one of the Noto family, and run again.",
            listing(sorted(missing)),
        )
