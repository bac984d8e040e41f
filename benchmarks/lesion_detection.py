"""A detection study of LUNA16's size, with 1,000 resamples: `python -m benchmarks.lesion_detection`.

Both sides start from coordinates in memory and end with the limits at seven rates. The baseline matches by distance
case by case, and sorts each resample's marks anew. They get the same resamples, and must give the same values.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import reportgen
from reportgen.metrics.detection import CPM_RATES
from reportgen.stats.bootstrap import resample_counts
from reportgen.stats.detection.findings import Findings
from reportgen.stats.detection.froc import Froc
from reportgen.stats.detection.matching import Boxes, assigned, within_reach
from reportgen.stats.detection.resampling import resampled_sensitivities
from reportgen.stats.sample import Design, Floats, Ints

from .timing import report, side_by_side

RESAMPLES = 1000
CASES, LESIONS, IGNORED, MARKS = 888, 1186, 35_192, 22_743
RADIUS = 5.0


@dataclass(frozen=True)
class Scans:
    """Simulated. Most lesions have a mark, and so do a tenth of the ignored findings."""

    cases: int
    lesions: Boxes
    ignored: Boxes
    marks: Boxes
    score: Floats

    @classmethod
    def of(cls, cases: int, marks: int) -> "Scans":
        rng = np.random.default_rng(0)

        def anywhere(count: int) -> tuple[Ints, Floats]:
            return rng.integers(cases, size=count), rng.uniform(-150, 150, (count, 3))

        lesions, ignored = (anywhere(count * cases // CASES) for count in (LESIONS, IGNORED))
        shares = zip((lesions, ignored), (0.95, 0.1), strict=True)
        near = [(case[: int(share * len(case))], at[: int(share * len(case))] + 1) for (case, at), share in shares]
        case, at = map(np.concatenate, zip(*near, anywhere(marks - sum(len(each[0]) for each in near)), strict=True))
        score = rng.standard_normal(marks) + 3 * (np.arange(marks) < len(near[0][0]))
        return cls(cases, *(Boxes(own, place, place) for own, place in (lesions, ignored, (case, at))), score)

    def counts(self):
        return resample_counts(self.cases, RESAMPLES, np.random.default_rng(1))


def ours(scans: Scans) -> Floats:
    hits, idle = (within_reach(scans.marks, on, np.full(len(on.case), RADIUS)) for on in (scans.lesions, scans.ignored))
    found, by = assigned(hits, scans.score, shared=True)
    lesion_score, false = np.full(len(scans.lesions.case), -np.inf), np.ones(len(scans.score), bool)
    lesion_score[found], false[hits.mark], false[idle.mark] = scans.score[by], False, False
    marks = scans.marks.case[false], scans.score[false]
    froc = Froc(Findings.of(scans.cases, (scans.lesions.case, lesion_score), marks), Design.independent(scans.cases))
    return np.quantile(resampled_sensitivities(froc, CPM_RATES, scans.counts()), [0.025, 0.975], axis=0)


def plain(scans: Scans) -> Floats:
    by_case = []
    for case in range(scans.cases):
        at, score = scans.marks.low[scans.marks.case == case], scans.score[scans.marks.case == case]
        hit, idle = (
            np.linalg.norm(at[:, None] - on.low[on.case == case], axis=2) < RADIUS
            for on in (scans.lesions, scans.ignored)
        )
        lesions = np.where(hit, score[:, None], -np.inf).max(axis=0, initial=-np.inf)
        by_case.append((lesions, score[~hit.any(axis=1) & ~idle.any(axis=1)]))
    values = []
    for counts in np.concatenate(list(scans.counts())):
        drawn = (by_case[case] for case in np.repeat(np.arange(scans.cases), counts))
        lesions, false = map(np.concatenate, zip(*drawn, strict=True))
        scores = np.concatenate([lesions[np.isfinite(lesions)], false])
        is_false = np.argsort(-scores) >= len(scores) - len(false)
        x, y = np.append(0, np.cumsum(is_false)), np.append(0, np.cumsum(~is_false))
        values.append(np.interp(np.multiply(CPM_RATES, scans.cases), x, y) / len(lesions))
    return np.quantile(values, [0.025, 0.975], axis=0)


def study(scans: Scans, interval: str = "default") -> tuple[dict, dict[str, pd.DataFrame]]:
    """The spec, and its tables by file name."""

    def frame(boxes: Boxes, **further: object) -> pd.DataFrame:
        return pd.DataFrame({"scan": boxes.case, **dict(zip("xyz", boxes.low.T, strict=True)), **further})

    tables = {
        "scans.csv": pd.DataFrame({"scan": range(scans.cases)}),
        "lesions.csv": frame(scans.lesions),
        "ignored.csv": frame(scans.ignored),
        "marks.csv": frame(scans.marks, score=scans.score),
    }
    match = {"rule": "distance", "centre": list("xyz"), "within": RADIUS}
    further = {name: {"file": f"{name}.csv"} for name in ("lesions", "ignored", "marks")}
    spec = {
        "title": "Simulated",
        "detection": {"case": "scan", "score": "score", "match": match, "interval": interval},
        "cohorts": [{"name": "scans", "role": "target", "file": "scans.csv", **further}],
        "statistics": {"resamples": RESAMPLES},
    }
    return spec, tables


def whole_study(scans: Scans, interval: str) -> None:
    """From DataFrames to results: every check, metric and curve."""
    reportgen.run(*study(scans, interval))


def main() -> None:
    luna = Scans.of(CASES, MARKS)
    timings = side_by_side({"reportgen": lambda: ours(luna), "plain": lambda: plain(luna)}, repeats=2)
    np.testing.assert_allclose(timings["reportgen"].answer, timings["plain"].answer)
    report(f"Matching and {RESAMPLES:,} resamples, {MARKS:,} marks", timings)
    sizes = {"LUNA16's size": luna, "ten times the marks": Scans.of(CASES, 10 * MARKS)}
    sizes["ten times the marks and cases"] = Scans.of(10 * CASES, 10 * MARKS)
    report("The same, larger", side_by_side({name: lambda each=each: ours(each) for name, each in sizes.items()}))
    for interval in ("default", "bootstrap"):
        runs = {name: lambda each=each, way=interval: whole_study(each, way) for name, each in sizes.items()}
        report(f"A whole study, `interval: {interval}`", side_by_side(runs, repeats=2))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
