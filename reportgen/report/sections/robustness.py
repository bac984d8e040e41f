"""What perturbations of the input do to outputs, decisions and performance."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from operator import attrgetter

from reportgen import catalogue
from reportgen.results import Estimate
from reportgen.spec.robustness import Perturbation, Severity

from ..blocks import Block, Cell, Figure, Notice, Paragraph, Section, Table, Text
from ..charts import Forest, ForestColumn, ForestRow
from ..daggers import sparse_notes
from ..numbers import HIDDEN, NOT_APPLICABLE, capitalised, count
from ..prose import joined, named
from ..side_by_side import Row, change_cell, place_name, under_headings
from ..view import View

_SHIFTS = {
    "flip_rate": "Decisions that flip",
    "score_shift": "Mean score shift",
    "absolute_shift": "Mean absolute shift",
}
_MARGINS = {
    "certified": "Beyond the margin",
    "certified_right": "Beyond it and right",
    "certified_wrong": "Beyond it and wrong",
}
_EXPECTED = {"invariant": "Stay the same", "equivariant": "Follow the input"}
_COMPARED = {"point": "distance", "box": "overlap (IoU)", "agreement": "supplied agreement"}
_GAPS = {
    "lost_output_rate": (
        "Output lost",
        "tested cases with an original output and no perturbed one (for points and boxes, also the reverse). They count"
        " as flips, as outside the tolerance and as no overlap; other figures leave them out, and meet no goal",
    ),
    "missing": ("Not tested", "cases outside the perturbation's declared cases, or with no point or box either way"),
}
_MOST_CHANGES = 4


@dataclass(frozen=True)
class _Test:
    """One perturbation at one severity in one cohort."""

    view: View
    perturbation: Perturbation
    severity: Severity
    cohort: str
    rows: list[Estimate]

    def one(self, metric: str, term: str = "", versus: str = "") -> Estimate | None:
        return next((row for row in self.rows if (row.metric, row.term, row.versus) == (metric, term, versus)), None)

    def cell(self, metric: str, difference: bool = False) -> Cell:
        return self.view.numbers.cell(self.one(metric), difference)

    @property
    def heading(self) -> str:
        destroyed = " (destroys the evidence)" if self.perturbation.evidence == "destroyed" else ""
        return f"{self.perturbation.name}{destroyed}: {place_name(self.view, self.cohort, self.rows[0].model)}"

    def fraction(self, metric: str) -> str:
        row = self.one(metric)
        if row is None or row.estimate is None:
            return HIDDEN if row and row.suppressed else NOT_APPLICABLE
        numbers = self.view.numbers
        return numbers.basis(row) if row.numerator is not None else numbers.value(metric, row.estimate)

    @property
    def is_broken(self) -> bool:
        """The count of breaches may be hidden, but the guarantee is then still seen to be withheld."""
        breaches, certified = self.one("bound_breaches"), self.one("certified")
        withheld = certified and certified.n and certified.estimate is None and not certified.suppressed
        return bool((breaches and breaches.estimate) or withheld)

    @property
    def breaches(self) -> str:
        row = self.one("bound_breaches")
        return (
            self.view.numbers.text(row) if not row or row.estimate is None else f"{count(row.estimate)}/{count(row.n)}"
        )


def _tests(view: View) -> list[_Test]:
    return [
        _Test(view, perturbation, severity, cohort, rows)
        for perturbation in view.spec.perturbations
        for cohort in view.cohorts
        for severity in perturbation.severities
        if (
            rows := view.select(
                analysis=catalogue.ROBUSTNESS, cohort=cohort, variable=perturbation.name, level=severity.name
            )
        )
    ]


def sections(view: View) -> list[Section]:
    if not (tests := _tests(view)):
        return []
    blocks = [
        *_declared(view, tests),
        *filter(None, [figure(view)]),
        *_scores(view, [test for test in tests if test.perturbation.output == "score"]),
        *_margins(view, [test for test in tests if test.perturbation.bound]),
        *_outputs(view, [test for test in tests if test.perturbation.output != "score"]),
    ]
    return [Section(view.id("robustness"), "Robustness", tuple(blocks))]


def figure(view: View) -> Figure | None:
    """How often decisions flip, and how the main metric changes, as each perturbation grows."""
    tests = [test for test in _tests(view) if test.perturbation.output == "score"]
    if not tests:
        return None
    numbers = view.numbers
    shift = "flip_rate" if any(test.one("flip_rate") for test in tests) else "absolute_shift"
    changed = next((row.metric for test in tests for row in test.rows if row.versus), None)
    claims = [claim for claim in view.spec.claims if claim.metric == shift]
    goals = (claim.at_most for claim in claims if claim.at_most is not None)
    columns = [ForestColumn(replace(numbers.axis(shift), title=_SHIFTS[shift]), 0, tuple(set(goals)), "Count")]
    if changed:
        columns.append(
            ForestColumn(
                replace(numbers.axis(changed), title=f"Change in {numbers.label(changed)}", log=False, difference=True),
                0,
            )
        )
    rows: list[ForestRow] = []
    for heading, own in groupby(tests, attrgetter("heading")):
        rows.append(ForestRow(heading))
        for test in own:
            marks = [numbers.mark(test.one(shift))]
            if changed:
                marks.append(replace(numbers.mark(test.one(changed, versus="original")), count=""))
            rows.append(ForestRow(capitalised(test.severity.name), tuple(marks)))
    caption = f"Effect of each perturbation on the same cases{view.about()}, with {numbers.interval_name}s."
    if columns[0].goals:
        # The line runs through the rows of every perturbation.
        judged = [claim.perturbation for claim in claims if claim.perturbation]
        is_partial = any(test.perturbation.name not in judged for test in tests)
        caption += f" A dashed line is a goal{f', set only for {joined(map(named, judged))}' * is_partial}."
    return Figure(view.id("robustness", "chart"), caption, Forest(tuple(columns), tuple(rows)))


def _table(
    name: str, caption: str, header: Sequence[str], tests: list[_Test], cells: Callable[[_Test], Row], *notes: Text
) -> Table:
    view = tests[0].view
    groups: dict[str, list[Row]] = {}
    for test in tests:
        groups.setdefault(test.heading, []).append((capitalised(test.severity.name), *cells(test)))
    rows = under_headings(groups)
    caption = f"{caption}{view.about()}, with {view.numbers.interval_name}s."
    sparse = sparse_notes(row for test in tests for row in test.rows)
    return Table(view.id("robustness", name), caption, ("Severity", *header), rows, notes=(*notes, *sparse))


def _table_with_gaps(
    name: str, caption: str, header: Sequence[str], tests: list[_Test], cells: Callable[[_Test], Row]
) -> Table:
    """Counts the cases without a pair of outputs too, where there are any."""
    gaps = [gap for gap in _GAPS if any((row := test.one(gap)) and row.estimate != 0 for test in tests)]
    notes = [f"{': '.join(_GAPS[gap])}." for gap in gaps] or ["Every case was tested, and no output was lost."]
    titles = [*header, *(_GAPS[gap][0] for gap in gaps)]
    return _table(name, caption, titles, tests, lambda test: (*cells(test), *map(test.fraction, gaps)), *notes)


def _declared(view: View, tests: list[_Test]) -> Iterator[Block]:
    declared = {test.perturbation.name: test.perturbation for test in tests}
    sentences = [
        "Each perturbation tests one defined change to the input. It does not reproduce a device's whole acquisition "
        "process, and the shifts seen here are no bound on the shifts that other changes could cause."
    ]
    if destroyed := [f"“{name}”" for name, each in declared.items() if each.evidence == "destroyed"]:
        sentences.append(
            f"The clinical evidence does not survive {joined(destroyed)}. A sound model may well change its output "
            "then, so those results are no evidence of robustness."
        )
    for cohort in view.targets:
        if untested := [
            name for name in declared if not any((t.cohort, t.perturbation.name) == (cohort, name) for t in tests)
        ]:
            sentences.append(f"Not tested in {cohort}: {joined(untested)}.")
    yield Paragraph(" ".join(sentences))
    rows: tuple[Row, ...] = tuple(
        (
            Cell(name, each.description or ""),
            _EXPECTED[each.expect] if each.evidence == "preserved" else "No requirement",
            capitalised(each.evidence),
        )
        for name, each in declared.items()
    )
    header = ("Perturbation", "The output should", "Clinical evidence")
    yield Table(
        view.id("robustness", "declared"), f"The declared perturbations{view.about()}.", header, rows, prose=True
    )


def _scores(view: View, tests: list[_Test]) -> Iterator[Block]:
    if not tests:
        return
    shifts = [metric for metric in _SHIFTS if any(test.one(metric) for test in tests)]
    yield _table_with_gaps(
        "stability",
        "Decision flips and score shifts (perturbed minus original) by severity",
        [_SHIFTS[metric] for metric in shifts],
        tests,
        lambda test: tuple(test.cell(metric, metric == "score_shift") for metric in shifts),
    )
    metrics = list(dict.fromkeys(row.metric for test in tests for row in test.rows if row.versus))[:_MOST_CHANGES]
    yield _table(
        "performance",
        "Change in performance on the same cases (perturbed minus original) by severity",
        [capitalised(view.numbers.label(metric)) for metric in metrics],
        tests,
        lambda test: tuple(
            change_cell(view.numbers, test.one(m, versus="original"), test.one(m, "original"), test.one(m))
            for m in metrics
        ),
    )


def _margins(view: View, tests: list[_Test]) -> Iterator[Block]:
    if not tests:
        return
    yield Paragraph(
        "The authors declare that a change of size ε moves a score by at most Lε. "
        "If that bound holds, a case whose score lies further than that from the "
        "threshold keeps its decision. That is stability, not correctness: a wrong decision stays wrong."
    )
    broken = [test for test in tests if test.is_broken]
    if broken:
        items = tuple(
            f"{test.heading}, {test.severity.name}: {test.breaches} cases shifted by more." for test in broken
        )
        yield Notice("The data break a declared bound, so it guarantees nothing", items, "warning")
    bounds = {test.perturbation.name: test.perturbation.bound for test in tests}
    margins = [metric for metric in _MARGINS if any(test.one(metric) for test in tests)]
    yield _table(
        "margins",
        "Cases whose score is further from the threshold than the declared bound",
        ["Bound Lε", *(_MARGINS[metric] for metric in margins), "Shifts beyond the bound"],
        tests,
        lambda test: (
            f"{test.perturbation.limit(test.severity):.4g}",
            *(Cell("no guarantee") if test.is_broken else test.cell(metric) for metric in margins),
            test.breaches,
        ),
        *(
            f"The authors' reason for L = {b.lipschitz:g} under {name}: {b.justification.rstrip('.')}."
            for name, b in bounds.items()
            if b
        ),
    )


def _outputs(view: View, tests: list[_Test]) -> Iterator[Block]:
    if tests:
        yield _table_with_gaps(
            "outputs",
            "Outputs on perturbed inputs against those expected from the originals",
            ["Compared by", "Mean", "Within tolerance"],
            tests,
            lambda test: (
                _compared_by(test.perturbation),
                test.cell(test.perturbation.metrics[0]),
                test.cell("within_tolerance_rate"),
            ),
        )


def _compared_by(perturbation: Perturbation) -> Cell:
    side = "at most" if perturbation.output == "point" else "at least"
    tolerance = f"tolerance: {side} {perturbation.tolerance:g}" if perturbation.tolerance else ""
    return Cell(_COMPARED[perturbation.output], tolerance)


def methods(view: View) -> list[Block]:
    if not view.select(analysis=catalogue.ROBUSTNESS):
        return []
    outputs = {perturbation.output for perturbation in view.spec.perturbations}
    sentences = [
        "The authors supplied the outputs on perturbed inputs. Each was paired with the original output of the same "
        "case, and intervals allow for that pairing.",
        (
            "Perturbed scores were combined by the frozen rule, in cases where every scored row had one; a bound was "
            "checked on each row."
        )
        if view.spec.aggregate and "score" in outputs
        else "",
        "Points were compared with the mapped original by Euclidean distance." if "point" in outputs else "",
        (
            "Boxes were compared with the smallest upright box around the mapped original, by intersection over union "
            "(IoU)."
        )
        if "box" in outputs
        else "",
    ]
    return [Paragraph(" ".join(filter(None, sentences)))]
