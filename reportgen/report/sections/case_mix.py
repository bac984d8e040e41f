"""The change from source to target, split into mixture change and within-group change."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from reportgen import catalogue
from reportgen.results import Estimate
from reportgen.results.terms import left_out

from ..blocks import Block, Cell, Cite, Figure, Heading, Paragraph, Section, Table, Text
from ..charts import Bar, Bars, Mark
from ..claim_words import level_label, variable_phrase
from ..daggers import sparse_notes
from ..numbers import HIDDEN, capitalised
from ..prose import joined, named
from ..side_by_side import Row, by_place, change_cell, other_models_note, place_name
from ..tabulating import TableRow
from ..view import View

_KITAGAWA = Cite("Kitagawa EM. Components of a difference between two rates. J Am Stat Assoc 1955;50:1168–1194.")
_PRICE = Cite(
    "Price RM, Bonett DG. An improved confidence interval for a linear function of binomial proportions. "
    "Comput Stat Data Anal 2004;45:449–456."
)
_TERMS = {"total_change": "Change", "mixture_change": "Mixture change", "within_group_change": "Within-group change"}
_ROLES = {"source": "the development cohort", "target": "the validation cohort"}
_MIXTURE_NAMES = {"source": "Development", "target": "Validation", "pooled": "Pooled", "declared": "Declared"}
_MOST_VARIABLES = 2


def sections(view: View) -> list[Section]:
    places = by_place(view.select(analysis=catalogue.CASE_MIX))
    if not places:
        return []
    blocks: list[Block] = []
    for (cohort, model), rows in places.items():
        blocks += _Change(view, cohort, model, rows).blocks() if model in view.main_models else ()
    if view.select(analysis=catalogue.CASE_MIX, term="total_change"):
        text = (
            "Mixture change is what would follow if only the groups' shares changed from development to "
            "validation. Within-group change is the rest. This is algebra, not cause: a within-group change can still "
            "come from case mix that the groups do not capture, from acquisition or from labels. Each variable splits "
            "the same change in its own way, so their parts do not add up."
        )
        blocks.insert(0, Paragraph(text))
    return [Section(view.id("case_mix"), "Case mix", (*blocks, *_stand_in(view, alone=not blocks)))]


@dataclass(frozen=True)
class _Change:
    view: View
    cohort: str
    model: str
    rows: list[Estimate]

    def blocks(self) -> Iterator[Block]:
        if self.variables:
            yield self._table()
        if self.variables and self._is_first:
            yield from self._waterfall(self.metrics[0], self.variables[0])
            yield self._standardised()

    @property
    def _is_first(self) -> bool:
        """Further models get only their clearest split, which keeps the section short."""
        return self.model == self.view.models[0].name

    @cached_property
    def _found(self) -> dict[tuple[str, str, str], Estimate]:
        return {(row.metric, row.variable, row.term): row for row in self.rows if not row.level}

    @cached_property
    def metrics(self) -> list[str]:
        metrics = dict.fromkeys(row.metric for row in self.rows if row.term == "total_change")
        return sorted(metrics, key=lambda metric: metric != "error_rate")

    @cached_property
    def _ranked(self) -> list[str]:
        """By the mixture change in the first metric that the interval vouches for, then by its estimate."""
        rows = [row for row in self.rows if row.term == "mixture_change" and row.metric == self.metrics[0]]
        rows.sort(key=lambda row: (-max(row.lower or 0, -(row.upper or 0), 0), -abs(row.estimate or 0)))
        return [row.variable for row in rows]

    @cached_property
    def variables(self) -> list[str]:
        return self._ranked[: _MOST_VARIABLES if self._is_first else 1]

    @property
    def _about(self) -> str:
        source = self.view.spec.source
        return f"from {named(source.name) if source else ''} to {named(self.cohort)}{self.view.about('', self.model)}"

    def _id(self, name: str) -> str:
        return self.view.id("case_mix", name, self.cohort, self.model)

    def _table(self) -> Table:
        numbers, shown = self.view.numbers, []
        rows: list[TableRow] = []
        for variable in self.variables:
            absent = joined((level_label(row.level) for row in self.rows if row.variable == variable and row.level), 3)
            rows.append(
                Heading(f"By {variable_phrase(self.view.spec, variable)}" + (f", without {absent}" if absent else ""))
            )
            for metric in self.metrics:
                terms = [self._found[metric, variable, term] for term in _TERMS]
                rows.append((capitalised(numbers.label(metric)), *(numbers.cell(row, counts=False) for row in terms)))
                shown += terms
        notes: list[Text] = [
            *(text for variable in self.variables for text in self._left_out(variable)),
            *sparse_notes(shown),
        ]
        notes.append("Each interval is built from the groups, so that of a change can differ slightly from elsewhere.")
        notes += other_models_note(self.view)
        if len(self._ranked) > len(self.variables):
            notes.append(
                f"Of {len(self._ranked)} variables, the table shows those whose mixture most clearly moves "
                f"{numbers.label(self.metrics[0])}. Intervals do not allow for that choice. All are in estimates.csv."
            )
        caption = f"The change {self._about}, split by each variable, with {numbers.interval_name}s."
        return Table(self._id("table"), caption, ("Metric", *_TERMS.values()), tuple(rows), notes=tuple(notes))

    def _left_out(self, variable: str) -> Iterator[str]:
        numbers = self.view.numbers
        for own, other in (("source", "target"), ("target", "source")):
            # Metrics that leave out the same groups share a sentence.
            shares: dict[str, list[str]] = {}
            for metric in self.metrics:
                term = left_out(metric, own)
                if total := self._found.get(("share", variable, term)):
                    levels = (row.level for row in self.rows if (row.variable, row.term) == (variable, term))
                    basis = f"{numbers.basis(total) or HIDDEN} {self.view.spec.metric(metric).rests_on}"
                    names = joined(map(level_label, filter(None, levels)), 6)
                    shares.setdefault(names, []).append(f"{numbers.bare(total)} ({basis})")
            for names, parts in shares.items():
                yield (
                    f"The split by {variable_phrase(self.view.spec, variable)} leaves out {names}, where "
                    f"{_ROLES[other]} has nothing to compare: {joined(parts)} of {_ROLES[own]}."
                )

    def _waterfall(self, metric: str, variable: str) -> Iterator[Block]:
        numbers = self.view.numbers
        terms = ("source_at_source_mixture", "source_at_target_mixture", "target_at_target_mixture")
        stops = [self._found.get((metric, variable, term)) for term in terms]
        values = [row.estimate for row in stops if row and row.estimate is not None]
        if len(values) < len(terms):
            return
        steps = (
            Bar(_TERMS[term], _moved(numbers.mark(self._found[metric, variable, term]), start), start, "Change")
            for term, start in zip(("mixture_change", "within_group_change"), values, strict=False)
        )
        source, target = (
            Bar(name, Mark(value, None, None, numbers.value(metric, value)), group="Cohort")
            for name, value in (("Development", values[0]), ("Validation", values[2]))
        )
        caption = (
            f"{capitalised(numbers.label(metric))} {self._about}, split by {variable_phrase(self.view.spec, variable)},"
            f" in the groups that both cohorts have. Whiskers are the {numbers.interval_name}s of the two changes."
        )
        yield Figure(
            self._id("waterfall"),
            caption,
            Bars(replace(numbers.axis(metric), log=False), (source, *steps, target)),
            on_request=True,
        )

    def _standardised(self) -> Table:
        numbers, declared = self.view.numbers, self.view.spec.mixtures
        mixtures, shown = [name for name in _MIXTURE_NAMES if declared or name != "declared"], []
        rows: list[TableRow] = []
        for variable in declared or self.variables[:1]:
            shares = joined(f"{level} {numbers.value('share', s)}" for level, s in declared.get(variable, {}).items())
            rows.append(
                Heading(
                    f"By {variable_phrase(self.view.spec, variable)}" + (f" (declared: {shares})" if shares else "")
                )
            )
            for metric in self.metrics:
                found = [
                    [
                        self._found.get((metric, variable, f"{part}_at_{name}_mixture"))
                        for part in ("change", "source", "target")
                    ]
                    for name in mixtures
                ]
                rows.append((capitalised(numbers.label(metric)), *(change_cell(numbers, *parts) for parts in found)))
                shown += [parts[0] for parts in found]
        caption = (
            f"Both cohorts standardised to one mixture: the change {self._about}, and its {numbers.interval_name}."
        )
        header = ("Metric", *(f"{_MIXTURE_NAMES[name]} mixture" for name in mixtures))
        return Table(
            self._id("standardised"), caption, header, tuple(rows), notes=sparse_notes(shown), on_request=not declared
        )


def _moved(mark: Mark, start: float) -> Mark:
    value, lower, upper = (None if each is None else start + each for each in (mark.value, mark.lower, mark.upper))
    return replace(mark, value=value, lower=lower, upper=upper, count="")


def _stand_in(view: View, alone: bool) -> Iterator[Block]:
    rows: list[TableRow] = []
    gaps = [
        row for row in view.select(analysis=catalogue.CASE_MIX, metric="squared_gap") if row.model in view.main_models
    ]
    for (cohort, model), own in by_place(gaps).items():
        rows.append(Heading(place_name(view, cohort, model)))
        for gap in own:
            rows.append(_stand_in_row(view, gap))
    if rows:
        note = (
            "As a stand-in for a validation cohort, the development estimate has a mean squared error equal to its "
            "variance plus the squared gap between the cohorts. More development data would shrink only the variance."
        )
        yield Table(
            view.id("case_mix", "stand_in"),
            f"The two parts of the error made by taking the development estimate for the validation one{view.about()}.",
            ("Metric", "Variance of the development estimate", f"Squared gap ({view.numbers.interval_name})"),
            tuple(rows),
            notes=(note, *sparse_notes(gaps)),
            on_request=not alone,
        )


def _stand_in_row(view: View, gap: Estimate) -> Row:
    """Squares are hard to read, so each has its root beside it, in the metric's own units."""
    numbers, metric, source = view.numbers, gap.term, view.spec.source.name if view.spec.source else ""
    variance = view.one(
        analysis=catalogue.CASE_MIX, cohort=gap.cohort, model=gap.model, metric="source_variance", term=metric
    )
    estimate = view.one(analysis=catalogue.PERFORMANCE, cohort=source, model=gap.model, metric=metric)
    change = view.one(analysis=catalogue.TRANSFER, cohort=gap.cohort, model=gap.model, metric=metric, versus=source)
    roots = {"standard error": estimate and estimate.se, "gap": change and change.estimate}
    details = (
        f"{name} {numbers.value(metric, abs(root), difference=True).lstrip('+')}" if root else ""
        for name, root in roots.items()
    )
    return capitalised(numbers.label(metric)), *map(Cell, map(numbers.text, (variance, gap)), details)


def methods(view: View) -> list[Block]:
    if not view.select(analysis=catalogue.CASE_MIX, term="total_change"):
        return []
    text = (
        "For each partition, mixture change is the sum over groups of the change in share times the result in "
        "development, and within-group change the sum of the share in validation times the change in result",
        _KITAGAWA,
        ". Shares, declared ones too, are of the cases that the metric rests on, such as the events for sensitivity, "
        "in the groups that both cohorts have. Intervals use the delta method over patients, allowing for error in "
        "both shares and results, with a few imaginary patients added at each extreme so that no small group counts "
        "as known exactly",
        _PRICE,
        ". The whole change gets its interval in the same way, so it can differ slightly from that shown elsewhere.",
    )
    return [Paragraph(text)]
