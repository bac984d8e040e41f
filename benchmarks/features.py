"""CPU seconds of each command and analysis, by command and by API, at a usual size and at ten times that.

    python -m benchmarks.features [JOB...]

A command's time includes starting Python. The API is timed in a running program. Studies are written as JSON, since
`benchmarks.shapes` times the documents. All jobs take about five minutes. To add one, add a line to JOBS.
"""

import argparse
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path

import pyreadstat
from ruamel.yaml import YAML

import reportgen
from reportgen.authoring.editor.app import create_app
from reportgen.authoring.editor.spec_file import SpecFile

from . import feature_studies as studies
from .commands import command
from .timing import side_by_side
from .workloads import WRITERS as USUAL_WRITERS

WRITERS = USUAL_WRITERS | {
    "gz": USUAL_WRITERS["csv"],
    "jsonl": lambda table, path: table.to_json(path, orient="records", lines=True),
    "sav": pyreadstat.write_sav,
    "xpt": pyreadstat.write_xport,
}
Work = Callable[[], object] | None


@dataclass(frozen=True)
class Job:
    usual: str
    prepare: Callable[[Path, int], tuple[Work, Work]]
    """From a folder and the multiple of the usual size, to the work by command and by API."""


def written(study: studies.Study, folder: Path) -> Path:
    spec, tables = study
    folder.mkdir(exist_ok=True)
    for name, table in tables.items():
        WRITERS[name.rpartition(".")[2]](table, folder / name)
    YAML(typ="safe").dump(spec, folder / "spec.yaml")
    return folder / "spec.yaml"


def stored(study: studies.Study, folder: Path) -> Path:
    reportgen.render(reportgen.run(written(study, folder)), folder / "out", "json")
    return folder / "out" / "results.json"


def running(spec: Path):
    return command("run", spec, "--out", spec.parent / "out", "--format", "json"), partial(reportgen.run, spec)


def run(study, folder, times):
    return running(written(study(times), folder))


def check(file, folder, times, rows=studies.ROWS):
    spec = written(studies.plain(times, rows, file), folder)
    return command("check", spec), partial(reportgen.check, spec)


def check_files(folder, times):
    spec = written(studies.many_files(times), folder)
    return command("check", spec), partial(reportgen.check, spec)


def check_without_ids(folder, times):
    spec, tables = studies.plain(times, rows=100_000, columns={"site": "hospital"})
    table = tables["table.csv"].filter(regex="^(?!lab)")
    spec = written((spec, {"table.csv": table.assign(mrn=table.mrn + table.index.astype(str))}), folder)
    return command("check", spec), partial(reportgen.check, spec)


def init(study, folder, times):
    written(study(times), folder)
    fresh = (folder / f"new{number}.yaml" for number in count())
    return lambda: command("init", folder / "table.csv", "--out", next(fresh))(), None


def form(folder, times):
    """What the page asks of its server on opening, and after three edits."""
    client = create_app(SpecFile(written(studies.plain(times), folder)), "token").test_client()

    def edit():
        draft = client.get("/token/spec").json
        for title in "abc":
            draft["values"]["title"] = title
            for route in ("review", "check", "text"):
                answer = client.post(f"/token/{route}", json=draft, headers={"Origin": "http://localhost"})
                assert not answer.json.get("problems"), answer.text

    return None, edit


def plan(study, folder, times):
    spec = written(study(times), folder)
    by_api = partial(reportgen.write_plan, spec, folder / "by-api", ["html"])
    return command("plan", spec, "--format", "html"), by_api


def amended(folder, times):
    """The locked plan and the amended spec are both run."""
    spec, tables = studies.plain(times)
    reportgen.write_plan(written((spec, {}), folder), folder / "plan", ["html"])
    spec["models"][0]["threshold"], spec["plan"]["lock"] = 0.2, "plan/plan.lock.json"
    return running(written((spec, tables), folder))


def crosscheck(folder, times):
    spec = written(studies.plain(times), folder)
    return command("crosscheck", spec, "--out", folder / "r"), partial(reportgen.write_crosscheck, spec, folder / "r")


def crosscheck_in_r(study, folder, times):
    reportgen.write_crosscheck(written(study(times), folder), folder)
    return partial(subprocess.run, ["Rscript", "crosscheck.R"], cwd=folder, check=True, capture_output=True), None


def verify(folder, times):
    spec, out = folder / "spec.yaml", stored(studies.plain(times), folder).parent
    return command("verify", spec, out), partial(reportgen.verify, spec, out)


def diff(folder, times):
    """Of two studies in which every estimate differs, with 12 sites or 120."""
    files = []
    for seed in (1, 2):
        spec, tables = studies.plain(times, seed=seed)
        table = tables["table.csv"]
        table["hospital"] += " " + (table.mrn.str[1:].astype(int) % times).astype(str)
        files.append(stored((spec, tables), folder / str(seed)))
    return command("diff", *files, status=1), lambda: reportgen.diff(*map(reportgen.load_results, files))


def disclosure(folder, times):
    return command("disclosure", stored(studies.plain(times), folder), "--format", "html"), None


def combine(folder, times):
    files = []
    for number in range(5 * times):
        spec, tables = studies.plain(1, rows=600, seed=number, columns={"patient": "mrn"})
        spec["cohorts"][0]["name"] = f"Hospital {number}"
        files.append(stored((spec | {"privacy": {"min_cell_size": 5}}, tables), folder / str(number)))
    return command("combine", *files, "--out", folder / "all", "--format", "json"), partial(reportgen.combine, files)


def evaluate(folder, times):
    table = studies.admissions(studies.ROWS * times)
    groups = {name: table[name].to_numpy() for name in ("sex", "ethnicity", "age")}
    arguments = {"groups": groups, "cuts": {"age": [50, 65, 80]}, "patient": table.mrn, "site": table.hospital}
    return None, lambda: reportgen.evaluate(table.outcome, table.risk, threshold=0.15, **arguments)._repr_html_()


ROWS = f"{studies.ROWS:,} rows"
JOBS = {
    "run": Job(ROWS, partial(run, studies.plain)),
    "evaluate": Job(ROWS, evaluate),
    "sensitivity-analyses": Job(f"{ROWS}, five analyses", partial(run, studies.varied)),
    "many-sensitivity-analyses": Job("3 analyses", partial(run, studies.often_varied)),
    "current-practice": Job(f"{ROWS}, three models", partial(run, studies.against_practice)),
    "fairness": Job(ROWS, partial(run, studies.fair)),
    "updating": Job(ROWS, partial(run, studies.updated)),
    "derived-threshold": Job(ROWS, partial(run, studies.derived_threshold)),
    "censoring-by-site": Job(ROWS, partial(run, studies.censored_by_site)),
    "readers": Job("300 cases, 12 readers", partial(run, studies.readers)),
    "lesions": Job("500 scans, 20,000 marks", partial(run, studies.lesions)),
    "plan": Job("3 goals", partial(plan, studies.many_goals)),
    "plan-time-to-event": Job("2 goals at either size", partial(plan, studies.timed)),
    "amended-plan": Job(ROWS, amended),
    "crosscheck": Job(ROWS, crosscheck),
    "crosscheck-in-r": Job(ROWS, partial(crosscheck_in_r, studies.plain)),
    "crosscheck-in-r-time-to-event": Job("1,000 rows", partial(crosscheck_in_r, partial(studies.timed, rows=1_000))),
    "verify": Job(ROWS, verify),
    "diff": Job("12 sites", diff),
    "disclosure": Job(ROWS, disclosure),
    "combine": Job("5 hospitals", combine),
    "init": Job(ROWS, partial(init, studies.plain)),
    "init-wide": Job("100 further columns", partial(init, studies.wide)),
    "form": Job(f"{ROWS}, three edits", form),
    **{
        f"check-{suffix}": Job(ROWS, partial(check, f"table.{suffix}"))
        for suffix in ("csv", "csv.gz", "parquet", "jsonl", "dta", "sav", "xpt")
    },
    "check-xlsx": Job("2,000 rows", partial(check, "table.xlsx", rows=2_000)),
    "check-many-files": Job(f"{ROWS} in 48 files", check_files),
    "check-without-ids": Job("100,000 rows", check_without_ids),
}


def seconds(job: Job, times: int) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        by_command, by_api = job.prepare(Path(folder), times)
        # The API's first call at the usual size pays for the imports, and the faster call counts.
        works = ((by_command, 1), (by_api, 2 if times == 1 else 1))
        return [f"{side_by_side({'': work}, repeats)[''].cpu:.2f}" if work else "–" for work, repeats in works]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=", ".join(JOBS))
    names = parser.parse_args().jobs or JOBS
    if unknown := [name for name in names if name not in JOBS]:
        parser.error(f"no job is named {unknown[0]!r}")
    print("| JOB | Usual size | Command | Ten times | API | Ten times |\n|---|---|---|---|---|---|")
    for name in names:
        (command_usual, api_usual), (command_large, api_large) = (seconds(JOBS[name], times) for times in (1, 10))
        print(
            f"| `{name}` | {JOBS[name].usual} | {command_usual} | {command_large} | {api_usual} | {api_large} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
