"""Writes an editable Word file. python-docx keeps the package, and templates/word fills its parts."""

import base64
import datetime
import io
import zipfile
from collections.abc import Mapping
from itertools import count
from typing import TYPE_CHECKING

from .drawing import Drawing
from .outline import Outline
from .templating import templates
from .text import TEMPLATES, TEXT_WIDTH

if TYPE_CHECKING:
    from docx.document import Document

EMU_A_PIXEL = 9525
TALLEST = 800
LOGO_BOX = (140, 46)
_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_UNIX = 3
# Parts of python-docx's blank document that would describe that document and not ours.
_LEFT_OVER = ("thumbnail", "stylesWithEffects", "customXml")


def write_word(outline: Outline, drawings: dict[str, list[Drawing]]) -> bytes:
    import docx

    word = docx.Document()
    sources = {path.name: path.read_text(encoding="utf-8") for path in (TEMPLATES / "word").glob("*.xml")}
    environment = templates(sources, outline)
    logo = base64.b64decode(outline.document.logo.partition(",")[2])
    media: dict[str, bytes] = {}
    section = word.sections[0]
    section.header.is_linked_to_previous = section.footer.is_linked_to_previous = False
    environment.globals.update(
        pictures={
            figure: [_picture(word, media, part.png, min(part.size[0], TEXT_WIDTH), TALLEST) for part in parts]
            for figure, parts in drawings.items()
        },
        logo=_picture(word, media, logo, *LOGO_BOX) if logo else None,
        next_id=count(1).__next__,
        next_list=count(10).__next__,
        header=word.element.xpath("string(//w:headerReference/@r:id)"),
        footer=word.element.xpath("string(//w:footerReference/@r:id)"),
    )
    # The numbering follows the document, which counts the lists that it needs.
    parts = {
        "document.xml": "word/document.xml",
        "numbering.xml": "word/numbering.xml",
        "styles.xml": "word/styles.xml",
        "settings.xml": "word/settings.xml",
        "header.xml": section.header.part.partname.membername,
        "footer.xml": section.footer.part.partname.membername,
    }
    filled = {member: _DECLARATION + environment.get_template(name).render().strip() for name, member in parts.items()}
    _describe(word, outline)
    return _saved(word, filled | media)


def _picture(
    word: "Document", media: dict[str, bytes], content: bytes, widest: float, tallest: float
) -> dict[str, object]:
    """The package gets an empty part, which `media` fills, so that the picture is compressed only once."""
    from docx.image.image import Image
    from docx.opc.constants import RELATIONSHIP_TYPE
    from docx.opc.packuri import PackURI
    from docx.opc.part import Part

    image = Image.from_blob(content)
    name = PackURI(f"/word/media/image{len(media) + 1}.{image.ext}")
    media[name.membername] = content
    relation = word.part.relate_to(Part(name, image.content_type, b""), RELATIONSHIP_TYPE.IMAGE)
    scale = EMU_A_PIXEL * min(widest / image.px_width, tallest / image.px_height)
    return {
        "relation": relation,
        "width": round(scale * image.px_width),
        "height": round(scale * image.px_height),
    }


def _describe(word: "Document", outline: Outline) -> None:
    about = word.core_properties
    about.title = outline.document.title[:255]
    about.author = about.last_modified_by = about.comments = ""
    about.language = "en-GB"
    about.created = about.modified = datetime.datetime.combine(outline.document.date, datetime.time())
    for relations in (word.part.rels, word.part.package.rels):
        for key in [key for key, relation in relations.items() if relation.reltype.endswith(_LEFT_OVER)]:
            del relations[key]


def _saved(word: "Document", filled: Mapping[str, str | bytes]) -> bytes:
    """Zipped again with our parts. Without the time of day or the system, equal documents are equal bytes."""
    blank, final = io.BytesIO(), io.BytesIO()
    word.save(blank)
    with zipfile.ZipFile(blank) as source, zipfile.ZipFile(final, "w") as target:
        for name in source.namelist():
            entry = zipfile.ZipInfo(name)
            entry.create_system = _UNIX
            target.writestr(entry, filled[name] if name in filled else source.read(name), zipfile.ZIP_DEFLATED)
    return final.getvalue()
