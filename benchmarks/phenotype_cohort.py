"""The simulated cohort of the phenotype benchmarks: four classes, with the same effects at every site."""

import json
from collections.abc import Sequence
from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd

SHARES = (0.40, 0.28, 0.20, 0.12)
CONTINUOUS = [f"x{number}" for number in range(1, 9)]
LEVELS = {"c1": 2, "c2": 2, "c3": 3, "c4": 4}
CATEGORICAL = list(LEVELS)
OUTCOMES = ["died", {"column": "relapsed", "time": "days"}]
LOG_EFFECTS = np.array([0.0, 0.6, -0.6, 1.2])
# Steps to round to, in units of about one standard deviation.
LAB_VALUES = (0.02, 0.05, 0.1, 0.25)  # from 350 distinct values to 30
WITH_SCORES = (0.05, 0.1, 0.1, 0.2, 0.5, 1.0)  # a third of the features have 8 to 16


def simulate(
    n: int = 5000, sites: int = 6, missing: float = 0.05, separation: float = 1.0, seed: int = 0, numbers: int = 8
) -> pd.DataFrame:
    """`seed` draws the patients. The classes are always the same; `separation` scales their distances."""
    classes, rng = np.random.default_rng(2024), np.random.default_rng(seed)
    truth = rng.choice(len(SHARES), n, p=SHARES)
    means = separation * classes.normal(size=(len(SHARES), numbers))
    spreads = classes.uniform(0.8, 1.2, means.shape)
    names = [f"x{number}" for number in range(1, numbers + 1)]
    frame = pd.DataFrame(rng.normal(means[truth], spreads[truth]).round(4), columns=names)
    for name, levels in LEVELS.items():
        odds = np.exp(separation * classes.normal(size=(len(SHARES), levels)))
        cumulative = (odds / odds.sum(axis=1, keepdims=True)).cumsum(axis=1)[truth]
        frame[name] = np.array(list("abcd"))[(rng.random((n, 1)) > cumulative).sum(axis=1)]
    frame = frame.mask(rng.random(frame.shape) < missing)
    effect = LOG_EFFECTS[truth]
    event_time, censoring = rng.exponential(600 / np.exp(effect)), rng.uniform(100, 700, n)
    return frame.assign(
        id=[f"P{number:07}" for number in range(n)],
        site=np.char.add("S", (1 + rng.integers(sites, size=n)).astype(str)),
        admitted=np.datetime64("2018-01-01") + rng.integers(5 * 365, size=n).astype("timedelta64[D]"),
        died=(rng.random(n) < 1 / (1 + np.exp(1.2 - effect))).astype(int),
        days=np.minimum(event_time, censoring).round(2),
        relapsed=(event_time <= censoring).astype(int),
        truth=truth,
    )


def rounded(frame: pd.DataFrame, steps: Sequence[float]) -> pd.DataFrame:
    """With the continuous features rounded to each of the steps in turn."""
    pairs = zip(frame.filter(regex=r"^x\d"), cycle(steps))
    return frame.assign(**{name: ((frame[name] / step).round() * step).round(2) for name, step in pairs})


def write_wide_study(folder: Path, n: int, steps: Sequence[float] = ()) -> Path:
    """Forty features, with six sites left out in turn and every setting at its default."""
    frame = rounded(simulate(n, separation=0.5, numbers=36).drop(columns="truth"), steps)
    spec = {
        "title": "Forty features",
        "columns": {"patient": "id"},
        "cohorts": [{"name": "all", "role": "source", "file": "patients.csv"}],
        "phenotypes": {"continuous": list(frame.columns[:36]), "categorical": CATEGORICAL, "outcomes": OUTCOMES},
        "generalizability": {"multisite": {"site_column": "site"}},
    }
    folder.mkdir(parents=True, exist_ok=True)
    frame.to_csv(folder / "patients.csv", index=False)
    (folder / "spec.yaml").write_text(json.dumps(spec))
    return folder / "spec.yaml"
