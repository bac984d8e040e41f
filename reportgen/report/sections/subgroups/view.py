"""One model's results by subgroup in one cohort, as the figures and tables look them up."""

from dataclasses import dataclass

from reportgen import catalogue
from reportgen.catalogue.reasons import ABSENT
from reportgen.report.claim_words import variable_label
from reportgen.report.labels import name_and_unit
from reportgen.report.numbers import capitalised
from reportgen.report.view import View
from reportgen.results import Estimate, Variable

_FEW_VARIABLES = 4


def role(view: View, variable: str) -> str:
    plan = view.results.plan
    if plan and variable in plan.post_hoc_variables:
        return "post hoc"
    return "confirmatory" if view.spec.is_confirmatory(variable) else "exploratory"


@dataclass(frozen=True)
class GroupView:
    view: View
    cohort: str
    model: str

    def select(self, **key: str) -> list[Estimate]:
        return self.view.select(cohort=self.cohort, model=self.model, **key)

    def one(self, analysis: str, variable: str = "", level: str = "", **key: str) -> Estimate | None:
        return self.view.one(
            analysis=analysis, cohort=self.cohort, model=self.model, variable=variable, level=level, **key
        )

    @property
    def about(self) -> str:
        return self.view.about(self.cohort, self.model)

    def id(self, *parts: str) -> str:
        return self.view.id(*parts, self.cohort, self.model)

    @property
    def variables(self) -> list[Variable]:
        declared = {group.variable for group in self.view.spec.subgroups}
        return [variable for variable in self.view.results.variables if variable.name in declared]

    @property
    def uncrossed(self) -> list[Variable]:
        """Intersections have many levels, so the lesser tables leave them to estimates.csv."""
        crossed = {group.variable for group in self.view.spec.subgroups if group.intersection}
        return [variable for variable in self.variables if variable.name not in crossed] or self.variables

    @property
    def is_abridged(self) -> bool:
        return len(self.variables) > _FEW_VARIABLES and self.view.spec.report.detail != "all"

    @property
    def crossed_note(self) -> str:
        return " Intersections are in estimates.csv." if self.uncrossed != self.variables else ""

    @property
    def metrics(self) -> list[str]:
        """Those that were compared between groups, with the operating point's first so that they share a figure."""
        tested = dict.fromkeys(row.metric for row in self.select(analysis=catalogue.SUBGROUPS, term="heterogeneity_p"))
        if self.view.results.combination:
            rows = (
                row
                for each in self.variables
                for row in self.select(analysis=catalogue.PERFORMANCE, variable=each.name)
            )
            given = {row.metric for row in rows if row.estimate is not None}
            tested = {name: None for name in tested if name in given}
        shown = [name for name in tested if self.view.shows(name)] or list(tested)
        return sorted(shown, key=lambda name: self.view.spec.metric(name).topic != "operating_point")

    def levels(self, variable: Variable) -> dict[str, bool]:
        """Each level that is shown, and whether it has cases."""
        rows = self.select(analysis=catalogue.PERFORMANCE, variable=variable.name)
        return {row.level: row.note != ABSENT for row in rows}

    def heading(self, variable: Variable, further: str = "") -> str:
        label = capitalised(", ".join(filter(None, name_and_unit(variable_label(self.view.spec, variable.name)))))
        return f"{label} ({', '.join(filter(None, [role(self.view, variable.name), further]))})"

    def titles(self, metrics: list[str]) -> list[str]:
        return [capitalised(self.view.numbers.label(metric)) for metric in metrics]
