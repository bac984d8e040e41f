"""False discovery rates for the tests that explore subgroups."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from reportgen.catalogue import declared
from reportgen.results import Estimate
from reportgen.stats.multiplicity import benjamini_hochberg
from reportgen.tools.immutable import changer

_with_p_adjusted = changer(Estimate, "p_adjusted")


def with_adjusted_p_values(rows: Sequence[Estimate]) -> tuple[Estimate, ...]:
    """Each kind of test is one family across all cohorts, models, outcomes, variables and metrics."""
    families: dict[tuple[str, bool], list[int]] = defaultdict(list)
    for position, row in enumerate(rows):
        if row.p_value is not None and not row.sparse and declared(row.analysis).explores:
            families[row.analysis, bool(row.versus)].append(position)
    adjusted = list(rows)
    for positions in families.values():
        p_values = benjamini_hochberg(np.array([rows[position].p_value for position in positions]))
        for position, p_value in zip(positions, p_values.tolist(), strict=True):
            adjusted[position] = _with_p_adjusted(rows[position], p_value)
    return tuple(adjusted)
