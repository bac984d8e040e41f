"""Studies of the size that a plan calls for, simulated and judged by the report's own intervals.

python -m benchmarks.planned_power [STUDIES]     prints the table in docs/methods/sample-size.md
"""

import sys

import numpy as np
from scipy.special import expit, ndtri

from reportgen.outcomes import assessor_for
from reportgen.planning.sizes import sample_sizes
from reportgen.spec import Spec
from reportgen.stats.contrasts import difference
from reportgen.stats.sample import Design, Sample

PAIRED = {"model": "new", "minus": {"model": "old"}}
RISKS = {"prevalence": 0.22, "risks": {"logit_normal": [-1.5, 1]}}
TIMED = {"kind": "time_to_event", "column": "y", "positive": 1, "time": "t", "horizon": 1}


def clustered(cases_per_patient, icc):
    return {"clustering": {"cases_per_patient": cases_per_patient, "icc": icc}}


def goal(metric, expected, at_least, **keys):
    return {"metric": metric, "model": "new", "expected": expected, "at_least": at_least} | keys


SCENARIOS = {
    "Sensitivity 90% against 80%, 2 cases a patient, `icc` 0.1": (goal("sensitivity", 0.9, 0.8), clustered(2, 0.1)),
    "The same, 5 cases, `icc` 0.8": (goal("sensitivity", 0.9, 0.8), clustered(5, 0.8)),
    "Sensitivity 70% against 60%, 10 cases, `icc` 0.05": (goal("sensitivity", 0.7, 0.6), clustered(10, 0.05)),
    "Sensitivity 97% against 90%, 3 cases, `icc` 0.5": (goal("sensitivity", 0.97, 0.9), clustered(3, 0.5)),
    "Sensitivity 10 points higher, `discordance` 0.2": (goal("sensitivity", 0.1, 0, discordance=0.2, **PAIRED), {}),
    "Equal sensitivity, margin 5 points, `discordance` 0.06": (
        goal("sensitivity", 0, -0.05, discordance=0.06, **PAIRED),
        {},
    ),
    "AUROC 0.80 against 0.72": (goal("auroc", 0.8, 0.72), {"prevalence": 0.3}),
    "AUROC 0.90 against 0.85": (goal("auroc", 0.9, 0.85), {"prevalence": 0.1}),
    "AUROC 0.98 against 0.95": (goal("auroc", 0.98, 0.95), {"prevalence": 0.25}),
    "AUROC 0.85 against another model's 0.80, `correlation` 0.7": (
        goal("auroc", 0.05, 0, correlation=0.7, **PAIRED),
        {"prevalence": 0.3, "auroc": 0.85},
    ),
    "Equal AUROCs of 0.93, margin 0.02, `correlation` 0.8": (
        goal("auroc", 0, -0.02, correlation=0.8, **PAIRED),
        {"prevalence": 0.3, "auroc": 0.93},
    ),
    "O/E within 0.8 to 1.25": (goal("observed_expected", 1, 0.8, at_most=1.25), RISKS),
    "Slope within 0.7 to 1.3": (goal("calibration_slope", 1, 0.7, at_most=1.3), RISKS),
    "Harrell's C 0.717 against 0.65, 30% censored": (goal("harrell_c", 0.717, 0.65), RISKS | {"censored": 0.3}),
}


def samples(spec, sizes, rng):
    """One for each model."""
    claim, plan, counted = spec.claims[0], spec.plan, sizes.claims[0].counted
    if plan.clustering:
        each, spread = int(plan.clustering.cases_per_patient), 1 / plan.clustering.icc - 1
        patients = -(-counted // each)
        chance = rng.beta(claim.expected * spread, (1 - claim.expected) * spread, patients).repeat(each)
        design = Design(np.arange(patients).repeat(each), np.ones(len(chance)))
        return [Sample(np.ones(len(chance)), 1.0 * (rng.random(len(chance)) < chance), design)]
    if claim.discordance:
        shares = (claim.discordance + claim.expected) / 2, (claim.discordance - claim.expected) / 2
        kind = rng.choice(3, counted, p=[*shares, 1 - claim.discordance])
        return [Sample(np.ones(counted), 1.0 * (kind != miss), Design.independent(counted)) for miss in (1, 0)]
    n = sizes.headline.cases
    if claim.metric == "auroc":
        outcome, r = 1.0 * (np.arange(n) < counted), claim.correlation or 0
        aurocs = (plan.auroc, plan.auroc - claim.expected) if claim.minus else (claim.expected,)
        shared = np.sqrt(r) * rng.normal(size=n)
        scores = (shared + np.sqrt(1 - r) * rng.normal(size=n) + outcome * np.sqrt(2) * ndtri(a) for a in aurocs)
        return [Sample(outcome, expit(score), Design.independent(n)) for score in scores]
    risk = expit(rng.normal(*plan.risks.logit_normal, n))
    if not plan.censored:
        return [Sample(1.0 * (rng.random(n) < risk), risk, Design.independent(n))]
    event, end = (rng.exponential(size=n) / -np.log1p(-share) for share in (risk, plan.censored))
    return [Sample(1.0 * (event < end), risk, Design.independent(n), np.minimum(event, end))]


def row(name, claim, plan, studies):
    spec = Spec(
        title=name,
        outcome=TIMED if "censored" in plan else {"column": "y", "positive": 1},
        models=[{"name": each, "column": each, "kind": "probability", "threshold": 0.5} for each in ("new", "old")],
        cohorts=[{"name": "all", "role": "target"}],
        claims=[claim],
        plan=plan,
    )
    sizes, rng, metric, met = sample_sizes(spec), np.random.default_rng(1), claim["metric"], 0
    assessor = assessor_for(spec.endpoints[0], spec.models[0], spec.cohorts[0], spec.statistics)
    for _ in range(studies):
        parts = [assessor.measure(sample, [metric])[metric] for sample in samples(spec, sizes, rng)]
        measure = difference(*parts) if len(parts) > 1 else parts[0]
        lower, upper = measure.deciding(0.95)
        met += not measure.sparse and lower >= claim["at_least"] and upper <= claim.get("at_most", np.inf)
    return f"| {name} | {sizes.claims[0].counted} | {met / studies:.0%} |"


if __name__ == "__main__":
    print("| Claim | Events planned | Simulated power |\n|---|---|---|")
    for name, (claim, plan) in SCENARIOS.items():
        print(row(name, claim, plan, int(sys.argv[1]) if sys.argv[1:] else 2000), flush=True)
