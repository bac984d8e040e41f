"""Source and targets side by side, along the four axes on which a setting can differ."""

from collections.abc import Sequence

from pydantic import BaseModel

from reportgen.results import Results
from reportgen.spec import CohortSpec, Spec
from reportgen.spec.statements import Acquisition, Eligibility, ReferenceStandard, Workflow, wording
from reportgen.tools.batches import batched

from ..blocks import Block, Heading, Paragraph, Section, Table, Text
from ..claim_words import variable_phrase
from ..numbers import capitalised
from ..place_words import cohort_heading
from ..prose import joined, named
from ..statement_words import stated, statements
from ..tabulating import TableRow
from ..view import cohort_named

_MOST_WORDS_REPEATED = 3
# The cohort's key, its statements, the subgroups' axis, and what a good result can support.
_AXES: dict[str, tuple[str, type[BaseModel], str, str]] = {
    "Case mix": (
        "eligibility",
        Eligibility,
        "case_mix",
        "Use in the mixture of patients tested, and in the groups that it represents well.",
    ),
    "Acquisition": (
        "acquisition",
        Acquisition,
        "acquisition",
        "Tolerance of the differences in acquisition that were tested, and no others.",
    ),
    "Label definition": (
        "reference_standard",
        ReferenceStandard,
        "label_definition",
        "Agreement with this reference standard, which need not be that of development.",
    ),
    "Workflow": (
        "workflow",
        Workflow,
        "workflow",
        "Performance in this pathway. Benefit to patients needs a study of its own.",
    ),
}
_COHORTS_A_TABLE = 3


def sections(results: Results) -> list[Section]:
    return of_spec(results.spec)


def of_spec(spec: Spec) -> list[Section]:
    blocks: list[Block] = [Paragraph(_introduction(spec))]
    for position, cohorts in enumerate(batched(spec.cohorts, _COHORTS_A_TABLE)):
        if rows := _statement_rows(cohorts):
            header = ("", *(cohort_heading(spec, cohort.name) for cohort in cohorts))
            caption = f"The setting of {joined(named(cohort.name) for cohort in cohorts)}, as the authors describe it."
            blocks.append(Table(f"settings/{position}", caption, header, rows, prose=True))
    if len(blocks) == 1:
        blocks.append(
            Paragraph(
                "Nothing was stated about case mix, acquisition, label definition or workflow, so this report cannot"
                " say how the settings differ or to which of them its results belong."
            )
        )
    elif spec.models:
        blocks.append(_changes(spec))
    return [Section("settings", "Development and validation cohorts" if spec.source else "The setting", tuple(blocks))]


def _introduction(spec: Spec) -> str:
    targets = joined((cohort_named(cohort.name) for cohort in spec.targets), most=8)
    source = spec.source
    if spec.readers and not spec.models:
        return f"The readers read the cases of {targets}."
    if not spec.models:
        return f"The phenotypes come from {cohort_named(source.name) if source else targets}."
    if source is None:
        return (
            f"The evidence comes from {targets}. The development data were not described, so nothing here shows how the"
            " setting differs from theirs."
        )
    names = joined((f"“{cohort.name}”" for cohort in spec.targets), most=8)
    are = "cohorts are" if len(spec.targets) > 1 else "cohort is"
    text = f"The development cohort is “{source.name}”, and the validation {are} {names}."
    if source.published:
        citation = f" ({source.published.citation})" if source.published.citation else ""
        return f"{text} The development cohort is known only by its published figures{citation}."
    return f"{text} Results in development are given for comparison, and flatter a model that was fitted there."


def _text(value: object) -> object:
    if isinstance(value, tuple):
        return "; ".join(criterion.description.rstrip(".") for criterion in value) or "None"
    return capitalised(value) if isinstance(value, str) else value


def _values(cohort: CohortSpec, key: str, kind: type[BaseModel]) -> dict[str, object]:
    return {title: _text(value) for title, value in statements(kind, getattr(cohort, key))}


def _statement_rows(cohorts: Sequence[CohortSpec]) -> tuple[TableRow, ...]:
    rows: list[TableRow] = []
    for axis, (key, kind, _, _) in _AXES.items():
        columns = [_values(cohort, key, kind) for cohort in cohorts]
        shown: list[TableRow] = [
            (title, *_unrepeated([column[title] for column in columns]))
            for title in columns[0]
            if any(column[title] is not None for column in columns)
        ]
        if kind is ReferenceStandard and any(cohort.comparator_only for cohort in cohorts):
            shown.append(
                ("Standing", *("Comparator only" if c.comparator_only else "Reference standard" for c in cohorts))
            )
        rows += [Heading(axis), *shown] if shown else []
    return tuple(rows)


def _unrepeated(values: list[object]) -> list[Text]:
    """A long statement that all cohorts share is printed once. After "Not recorded", "The same" would claim more."""
    if len(set(values)) == 1 and isinstance(values[0], str) and len(values[0].split()) > _MOST_WORDS_REPEATED:
        return [stated(values[0]), *["The same"] * (len(values) - 1)]
    return list(map(stated, values))


def _changes(spec: Spec) -> Table:
    rows: list[TableRow] = []
    compared = spec.source is not None
    for axis, (key, kind, subgroup_axis, supports) in _AXES.items():
        by_target = {target.name: _changed(spec.source, target, key, kind) for target in spec.targets}
        changed = next(iter(by_target.values()))
        if len(set(by_target.values())) > 1:
            changed = " ".join(f"{name}: {text}" for name, text in by_target.items())
        rows.append((axis, *([changed] if compared else []), _tested(spec, subgroup_axis), supports))
    header = (
        "Axis",
        *(["What changed from development"] if compared else []),
        "What is tested",
        "What a good result can support",
    )
    return Table("axes", "The four ways in which settings differ, and what is tested.", header, tuple(rows), prose=True)


def _changed(source: CohortSpec | None, target: CohortSpec, key: str, kind: type[BaseModel]) -> str:
    before, after = _values(source, key, kind) if source else {}, _values(target, key, kind)
    known = [title for title in before if before[title] is not None and after[title] is not None]
    differing = [title.lower() for title in known if wording(before[title]) != wording(after[title])]
    if not known:
        return "Unknown: it was not stated for both."
    one_sided = [title.lower() for title in before if (before[title] is None) != (after[title] is None)]
    unknown = f" Stated for only one cohort: {joined(one_sided)}." if one_sided else ""
    if not differing:
        return "No stated change." + unknown
    task = " This is a different task." if "target definition" in differing else ""
    return f"{capitalised(joined(differing))}.{task}{unknown}"


def _tested(spec: Spec, axis: str) -> Text:
    groups = [variable_phrase(spec, group.variable) for group in spec.subgroups if group.axis == axis]
    whole = f"{'each' if len(spec.targets) > 1 else 'the'} validation cohort as a whole"
    tests = [whole, *([f"results by {joined(groups)}"] if groups else [])]
    if axis == "acquisition" and spec.perturbations:
        tests.append(f"synthetic changes ({joined(perturbation.name for perturbation in spec.perturbations)})")
    if axis == "label_definition" and any(c.reference_standard and c.reference_standard.second for c in spec.targets):
        tests.append("a second reference")
    return capitalised("; ".join(tests)) + "."
