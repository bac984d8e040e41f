"""How numbers are written. Nothing else in a document formats an estimate."""

import math
from dataclasses import dataclass, replace

from reportgen import catalogue
from reportgen.catalogue.methods import DECLARED_PREVALENCE
from reportgen.metrics import Metric
from reportgen.results import Estimate, Key, Verdict
from reportgen.results.combination import NEW_SITE
from reportgen.spec import Spec

from .blocks import Cell
from .charts import Axis, Mark
from .wording import worded

SPARSE = "†"
SPARSE_NOTE = f"{SPARSE} Too few events or cases for the interval to be trusted; no verdict rests on it."
HIDDEN = "hidden"
NOT_APPLICABLE = "–"
_MOST_FURTHER_DIGITS = 5
_IN_THE_OUTCOMES_UNIT = ("bias", "mae", "rmse", "lower_agreement_limit", "upper_agreement_limit")


def count(value: float | None) -> str:
    return HIDDEN if value is None else f"{round(value):,}"


def decimal(value: float, digits: int, signed: bool = False) -> str:
    text = f"{abs(value):,.{digits}f}"
    if not text.strip("0.,"):
        return text
    return ("−" if value < 0 else "+" if signed else "") + text


def percent(value: float) -> str:
    """A declared share, such as a confidence level, with the digits that it needs."""
    return f"{100 * value:.4g}%"


def deciding_interval_name(verdict: Verdict) -> str:
    """A goal for a new site is decided by a prediction interval."""
    return f"{percent(verdict.confidence)} {'PI' if verdict.term == NEW_SITE else 'CI'}"


def p_value(value: float | None) -> str:
    if value is None:
        return NOT_APPLICABLE
    if not 0.001 <= value <= 0.99:
        return "<0.001" if value < 0.001 else ">0.99"
    return f"{value:.3f}" if round(value, 3) < 0.1 else f"{value:.2f}"


def p_statement(value: float, name: str = "p") -> str:
    """ "p = 0.12", or "p < 0.001"."""
    text = p_value(value)
    return f"{name} = {text}" if text[0].isdigit() else f"{name} {text[0]} {text[1:]}"


def p_value_against(value: float, alpha: float) -> str:
    """With the further digits that it takes to show on which side of α it lies."""
    if value < 0.001 or abs(value - alpha) > 0.001:
        return p_value(value)
    digits = next((d for d in range(3, 7) if (round(value, d) - round(alpha, 10)) * (value - alpha) > 0), 3)
    return f"{value:.{digits}f}"


@dataclass(frozen=True)
class Numbers:
    spec: Spec

    @property
    def interval_name(self) -> str:
        return f"{percent(self.spec.statistics.level)} CI"

    def label(self, metric: str) -> str:
        return self.spec.metric(metric).label

    def facts(self, metric: str) -> Metric:
        """With the decimals that the authors chose."""
        facts, digits = self.spec.metric(metric), self.spec.report.decimals.get(metric)
        if digits is None:
            return facts
        return replace(facts, digits=digits, style="decimal" if facts.style == "measurement" else facts.style)

    def unit(self, metric: str) -> str:
        """What follows an error of a measurement, as in " g". Outcomes in different units get none."""
        if metric not in _IN_THE_OUTCOMES_UNIT:
            return ""
        units = {endpoint.outcome.unit for endpoint in self.spec.endpoints}
        if len(units) > 1 or not (unit := units.pop()):
            return ""
        return unit if unit == "%" else f" {unit}"

    def value(self, metric: str, value: float, difference: bool = False, size: float | None = None) -> str:
        """One number with its unit. A difference of percentages is in percentage points."""
        facts = self.facts(metric)
        unit = (" points" if difference else "%") if facts.style == "percent" else self.unit(metric)
        return _bare(facts, value, difference, abs(value) if size is None else size) + unit

    def interval(self, row: Estimate | Verdict, difference: bool | None = None) -> str:
        if row.lower is None and row.upper is None:
            return ""
        signed = _is_difference(row, difference)
        lower = "−∞" if row.lower is None else self._limit(row, row.lower, signed)
        upper = "∞" if row.upper is None else self._limit(row, row.upper, signed)
        return f"{lower} to {upper}"

    def _limit(self, row: Estimate | Verdict, value: float, signed: bool) -> str:
        """One that decided a goal has the further digits that it takes to show on which side of the goal it lies."""
        facts, size = self.facts(row.metric), _size(row)
        claims = self.spec.claims[row.claim : row.claim + 1] if isinstance(row, Verdict) else ()
        goals = [goal for claim in claims for goal in (claim.at_least, claim.at_most) if goal is not None]
        places = _decimals(facts, size, signed) + 2 * (facts.style == "percent")
        telling = (
            more
            for more in range(_MOST_FURTHER_DIGITS + 1)
            if all((round(value, places + more) - goal) * (value - goal) > 0 for goal in goals if goal != value)
        )
        return _bare(facts, value, signed, size, next(telling, 0))

    def text(self, row: Estimate | Verdict | None, difference: bool | None = None) -> str:
        """An estimate with its interval. A row with a `versus` is a difference unless told otherwise."""
        if row is None:
            return NOT_APPLICABLE
        if row.estimate is None:
            return HIDDEN if isinstance(row, Estimate) and row.suppressed else "not estimable"
        value = self.value(row.metric, row.estimate, _is_difference(row, difference), _size(row))
        interval = self.interval(row, difference)
        flag = SPARSE if isinstance(row, Estimate) and row.sparse else ""
        return f"{value} ({interval}){flag}" if interval else value

    def bare(self, row: Estimate | None) -> str:
        """An estimate without its interval."""
        if row is None or row.estimate is None:
            return self.text(row)
        return self.value(row.metric, row.estimate, size=_size(row))

    def inline(self, row: Estimate | Verdict | None, counts: str | None = None, level: bool = True) -> str:
        """For running text, where no header says what the parentheses hold: "84.0% (487/580; 95% CI 80.7 to 86.9)"."""
        if row is None or row.estimate is None:
            return self.text(row)
        interval = self.interval(row)
        if interval and level:
            name = deciding_interval_name(row) if isinstance(row, Verdict) else self.interval_name
            interval = f"{name} {interval}"
        details = "; ".join(filter(None, [self.fraction(row) if counts is None else counts, interval]))
        value = self.value(row.metric, row.estimate, bool(row.versus), _size(row))
        return f"{value} ({details})" if details else value

    def counted(self, row: Estimate) -> str:
        """A proportion with its counts, or else an estimate with its interval."""
        return f"{self.bare(row)} ({self.fraction(row)})" if self.fraction(row) else self.inline(row)

    def fraction(self, row: Estimate | Verdict) -> str:
        return self.basis(row) if isinstance(row, Estimate) and row.numerator is not None else ""

    def basis(self, row: Estimate) -> str:
        """The count that the estimate rests on."""
        if row.n is None or (row.method and DECLARED_PREVALENCE in row.method.before_pooling):
            return ""
        if row.numerator is not None:
            return f"{count(row.numerator)}/{count(row.n)}"
        if row.events is not None and row.events != row.n and self.spec.metric(row.metric).rests_on == "events":
            return f"{count(row.events)} {'event' if row.events == 1 else 'events'} in {count(row.n)}"
        if self.counts_lesions(row):
            return f"{count(row.n)} {'lesion' if row.n == 1 else 'lesions'}"
        return f"n = {count(row.n)}"

    def counts_lesions(self, row: Estimate) -> bool:
        """A mean over readers counts the cases that were read."""
        is_of_readers = row.analysis == catalogue.READERS and row.numerator is None
        return self.spec.metric(row.metric).rests_on == "lesions" and not is_of_readers

    def cell(self, row: Estimate | None, difference: bool | None = None, counts: bool = True) -> Cell:
        if row is None or row.suppressed:
            return Cell(self.text(row), self.basis(row) if row else "")
        detail = worded(row.note) if row.estimate is None else self.basis(row) if counts else ""
        return Cell(self.text(row, difference), detail, keys_of(row))

    def mark(self, row: Estimate | None, difference: bool | None = None) -> Mark:
        if row is None:
            return Mark(None, None, None, NOT_APPLICABLE)
        basis = self.basis(row).replace(" events in ", "/").replace(" event in ", "/").removeprefix("n = ")
        # Under censoring only some groups' shares are plain fractions, and a column should count one thing.
        is_timed = any(endpoint.horizon is not None for endpoint in self.spec.endpoints if endpoint.name == row.outcome)
        if basis and (self.counts_lesions(row) if row.numerator is None else is_timed):
            basis = count(row.n)
        return Mark(row.estimate, row.lower, row.upper, self.text(row, difference), basis, row.sparse, keys_of(row))

    def axis(self, metric: str, domain: tuple[float, float] | None = None) -> Axis:
        facts = self.spec.metric(metric)
        return Axis(capitalised(facts.label), domain, facts.style == "percent", facts.scale == "log")


def excludes_zero(row: Estimate) -> bool:
    return (row.lower is not None and row.lower > 0) or (row.upper is not None and row.upper < 0)


def keys_of(*rows: Key | None) -> frozenset[Key]:
    return frozenset(row.key for row in rows if row)


def capitalised(text: str) -> str:
    """ "eGFR" and "pH" stay as they are."""
    return text if text[1:2].isupper() else text[:1].upper() + text[1:]


def _is_difference(row: Estimate | Verdict, declared: bool | None) -> bool:
    return bool(row.versus) if declared is None else declared


def _size(row: Estimate | Verdict) -> float:
    """An estimate and its limits share their decimals, which the largest of them sets."""
    return max(abs(value or 0) for value in (row.estimate, row.lower, row.upper))


def _decimals(metric: Metric, size: float, difference: bool) -> int:
    if metric.style == "measurement":
        magnitude = math.floor(math.log10(size)) if size else 0
        # A small difference would otherwise have two decimals more than the values that it compares.
        digits = metric.digits - (difference and magnitude < -1)
        return min(max(digits - 1 - magnitude, 0), 8)
    return 0 if metric.style == "count" else metric.digits


def _bare(metric: Metric, value: float, signed: bool, size: float, further: int = 0) -> str:
    places = _decimals(metric, size, signed) + further
    return decimal(100 * value if metric.style == "percent" else value, places, signed)
