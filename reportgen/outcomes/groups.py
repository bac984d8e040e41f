"""Cases in groups of about equal size, by a value."""

import numpy as np

from reportgen.stats.sample import Design, Floats, Mask
from reportgen.stats.thinning import Crowd


def equal_groups(values: Floats, design: Design, most: int, usual_size: int) -> list[Mask]:
    """From low to high. Equal values stay together, and no group has fewer than five patients."""
    if design.patients < usual_size:
        return []
    crowd = Crowd.of(values, design)
    groups = min(most, design.patients // usual_size)
    spaced, start, least = [], 0, len(values) / groups / 2
    for cut in crowd.quantiles(groups):
        # Ties can push two quantiles together; a group of under half its size joins the next.
        if (place := int(np.searchsorted(crowd.values, cut))) - start >= least:
            spaced.append(cut)
            start = place
    cuts = crowd.keep(np.array(spaced))
    group = np.searchsorted(cuts, values, side="right")
    return [group == each for each in range(len(cuts) + 1)]
