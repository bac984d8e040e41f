"""Whole studies, run by this checkout and by another reportgen command, such as an earlier release's.

    python -m benchmarks.shapes SHAPE... [--against COMMAND] [--repeats N]

To add a shape, add a line to SHAPES: a function that writes the study into a folder, and the formats to ask for.
"""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import psutil
from pypdf import PdfReader

from .phenotype_cohort import LAB_VALUES, WITH_SCORES, write_wide_study
from .workloads import LEVELS, simulated_table, write_findings, write_partly_verified, write_study

EXAMPLES = Path(__file__).parent.parent / "examples"


@dataclass(frozen=True)
class Shape:
    write: Callable[[Path], Path]
    """Returns the path of the spec."""
    formats: str = "json"


def example(name, folder):
    return EXAMPLES / name / "spec.yaml"


def study(folder, rows=10_000, sites=10, levels=(2, 3, 5), models=1, **keys):
    return write_study(folder, simulated_table(rows, sites, levels, models), **keys)


SHAPES = {
    "gallbladder": Shape(partial(example, "gallbladder"), "html,pdf,docx"),
    "5-findings-word": Shape(partial(write_findings, findings=5), "docx"),
    "14-findings-pdf": Shape(partial(write_findings, findings=14), "pdf"),
    "50-findings-word": Shape(partial(write_findings, findings=50), "docx"),
    "50-findings-pdf": Shape(partial(write_findings, findings=50), "pdf"),
    "50-subgroups": Shape(partial(study, levels=LEVELS * 5, scan_intersections=True)),
    "50-models": Shape(partial(study, models=50)),
    "200000-rows": Shape(partial(write_partly_verified, positives=1, negatives=1)),
    "200000-rows-unverified": Shape(partial(write_partly_verified, positives=0.98, negatives=0.98)),
    "200000-rows-corrected": Shape(partial(write_partly_verified, positives=0.95, negatives=0.3)),
    "phenotypes-5000": Shape(partial(write_wide_study, n=5_000)),
    "phenotypes-50000": Shape(partial(write_wide_study, n=50_000)),
    "phenotypes-5000-rounded": Shape(partial(write_wide_study, n=5_000, steps=LAB_VALUES)),
    "phenotypes-50000-rounded": Shape(partial(write_wide_study, n=50_000, steps=LAB_VALUES)),
    "phenotypes-5000-scores": Shape(partial(write_wide_study, n=5_000, steps=WITH_SCORES)),
}


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float
    megabytes: float


def measured(command: list[str]) -> Cost:
    """CPU seconds include child processes. Memory is the peak of their sum, sampled five times a second."""
    start, peak = time.perf_counter(), 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as process:
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
            time.sleep(0.2)
    _, status, usage = ended
    if status:
        raise SystemExit(f"{shlex.join(command)} failed")
    return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - start, peak / 2**20)


def compare(name: str, commands: dict[str, list[str]], repeats: int, scratch: Path) -> None:
    shape = SHAPES[name]
    arguments = ["run", str(shape.write(scratch / "study")), "--format", shape.formats, "--out"]
    rounds = [
        {label: measured([*command, *arguments, str(scratch / label)]) for label, command in commands.items()}
        for _ in range(repeats)
    ]
    best = {label: min((each[label] for each in rounds), key=lambda cost: cost.cpu) for label in commands}
    ours = next(iter(best.values()))
    print(f"{name}, to {shape.formats}")
    for label, cost in best.items():
        pdf = scratch / label / "report.pdf"
        pages = f" {len(PdfReader(pdf).pages):4} pages" if pdf.exists() else ""
        print(
            f"  {label:<6} {cost.cpu:7.1f} s CPU ({cost.cpu / ours.cpu:4.1f}×) {cost.wall:7.1f} s wall"
            f" ({cost.wall / ours.wall:4.1f}×) {cost.megabytes:6.0f} MB{pages}",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shapes", nargs="+", choices=SHAPES, metavar="SHAPE", help=", ".join(SHAPES))
    parser.add_argument("--against", metavar="COMMAND", help="another reportgen, such as path/to/bin/reportgen")
    parser.add_argument("--repeats", type=int, default=1, help="runs of each, in turns; the fastest counts")
    arguments = parser.parse_args()
    commands = {"this": [sys.executable, "-m", "reportgen"]}
    if arguments.against:
        commands["other"] = shlex.split(arguments.against)
    for name in arguments.shapes:
        with tempfile.TemporaryDirectory() as scratch:
            compare(name, commands, arguments.repeats, Path(scratch))


if __name__ == "__main__":
    main()
