"""Whole commands against their floors: python -m benchmarks.commands [start | scale | wide]"""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import reportgen
from reportgen.rendering import print_html
from reportgen.report.layouts import build_document

from .timing import report, side_by_side
from .workloads import KINDS, simulated_table, spec_for, write_study

EXAMPLES = Path(__file__).parent.parent / "examples"
# A process starts with its parent's peak memory, so a small parent has to stand between.
PEAK_MB = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, capture_output=True);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024)"
)
WEASYPRINT = "import sys, weasyprint; weasyprint.HTML(sys.argv[1]).write_pdf(sys.argv[2], pdf_variant='pdf/a-3a')"


def python(*arguments, status=0):
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode != status:
        raise SystemExit(done.stderr or done.stdout)
    return done.stdout


def command(*arguments, status=0):
    return partial(python, "-m", "reportgen", *arguments, status=status)


def start(scratch):
    wilms, gallbladder = (EXAMPLES / name / "spec.yaml" for name in ("wilms", "gallbladder"))
    page = scratch / "print.html"
    page.write_text(print_html(build_document(reportgen.run(gallbladder))))
    contests = {
        "Start-up": {
            "import pandas, pydantic": partial(python, "-c", "import pandas, pydantic"),
            "check, Wilms": command("check", wilms),
            "check, gallbladder": command("check", gallbladder),
            "--help": command("--help"),
        },
        "The Wilms example as HTML": {
            "import pandas, scipy.stats, altair": partial(python, "-c", "import pandas, scipy.stats, altair"),
            "reportgen": command("run", wilms, "--out", scratch / "wilms", "--format", "html"),
        },
        "The gallbladder example as PDF": {
            "WeasyPrint alone": partial(python, "-c", WEASYPRINT, page, scratch / "alone.pdf"),
            "reportgen": command("run", gallbladder, "--out", scratch / "gallbladder", "--format", "pdf"),
        },
    }
    for title, rivals in contests.items():
        report(title, side_by_side(rivals, repeats=5))


def scale(scratch):
    specs = {f"{rows:,} rows": write_study(scratch / str(rows), simulated_table(rows)) for rows in (100_000, 1_000_000)}
    watched = ("-c", PEAK_MB, sys.executable, "-m", "reportgen", "run", "--format", "pdf")
    runs = {name: partial(python, *watched, spec, "--out", spec.parent / "out") for name, spec in specs.items()}
    report("50 sites, 10 subgroup variables, clustered, to PDF", timings := side_by_side(runs, repeats=1))
    for name, spec in specs.items():
        print(
            f"  {name}: {int(timings[name].answer)} MB at most; PDF"
            f" {(spec.parent / 'out/report.pdf').stat().st_size // 1024} KB"
        )


def wide(scratch):
    def by_command(name, table, formats="json"):
        spec = write_study(scratch / name, table)
        return command("run", spec, "--out", spec.parent / "out", "--format", formats)

    def by_api(table, kind):
        reportgen.run(spec_for(table, kind=kind), {"table.csv": table.head(1000)})  # so that no import is timed
        return partial(reportgen.run, spec_for(table, kind=kind), {"table.csv": table})

    small, large = (simulated_table(rows, 10, (2, 3, 5)) for rows in (2_000, 200_000))
    medium = simulated_table(20_000, 10, (2, 3, 5))
    shapes = {
        "20,000 rows": medium,
        "500 sites": simulated_table(20_000, 500, (2, 3, 5)),
        "200 levels": simulated_table(20_000, 10, (2, 3, 200)),
        "20 models": simulated_table(20_000, 10, (2, 3, 5), models=20),
        "1,000 further columns": medium.join(medium[["time"] * 1000].set_axis(range(1000), axis=1).add_prefix("x")),
    }
    contests = {
        "Outcome kinds by API, 2,000 rows": {kind: by_api(small, kind) for kind in KINDS},
        "Outcome kinds by API, 200,000 rows": {kind: by_api(large, kind) for kind in KINDS},
        "Shapes by command, to JSON": {name: by_command(name, table) for name, table in shapes.items()},
        "Formats by command, 20,000 rows": {
            name: by_command(name, medium, name) for name in ("json", "html", "docx", "pdf")
        },
    }
    for title, rivals in contests.items():
        report(title, side_by_side(rivals, repeats=1))


if __name__ == "__main__":
    for part in (start, scale, wide):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as folder:
                part(Path(folder))
