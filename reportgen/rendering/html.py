"""Fills the templates, for the screen or for print."""

import re
import traceback

from jinja2 import TemplateSyntaxError
from markupsafe import Markup

from reportgen.errors import InputError, Problem, suggestion
from reportgen.report.blocks import Figure

from .charts import draw
from .charts.style import PHONE
from .drawing import Drawing
from .outline import Outline
from .templating import templates
from .text import FONTS, TEMPLATES
from .web_font import font_faces

# This opens every page whatever the templates say, so that no override can lift the policy.
_OPENING = """<!doctype html>
<html lang="en-GB">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; \
img-src data:; font-src data:; base-uri 'none'; form-action 'none'">
"""
_TICK_LETTERS = "0123456789.,−%…"  # a narrow drawing may have other ticks, and shorten a label
_LEAST_SCALE = 0.85
_BEYOND_POLICY = re.compile(r"<(?:link|iframe|script)\b|<meta\b[^<]*http-equiv", re.IGNORECASE)


def template_names() -> list[str]:
    return sorted(entry.name for entry in TEMPLATES.iterdir() if entry.name.endswith((".html", ".css")))


def phone_drawings(outline: Outline, drawings: dict[str, list[Drawing]]) -> dict[str, Drawing]:
    """A second drawing of each chart whose text would be too small if the first were shrunk to fit."""
    return {
        figure.id: draw(figure.chart, PHONE)[0]
        for figure in outline.figures
        if any(part.spec and _LEAST_SCALE * part.size[0] > PHONE.width for part in drawings[figure.id])
    }


def write_html(outline: Outline, drawings: dict[str, list[Drawing]], narrow: dict[str, Drawing] | None) -> str:
    """For the screen, with its `narrow` drawings, or without them for print."""
    printed = narrow is None
    overrides = outline.document.templates
    environment = templates(_sources(overrides), outline, overridden=bool(overrides))
    pictures = {figure.id: _pictures(figure, drawings[figure.id], outline, narrow) for figure in outline.figures}
    environment.globals.update(printed=printed, fonts=FONTS.as_uri() if printed else "", pictures=pictures)
    try:
        for name in overrides:
            environment.get_template(name)
        page = environment.get_template("report.html").render()
    except Exception as error:
        if not overrides:
            raise
        raise InputError(_broken(error, overrides)) from error
    if found := _BEYOND_POLICY.search(page):
        message = f"A template writes {found[0]!r}, which could run a script or reach the network."
        raise InputError(Problem(message, "Remove it. Put styles in extra.css.", ", ".join(overrides)))
    letters = "" if printed else "".join(part.letters for parts in drawings.values() for part in parts)
    return _OPENING + (f"<style>\n{font_faces(letters + _TICK_LETTERS)}</style>\n" if letters else "") + page


def _pictures(
    figure: Figure, drawings: list[Drawing], outline: Outline, narrow: dict[str, Drawing] | None
) -> list[dict[str, object]]:
    alt, anchor = figure.alt or figure.caption, outline.targets[figure.id].anchor
    if narrow is None:
        return [{"width": part.size[0], "alt": alt, "urls": part.print_urls()} for part in drawings]
    pictures: list[dict[str, object]] = [
        {"width": part.size[0], "alt": alt, "svg": Markup(part.inline(f"{anchor}-{place}", alt)), "narrow": ""}
        for place, part in enumerate(drawings)
    ]
    if figure.id in narrow:
        pictures[0]["narrow"] = Markup(narrow[figure.id].inline(f"{anchor}-narrow", alt, hover=False))
    return pictures


def _sources(overrides: dict[str, str]) -> dict[str, str]:
    own = {name: (TEMPLATES / name).read_text(encoding="utf-8") for name in template_names()}
    if unknown := [name for name in overrides if name not in own]:
        raise InputError(*(Problem("There is no such template.", suggestion(n, own), n) for n in unknown))
    return own | {f"default/{name}": source for name, source in own.items()} | overrides


def _broken(error: Exception, overrides: dict[str, str]) -> Problem:
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in overrides]
    name, line = (frames[-1].filename, frames[-1].lineno) if frames else (", ".join(overrides), None)
    reason = error.message if isinstance(error, TemplateSyntaxError) else f"{type(error).__name__}: {error}"
    remedy = "Mend the template, or remove it to use the built-in one."
    return Problem(f"The template cannot be used. {reason}", remedy, name, line)
