"""Fills the templates, for the screen or for print."""

import re
import traceback
from functools import partial
from importlib.resources import files

from jinja2 import FunctionLoader, StrictUndefined, TemplateSyntaxError
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup

from reportgen.errors import InputError, Problem, suggestion
from reportgen.report.blocks import Figure

from .drawing import Drawing
from .grids import facts_grid, grids
from .outline import Outline
from .text import FONTS

# This opens every page whatever the templates say, so that no override can lift the policy.
_OPENING = """<!doctype html>
<html lang="en-GB">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; \
img-src data:; font-src data:; base-uri 'none'; form-action 'none'">
"""
_BEYOND_POLICY = re.compile(r"<(?:link|iframe|script)\b|<meta\b[^<]*http-equiv", re.IGNORECASE)
_FOLDER = files("reportgen.templates")


def template_names() -> list[str]:
    return sorted(entry.name for entry in _FOLDER.iterdir() if entry.name.endswith((".html", ".css")))


def write_html(outline: Outline, drawings: dict[str, list[Drawing]], printed: bool) -> str:
    overrides = outline.document.templates
    environment = _environment(overrides)
    environment.globals.update(
        document=outline.document,
        printed=printed,
        fonts=FONTS.as_uri() if printed else "",
        date=outline.date,
        contents=outline.contents,
        citations=outline.citations,
        targets=outline.targets,
        running_title=outline.running_title,
        foot=outline.foot,
        pictures={f.id: _pictures(f, drawings[f.id], outline, printed) for f in outline.figures},
        runs=outline.runs,
        grids=partial(grids, outline=outline),
        facts_grid=partial(facts_grid, outline=outline),
        kind=lambda block: type(block).__name__,
    )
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
    return _OPENING + page


def _pictures(
    figure: Figure, drawings: list[Drawing], outline: Outline, printed: bool
) -> list[dict[str, object]]:
    alt, anchor = figure.alt or figure.caption, outline.targets[figure.id].anchor
    return [
        {"width": drawing.size[0], "alt": alt}
        | (
            {"url": drawing.print_url}
            if printed
            else {"svg": Markup(drawing.inline(f"{anchor}-{place}", alt))}
        )
        for place, drawing in enumerate(drawings)
    ]


def _environment(overrides: dict[str, str]) -> ImmutableSandboxedEnvironment:
    own = {name: (_FOLDER / name).read_text(encoding="utf-8") for name in template_names()}
    if unknown := [name for name in overrides if name not in own]:
        raise InputError(*(Problem("There is no such template.", suggestion(n, own), n) for n in unknown))
    sources = own | {f"default/{name}": source for name, source in own.items()} | overrides
    # With its name as its file name, a template shows in the traceback of its own error.
    loader = FunctionLoader(lambda name: (sources[name], name, None) if name in sources else None)
    return ImmutableSandboxedEnvironment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )


def _broken(error: Exception, overrides: dict[str, str]) -> Problem:
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in overrides]
    name, line = (frames[-1].filename, frames[-1].lineno) if frames else (", ".join(overrides), None)
    reason = error.message if isinstance(error, TemplateSyntaxError) else f"{type(error).__name__}: {error}"
    remedy = "Mend the template, or remove it to use the built-in one."
    return Problem(f"The template cannot be used. {reason}", remedy, name, line)
