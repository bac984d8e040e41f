"""Finds each cohort's rows: reads its table, joins its predictions, and applies `where` and eligibility."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from reportgen.errors import InputError, Problem, Problems, SpecPath, suggestion
from reportgen.results import FlowStep, InputFile
from reportgen.results.description import FlowKind
from reportgen.spec import CohortSpec, Spec, TableFormat
from reportgen.spec.cohort import Files, JoinedTable
from reportgen.spec.loading import LoadedSpec
from reportgen.spec.rules import Rule, as_rules
from reportgen.stats.sample import Mask
from reportgen.tables import Table, fold_header, from_frame, read_table, stack

from .cases import case_of_readings
from .file_sets import file_names, short_names
from .hindsight import uses_hindsight
from .joining import positions_in, with_predictions
from .needs import dispensable_columns, needed_columns
from .rules import satisfies, unmatched_codes
from .stacks import Stack
from .unstacking import unstacked


@dataclass
class Sources:
    """The tables of a study, each read once. `frames` stand in for files, under a cohort's or a file's name."""

    loaded: LoadedSpec
    frames: Mapping[str, pd.DataFrame] | None = None
    unmatched: dict[str, int] = field(default_factory=dict)
    """By cohort, the rows of its predictions table that match none of its own."""
    imputed_set: int = 1
    """Which of its sets a stack of imputations gives."""
    stacks: dict[tuple[str, str], Stack] = field(default_factory=dict)
    """By cohort and table."""
    _study: Spec | None = None
    """The study's own spec, where these tables serve one that was made from it."""
    _tables: dict[tuple[str, TableFormat], Table] = field(default_factory=dict)
    _reshaped: dict[str, str] = field(default_factory=dict)
    """By file, in words, how its rows became cases."""
    _lacking: dict[str, list[str]] = field(default_factory=dict)
    _whole: dict[str, Table] = field(default_factory=dict)
    _satisfied: dict[tuple[str, tuple[Rule, ...]], tuple[Mask, Mask]] = field(default_factory=dict, init=False)
    _rows: dict[str, tuple[Table, list[FlowStep]]] = field(default_factory=dict)

    @property
    def spec(self) -> Spec:
        return self.loaded.spec

    def of_set(self, number: int) -> "Sources":
        return replace(self, imputed_set=number, unmatched={}, _whole={}, _rows={})

    def under(self, spec: Spec) -> "Sources":
        """The same tables, for a spec that chooses or reads their rows differently."""
        return replace(self, loaded=replace(self.loaded, spec=spec), _study=self._study or self.spec, _rows={})

    def with_rows(self, tables: Mapping[str, Table]) -> "Sources":
        """With these tables as their cohorts' eligible rows."""
        return replace(self, _rows=self._rows | {name: (own, self._rows[name][1]) for name, own in tables.items()})

    @property
    def inputs(self) -> list[InputFile]:
        found = []
        for table in self._tables.values():
            reading = "; ".join(filter(None, [table.reading, self._reshaped.get(table.name)]))
            found.append(InputFile(role="table", name=table.name, sha256=table.sha256, reading=reading))
        return list(dict.fromkeys(found))

    @property
    def paths(self) -> list[Path]:
        return [self.loaded.folder / file for file, _ in self._tables]

    def read(self, file: str, format: TableFormat, expected: Collection[str] = ()) -> Table:
        if (file, format) not in self._tables:
            if self.frames and file in self.frames:
                table = from_frame(self.frames[file], file, format)
            else:
                table = read_table(self.loaded.folder / file, format, expected, name=file)
            for column in (column for column in format.missing_in if not table.has(column)):
                message = f"`format.missing_in` names {column!r}, which is no column"
                raise InputError(Problem(message, suggestion(column, table.headers), file))
            self._tables[file, format] = table
        return self._tables[file, format]

    def _names(self, files: Files) -> list[str]:
        return file_names(files, self.loaded.folder, self.frames or ())

    def read_all(
        self, files: Files, format: TableFormat, expected: Collection[str], file_column: str | None = None
    ) -> Table:
        names = self._names(files)
        tables = [self.read(name, format, expected) for name in names]
        if len(tables) == 1 and not file_column:
            return tables[0]
        name = files if isinstance(files, str) else f"{names[0]} to {names[-1]}"
        return stack(tables, name, {file_column: short_names(names)} if file_column else {})

    def check_frames_are_used(self) -> None:
        known = [*(cohort.name for cohort in self.spec.cohorts), *(file for file, _ in self._tables)]
        for name in self.frames or ():
            if name not in known:
                raise InputError(
                    Problem(f"`tables` names {name!r}, which is no cohort or file", suggestion(name, known))
                )

    def key(self, cohort: CohortSpec) -> SpecPath:
        return ("cohorts", self.spec.cohorts.index(cohort))

    def origin(self, cohort: CohortSpec) -> object:
        """Equal for two cohorts whose rows come from one table."""
        return tuple(self._identity(name, cohort) for name in self._names(self._table_name(cohort)))

    def _identity(self, name: str, cohort: CohortSpec) -> object:
        if self.frames and name in self.frames:
            return id(self.frames[name])
        return (self.loaded.folder / name).resolve(), cohort.format.sheet

    def shared_rows(self, one: CohortSpec, other: CohortSpec) -> int:
        ours, theirs = (
            {self._identity(name, cohort): lines for name, lines in self.cohort_rows(cohort)[0].places.items()}
            for cohort in (one, other)
        )
        return sum(int(np.isin(theirs[file], ours[file]).sum()) for file in ours.keys() & theirs.keys())

    def cohort_rows(self, cohort: CohortSpec) -> tuple[Table, list[FlowStep]]:
        """The cohort's eligible rows, and the steps by which the others left."""
        if cohort.name not in self._rows:
            self._rows[cohort.name] = self._eligible(cohort, self.whole_table(cohort))
        table, flow = self._rows[cohort.name]
        return table, list(flow)

    def _table_name(self, cohort: CohortSpec) -> Files:
        if self.frames and cohort.name in self.frames:
            return cohort.name
        if not cohort.file:
            # Only a spec that was made in Python has no lines.
            in_python = self.frames is not None or not self.loaded.lines
            remedy = f"Add `file`, or pass `tables={{{cohort.name!r}: frame}}`." if in_python else "Add `file`."
            raise InputError(Problem("this cohort has no table", remedy, key=self.key(cohort)))
        return cohort.file

    def whole_table(self, cohort: CohortSpec) -> Table:
        """The cohort's table with its columns renamed and its predictions joined, before any row leaves."""
        if cohort.name not in self._whole:
            self._whole[cohort.name] = self._assembled(cohort)
        return self._whole[cohort.name]

    def lacking_columns(self, cohort: CohortSpec) -> list[str]:
        """The subgroups' columns that only other cohorts have. In `whole_table` they are blank."""
        self.whole_table(cohort)
        return self._lacking[cohort.name]

    def has_header(self, cohort: CohortSpec, header: str) -> bool:
        """Whether one of the cohort's tables has this column, before any is renamed."""
        return any(part.has(header) for part in self._parts(cohort, [header]))

    def _parts(self, cohort: CohortSpec, expected: Collection[str]) -> list[Table]:
        parts = [self.read_all(self._table_name(cohort), cohort.format, expected, cohort.file_column)]
        if cohort.predictions:
            parts.append(self.read_all(cohort.predictions.file, cohort.predictions.format, expected))
        return parts

    def _assembled(self, cohort: CohortSpec) -> Table:
        needed = needed_columns(self.spec, cohort)
        renames = {fold_header(new): old for new, old in cohort.columns.items()}
        expected = [renames.get(fold_header(column), column) for column in needed]
        parts = self._parts(cohort, expected)
        problems = Problems()
        headers = [header for part in parts for header in part.headers]
        self._lacking[cohort.name] = lacking = []
        for written, (column, key) in zip(expected, needed.items(), strict=True):
            if any(part.has(written) for part in parts):
                continue
            if column in dispensable_columns(self.spec, cohort) and self._is_in_another(cohort, column):
                lacking.append(column)
            else:
                remedy = (
                    f"{suggestion(written, headers)} If only this table calls it otherwise, map it under the cohort's"
                    " `columns`."
                )
                problems.found.append(Problem(f"{parts[0].name} has no column {written!r}", remedy, key=key))
        problems.raise_any()
        parts = [part.renamed({new: old for new, old in cohort.columns.items() if part.has(old)}) for part in parts]
        parts = [self._one_row_a_case(self._one_set(cohort, part), needed) for part in parts]
        table = self._joined(cohort, cohort.predictions, *parts) if cohort.predictions else parts[0]
        if not lacking:
            return table
        blanks = from_frame(pd.DataFrame("", index=[0], columns=lacking), table.name, TableFormat())
        return table.joined(blanks, np.full(len(table), -1))

    def _is_in_another(self, cohort: CohortSpec, column: str) -> bool:
        for other in (other for other in self.spec.cohorts if other != cohort and not other.published):
            # The other cohort reports its own faults.
            with suppress(InputError):
                if self.has_header(other, other.columns.get(column, column)):
                    return True
        return False

    def _one_set(self, cohort: CohortSpec, table: Table) -> Table:
        column, key = self.spec.columns.imputation, (cohort.name, table.name)
        if not column or not table.has(column):
            return table
        if key not in self.stacks:
            self.stacks[key] = Stack.of(self.spec, table, column)
            self._reshaped |= dict.fromkeys(table.places, f"{self.stacks[key].sets} imputed data sets")
        return table.take(self.stacks[key].rows[self.imputed_set])

    def _one_row_a_case(self, table: Table, needed: Collection[str]) -> Table:
        stacked = self.spec.stacked
        if not stacked or not table.has(stacked.model):
            return table
        cases, words = unstacked(self.spec, stacked, table, needed)
        self._reshaped |= dict.fromkeys(table.places, words)
        return cases

    def _joined(self, cohort: CohortSpec, join: JoinedTable, table: Table, predictions: Table) -> Table:
        of_readings = bool(case_of_readings(table, self.spec))
        positions = positions_in(predictions, table, join, (*self.key(cohort), "predictions"), of_readings)
        self.unmatched[cohort.name] = len(predictions) - int(np.count_nonzero(np.bincount(positions + 1)[1:]))
        return with_predictions(self.spec, cohort, table, predictions, positions)

    def _eligible(self, cohort: CohortSpec, table: Table) -> tuple[Table, list[FlowStep]]:
        flow = [FlowStep(kind="read", removed=0, remaining=len(table) + table.empty_rows)]
        _leave(flow, "empty", table.empty_rows)
        if problems := list(unmatched_codes(self.spec, [table], cohort.where, (*self.key(cohort), "where"))):
            raise InputError(*problems)
        # A rule that uses hindsight is counted like a criterion, wherever it is written.
        criteria = [
            (rule, self._in_cohort_by([rule])) for rule in as_rules(cohort.where) if self._uses_hindsight(cohort, rule)
        ]
        if rules := [rule for rule in as_rules(cohort.where) if not self._uses_hindsight(cohort, rule)]:
            members, undecided = self._satisfying(cohort, tuple(rules))
            taken = self._taken_by(self.spec.cohorts, cohort)
            # A row with a blank may belong here, unless it has the other role, so a verdict must allow for its loss.
            unplaced = undecided & ~self._taken_by([o for o in self.spec.cohorts if o.role != cohort.role], cohort)
            _leave(flow, "other_cohort", int((taken & ~members & ~unplaced).sum()))
            _leave(flow, "no_cohort", int((~taken & ~members & ~unplaced).sum()))
            _leave(flow, "eligibility_unknown", int(unplaced.sum()), self._in_cohort_by(rules))
            table = table.take(members)
        declared = (cohort.eligibility and cohort.eligibility.criteria) or ()
        for rule, words in [*criteria, *((each.rule, each.description) for each in declared if each.rule)]:
            holds, unknown = satisfies(table, [rule], self.spec.columns.site)
            kind: FlowKind = "selected" if self._uses_hindsight(cohort, rule) else "ineligible"
            _leave(flow, kind, int((~holds & ~unknown).sum()), words)
            _leave(flow, "eligibility_unknown", int(unknown.sum()), words)
            table = table.take(holds)
        if not len(table):
            message = f"no row of {table.name} is in the cohort {cohort.name!r} and eligible"
            raise InputError(Problem(message, "Check its table, `where` and criteria.", key=self.key(cohort)))
        return table, flow

    def _uses_hindsight(self, cohort: CohortSpec, rule: Rule) -> bool:
        """A rule on the study's outcome still does where a sensitivity analysis reads another."""
        specs = filter(None, (self.spec, self._study))
        return any(uses_hindsight(spec, own, rule) for spec in specs for own in spec.cohorts if own.name == cohort.name)

    def _satisfying(self, cohort: CohortSpec, rules: tuple[Rule, ...]) -> tuple[Mask, Mask]:
        """Every cohort of a table asks for every other's rows."""
        if (cohort.name, rules) not in self._satisfied:
            self._satisfied[cohort.name, rules] = satisfies(self.whole_table(cohort), rules, self.spec.columns.site)
        return self._satisfied[cohort.name, rules]

    def _in_cohort_by(self, rules: Collection[Rule]) -> str:
        return f"In this cohort by {' and '.join(dict.fromkeys(self.spec.label(rule.column) for rule in rules))}"

    def _taken_by(self, takers: Collection[CohortSpec], cohort: CohortSpec) -> Mask:
        """The rows of this cohort's table that one of the `takers` takes."""
        members = [np.zeros(len(self.whole_table(cohort)), bool)]
        for other in takers:
            # The other cohort reports its own faults.
            with suppress(InputError):
                if (self.origin(other), other.format) == (self.origin(cohort), cohort.format):
                    members.append(self._satisfying(other, as_rules(other.where))[0])
        return np.asarray(np.any(members, axis=0))


def _leave(flow: list[FlowStep], kind: FlowKind, removed: int, detail: str = "") -> None:
    """Adds a step that removes rows. A criterion is shown even if it removes none."""
    if removed or kind in ("ineligible", "selected"):
        flow.append(FlowStep(kind=kind, removed=removed, remaining=(flow[-1].remaining or 0) - removed, detail=detail))
