"""Simulates gallbladder ultrasound frames, with the scores of two imaginary models. No real patient is in it.

Four faults are planted in the external cohort: the network's score rises with a site's prevalence (a shortcut),
it is weak on the handheld device, trainees seldom used that device, and no patient came from screening.

Run: uv run python examples/gallbladder/make_table.py
"""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

# Cohort, examinations, log odds of disease, and the shift in score that the network takes from the site's look.
SITES = {
    "Site A": ("development", 500, -1.2, 0.0),
    "Site B": ("development", 400, -1.2, 0.0),
    "Site C": ("external", 520, -2.5, -1.5),
    "Site D": ("external", 480, -2.0, -1.0),
    "Site E": ("external", 450, -1.1, 0.0),
    "Site F": ("external", 400, -0.2, 0.8),
    "Site G": ("external", 350, 0.5, 1.5),
}
rng = np.random.default_rng(20)


def pick(size, **shares):
    return rng.choice([name.replace("_", " ") for name in shares], size, p=list(shares.values()))


def examinations(site):
    cohort, n, log_odds, look = SITES[site]
    external = cohort == "external"
    patient = np.sort(rng.integers(0, 4 * n, n))
    frailty, age = rng.normal(0, 0.5, 4 * n)[patient], rng.normal(56 + 3 * external, 16, 4 * n)[patient]
    device = pick(n, Cart_1=0.45, Cart_2=0.38, Handheld=0.17) if external else pick(n, Cart_1=0.7, Cart_2=0.3)
    subtle = rng.random(n) < (0.3 if external else 0.12)
    disease = rng.random(n) < expit(log_odds + frailty + 0.012 * (age - 56))
    strength = np.where(device == "Handheld", 0.5, 2.1) * np.where(subtle, 0.8, 1)
    start = np.datetime64("2023-01-01" if external else "2021-01-01")
    return pd.DataFrame(
        {
            "patient": [f"{site[-1]}{number:04d}" for number in patient],
            "cohort": cohort,
            "site": site,
            "date": start + rng.integers(0, 730, n).astype("timedelta64[D]"),
            "age": age.clip(14, 95).round().astype(int),
            "sex": np.where(patient % 5 < 3, "Female", "Male"),
            "bmi": np.where(
                rng.random(n) < 0.04 + 0.08 * external, np.nan, rng.normal(27 + 2 * external, 4.5, n)
            ).round(1),
            "device": device,
            "operator": np.where(rng.random(n) < np.where(device == "Handheld", 0.05, 0.3), "Trainee", "Sonographer"),
            "presentation": np.where(subtle, "Subtle", "Typical"),
            "referral": pick(n, Emergency=0.6, Outpatient=0.4),
            "split": np.where(patient % 4 == 0, "adaptation", "evaluation"),
            "cholecystitis": pd.Series(disease * 1, dtype="Int64").mask(rng.random(n) < 0.015),
            "panel": (disease ^ (rng.random(n) < 0.05)) * 1,
            "wall_visible": np.where(rng.random(n) < np.where(device == "Handheld", 0.6, 0.93), "yes", "no"),
            "unassessable": rng.random(n) < np.where(device == "Handheld", 0.08, 0.02),
            "evidence": strength * disease,
            "background": -2.3 + look + 0.5 * frailty + rng.normal(0, 1.25, n),
            "clinical": -1.7 + 1.3 * disease + rng.normal(0, 1.15, n),
        }
    )


def frames(exams):
    exams = exams.assign(exam=[f"X{number:05d}" for number in range(len(exams))])
    rows = exams.loc[exams.index.repeat(rng.integers(2, 5, len(exams)))].reset_index(drop=True)
    n, evidence = len(rows), rows.pop("evidence")
    logit = rows.pop("background") + evidence + rng.normal(0, 0.35, n)
    rows["quality"] = np.where(rows.pop("unassessable") | (rng.random(n) < 0.02), "unassessable", "adequate")
    rows["network"] = expit(logit)
    rows["clinical"] = expit(rows["clinical"])
    rows["wall_dice"] = expit(rng.normal(np.where(rows["device"] == "Handheld", 1.0, 1.7), 0.6))
    external = rows["cohort"] == "external"
    perturbed = {
        "gain_mild": expit(logit + rng.uniform(-0.15, 0.15, n)),
        "gain_strong": expit(logit + rng.uniform(-0.6, 0.3, n)),
        "wall_removed": expit(logit - 0.8 * evidence),
        "control_removed": expit(logit + rng.normal(0, 0.15, n)),
        "mirror_dice": expit(rng.normal(2.6, 0.6, n)),
        "saliency": expit(rng.normal(0.5 * evidence - 0.8, 0.7)),
    }
    rows = rows.assign(**{name: pd.Series(values).where(external) for name, values in perturbed.items()})
    return rows.round(dict.fromkeys(["network", "clinical", "wall_dice", *perturbed], 4))


table = frames(pd.concat(map(examinations, SITES), ignore_index=True))
table.to_csv(Path(__file__).with_name("frames.csv.gz"), index=False, compression={"method": "gzip", "mtime": 0})
