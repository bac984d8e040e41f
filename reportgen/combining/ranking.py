"""Discrimination over the pairs of cases that share a site. Those from different sites need the rows."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from reportgen import catalogue
from reportgen.catalogue.methods import DELONG, Method
from reportgen.catalogue.reasons import Reason
from reportgen.results import Key
from reportgen.stats.aggregates import totals
from reportgen.stats.measure import Measure, Measured, NotEstimable
from reportgen.stats.ordered_pairs import with_interval
from reportgen.stats.support import Support

from .pool import Pool
from .together import NEEDS_ROWS


def within_sites(pool: Pool, at: Key) -> Iterator[tuple[Key, Measured]]:
    """Only where a site's pairs are its events times its non-events: unweighted, and with no censoring."""
    rows = [site.rows.get(at) for site in pool.sites]
    is_counted = not any(site.summaries[at.outcome].weighted for site in pool.sites) and at.metric == "auroc"
    if not is_counted or not all(row and row.n is not None and row.events is not None for row in rows):
        return
    cases, events = np.array([(row.n, row.events) for row in rows if row and row.n], float).reshape(-1, 2).T
    sites = [each for site in pool.sites if isinstance(each := pool.at_site(site, at), Measure)]
    if not sites or any(site.se is None for site in sites):
        return
    pairs = np.array([(site.events or 0) * (site.n - (site.events or 0)) for site in sites], float)
    weight = pairs / pairs.sum()
    within = totals(sites, min(float(weight @ [site.value for site in sites]), 1.0), DELONG)
    support = Support(within.n, within.events or 0, within.events or 0, within.n - (within.events or 0))
    se = math.sqrt(weight**2 @ [(site.se or 0) ** 2 for site in sites])
    within = replace(with_interval(replace(within, se=se), support, True), n=int(cases.sum()), events=int(events.sum()))
    unavailable = NotEstimable(NEEDS_ROWS, within.n, within.events)
    rates = np.unique(events / cases, return_inverse=True)[1]
    ill, well = np.bincount(rates, events), np.bincount(rates, cases - events)
    by_rate = float(ill @ (np.cumsum(well) - well / 2) / (ill.sum() * well.sum()))
    site_only = Measure(by_rate, Method("site_rates"), within.n, within.events, note=Reason("flattered_ranking"))
    found: dict[str, Measured] = {
        "pooled": unavailable,
        "within_site": within,
        "site_only": site_only,
        "pooled_minus_within_site": unavailable,
    }
    yield from ((replace(at, analysis=catalogue.SITES, term=term), measured) for term, measured in found.items())
