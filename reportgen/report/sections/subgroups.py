"""Performance in the declared groups, and how the groups differ."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from reportgen.metrics import METRICS
from reportgen.results import Estimate, Variable
from reportgen.results.terms import ABSENT, REST
from reportgen.spec.subgroups import Definition

from ..blocks import Block, Cell, Figure, Heading, Paragraph, Section, Strong, Table, Text
from ..charts import Forest, ForestColumn, ForestRow, Mark
from ..claim_words import level_label, variable_label
from ..numbers import NOT_APPLICABLE, SPARSE, capitalised, count, p_value
from ..prose import joined, named
from ..side_by_side import sparse_notes
from ..statement_words import stated, statements
from ..tabulating import TableRow, batched, estimate_notes
from ..view import View

_MOST_WEAK_INTERSECTIONS = 6
_MOST_MODELS_CROSSED = 3


def sections(view: View) -> list[Section]:
    if not view.spec.subgroups:
        return []
    blocks: list[Block] = [
        Paragraph(
            "A group's interval rests on the count beside it, which can be far smaller than the group. A difference"
            " that is not significant does not show that two groups are served alike, and one that is does not show its"
            " cause."
        ),
        *_definitions(view),
    ]
    claimed = {verdict.model for verdict in view.results.claims if verdict.variable}
    for cohort in view.targets:
        for model in view.models:
            groups = _Groups(view, cohort, model.name)
            if model is view.models[0] or model.name in claimed:
                blocks += [
                    *groups.forests(groups.metrics),
                    *groups.composition(),
                    *groups.differences(),
                    *groups.tests(),
                    *groups.scan(),
                ]
            else:
                blocks += groups.forests(groups.metrics[:2])
            if len(view.models) <= _MOST_MODELS_CROSSED or model.name in view.main_models:
                blocks += groups.interactions()
    if len(view.models) > _MOST_MODELS_CROSSED:
        blocks.append(Paragraph("The other models' differences and interactions are in estimates.csv.", small=True))
    return [Section(view.id("subgroups"), "Subgroups", tuple(blocks))]


def role(view: View, variable: str) -> str:
    plan = view.results.plan
    if plan and variable in plan.post_hoc_variables:
        return "post hoc"
    return "confirmatory" if view.spec.is_confirmatory(variable) else "exploratory"


def _definitions(view: View) -> Iterator[Table]:
    if any(group.definition for group in view.spec.subgroups):
        header = ("Variable", "Role", *(title for title, _ in statements(Definition, None)))
        rows = tuple(
            (
                capitalised(variable_label(view.spec, group.variable)),
                capitalised(role(view, group.variable)),
                *(stated(value) for _, value in statements(Definition, group.definition)),
            )
            for group in view.spec.subgroups
        )
        yield Table(view.id("definitions"), "How membership of each group is known.", header, rows, prose=True)


@dataclass(frozen=True)
class _Groups:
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
    def crossed_note(self) -> str:
        return " Intersections are in estimates.csv." * (self.uncrossed != self.variables)

    @property
    def metrics(self) -> list[str]:
        """Those that were compared between groups, with the operating point's first so that they share a figure."""
        tested = dict.fromkeys(row.metric for row in self.select(analysis="subgroups", term="heterogeneity_p"))
        return sorted(tested, key=lambda name: self.view.spec.metric(name).topic != "operating_point")

    def levels(self, variable: Variable) -> dict[str, bool]:
        """Each level that is shown, and whether it has cases."""
        rows = self.select(analysis="performance", variable=variable.name)
        return {row.level: row.note != ABSENT for row in rows}

    def heading(self, variable: Variable, further: str = "") -> str:
        label = capitalised(variable_label(self.view.spec, variable.name))
        return f"{label} ({', '.join(filter(None, [role(self.view, variable.name), further]))})"

    def forests(self, metrics: Sequence[str]) -> Iterator[Figure]:
        view, numbers = self.view, self.view.numbers
        for pair in batched(metrics, 2):
            whole = [self.one("performance", metric=metric) for metric in pair]
            rows = [ForestRow("Whole cohort", tuple(map(numbers.mark, whole)), summary=True)]
            for variable in self.variables:
                rows.append(ForestRow(self.heading(variable)))
                for level, present in self.levels(variable).items():
                    found = (self.one("performance", variable.name, level, metric=metric) for metric in pair)
                    rows.append(
                        ForestRow(
                            level_label(level),
                            tuple(numbers.mark(row) if present else Mark(None, None, None, "absent") for row in found),
                        )
                    )
            columns = tuple(
                ForestColumn(
                    numbers.axis(metric), row.estimate if row else None, self.goals(metric), _count_title(view, row)
                )
                for metric, row in zip(pair, whole, strict=True)
            )
            title = capitalised(joined(map(numbers.label, pair)))
            legend = (
                f"Lines are {numbers.interval_name}s. The solid line is the whole cohort's value"
                + ", and a dashed one the goal" * any(column.goals for column in columns)
            )
            hollow = " An open marker (†) is too sparse to carry a claim." * any(
                mark.hollow for row in rows for mark in row.marks
            )
            yield Figure(
                self.id("forest", pair[0]),
                f"{title} by subgroup{self.about}. {legend}.{hollow}",
                Forest(columns, tuple(rows)),
            )

    def goals(self, metric: str) -> tuple[float, ...]:
        view = self.view
        key = ("performance", self.cohort, self.model, metric, "", view.endpoint.name)
        claims = [
            view.spec.claims[v.claim]
            for v in view.results.claims
            if (v.analysis, v.cohort, v.model, v.metric, v.term, v.outcome) == key
        ]
        return tuple(
            dict.fromkeys(goal for claim in claims for goal in (claim.at_least, claim.at_most) if goal is not None)
        )

    def composition(self) -> Iterator[Table]:
        weights = dict.fromkeys(row.metric for row in self.select(analysis="subgroups", term="weight"))
        of_some = [name for name in weights if self.view.spec.metric(name).rests_on != "cases"]
        of_all = sorted((name for name in weights if name not in of_some), key=lambda name: name != "error_rate")
        shares = dict.fromkeys(of_all[:1], "Share of cases")
        shares |= {name: f"Weight in {self.view.numbers.label(name)}" for name in of_some}
        metrics = [
            name for name in ("prevalence", "observed_risk", "ppv", "npv") if self.one("performance", metric=name)
        ]
        if not metrics:
            return
        numbers, rows, shown = self.view.numbers, list[TableRow](), list[Estimate | None]()
        for variable in self.uncrossed:
            rows.append(
                Heading(self.heading(variable, "" if variable.partition else "not a partition, so not added up"))
            )
            for level in (level for level, present in self.levels(variable).items() if present):
                parts = (self.one("subgroups", variable.name, level, metric=metric, term="weight") for metric in shares)
                found = [self.one("performance", variable.name, level, metric=metric) for metric in metrics]
                shown += found
                rows.append(
                    (level_label(level), *map(self.share, parts), *(numbers.cell(row, counts=False) for row in found))
                )
        header = ("Group", *shares.values(), *(capitalised(numbers.label(metric)) for metric in metrics))
        note = (
            "A whole cohort's rate or mean loss is the sum of its groups' figures, each times its weight: the group's"
            " share of the cases in that figure's denominator."
        )
        if self.view.endpoint.horizon:
            note += " With censoring this holds only nearly, since each group has its own censoring weights."
        if "ppv" in metrics:
            note += " Predictive values differ with prevalence even where sensitivity and specificity do not."
        yield Table(
            self.id("composition"),
            f"How the groups make up the whole{self.about}.",
            header,
            tuple(rows),
            notes=(note + self.crossed_note, *estimate_notes(self.view, shown)),
        )

    def share(self, row: Estimate | None) -> str:
        if row is None or row.estimate is None:
            return self.view.numbers.text(row)
        return f"{count(row.numerator)} ({self.view.numbers.value('share', row.estimate)})"

    def tested(self, row: Estimate | None) -> Cell:
        cell = self.view.numbers.cell(row, counts=False)
        if row is None or row.p_adjusted is None:
            return Cell(cell.text)
        significant = row.p_adjusted < 1 - self.view.spec.statistics.level
        return Cell(Strong(str(cell.text)) if significant else cell.text, _q(row.p_adjusted))

    def contrast_table(self, id: str, caption: str, found: list[Estimate], baseline: dict[str, str]) -> Iterator[Table]:
        metrics = [name for name in self.metrics if self.view.spec.metric(name).better in ("higher", "lower", 0.0)]
        metrics = [name for name in metrics if any(row.metric == name for row in found)]
        by_place = {(row.variable, row.level, row.metric): row for row in found}
        rows: list[TableRow] = []
        for variable in self.variables:
            levels = list(dict.fromkeys(row.level for row in found if row.variable == variable.name))
            if not levels:
                continue
            against = baseline[variable.name]
            if against == REST and len(levels) == 2 and variable.partition:
                # The second row would only mirror the first.
                against = levels.pop(0)
            rows.append(
                Heading(
                    self.heading(
                        variable, "against " + ("the other cases" if against == REST else level_label(against))
                    )
                )
            )
            rows += [
                (level_label(level), *(self.tested(by_place.get((variable.name, level, m))) for m in metrics))
                for level in levels
            ]
        if rows and metrics:
            header = ("Group", *(capitalised(self.view.numbers.label(metric)) for metric in metrics))
            shown = [row for row in found if row.metric in metrics]
            notes = (
                "q: the p-value adjusted for the false discovery rate; bold where it is significant.",
                *estimate_notes(self.view, shown),
            )
            yield Table(id, caption, header, tuple(rows), notes=notes)

    def differences(self) -> Iterator[Table]:
        found = self.select(analysis="subgroups", term="")
        baselines = {row.variable: row.versus for row in found}
        return self.contrast_table(self.id("differences"), f"Differences between groups{self.about}.", found, baselines)

    def interactions(self) -> Iterator[Table]:
        for other in dict.fromkeys(row.versus for row in self.select(analysis="interaction")):
            shown = {variable.name for variable in self.uncrossed}
            found = [row for row in self.select(analysis="interaction", versus=other) if row.variable in shown]
            baselines = {row.variable: row.term.removeprefix("against=") for row in found}
            caption = (
                f"Interactions{self.view.about(self.cohort)}: how much larger the difference {named(self.model)} minus"
                f" {named(other)} is in each group.{self.crossed_note}"
            )
            yield from self.contrast_table(self.id("interactions", other), caption, found, baselines)

    def tests(self) -> Iterator[Table]:
        rows: list[TableRow] = []
        for variable in self.variables:
            cells = []
            for metric in self.metrics:
                test = self.one("subgroups", variable.name, metric=metric, term="heterogeneity_p")
                worst = self.select(analysis="subgroups", variable=variable.name, metric=metric, term="worst")
                detail = _q(test.p_adjusted) if test and test.p_adjusted is not None else "not tested"
                cells.append(
                    Cell(level_label(worst[0].level) + SPARSE * worst[0].sparse if worst else NOT_APPLICABLE, detail)
                )
            rows.append((capitalised(variable_label(self.view.spec, variable.name)), *cells))
        header = ("Variable", *(capitalised(self.view.numbers.label(metric)) for metric in self.metrics))
        note = (
            "q: the test that all of a variable's groups are equal, adjusted for the false discovery rate. Some group"
            " is always worst, and the one picked from the data tends to look worse than it is."
        )
        yield Table(
            self.id("heterogeneity"),
            f"The worst group and the test of heterogeneity{self.about}.",
            header,
            tuple(rows),
            notes=(note, *sparse_notes(self.select(analysis="subgroups", term="worst"))),
        )

    def scan(self) -> Iterator[Block]:
        spec = self.view.spec
        if not spec.scan_intersections:
            return
        tests = [row for row in self.select(analysis="scan") if row.versus and row.p_adjusted is not None]
        weak = [
            row
            for row in tests
            if (row.p_adjusted or 0) < 1 - spec.statistics.level
            and spec.metric(row.metric).shortfall(row.estimate or 0) > 0
        ]
        text = (
            f"A scan of two-way intersections{self.about} made {count(len(tests))} comparisons with the whole cohort,"
            f" of which {count(len(weak))} were significantly worse."
        )
        yield Paragraph(
            text
            + (
                " These are hypotheses for new data, not results."
                if weak
                else " Small intersections can be weak without that showing."
            )
        )
        rows: list[tuple[Text | Cell, ...]] = [
            (
                Cell(row.level, " × ".join(map(spec.label, row.variable.split(" × ")))),
                capitalised(self.view.numbers.label(row.metric)),
                self.view.numbers.cell(self.one("scan", row.variable, row.level, metric=row.metric)),
                self.tested(row),
            )
            for row in sorted(weak, key=lambda row: (row.metric not in METRICS, row.p_value or 0))[
                :_MOST_WEAK_INTERSECTIONS
            ]
        ]
        if rows:
            header = ("Intersection", "Metric", "Estimate", "Minus the whole cohort")
            yield Table(
                self.id("scan"),
                f"Hypotheses: the {len(rows)} clearest of the weak intersections{self.about}.",
                header,
                tuple(rows),
                labels=2,
                notes=estimate_notes(self.view, weak),
            )


def _count_title(view: View, row: Estimate | None) -> str:
    return "Events/n" if row and " in " in view.numbers.basis(row) else "Count"


def _q(value: float) -> str:
    text = p_value(value)
    return f"q {text[0]} {text[1:]}" if text.startswith("<") else f"q = {text}"


def methods(view: View) -> list[Block]:
    if not view.spec.subgroups:
        return []
    text = (
        "Cases whose group was not recorded form a group of their own. Heterogeneity was tested by how far the"
        " intervals must stretch to reach one common value (a generalised Cochran’s Q), without the sparse groups. Each"
        " group was compared with the declared reference level or with all other cases, allowing for patients who are"
        " in both. The p-values of group differences, of heterogeneity, of interactions and of the scan were each"
        " adjusted as one family over the whole report, by Benjamini and Hochberg's method. Their intervals are not"
        " adjusted."
    )
    if view.select(analysis="interaction"):
        text += (
            " An interaction is the paired difference between two models in a group minus that in the cases it is"
            " compared with."
        )
    return [Paragraph(text)]
