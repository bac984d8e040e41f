"""Rows on how the classes relate to outcomes, and on whether two cohorts agree about that."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.results.phenotypes import DERIVATION, WORST_CASES
from reportgen.spec.generalizability import OutcomeConcordance
from reportgen.stats.influence import transformed
from reportgen.stats.latent.concordance import concordance, wald_difference
from reportgen.stats.latent.effects import Classified, contingency_test, log_hazard_ratios, log_odds_ratio
from reportgen.stats.latent.hazards import proportional_hazards
from reportgen.stats.maps import Exp
from reportgen.stats.measure import Measure, Measured, NotEstimable
from reportgen.stats.multiplicity import benjamini_hochberg
from reportgen.stats.proportions import proportion

from .coding import Scored
from .describing import EMPTY
from .patients import Events
from .sheet import Sheet


@dataclass(frozen=True)
class Relating:
    """One numbering and one reference class, for every cohort that a model scores."""

    sheet: Sheet
    numbers: Sequence[int]
    reference: int

    def effects(self, scored: Scored, outcome: str, term: str = "") -> dict[int, Measured]:
        """Adds each class's events and ratio, and returns the log ratios."""
        events = scored.patients.outcomes[outcome]
        known = ~np.isnan(events.status)
        events, design = events.take(known), scored.patients.design.take(known)
        groups = Classified(np.array(self.numbers)[scored.labels[known]], events.status == 1, design, self.reference)
        others = [number for number in self.numbers if number != self.reference]
        for number in self.numbers:
            members = groups.labels == number
            rate = proportion(groups.event[members], design.take(members)) if members.any() else NotEstimable(EMPTY, 0)
            if isinstance(rate, Measure) and number in others and events.time is None:
                test, p_value = contingency_test(groups, number)
                rate = replace(rate, p_value=p_value, note=test)
            self.sheet.add("class_event_rate", rate, outcome, number, term)
        if events.time is None:
            metric, logs = "odds_ratio", {number: log_odds_ratio(groups, number) for number in others}
        else:
            metric, logs = "hazard_ratio", log_hazard_ratios(groups, events.time, others)
            self.sheet.add("proportional_hazards", proportional_hazards(groups, events.time, logs), outcome, term=term)
        self._add_family(metric, {number: _ratio(log) for number, log in logs.items()}, outcome, term)
        return logs

    def compare(self, derivation: Scored, validation: Scored, outcome: str, rule: OutcomeConcordance | None) -> None:
        before = self.effects(derivation, outcome, DERIVATION)
        if rule is None or outcome not in validation.patients.outcomes:
            return
        after = self.effects(validation, outcome)
        differences = {number: wald_difference(before[number], after[number]) for number in before}
        self._add_family("log_effect_difference", differences, outcome)
        pairs = [(before[number], after[number]) for number in before]
        values = [(a.value, b.value) for a, b in pairs if isinstance(a, Measure) and isinstance(b, Measure)]
        for metric, measured in concordance(values, rule.effect_floor, len(validation.patients)).items():
            self.sheet.add(metric, measured, outcome)

    def add_worst_cases(self, derivation: Scored, validation: Scored, outcome: str) -> None:
        """Each ratio and difference at its lowest and highest, over all that the unknown outcomes could be."""
        sides = [(scored, scored.patients.outcomes[outcome]) for scored in (derivation, validation)]
        if not any(np.isnan(events.status).any() for _, events in sides):
            return
        metric = "odds_ratio" if sides[0][1].time is None else "hazard_ratio"
        for number in (number for number in self.numbers if number != self.reference):
            before, after = ([self._extreme(*side, number, high) for high in (False, True)] for side in sides)
            for term, log, earlier, later in zip(WORST_CASES, after, before, after[::-1], strict=True):
                self.sheet.add(metric, _ratio(log), outcome, number, term)
                self.sheet.add("log_effect_difference", wald_difference(earlier, later), outcome, number, term)

    def _extreme(self, scored: Scored, events: Events, number: int, high: bool) -> Measured:
        """Unknown outcomes are early events in one of the two classes, and event-free to the end in the other."""
        labels, unknown = np.array(self.numbers)[scored.labels], np.isnan(events.status)
        struck = labels == (number if high else self.reference)
        rows = ~unknown | np.isin(labels, (number, self.reference))
        event = np.where(unknown, struck, events.status == 1)
        groups = Classified(labels[rows], event[rows], scored.patients.design.take(rows), self.reference)
        if events.time is None:
            return log_odds_ratio(groups, number)
        known = events.time[~unknown]
        time = np.where(unknown, np.where(struck, known.min(initial=0.0), known.max(initial=1.0)), events.time)
        return log_hazard_ratios(groups, time[rows], [each for each in self.numbers if each != self.reference])[number]

    def _add_family(self, metric: str, measures: dict[int, Measured], outcome: str, term: str = "") -> None:
        tested = {n: float(m.p_value) for n, m in measures.items() if isinstance(m, Measure) and m.p_value is not None}
        adjusted = dict(zip(tested, benjamini_hochberg(list(tested.values())).tolist(), strict=True))
        for number, measured in measures.items():
            self.sheet.add(metric, measured, outcome, number, term, adjusted.get(number))


def _ratio(log: Measured) -> Measured:
    if isinstance(log, NotEstimable):
        return log
    ratio = transformed(log, Exp())
    assert isinstance(ratio, Measure)
    return replace(ratio, p_value=log.p_value)
