"""The Jinja environment, and the names that every template can use."""

from collections.abc import Sequence
from functools import partial

from jinja2 import Environment, FunctionLoader, StrictUndefined
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup

from reportgen.report.blocks import Text
from reportgen.report.numbers import SPARSE
from reportgen.report.prose import long_date, run_on

from .grids import facts_grid, grids
from .outline import Outline
from .text import wrap

LEAST_CONTRAST = 4.5


def templates(sources: dict[str, str], outline: Outline, overridden: bool = False) -> Environment:
    """Overrides can arrive inside someone else's results, so they run in the sandbox, which is half as fast."""
    environment = (ImmutableSandboxedEnvironment if overridden else Environment)(
        # With its name as its file name, a template shows in the traceback of its own error.
        loader=FunctionLoader(lambda name: (sources[name], name, None) if name in sources else None),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["css_string"] = _css_string
    document = outline.document
    date = long_date(document.date)
    environment.globals.update(
        document=document,
        accent=_readable(document.colour),
        dateline=" · ".join(filter(None, [document.subtitle, document.identifier, date])),
        running_title=_one_line(document.title, 390),
        foot=" · ".join(filter(None, [_one_line(document.identifier, 330), date])),
        stamps=" · ".join(document.stamps),
        one_line=_one_line,
        contents=outline.contents,
        contents_on_new_page=outline.contents_on_new_page,
        citations=outline.citations,
        contents_halves=outline.contents_halves,
        targets=outline.targets,
        runs=outline.runs,
        run_together=partial(_run_together, outline=outline),
        grids=partial(grids, outline=outline),
        facts_grid=partial(facts_grid, outline=outline),
        kind=lambda block: type(block).__name__,
    )
    return environment


def _run_together(notes: Sequence[Text], outline: Outline) -> list[Text]:
    """A table's notes as one paragraph. One that explains a mark starts a line, where the eye can find it."""
    paragraphs: list[list[Text]] = []
    for note in notes:
        if not paragraphs or outline.plain(note).startswith(SPARSE):
            paragraphs.append([])
        paragraphs[-1].append(note)
    return list(map(run_on, paragraphs))


def _one_line(text: str, room: float) -> str:
    """As much as fits `room` pixels of a running head."""
    first, *rest = wrap(text, room, 10)
    return f"{first}…" if rest else first


def _css_string(text: str) -> Markup:
    """Quoted for CSS, with every sign escaped, so that no text can end the string or the style element."""
    return Markup('"{}"').format("".join(c if c.isalnum() else f"\\{ord(c):x} " for c in text))


def _readable(colour: str) -> str:
    """The colour, darkened until text in it has the contrast on white that WCAG 2 asks for."""
    channels = list(bytes.fromhex(colour.removeprefix("#")))
    while 1.05 / (_luminance(channels) + 0.05) < LEAST_CONTRAST:
        channels = [int(channel * 0.95) for channel in channels]
    return f"#{bytes(channels).hex()}"


def _luminance(channels: list[int]) -> float:
    linear = [c / 255 / 12.92 if c <= 10 else ((c / 255 + 0.055) / 1.055) ** 2.4 for c in channels]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]
