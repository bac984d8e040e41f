"""Finds ids and free text that a spec would put into a report without saying so."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from reportgen.errors import InputError
from reportgen.results import CohortSummary
from reportgen.spec import Spec
from reportgen.spec.redaction import listed_codes, redacted, shown_columns, sole_ids
from reportgen.stats.sample import Ints, Mask
from reportgen.tables import Table
from reportgen.tools.codes import fold, fold_header, named
from reportgen.tools.id_names import OF_SOMETHING_ELSE, holds_a_serial

from .sources import Sources
from .values import refuse

_FEW_ROWS = 5
_LONGEST_LABEL = 8  # words: "Native Hawaiian or Other Pacific Islander" has six
_MOST_LONE_PHRASES = 10
_MOST_LONE_VALUES = 20
_DAY = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4}")


def without_ids(sources: Sources, spec: Spec) -> Spec:
    """The spec as an output may hold it. A rule's column holds ids too if its cells show that it does."""
    listed = {column for column, _ in listed_codes(spec)}
    found = set()
    for cohort in (cohort for cohort in sources.spec.cohorts if listed and not cohort.published):
        with suppress(InputError):
            table = sources.whole_table(cohort)
            found |= {column for column in listed if table.has(column) and _identifies(table, column, sources.spec)}
    return redacted(spec, found)


def described_as(summaries: Sequence[CohortSummary], spec: Spec, shown: Spec) -> tuple[CohortSummary, ...]:
    """The flow quotes the descriptions of criteria, so it takes them from the spec that is shown."""

    def descriptions(spec: Spec) -> list[str]:
        criteria = (cohort.eligibility.criteria or () for cohort in spec.cohorts if cohort.eligibility)
        return [criterion.description for of_cohort in criteria for criterion in of_cohort]

    words = dict(zip(descriptions(spec), descriptions(shown), strict=True))
    return tuple(
        replace(each, flow=tuple(replace(step, detail=words.get(step.detail, step.detail)) for step in each.flow))
        for each in summaries
    )


def refuse_personal_text(table: Table, spec: Spec) -> None:
    """A report prints every value of the columns that it describes or divides by."""
    cut = (group.column for group in spec.all_subgroups if group.column and group.cuts)
    safe = [*spec.privacy.public_columns, *cut]
    declared = {group.column: group.levels for group in spec.all_subgroups}
    remedy = "Remove it from the spec, or recode it. If it is safe, list it under `privacy.public_columns`."
    for column in filter(table.has, dict.fromkeys(shown_columns(spec).values())):
        if fold_header(column) in map(fold_header, safe) or (
            _is_only_a_feature(spec, column) and table.is_numeric(column)
        ):
            continue
        if found := _Cells.of(table, column, spec, declared.get(column, ())).personal():
            content, rows = found
            refuse(table, rows, column, f"this column seems to hold {content}, which the report would print", remedy)


def _is_only_a_feature(spec: Spec, column: str) -> bool:
    """If it holds numbers, only their mean is printed, or a few codes."""
    return all(key[0] == "features" for key, shown in shown_columns(spec).items() if shown == column)


def _identifies(table: Table, column: str, spec: Spec) -> bool:
    """Whether most filled cells hold a value that is one patient's alone."""
    cells = _Cells.of(table, column, spec, ())
    return cells.lone.sum() > _MOST_LONE_VALUES and cells.are_mostly_lone


@dataclass(frozen=True)
class _Cells:
    values: pd.Categorical
    rows: Ints
    """For each value, how many rows have it."""
    lone: Mask
    """For each value, whether only one patient has it."""
    ids: Sequence[pd.Categorical]
    declared: Sequence[str]
    names_things: bool
    """Sites and devices often have a number in their name, and may each see one patient."""

    @classmethod
    def of(cls, table: Table, column: str, spec: Spec, declared: Sequence[str]) -> "_Cells":
        is_site = column in (spec.columns.site, shown_columns(spec).get(("generalizability", "multisite")))
        values = table.categories(column, keep=declared, site=is_site)
        ids = [table.ids(name) for name in sorted(sole_ids(spec)) if table.has(name)]
        has_patients = spec.columns.patient and table.has(spec.columns.patient)
        patient = table.ids(spec.columns.patient or "").codes if has_patients else np.arange(len(table))
        filled = values.codes >= 0
        value, patient = values.codes[filled].astype(np.intp), patient[filled]
        rows, one_patient = np.bincount(value, minlength=len(values.categories)), np.zeros(len(values.categories), int)
        one_patient[value] = patient
        lone = rows > 0
        lone[value[patient != one_patient[value]]] = False
        return cls(values, rows, lone, ids, declared, is_site or named(column, OF_SOMETHING_ELSE))

    @property
    def are_mostly_lone(self) -> bool:
        return bool(self.rows[self.lone].sum() > self.rows.sum() / 2)

    def personal(self) -> tuple[str, Mask] | None:
        """What the column seems to hold, and in which rows."""
        texts, declared = self.values.categories, set(map(fold, self.declared))
        is_rare = (self.rows > 0) & (self.lone | (self.rows < _FEW_ROWS))
        rare = [at for at in np.flatnonzero(is_rare).tolist() if fold(texts[at]) not in declared]
        lone = [at for at in rare if self.lone[at]]
        is_mostly_blank = self.rows.sum() < len(self.values) / 2
        if len(lone) > (2 if is_mostly_blank else _MOST_LONE_VALUES) and self.are_mostly_lone:
            return "ids or free text, since most filled cells are one patient's own", self._rows_of(lone)
        if own := self._quoting_own_id(rare):
            return "a patient's id", self._rows_of(own)
        if self.names_things:
            return None
        if serial := [at for at in rare if holds_a_serial(texts[at]) or _DAY.search(texts[at])]:
            return "record numbers or dates", self._rows_of(serial)
        phrases = [at for at in lone if len(texts[at].split()) > 2]
        sentences = [at for at in rare if len(texts[at].split()) > _LONGEST_LABEL]
        if sentences or len(phrases) > _MOST_LONE_PHRASES:
            return "free text", self._rows_of(sentences or phrases)
        return None

    def _quoting_own_id(self, rare: list[int]) -> list[int]:
        """An id of one or two characters is in many a label by chance."""
        return [
            self.values.codes[row]
            for row in np.flatnonzero(self._rows_of(rare))
            for ids in self.ids
            if len(own := str(ids[row])) > 2
            and ids.codes[row] >= 0
            and re.search(rf"(?i)(?<![^\W_]){re.escape(own)}(?![^\W_])", str(self.values[row]))
        ]

    def _rows_of(self, values: list[int]) -> Mask:
        return np.isin(self.values.codes, values)
