"""The drift table and chart, for features of a validation study and of a phenotype study alike."""

from collections.abc import Iterable, Mapping, Sequence

from reportgen.report.blocks import Cell, Table, Text
from reportgen.report.charts import Axis, Bar, Bars, HeatMap, Mark
from reportgen.report.numbers import NOT_APPLICABLE, SPARSE, Numbers, capitalised, p_value
from reportgen.report.side_by_side import Row
from reportgen.results import Estimate, terms
from reportgen.spec import Spec

Drift = Mapping[str, Estimate]
"""One feature's rows, by metric."""

PSI_GUIDES = (0.1, 0.25)
CHART_FEATURES = 20
PSI_NOTE = "PSI: population stability index. By convention 0.1 is a notable shift and 0.25 a large one."
DRIFTED = f"a population stability index of {PSI_GUIDES[0]} or more that chance does not explain"
CHANCE_NOTE = f"{SPARSE} Few patients: a PSI of 0.1 can arise by chance, or the p-value is approximate."


def subject(row: Estimate, spec: Spec) -> str:
    """What drifts: the column in `variable`, or else a model's output."""
    if row.variable:
        return spec.label(row.variable)
    name = f"output of {row.model}" if len(spec.models) > 1 else "model output"
    return f"{name} for {terms.read(row.term).value}" if row.term else name


def by_feature(rows: Iterable[Estimate], numbers: Numbers) -> dict[str, dict[str, Estimate]]:
    features: dict[str, dict[str, Estimate]] = {}
    for row in rows:
        features.setdefault(subject(row, numbers.spec), {})[row.metric] = row
    return features


def drift_table(id: str, caption: str, features: Mapping[str, Drift], numbers: Numbers) -> Table:
    """One row a feature, the largest shift first."""
    notes: list[Text] = [
        f"{PSI_NOTE} KS: Kolmogorov–Smirnov distance. P-values are not adjusted for the number of features."
    ]
    if any(row.sparse for drift in features.values() for row in (drift["psi"], _test(drift))):
        notes.append(CHANCE_NOTE)
    header: tuple[str, ...] = ("Feature", "PSI", "Test", "p", f"Change in missing rate ({numbers.interval_name})")
    rows: tuple[Row, ...] = tuple(
        (capitalised(name), *_cells(drift, numbers)) for name, drift in largest_first(features)
    )
    if all(drift["missing_difference"].estimate == 0 for drift in features.values()):
        header, rows = header[:-1], tuple(row[:-1] for row in rows)
        notes.insert(0, "No missing rate changed.")
    return Table(id, caption, header, rows, notes=tuple(notes))


def drift_chart(features: Mapping[str, Drift], numbers: Numbers, most: int = CHART_FEATURES) -> Bars:
    """The PSI of the features that moved most."""
    marks = {name: drift["psi"] for name, drift in largest_first(features)[:most]}
    bars = tuple(
        Bar(capitalised(name), Mark(row.estimate, None, None, psi_text(row, numbers), hollow=row.sparse))
        for name, row in marks.items()
    )
    return Bars(Axis("Population stability index"), bars, PSI_GUIDES)


def drift_map(psi: Mapping[str, Sequence[Estimate | None]], columns: Sequence[str], numbers: Numbers) -> HeatMap:
    """Each feature's PSI in each of several periods or cohorts."""
    values = tuple(tuple(row.estimate if row else None for row in rows) for rows in psi.values())
    texts = tuple(
        tuple(psi_text(row, numbers) if row and row.estimate is not None else NOT_APPLICABLE for row in rows)
        for rows in psi.values()
    )
    return HeatMap(tuple(map(capitalised, psi)), tuple(columns), values, texts)


def psi_text(row: Estimate, numbers: Numbers) -> str:
    return numbers.text(row, difference=False) + (SPARSE if row.sparse and row.estimate is not None else "")


def drifted(features: Mapping[str, Drift], level: float) -> list[str]:
    """The one rule: a notable index, and a test that rejects at Bonferroni's level for so many features."""
    p_values = {name: p for name, drift in features.items() if (p := _test(drift).p_value) is not None}
    return [
        name
        for name, drift in largest_first(features)
        if (drift["psi"].estimate or 0) >= PSI_GUIDES[0] and p_values.get(name, 1) * max(len(p_values), 1) < 1 - level
    ]


def largest_first(features: Mapping[str, Drift]) -> list[tuple[str, Drift]]:
    return sorted(features.items(), key=lambda item: -(item[1]["psi"].estimate or 0))


def _test(drift: Drift) -> Estimate:
    return drift.get("ks") or drift["chi_square"]


def _cells(drift: Drift, numbers: Numbers) -> tuple[Text | Cell, ...]:
    psi, test, unseen = drift["psi"], _test(drift), drift.get("unseen")
    statistic = numbers.cell(test, difference=False, counts=False)
    if test.estimate is not None:
        new = f"unseen categories: {numbers.basis(unseen)}" if unseen and unseen.estimate else ""
        statistic = Cell(f"{'KS' if test.metric == 'ks' else 'χ²'} {statistic.text}", new)
    return (
        Cell(psi_text(psi, numbers), numbers.cell(psi).detail),
        statistic,
        p_value(test.p_value) + (SPARSE if test.sparse else ""),
        numbers.cell(drift["missing_difference"], difference=True, counts=False),
    )
