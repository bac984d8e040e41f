"""The command line. Each command imports what it needs, so that help and errors come at once."""

import argparse
import gc
import io
import json
import logging
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from .errors import CannotDrawError, InputError
from .tools.garbage import collecting_rarely

if TYPE_CHECKING:
    from .results import Results

DONE, DIFFERENT, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130


def console() -> int:
    """The installed command."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A console that lacks a user's characters must not end the command.
        sys.stdout.reconfigure(errors="backslashreplace")
    with collecting_rarely():
        status = main()
        # Otherwise the interpreter searches every object for garbage on its way out.
        gc.freeze()
    return status


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    logging.basicConfig(format="%(message)s")
    try:
        return int(arguments.command(arguments) or DONE)
    except InputError as error:
        count = len(error.problems)
        kept = error.kept if isinstance(error, CannotDrawError) else ""
        outcome = f"the results are in {kept}, but no document was written" if kept else "nothing was written"
        print(f"{error}\n{count} {'problem' if count == 1 else 'problems'}; {outcome}.", file=sys.stderr)
        return BAD_INPUT
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again when it flushes at exit.
        sys.stdout = None
        return INTERRUPTED
    except KeyboardInterrupt:
        return INTERRUPTED


def _run(arguments: argparse.Namespace) -> None:
    from .pipeline.jobs import run_to_folder

    options = arguments.format, arguments.layout, arguments.exports, arguments.assignments
    _print_outcome(*run_to_folder(arguments.spec, arguments.out, *options), arguments.out)


def _combine(arguments: argparse.Namespace) -> None:
    from .pipeline.jobs import combine_to_folder

    options = arguments.out, arguments.format, arguments.layout, arguments.exports
    _print_outcome(*combine_to_folder(arguments.inputs, arguments.spec, *options), arguments.out)


def _print_outcome(results: "Results", written: list[Path], folder: Path) -> None:
    from .report.plan_words import plan_sentences
    from .report.sections.summary import conclusion
    from .report.verdict_words import tallied
    from .results.appraisal import by_claim

    leading = results.leading
    if results.conclusion:
        print(f"{conclusion.lead(results)}{conclusion.qualification(results)}.")
    if leading.claims:
        title = "Claims as planned:" if results.as_planned else "Claims:"
        print(title, "; ".join(tallied(leading.spec, by_claim(leading.claims).values())))
    for sentence in plan_sentences(results):
        print(sentence)
    _print_written(written, folder)


def _render(arguments: argparse.Namespace) -> None:
    from .pipeline.jobs import render_results

    written = render_results(arguments.results, arguments.out, arguments.format, arguments.layout, arguments.exports)
    _print_written(written, arguments.out)


def _check(arguments: argparse.Namespace) -> None:
    from .api import check

    print(check(arguments.spec, checklist=arguments.checklist))


def _init(arguments: argparse.Namespace) -> None:
    from .authoring.init import ask_at_terminal, write_starter_spec

    ask = ask_at_terminal if sys.stdin.isatty() else None
    choices = {name: getattr(arguments, name) for name in ("sheet", "outcome", "positive")}
    path = write_starter_spec(arguments.table, arguments.out, ask, **choices)
    print(f"Wrote {path}\nNext: settle any question above, by hand or with reportgen edit; then reportgen check {path}")


def _edit(arguments: argparse.Namespace) -> None:
    from .authoring.editor import serve

    serve(arguments.spec, arguments.port, not arguments.no_browser)


def _schema(arguments: argparse.Namespace) -> None:
    from .results.storage import results_schema
    from .spec.schema import spec_schema

    print(json.dumps(results_schema() if arguments.of == "results" else spec_schema(), indent=1))


def _plan(arguments: argparse.Namespace) -> None:
    from .pipeline.delivering import checked_formats
    from .planning.writing import write_plan

    out = arguments.out or arguments.spec.parent / "plan"
    _print_written(write_plan(arguments.spec, out, checked_formats(arguments.format)), out)


def _crosscheck(arguments: argparse.Namespace) -> None:
    from .pipeline.crosschecking import write_crosscheck

    _print_written(write_crosscheck(arguments.spec, arguments.out), arguments.out)
    print(f"They hold patients' rows, so only you can read them.\nNext: cd {arguments.out} && Rscript crosscheck.R")


def _verify(arguments: argparse.Namespace) -> int:
    from .audit import verify

    spec = arguments.spec or next((path for path in arguments.inputs if path.suffix.lower() in (".yaml", ".yml")), None)
    inputs = [path for path in arguments.inputs if path != spec]
    print(verification := verify(spec, arguments.folder, inputs=inputs))
    return DONE if verification.same else DIFFERENT


def _disclosure(arguments: argparse.Namespace) -> None:
    from .pipeline.jobs import write_disclosure

    out = arguments.out or arguments.results.parent
    _print_written(write_disclosure(arguments.results, out, arguments.format), out)


def _diff(arguments: argparse.Namespace) -> int:
    from .audit import diff
    from .results.storage import load_results

    print(differences := diff(load_results(arguments.before), load_results(arguments.after)))
    return DONE if differences.same else DIFFERENT


def _print_written(paths: list[Path], folder: Path) -> None:
    for name in dict.fromkeys(path.relative_to(folder).parts[0] for path in paths):
        print(f"Wrote {folder / name}")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="reportgen", description="External-validation reports for frozen clinical models."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(
        action: Callable[[argparse.Namespace], int | None], summary: str, *paths: str
    ) -> argparse.ArgumentParser:
        added = commands.add_parser(
            action.__name__.lstrip("_"), help=summary, description=summary[0].upper() + summary[1:] + "."
        )
        added.set_defaults(command=action)
        for path in paths:
            added.add_argument(path, type=Path, metavar=path.upper())
        return added

    init = command(_init, "write a starter spec from a table", "table")
    init.add_argument("--out", type=Path, metavar="SPEC", help="the spec to write (default: beside the table)")
    init.add_argument("--sheet", help="the workbook's sheet")
    init.add_argument("--outcome", metavar="COLUMN", help="the column with the reference result")
    init.add_argument("--positive", metavar="CODE", help="the code that means the outcome is present")
    edit = command(_edit, "fill in a spec through a form in the browser", "spec")
    edit.add_argument("--port", type=int, default=0, help="the loopback port (default: a free one)")
    edit.add_argument("--no-browser", action="store_true", help="print the address without opening it")
    check = command(_check, "hold a spec against its tables and list every problem", "spec")
    check.add_argument(
        "--checklist",
        choices=("tripod_ai", "stard", "stard_ai", "claim"),
        help="also list what this checklist lacks",
    )
    plan = command(_plan, "write the analysis plan and its lock, before there are data", "spec")
    plan.add_argument("--out", type=Path, metavar="DIR", help="the folder to write (default: plan, beside the spec)")
    run = command(_run, "analyse the tables and write the report", "spec")
    run.add_argument("--assignments", type=Path, metavar="FILE", help="also write each patient's phenotype here")
    render = command(_render, "write documents from a saved results.json", "results")
    combine = command(_combine, "make one multi-site report from hospitals' results and published summaries")
    combine.add_argument("inputs", type=Path, nargs="+", metavar="INPUT", help="a results.json, or a table of studies")
    combine.add_argument("--spec", type=Path, help="the coordinator's spec (default: the one that the results share)")
    for writer in (run, render, combine):
        writer.add_argument("--out", type=Path, metavar="DIR", required=True, help="the folder to write")
        writer.add_argument("--layout", choices=("full", "journal", "regulatory"), help="in place of the spec's layout")
        writer.add_argument("--exports", action="store_true", help="also write every figure and table as a file")
    for writer in (plan, run, render, combine):
        writer.add_argument("--format", default="html,pdf", help="any of html, pdf, docx and json (default: html,pdf)")
    crosscheck = command(_crosscheck, "write the analysis data set, and an R program that recomputes it", "spec")
    crosscheck.add_argument("--out", type=Path, metavar="DIR", required=True, help="the folder to write")
    verify = command(_verify, "recompute, and say whether a delivered report matches its inputs")
    verify.add_argument("inputs", type=Path, nargs="*", metavar="INPUT", help="the spec, or a combined report's inputs")
    verify.add_argument("folder", type=Path, metavar="FOLDER")
    verify.add_argument("--spec", type=Path, help="the coordinator's spec of a combined report")
    disclosure = command(_disclosure, "write one page that lists what a results.json holds", "results")
    disclosure.add_argument("--out", type=Path, metavar="DIR", help="the folder to write (default: the file's own)")
    disclosure.add_argument("--format", default="pdf", help="any of html, pdf and docx (default: pdf)")
    command(_diff, "show what moved between two results.json files", "before", "after")
    schema = command(_schema, "print a JSON Schema")
    schema.add_argument("of", nargs="?", choices=("spec", "results"), default="spec")
    return parser
