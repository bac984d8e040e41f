"""Whole jobs: from a spec or saved results to files on disk."""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from reportgen.errors import CannotDrawError, InputError, Problem
from reportgen.results import InputFile, Results
from reportgen.results.storage import RESULTS_FILE, load_results
from reportgen.spec.document import LayoutName
from reportgen.spec.loading import SpecInput
from reportgen.study_files.assets import asset_paths
from reportgen.study_files.output import Recipe, file_sha256, write_output
from reportgen.study_files.provenance import declared_paths
from reportgen.workers import engine, printer

from .arguments import Tables
from .computing import execute
from .delivering import checked_formats, output_files
from .preparing import Prepared, prepare

log = logging.getLogger("reportgen")


def run_study(spec: SpecInput, tables: Tables, assignments: Path | None) -> Results:
    prepared = prepare(spec, tables)
    _check_assignments(prepared, assignments)
    run = execute(prepared, assignments=assignments is not None)
    _write_assignments(assignments, run.assignments)
    return run.results


def run_to_folder(
    spec: SpecInput,
    out: Path,
    formats: str,
    layout: LayoutName | None,
    exports: bool,
    assignments: Path | None,
) -> tuple[Results, list[Path]]:
    recipe = Recipe(command="run", formats=checked_formats(formats), layout=layout, exports=exports)
    with _workers_loading(recipe):
        prepared = prepare(spec)
    _check_assignments(prepared, assignments)
    run = execute(prepared, assignments=assignments is not None)
    try:
        written = _deliver(run.results, out, recipe, _inputs(prepared))
    except CannotDrawError as error:
        # The analyses may have taken hours.
        _deliver(run.results, out, Recipe(command="run", formats=("json",)), _inputs(prepared))
        _write_assignments(assignments, run.assignments)
        error.kept = str(out / RESULTS_FILE)
        raise
    _write_assignments(assignments, run.assignments)
    return run.results, written


def combine_to_folder(
    inputs: Sequence[Path], spec: Path | None, out: Path, formats: str, layout: LayoutName | None, exports: bool
) -> tuple[Results, list[Path]]:
    from .combined import combine, input_paths

    recipe = Recipe(command="combine", formats=checked_formats(formats), layout=layout, exports=exports)
    results = combine(inputs, spec)
    return results, _deliver(results, out, recipe, input_paths(inputs, spec))


def render_results(
    results: Results | str | Path,
    out: Path,
    formats: str | Iterable[str],
    layout: LayoutName | None,
    exports: bool,
) -> list[Path]:
    recipe = Recipe(command="render", formats=checked_formats(formats), layout=layout, exports=exports)
    if isinstance(results, Results):
        return _deliver(results, out, recipe, [])
    if not isinstance(results, str | os.PathLike):
        remedy = "Pass what `reportgen.run` or `reportgen.evaluate` returned, or the path of a results.json."
        raise InputError(Problem(f"results are needed, not a {type(results).__name__}", remedy))
    return _deliver(load_results(Path(results)), out, recipe, [Path(results)])


def write_disclosure(path: Path, out: Path, formats: str) -> list[Path]:
    from reportgen.rendering import render_files
    from reportgen.report.disclosure import disclosure

    recipe, results = Recipe(command="disclosure", formats=checked_formats(formats)), load_results(path)
    if recipe.formats == ("json",):
        raise InputError(Problem("the page is a document", "Choose html, pdf or docx."))
    page = disclosure(results, InputFile(role="results", name=path.name, sha256=file_sha256(path)))
    files = render_files(page, recipe.formats, {}, exports=False, stem="disclosure")
    write_output(out, files, [path], recipe)
    return [out / name for name in files]


@contextmanager
def _workers_loading(recipe: Recipe) -> Iterator[None]:
    """They load while the tables are read. A missing Pango is reported before the analyses, not after them."""
    pango_loaded = printer.start() if "pdf" in recipe.formats else None
    if recipe.exports or set(recipe.formats) - {"json"}:
        engine.start()
    yield
    if pango_loaded:
        pango_loaded()


def _deliver(results: Results, out: Path, recipe: Recipe, inputs: list[Path]) -> list[Path]:
    files = output_files(results, recipe.formats, recipe.layout, recipe.exports)
    for name in write_output(out, files, inputs, recipe):
        log.warning("%s is from an earlier run and is now out of date. It was edited, so it was kept.", out / name)
    return [out / name for name in files]


def _inputs(prepared: Prepared) -> list[Path]:
    loaded = prepared.loaded
    return [
        loaded.folder / loaded.name,
        *prepared.sources.paths,
        *declared_paths(loaded),
        *asset_paths(loaded),
    ]


def _check_assignments(prepared: Prepared, path: Path | None) -> None:
    if path and not prepared.loaded.spec.phenotypes:
        raise InputError(Problem("only a phenotype study has assignments", "Leave that option out.", str(path)))
    if path and (path.exists() or not path.parent.is_dir()):
        raise InputError(Problem("the assignments need a new file in a folder that exists", "Name one.", str(path)))


def _write_assignments(path: Path | None, content: bytes | None) -> None:
    if path and content:
        # The file holds patients' rows, so only its owner may read it.
        path.touch(mode=0o600, exist_ok=False)
        path.write_bytes(content)
