"""A quick, seeded slice of the coverage study. Its limits allow for the noise of few replicates."""

import dataclasses
from functools import partial

import pandas as pd
import pytest

from benchmarks.coverage import scenarios_binary_outcomes as binary
from benchmarks.coverage import scenarios_differences as differences
from benchmarks.coverage.harness import ALL_CLAIMS, Scenario, Trial, scenarios, simulate
from benchmarks.coverage.population import Population, Sampling
from benchmarks.coverage.tables import rates, summary
from reportgen.stats.intervals import wald
from reportgen.stats.measure import Measure


def judged(scenario, replicates):
    return rates(pd.DataFrame(map(dataclasses.asdict, simulate(scenario, replicates)))).set_index("estimand")


@pytest.mark.parametrize(
    "scenario",
    [
        binary.independent(15, Population(0.05, 0.9, spread=1.5)),
        binary.independent(70, Population(0.3, 0.7, 0.6)),
        binary.independent(40, Population(0.1, 0.85), "verification"),
        binary.clustered(20, 5, 0.8, Population(0.5, 0.9, 0.9)),
        Scenario("paired", partial(differences.paired, (Population(0.3, 0.8),) * 2, Sampling(80))),
    ],
    ids=lambda scenario: scenario.name,
)
def test_default_intervals_cover(scenario):
    cells = judged(scenario, 300)
    assert cells.coverage.min() >= 0.9
    assert 0.94 <= cells.coverage.mean() <= 0.985
    assert cells.false[ALL_CLAIMS] <= 0.045


def test_the_harness_exposes_an_interval_that_is_too_short():
    def replicate(rng):
        value = rng.normal()
        yield Trial("short", Measure(value, "half", 1, se=1.0, interval=wald(value, 0.5)), 0.0, "higher")

    cell = judged(Scenario("too short", replicate), 2000).loc["short"]
    # 2Φ(0.98) − 1, and half of the rest.
    assert (cell.coverage, cell.false, cell.usual_coverage) == pytest.approx((0.673, 0.164, 0.95), abs=0.025)
    assert "Short of a target" in summary(pd.DataFrame(simulate(Scenario("too short", replicate), 200)))


def test_the_published_table_is_that_of_the_published_counts(examples):
    docs = examples.parent / "docs"
    cells = pd.read_csv(docs / "coverage.csv")
    assert set(cells.scenario) == {scenario.name for _, scenario in scenarios()}
    assert summary(cells) in (docs / "coverage.md").read_text("utf-8")
