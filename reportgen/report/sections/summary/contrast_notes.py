"""Findings that set one cohort, group, site or period against another."""

from dataclasses import dataclass

from reportgen import catalogue
from reportgen.report.claim_words import level_label
from reportgen.report.numbers import Numbers, capitalised, excludes_zero, keys_of
from reportgen.report.place_words import cohort_phrase, group_phrase, site_name, whose
from reportgen.results import MISSING_LEVEL, MIXED_LEVEL, Estimate, Finding, Results
from reportgen.results.appraisal import LEAST_CHANGE
from reportgen.results.terms import REST

from .note import Concern, Note

_PAIRS = (("sensitivity", "specificity"), ("positive_percent_agreement", "negative_percent_agreement"))
_OPPOSITE = dict(_PAIRS) | {second: first for first, second in _PAIRS}


def contrast_note(results: Results, finding: Finding) -> Note | None:
    contrast = _Contrast(results, finding, Numbers(results.spec))
    match finding.kind:
        case "worse_than_source":
            return contrast.from_development()
        case "weak_group" | "weak_reference":
            return contrast.between_groups()
        case "sites_differ":
            return contrast.between_sites()
        case "changed_over_time":
            return contrast.over_time()
    return None


@dataclass(frozen=True)
class _Contrast:
    results: Results
    finding: Finding
    numbers: Numbers

    def from_development(self) -> Note:
        spec, finding, numbers = self.results.spec, self.finding, self.numbers
        change, before, after = self._row(), self._own(cohort=finding.versus), self._own()
        sentence = (
            f"{self._subject(cohort=False)} went from {numbers.bare(before)} in the development cohort to"
            f" {numbers.bare(after)} in {cohort_phrase(spec, finding.cohort)}, a change of {numbers.inline(change)}"
        )
        shows = keys_of(before, after)
        if _any_hidden(change, before, after):
            sentence = f"{self._subject()} was worse than in the development cohort; its figures are hidden"
        if other := self._traded():
            ends = self._own(cohort=finding.versus, metric=other), self._own(metric=other)
            sentence += f", while {numbers.label(other)} rose from {' to '.join(map(numbers.bare, ends))}"
            headline = f"{self._balancing} struck another balance than in development"
            return Note(Concern.ERRORS, headline, sentence, shows | keys_of(*ends), _size(change))
        if spec.metric(finding.metric).topic == "discrimination":
            headline = "Discrimination was worse than in development"
            return Note(Concern.DISCRIMINATION, headline, sentence, shows, _size(change))
        return Note(Concern.ERRORS, "Errors were greater than in development", sentence, shows, _size(change))

    def between_groups(self) -> Note:
        spec, finding, numbers = self.results.spec, self.finding, self.numbers
        is_reference = finding.kind == "weak_reference"
        level, against = (finding.versus, finding.level) if is_reference else (finding.level, finding.versus)
        own, theirs = self._own(level=level), self._own(level=against)
        group = group_phrase(spec, finding.variable, level)
        sentence = f"{capitalised(group)}, {self._subject(capital=False)} was {numbers.inline(own)}"
        if against == REST or theirs is None:
            theirs = self._own(variable="", level="")
            sentence += f", against {numbers.bare(theirs)} in the whole cohort"
        else:
            sentence += f", against {numbers.bare(theirs)} for “{level_label(against)}”"
        if _any_hidden(own, theirs):
            sentence = f"{capitalised(group)}, {self._subject(capital=False)} was worse; its figures are hidden"
        shows, size = keys_of(own, theirs), _size(self._row())
        if other := self._traded(-1 if is_reference else 1):
            ends = (
                self._own(level=level, metric=other),
                self._row(**theirs.key_fields | {"metric": other}) if theirs else None,
            )
            sentence += f", but {numbers.label(other)} was higher, {' against '.join(map(numbers.bare, ends))}"
            headline = f"{self._balancing} struck another balance in some groups"
            return Note(Concern.TRADE_OFF, headline, sentence, shows | keys_of(*ends), size)
        if spec.metric(finding.metric).topic == "calibration":
            return Note(Concern.UNEVEN_CALIBRATION, "Calibration differed between groups", sentence, shows)
        return Note(Concern.GROUPS, "Performance was worse in some groups", sentence, shows, size)

    def between_sites(self) -> Note:
        numbers, headline = self.numbers, "Performance differed between sites"
        ends = _extremes(self._levels(catalogue.PERFORMANCE))
        if ends is None:
            return Note(Concern.SITES, headline, f"{self._subject()} differed by more than chance")
        low, high = ends
        sentence = (
            f"{self._subject()} ran from {numbers.counted(low)} at {site_name(low.level)} to {numbers.counted(high)} at"
            f" {site_name(high.level)}"
        )
        shows = keys_of(low, high)
        if other := _OPPOSITE.get(self.finding.metric):
            first, second = (self._own(level=row.level, metric=other) for row in ends)
            if first and second and first.lower is not None and (second.upper or 1) < first.lower:
                headline, shows = "No single threshold suited all sites", shows | keys_of(first, second)
                sentence += f", and {numbers.label(other)} from {numbers.bare(first)} to {numbers.bare(second)}"
        if self.results.spec.metric(self.finding.metric).topic == "calibration":
            return Note(Concern.UNEVEN_CALIBRATION, "Calibration differed between sites", sentence, shows)
        return Note(Concern.SITES, headline, sentence, shows, _span(low, high))

    def over_time(self) -> Note:
        numbers, headline = self.numbers, "Performance changed over time"
        periods = self._levels(catalogue.PERIODS)
        ends = _extremes(periods) or _extremes(periods, trusted=False)
        if ends is None:
            return Note(Concern.TIME, headline, f"{self._subject()} changed by more than chance")
        first, last = sorted(ends, key=periods.index)
        sentence = (
            f"{self._subject()} went from {numbers.inline(first)} in {first.level} to {numbers.inline(last)} in"
            f" {last.level}"
        )
        return Note(Concern.TIME, headline, sentence, keys_of(first, last), _span(first, last))

    @property
    def _balancing(self) -> str:
        is_label = any(each.name == self.finding.model and each.kind == "label" for each in self.results.spec.models)
        return "The model" if is_label else "The threshold"

    def _row(self, **changes: str) -> Estimate | None:
        return self.results.index.one(**self.finding.key_fields | changes)

    def _own(self, **changes: str) -> Estimate | None:
        """One side of the contrast."""
        return self._row(**{"analysis": catalogue.PERFORMANCE, "term": "", "versus": ""} | changes)

    def _levels(self, analysis: str) -> list[Estimate]:
        place = {name: value for name, value in self.finding.key_fields.items() if name != "level"}
        rows = self.results.index.select(**place | {"analysis": analysis, "term": ""})
        return [row for row in rows if row.level not in (MISSING_LEVEL, MIXED_LEVEL)]

    def _subject(self, capital: bool = True, cohort: bool = True) -> str:
        label = self.numbers.label(self.finding.metric)
        return (capitalised(label) if capital else label) + whose(self.results.spec, self.finding, cohort=cohort)

    def _traded(self, sign: int = 1) -> str:
        """The opposite metric, if it rose as this one fell and discrimination held: another point of one ROC curve."""
        other = _OPPOSITE.get(self.finding.metric, "")
        gain, ranking = self._row(metric=other), self._row(metric="auroc")
        if not other or gain is None or sign * (gain.estimate or 0) <= 0:
            return ""
        if ranking is None or ranking.estimate is None or ranking.lower is None or ranking.upper is None:
            return other if excludes_zero(gain) else ""
        is_unclear = max(sign * ranking.lower, sign * ranking.upper) >= 0
        return other if is_unclear and (excludes_zero(gain) or sign * ranking.estimate > -LEAST_CHANGE) else ""


def _extremes(rows: list[Estimate], trusted: bool = True) -> tuple[Estimate, Estimate] | None:
    """A tiny group is often the most extreme by chance, so groups are ranked by what their intervals make sure of."""
    sure = [row for row in rows if row.lower is not None and row.upper is not None and not (trusted and row.sparse)]
    if len(sure) < 2:
        return None
    low = min(sure, key=lambda row: row.upper or 0)
    high = max((row for row in sure if row is not low), key=lambda row: row.lower or 0)
    return (low, high) if (low.estimate or 0) <= (high.estimate or 0) else (high, low)


def _any_hidden(*rows: Estimate | None) -> bool:
    return any(row and row.suppressed for row in rows)


def _size(change: Estimate | None) -> float:
    return abs(change.estimate or 0) if change else 0.0


def _span(first: Estimate, second: Estimate) -> float:
    return abs((first.estimate or 0) - (second.estimate or 0))
