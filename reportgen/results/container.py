"""Everything that a run found. Documents are made from this alone."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

from reportgen.catalogue import declared
from reportgen.spec import Spec

from .appraisal import Conclusion, Coverage, Finding, Verdict
from .combination import Combination, HiddenCount
from .description import CohortSummary, Provenance, Variable
from .phenotypes import PhenotypeStudy
from .plan import PlanRecord
from .rows import KEY_FIELDS, Curve, Estimate, Key
from .sensitivity import Variation

if TYPE_CHECKING:
    import pandas as pd

Row = TypeVar("Row", bound=Key)

_NARROWING = ("analysis", "metric")
"""Rows are split by these first, so that a look-up indexes only the few that it can be about."""


class Index(Generic[Row]):
    """Finds rows by their keys, in time that does not grow with the number of rows."""

    def __init__(self, rows: Iterable[Row]) -> None:
        self._rows = tuple(rows)
        self._by_fields: dict[tuple[str, ...], dict[object, list[Row]]] = {}
        self._parts: dict[str, dict[str, Index[Row]]] = {}

    def select(self, **wanted: str) -> list[Row]:
        """The rows with these key fields, whatever their others, in the order computed."""
        index = self
        for name in _NARROWING:
            if name in wanted and not (index := index._split_by(name).get(wanted.pop(name), _EMPTY))._rows:
                break
        return list(index._with(wanted) if wanted else index._rows)

    def _split_by(self, name: str) -> dict[str, "Index[Row]"]:
        if name not in self._parts:
            parts: dict[str, list[Row]] = defaultdict(list)
            for value, row in zip(map(attrgetter(name), self._rows), self._rows, strict=True):
                parts[value].append(row)
            if name == "analysis":
                # A row is found under its own analysis, and under any that this is a part of.
                for whole in {declared(each).part_of for each in parts} - {""}:
                    parts[whole] = [
                        row for row in self._rows if whole in (row.analysis, declared(row.analysis).part_of)
                    ]
            self._parts[name] = {value: Index(rows) for value, rows in parts.items()}
        return self._parts[name]

    def _with(self, wanted: dict[str, str]) -> Iterable[Row]:
        names, values = tuple(wanted), tuple(wanted.values())
        if names not in self._by_fields:
            found: dict[object, list[Row]] = defaultdict(list)
            for own, row in zip(map(attrgetter(*names), self._rows), self._rows, strict=True):
                found[own].append(row)
            self._by_fields[names] = found
        return self._by_fields[names].get(values if len(values) > 1 else values[0], ())

    def one(self, **wanted: str) -> Row | None:
        """The row with these key fields and the others empty."""
        return next(iter(self.select(**dict.fromkeys(KEY_FIELDS, "") | wanted)), None)


_EMPTY: Index[Any] = Index(())


@dataclass(frozen=True, kw_only=True, repr=False)
class Results:
    format_version: Literal[2] = 2
    spec: Spec
    provenance: Provenance
    cohorts: tuple[CohortSummary, ...] = ()
    variables: tuple[Variable, ...] = ()
    estimates: tuple[Estimate, ...] = ()
    curves: tuple[Curve, ...] = ()
    claims: tuple[Verdict, ...] = ()
    coverage: tuple[Coverage, ...] = ()
    findings: tuple[Finding, ...] = ()
    sensitivity: tuple[Variation, ...] = ()
    phenotypes: PhenotypeStudy | None = None
    hidden_counts: tuple[HiddenCount, ...] = ()
    combination: Combination | None = None
    """Set where the study was made from its sites' results, not from rows."""
    plan: PlanRecord | None = None
    as_planned: "Results | None" = None
    """Where the analysis was amended after the lock: the locked spec, its verdicts and the estimates behind them."""
    assets: dict[str, str] = field(default_factory=dict)
    """The logo, authors' text files and template overrides, so that rendering needs no other file."""

    @cached_property
    def index(self) -> Index[Estimate]:
        return Index(self.estimates)

    @cached_property
    def examples_of_methods(self) -> tuple[Estimate, ...]:
        """One estimate for each kind of outcome, analysis, metric and method that gave any."""
        kinds = {endpoint.name: endpoint.outcome.kind for endpoint in self.spec.endpoints}
        made = (row for row in self.estimates if row.estimate is not None)
        return tuple({(kinds.get(row.outcome), row.analysis, row.metric, row.method): row for row in made}.values())

    @property
    def leading(self) -> "Results":
        """The results whose verdicts are the study's: the locked plan's, wherever the analysis has left it."""
        return self.as_planned or self

    @property
    def conclusion(self) -> Conclusion | None:
        """None if no claim is confirmatory. No amendment after the lock can change it."""
        return Conclusion.of(verdict for verdict in self.leading.claims if not verdict.post_hoc)

    @property
    def family_size(self) -> int:
        """The confirmatory claims, each counted once for every cohort, model and outcome to which it applies."""
        return len({(row.claim, row.cohort, row.model, row.outcome) for row in self.claims if row.confirmatory})

    def is_unrecorded(self, key: Key) -> bool:
        """Whether its variable is unknown for the whole cohort, so that an empty level is no sign of nobody."""
        return any(key.variable in cohort.unrecorded for cohort in self.cohorts if cohort.name == key.cohort)

    def to_frame(self) -> "pd.DataFrame":
        """The rows of `estimates.csv`."""
        import pandas as pd

        columns = [part.name for part in fields(Estimate)]
        frame = pd.DataFrame(map(attrgetter(*columns), self.estimates), columns=columns)
        for name in ("method", "note"):
            frame[name] = [str(value or "") for value in frame[name]]
        counts = dict.fromkeys(("n", "events", "numerator", "patients"), "Int64")
        figures = ("estimate", "lower", "upper", "se", "p_value", "p_adjusted", "missing_information")
        numbers = dict.fromkeys(figures, "float64")
        return frame.astype(counts | numbers)

    def __repr__(self) -> str:
        return f"<Results of {self.spec.title!r}: {len(self.estimates)} estimates, {len(self.claims)} claims>"
