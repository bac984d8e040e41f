"""Simulates patients.csv: four phenotypes of sepsis at seven hospitals. No row stands for a real patient.

Three departures are planted, for the study to find:
- East's laboratory reads creatinine 40 µmol/L higher.
- Harbour has a fifth phenotype, with low temperature and few white cells.
- At West, the phenotype with kidney injury dies less often than the reference, not more.
"""

from pathlib import Path

import numpy as np
import pandas as pd

HOSPITALS = {"Central": 1300, "North": 950, "East": 700, "West": 900, "Harbour": 500, "Valley": 140, "Island": 18}
SHARES = [0.42, 0.27, 0.19, 0.12, 0.0]
HARBOUR_SHARES = [0.35, 0.23, 0.16, 0.10, 0.16]
# For each feature: the phenotypes' means, the standard deviation, and the decimals recorded.
CONTINUOUS = {
    "age": ([58, 75, 62, 61, 60], 10, 0),
    "heart_rate": ([90, 86, 114, 118, 92], 11, 0),
    "systolic_bp": ([124, 120, 114, 86, 116], 13, 0),
    "temperature": ([37.6, 37.1, 38.9, 37.4, 35.3], 0.55, 1),
    "lactate": ([1.9, 2.1, 2.7, 5.0, 2.2], 0.6, 1),
    "creatinine": ([90, 175, 105, 160, 95], 24, 0),
    "white_cells": ([11.5, 11.0, 18.0, 16.0, 5.0], 2.6, 1),
}
INFECTIONS = [[0.35, 0.40, 0.25], [0.25, 0.60, 0.15], [0.75, 0.10, 0.15], [0.25, 0.15, 0.60], [0.4, 0.3, 0.3]]
VENTILATED = [0.05, 0.08, 0.35, 0.60, 0.15]
LOG_ODDS = [0.0, 0.9, 0.5, 1.9, 0.4]


def hospital(name: str, n: int, rng: np.random.Generator) -> pd.DataFrame:
    phenotype = rng.choice(5, n, p=HARBOUR_SHARES if name == "Harbour" else SHARES)
    features = pd.DataFrame(
        {
            column: np.abs(rng.normal(np.take(means, phenotype), sd)).round(decimals)
            for column, (means, sd, decimals) in CONTINUOUS.items()
        }
    )
    features["creatinine"] += 40 * (name == "East")
    features["infection"] = [rng.choice(["lung", "urinary", "abdominal"], p=INFECTIONS[each]) for each in phenotype]
    features["ventilated"] = np.where(rng.random(n) < np.take(VENTILATED, phenotype), "yes", "no")
    effect = np.where((phenotype == 1) & (name == "West"), -1.2, np.take(LOG_ODDS, phenotype))
    event_time, follow_up = rng.exponential(700 / np.exp(0.5 * np.take(LOG_ODDS, phenotype))), rng.uniform(90, 365, n)
    return features.mask(rng.random(features.shape) < 0.04).assign(
        hospital=name,
        admitted=np.datetime64("2019-01-01") + rng.integers(5 * 365, size=n).astype("timedelta64[D]"),
        died=(rng.random(n) < 1 / (1 + np.exp(1.9 - effect))).astype(int),
        days=np.ceil(np.minimum(event_time, follow_up)),
        reinfected=(event_time <= follow_up).astype(int),
    )


if __name__ == "__main__":
    generator = np.random.default_rng(7)
    table = pd.concat([hospital(name, n, generator) for name, n in HOSPITALS.items()], ignore_index=True)
    table.insert(0, "patient", [f"S{number:04}" for number in range(len(table))])
    table.to_csv(Path(__file__).with_name("patients.csv"), index=False, float_format="%g", lineterminator="\n")
