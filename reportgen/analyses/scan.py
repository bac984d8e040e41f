"""A search of two-way intersections for weak ones. What it finds are hypotheses."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, combinations

import numpy as np

from reportgen import catalogue
from reportgen.data.cohort import Grouping, Study
from reportgen.results import MISSING_LEVEL, MIXED_LEVEL
from reportgen.stats.contrasts import difference
from reportgen.stats.measure import Measure, Measured
from reportgen.stats.sample import Ints
from reportgen.tools.parallel import parallel_map

from .recording import Recorded
from .scoring import Scorer, scorers

FEWEST_CASES = 20


def analyse(study: Study) -> Iterator[Recorded]:
    """Each intersection against the whole cohort, which holds it: the covariance allows for that."""
    if not study.spec.scan_intersections:
        return
    plain = {group.variable for group in study.spec.subgroups if not group.intersection}
    for scorer in scorers(study, study.targets):
        metrics = [name for name in scorer.headline if study.spec.metric(name).better in ("higher", "lower")]
        whole = scorer.measure(metrics=metrics)
        groupings = [grouping for grouping in scorer.cohort.subgroups if grouping.name in plain]
        pairs = list(combinations(groupings, 2))
        found = parallel_map(partial(_against_whole, scorer, whole), pairs, "Intersections", len(scorer.cohort))
        yield from chain.from_iterable(found)


def _against_whole(scorer: Scorer, whole: dict[str, Measured], pair: tuple[Grouping, Grouping]) -> list[Recorded]:
    variable, recorded = " × ".join(grouping.name for grouping in pair), []
    for level, rows in _cells(*pair, len(scorer.cohort)):
        if not FEWEST_CASES <= len(rows) < len(scorer.cohort):
            continue
        for metric, measured in scorer.measure(rows, whole).items():
            change = difference(measured, whole[metric])
            if isinstance(change, Measure):
                recorded.append(scorer.record(catalogue.SCAN, measured, variable, level, metric))
                recorded.append(scorer.record(catalogue.SCAN, change, variable, level, metric, versus="whole cohort"))
    return recorded


def _cells(first: Grouping, second: Grouping, cases: int) -> Iterator[tuple[str, Ints]]:
    for one, rows in first.members.items():
        inside = np.zeros(cases, bool)
        inside[rows] = True
        for other, other_rows in second.members.items():
            if not {one, other} & {MISSING_LEVEL, MIXED_LEVEL}:
                yield f"{one} × {other}", other_rows.compress(inside.take(other_rows))
