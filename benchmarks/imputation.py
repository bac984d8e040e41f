"""Twenty imputations against one run on complete data, from the command line and in a running program.

python -m benchmarks.imputation [ROWS] [FORMAT]
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from ruamel.yaml import YAML
from scipy.special import expit, logit

import reportgen

from .shapes import measured
from .timing import side_by_side
from .workloads import simulated_table, spec_for

SETS = 20
INPUTS = [f"x{number}" for number in range(5)]


def studies(rows: int) -> dict[str, tuple[pd.DataFrame, dict]]:
    """A risk is the sum of five inputs. Three of them are missing in a tenth of the rows each."""
    rng, table = np.random.default_rng(1), simulated_table(rows, sites=10, levels=(2, 3, 5))
    noise = rng.normal(0, 0.3, (rows, len(INPUTS)))
    table[INPUTS] = (logit(table[["risk0"]].to_numpy()) / len(INPUTS) + noise - noise.mean(axis=1)[:, None]).round(4)
    spec = spec_for(table)
    lost = rng.random((rows, 3)) < 0.1
    drawn = (expit(logit(table.risk0) + lost.any(axis=1) * rng.normal(0, 0.4, rows)).round(6) for _ in range(SETS))
    stack = pd.concat(table.assign(imp=number, risk0=risk) for number, risk in enumerate(drawn, 1))
    incomplete = table.assign(**{name: table[name].mask(own) for name, own in zip(INPUTS, lost.T, strict=False)})
    equation = {"link": "logistic", "terms": [{"column": name, "coefficient": 1} for name in INPUTS]}
    model = {"name": "model", "kind": "probability", "threshold": 0.2, "equation": equation}
    return {
        "one run": (table, spec),
        "stacked": (stack, spec | {"columns": spec["columns"] | {"imputation": "imp"}}),
        "imputed here": (incomplete, spec | {"models": [model], "imputation": {"with_outcome": True, "sets": SETS}}),
    }


def main(rows: str = "2000", form: str = "html") -> None:
    costs = {}
    for name, (table, spec) in studies(int(rows)).items():
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            table.to_csv(folder / "table.csv", index=False)
            YAML(typ="safe").dump(spec, folder / "spec.yaml")
            arguments = ["run", str(folder / "spec.yaml"), "--format", form, "--out", str(folder / "out")]
            command = measured([sys.executable, "-m", "reportgen", *arguments])
            api = side_by_side({name: partial(reportgen.run, folder / "spec.yaml")}, repeats=2)[name]
        costs[name] = np.array([command.cpu, api.cpu])
        runs = costs[name] / costs["one run"]
        print(
            f"{name:<13} command {command.cpu:5.1f} s CPU ({runs[0]:4.1f} runs) {command.megabytes:5.0f} MB;"
            f" API {api.cpu:5.2f} s CPU ({runs[1]:4.1f} runs)"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
