"""A whole leave-one-site-out study, from the command line to an HTML report, against PhenoCluster 0.4.0.

Run as `python -m benchmarks.phenotype_study`. It needs `uv`, with which it makes PhenoCluster an environment of its
own, with pandas 2. PhenoCluster takes about eight minutes; `--without-peer` times reportgen alone.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from ruamel.yaml import YAML

from .phenotype_cohort import CATEGORICAL, CONTINUOUS, OUTCOMES, simulate
from .timing import report, side_by_side

STARTS = 100
# Written as PyYAML needs them, to take them for numbers.
TOLERANCES = {"abs_tol": "1.0e-10", "rel_tol": "1.0e-7"}
SPLITS = {"enabled": True, "training_scope": "per_split", "refit": True, "multisite": {"site_column": "site"}}
# PhenoCluster gives every split and every refit the number of classes that it chose once.
PEER_CLASSES = {"classes_scope": "global", "refit_classes": "same"}
PEER_STARTS = {"start_method": "stepmix"}
PEER_PACKAGES = ("phenocluster==0.4.0", "stepmix==3.0.0", "pandas<3")


def run(*command: object, folder: Path) -> None:
    threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
    done = subprocess.run(
        list(map(str, command)), cwd=folder, env=os.environ | threads, check=False, capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(f"{command[0]} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")


def outcome(folder: Path) -> tuple[int, float]:
    """The number of classes and the mean ARI, which both programs write to the same files."""
    sites = json.loads((folder / "results/multisite_validation_results.json").read_text())
    return len(sites[0]["derivation_distribution"]), sum(site["refit"]["ari"] for site in sites) / len(sites)


def ours(folder: Path, like_peer: bool) -> tuple[int, float]:
    model = {"continuous": CONTINUOUS, "categorical": CATEGORICAL, "outcomes": OUTCOMES, "starts": STARTS}
    spec = {
        "title": "Benchmark",
        "simulated": True,
        "cohorts": [{"name": "cohort", "role": "source", "file": "cohort.csv"}],
        "phenotypes": model
        | TOLERANCES
        | {"selection": {"min_classes": 2, "max_classes": 6}}
        | (PEER_STARTS if like_peer else {}),
        "generalizability": SPLITS | (PEER_CLASSES if like_peer else {}),
    }
    YAML().dump(spec, folder / "spec.yaml")
    program = Path(sys.executable).with_name("reportgen")
    run(program, "run", "spec.yaml", "--out", "ours", "--format", "html", folder=folder)
    return outcome(folder / "ours")


def install_peer(folder: Path) -> None:
    run("uv", "venv", "--python", sys.executable, "environment", folder=folder)
    # Compiled now, so that the peer's time holds none of that.
    run("uv", "pip", "install", "--compile-bytecode", "--python", "environment", *PEER_PACKAGES, folder=folder)
    selection = {"enabled": True, "min_clusters": 2, "max_clusters": 6, "criterion": "BIC", "n_init": [STARTS]}
    config = {
        "global": {"output_dir": "peer", "random_state": 42},
        "data": {"continuous_columns": CONTINUOUS, "categorical_columns": CATEGORICAL},
        "model": {"selection": selection, "stepmix": {"n_init": STARTS, "max_iter": 1000} | TOLERANCES},
        "outcome": {"enabled": True, "outcome_columns": ["died"]},
        "survival": {
            "enabled": True,
            "targets": [{"name": "relapse", "time_column": "days", "event_column": "relapsed"}],
        },
        "stability": {"enabled": False},
        "cache": {"enabled": False},
        "generalizability": SPLITS,
    }
    text = json.dumps(config)
    for number in TOLERANCES.values():
        text = text.replace(f'"{number}"', number)
    (folder / "peer.yaml").write_text(text)


def peer(folder: Path) -> tuple[int, float]:
    run(folder / "environment/bin/phenocluster", "run", "-d", "cohort.csv", "-c", "peer.yaml", folder=folder)
    return outcome(folder / "peer")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--without-peer", action="store_true")
    with_peer = not parser.parse_args().without_peer
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        simulate().drop(columns="truth").to_csv(scratch / "cohort.csv", index=False)
        rivals = {
            "reportgen, its defaults": partial(ours, scratch, like_peer=False),
            "reportgen, the same fits": partial(ours, scratch, like_peer=True),
        }
        if with_peer:
            install_peer(scratch)
            rivals["PhenoCluster 0.4.0"] = partial(peer, scratch)
        timings = side_by_side(rivals, repeats=1)
    report("5,000 patients, six sites, leave one out, refit, HTML report", timings)
    for rival, timing in timings.items():
        print("  {:<34} {} classes, mean ARI {:.4f}".format(rival, *timing.answer))
