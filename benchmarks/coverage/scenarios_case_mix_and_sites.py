"""The terms of case mix, the AUROC within sites, and random-effects summaries with their predictions."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy.special import expit, logit, ndtr, ndtri

from reportgen.metrics import METRICS
from reportgen.stats.calibration import Calibration
from reportgen.stats.case_mix import DECOMPOSITION, SOURCE, CaseMix, Strata, standardised
from reportgen.stats.discrimination import auroc, auroc_within
from reportgen.stats.measure import Measure, Measured
from reportgen.stats.proportions import proportion
from reportgen.stats.random_effects import on_scale, published_and_guarded
from reportgen.stats.ranking import Ranking
from reportgen.stats.sample import Average, Design, Floats, Sample
from reportgen.stats.site_effect import within_and_gap
from reportgen.stats.support import Support

from .harness import Scenario, Trial
from .population import Sampling


@dataclass(frozen=True)
class Shift:
    """Each group's share and mean in the source, then in the target."""

    shares: tuple[tuple[float, ...], tuple[float, ...]]
    means: tuple[tuple[float, ...], tuple[float, ...]]
    sampling: Sampling
    skewed: bool = False
    """True for a lognormal loss in place of an error."""

    def __call__(self, rng: np.random.Generator) -> Iterator[Trial]:
        (source, seen), (target, also_seen) = (self._cohort(side, rng) for side in (0, 1))
        shared = (source.cases > 0) & (target.cases > 0)
        extremes = (0.0, max(seen, also_seen) if self.skewed else 1.0)
        mix = CaseMix(source.take(shared), target.take(shared), extremes, np.zeros(shared.sum()))
        # The report gives the terms over the groups that both samples have.
        (ws, wt), (rs, rt) = np.array(self.shares)[:, shared], np.array(self.means)[:, shared]
        ws, wt = ws / ws.sum(), wt / wt.sum()
        terms = dict(zip(DECOMPOSITION, mix.sums(list(DECOMPOSITION.values())), strict=True))
        yield Trial("case mix: mixture change", terms["mixture_change"], (wt - ws) @ rs)
        yield Trial("case mix: within-group change", terms["within_group_change"], wt @ (rt - rs))
        yield Trial("case mix: total change", terms["total_change"], wt @ rt - ws @ rs)
        _, at_source, change = mix.sums(standardised(SOURCE))
        yield Trial("case mix: standardised value", at_source, ws @ rt)
        yield Trial("case mix: standardised change", change, ws @ (rt - rs))

    def _cohort(self, side: int, rng: np.random.Generator) -> tuple[Strata, float]:
        patient = self.sampling.patient_codes(rng)
        group = rng.choice(len(self.shares[side]), patient[-1] + 1, p=self.shares[side])[patient]
        noise, mean = self.sampling.normal(patient, rng), np.array(self.means[side])[group]
        value = mean * np.exp(noise - 0.5) if self.skewed else (noise < ndtri(mean)).astype(float)
        weight = np.exp(0.7 * bool(self.sampling.weights) * rng.standard_normal(patient[-1] + 1))[patient]
        average = Average(value, np.ones(len(value)))
        return Strata.of(average, Design(patient, weight), group, len(self.shares[side])), value.max()


@dataclass(frozen=True)
class Sites:
    """Sites that differ in size and prevalence, and by `shortcut` standard deviations in the score."""

    sites: int
    sampling: Sampling
    auroc: float = 0.8
    shortcut: float = 0.0
    prevalences: tuple[float, float] = (0.1, 0.5)
    largest: float = 4.0

    def __call__(self, rng: np.random.Generator) -> Iterator[Trial]:
        share, prevalence, offset, pooled_truth = _population(self)
        patient = self.sampling.patient_codes(rng)
        site = rng.choice(self.sites, patient[-1] + 1, p=share)[patient]
        outcome = (self.sampling.normal(patient, rng) < ndtri(prevalence[site])).astype(float)
        score = offset[site] + _separation(self.auroc) * outcome + self.sampling.normal(patient, rng)
        sample = Sample(outcome, score, Design(patient, np.ones(len(patient))))
        strata = [np.flatnonzero(site == each) for each in range(self.sites)]
        within, gap = within_and_gap(auroc(Ranking.of(sample), Support.of(sample)), auroc_within, sample, strata)
        yield Trial("AUROC within sites", within, self.auroc, "higher")
        yield Trial("AUROC pooled minus within sites", gap, pooled_truth - self.auroc, "higher")


def _separation(auroc: float | Floats) -> Floats:
    return ndtri(auroc) * np.sqrt(2)


@cache
def _population(sites: Sites) -> tuple[Floats, Floats, Floats, float]:
    share = np.geomspace(1, sites.largest, sites.sites)
    share, prevalence = share / share.sum(), np.linspace(*sites.prevalences, sites.sites)
    offset = np.linspace(0, sites.shortcut, sites.sites)
    ill, well = share * prevalence, share * (1 - prevalence)
    ordered = ndtr((_separation(sites.auroc) + offset[:, None] - offset) / np.sqrt(2))
    return share, prevalence, offset, float(ill @ ordered @ well / (ill.sum() * well.sum()))


@dataclass(frozen=True)
class NewSite:
    """Sites whose true metrics are normal on the scale of pooling, and whose sizes are lognormal."""

    sites: int
    events: int
    tau: float

    def __call__(self, rng: np.random.Generator) -> Iterator[Trial]:
        new, *effects = self.tau * rng.standard_normal(self.sites + 1)
        sites = [self._site(effect, rng) for effect in effects]
        for metric, truth in _truths(0.0).items():
            facts = METRICS[metric]
            entries = [on_scale(site[metric], facts) for site in sites if isinstance(site[metric], Measure)]
            printed, guarded = published_and_guarded([each for each in entries if isinstance(each, Measure)], facts)
            mean, prediction = (
                replace(printed[term], exact=guarded[term].interval) if term in guarded else printed[term]
                for term in ("random_effects", "prediction_interval")
            )
            yield Trial(f"{facts.label} at the average site", mean, truth)
            yield Trial(f"{facts.label} at a new site", prediction, _truths(new)[metric])
            claimed = guarded.get("prediction_interval", prediction)
            yield Trial(f"{facts.label} at a new site, under a claim", claimed, _truths(new)[metric])

    def _site(self, effect: float, rng: np.random.Generator) -> dict[str, Measured]:
        truth, events = _truths(effect), max(round(self.events * np.exp(0.5 * rng.standard_normal())), 5)
        outcome, design = np.repeat([1.0, 0.0], [events, 3 * events]), Design.independent(4 * events)
        ranked = Sample(outcome, _separation(truth["auroc"]) * outcome + rng.standard_normal(len(design)), design)
        risk = expit(rng.normal(-1.3, 1.2, len(design)))
        drawn = Sample(1.0 * (rng.random(len(design)) < risk), risk, design)
        wrong = {
            "observed_expected": risk / truth["observed_expected"],
            "calibration_slope": expit(logit(risk) / truth["calibration_slope"]),
        }
        ratio, slope = (Calibration(replace(drawn, prediction=each), Support.of(drawn)) for each in wrong.values())
        return {
            "auroc": auroc(Ranking.of(ranked), Support.of(ranked)),
            "sensitivity": proportion(rng.random(events) < truth["sensitivity"], Design.independent(events)),
            "observed_expected": ratio.observed_expected,
            "calibration_slope": slope.calibration_slope,
        }


def _truths(effect: float) -> dict[str, float]:
    share = float(expit(logit(0.8) + effect))
    return {
        "auroc": share,
        "sensitivity": share,
        "observed_expected": np.exp(effect / 2),
        "calibration_slope": 1 + effect / 3,
    }


_SUBTLE = ((0.9, 0.1), (0.5, 0.5)), ((0.1, 0.4), (0.1, 0.4))
_RARE = ((0.6, 0.3, 0.1), (0.3, 0.4, 0.3)), ((0.01, 0.02, 0.05), (0.02, 0.05, 0.1))
_MANY = ((1 / 8,) * 8, (0.3, 0.2, *(0.5 / 6,) * 6)), ((0.1, 0.3) * 4, (0.2, 0.3) * 4)
_CLUSTERED = Sampling(100, rows_each=4, icc=0.8)

_STUDIES = {
    "case mix, 100 patients": Shift(*_SUBTLE, Sampling(100)),
    "case mix, 1,000 patients": Shift(*_SUBTLE, Sampling(1000)),
    "case mix, rare errors": Shift(*_RARE, Sampling(200)),
    "case mix, 8 groups": Shift(*_MANY, Sampling(150)),
    "case mix, 100 clusters, ICC 0.8": Shift(*_SUBTLE, _CLUSTERED),
    "case mix, 500 clusters, ICC 0.3": Shift(*_MANY, Sampling(500, rows_each=3, icc=0.3)),
    "case mix, weighted": Shift(*_SUBTLE, Sampling(400, weights="survey")),
    "case mix, skewed loss": Shift(*_SUBTLE, Sampling(300), skewed=True),
    "3 equal sites, no shortcut": Sites(3, Sampling(300), prevalences=(0.3, 0.3), largest=1),
    "5 sites, no shortcut": Sites(5, Sampling(500)),
    "3 small sites, no shortcut": Sites(3, Sampling(80)),
    "5 sites, shortcut": Sites(5, Sampling(500), auroc=0.7, shortcut=2),
    "3 sites, AUROC 0.98": Sites(3, Sampling(600), auroc=0.98, shortcut=0.5),
    "50 sites, shortcut": Sites(50, Sampling(1000), shortcut=1),
    "4 sites, 100 clusters, ICC 0.8": Sites(4, _CLUSTERED, shortcut=1),
    "pooling 3 sites of 100 events, τ 0.3": NewSite(3, 100, 0.3),
    "pooling 5 sites of 100 events, τ 0.5": NewSite(5, 100, 0.5),
    "pooling 6 sites of 40 events, τ 0.2": NewSite(6, 40, 0.2),
    "pooling 10 sites of 100 events, τ 0.4": NewSite(10, 100, 0.4),
    "pooling 20 sites of 15 events, τ 0.4": NewSite(20, 15, 0.4),
    "pooling 20 sites of 200 events, τ 0.3": NewSite(20, 200, 0.3),
    "pooling 30 sites of 60 events, τ 0.1": NewSite(30, 60, 0.1),
}

SCENARIOS = [Scenario(name, study) for name, study in _STUDIES.items()]
