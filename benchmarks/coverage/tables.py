"""The study's counts as the tables of docs/coverage.md."""

import pandas as pd

from .harness import ALL_CLAIMS, FAMILY

LEAST_COVERAGE = 0.93
MOST_FALSE_CLAIMS = 0.035


def rates(cells: pd.DataFrame) -> pd.DataFrame:
    """Coverage is judged where at least half of the replicates could carry a claim."""
    judged = cells.usable >= cells.replicates / 2
    return cells.assign(
        coverage=(cells.covered / cells.usable).where(judged),
        usual_coverage=(cells.usual_covered / cells.usual).where(judged),
        false=cells.false_claims / cells.replicates,
        family=(1 - (1 - cells.strict_false_claims / cells.replicates) ** FAMILY).where(judged),
    )


def falls_short(cells: pd.DataFrame) -> pd.Series:
    cells = rates(cells)
    return (cells.coverage < LEAST_COVERAGE) | (cells.false > MOST_FALSE_CLAIMS)


def summary(cells: pd.DataFrame) -> str:
    cells = rates(cells)
    families, single = cells[cells.estimand == ALL_CLAIMS], cells[cells.estimand != ALL_CLAIMS]
    short = single[falls_short(single)]
    parts = [
        f"Over {len(families)} scenarios of at least {families.replicates.min():,} replicates, "
        f"{single.coverage.count():,} pairs of estimand and scenario can carry a claim. "
        f"Their mean coverage is {single.coverage.mean():.1%} and the lowest {single.coverage.min():.1%}; "
        f"the number below {LEAST_COVERAGE:.0%} is {(single.coverage < LEAST_COVERAGE).sum()}, against "
        f"{(single.usual_coverage < LEAST_COVERAGE).sum()} for the usual methods. "
        f"A false claim is met in more than {MOST_FALSE_CLAIMS:.1%} of replicates in "
        f"{(single.false > MOST_FALSE_CLAIMS).sum()} pairs. With all of a scenario's estimands as one Bonferroni "
        f"family, some false claim is met in {families.false.mean():.1%} of replicates on average and "
        f"{families.false.max():.1%} at worst."
    ]
    for source, rows in single.groupby("source", sort=False):
        parts += [f"### {str(source).replace('_', ' ').capitalize()}", _by_estimand(rows)]
    if len(short):
        lines = [(r.estimand, r.scenario, _percent(r.coverage), _percent(r.false)) for r in short.itertuples()]
        parts += [
            "### Short of a target",
            _table(("Estimand", "Scenario", "Coverage", "False claims"), lines),
        ]
    return "\n\n".join(parts)


def _by_estimand(cells: pd.DataFrame) -> str:
    header = (
        "Estimand",
        "Scenarios",
        "Lowest",
        "Mean",
        "Usual: lowest",
        "Usual: mean",
        "False claims: worst",
    )
    lines = [
        (
            str(estimand),
            f"{rows.coverage.count()} of {len(rows)}",
            *map(_percent, (rows.coverage.min(), rows.coverage.mean())),
            *map(_percent, (rows.usual_coverage.min(), rows.usual_coverage.mean())),
            *map(_percent, (rows.false.max(), rows.family.mean())),
        )
        for estimand, rows in cells.groupby("estimand", sort=False)
    ]
    return _table((*header, "Family of five: mean"), lines)


def _percent(share: float) -> str:
    return "–" if pd.isna(share) else f"{100 * share:.1f}"


def _table(header: tuple[str, ...], lines: list[tuple[str, ...]]) -> str:
    return "\n".join(f"| {' | '.join(line)} |" for line in (header, ("---",) * len(header), *lines))
