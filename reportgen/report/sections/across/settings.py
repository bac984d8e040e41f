"""The settings of a wide study, each one model for one outcome in one cohort, and tables with a row for each."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from reportgen import catalogue
from reportgen.report.blocks import Block, Cell, Heading, Table, Text
from reportgen.report.daggers import sparse_notes
from reportgen.report.figures.panels import Place
from reportgen.report.numbers import Numbers, capitalised
from reportgen.report.prose import joined, named
from reportgen.report.tabulating import TableRow, abbreviations
from reportgen.report.view import View, endpoint_label
from reportgen.results import Estimate
from reportgen.spec import Spec

_MOST_ENDPOINTS = 2
_MOST_MODELS = 4
_MOST_REPEATS = 4
"""Of a section, over outcomes and validation cohorts."""
_MOST_SETTINGS = 120
_USUAL = (
    "harrell_c", "auroc", "sensitivity", "specificity", "ppv", "npv", "positive_percent_agreement",
    "negative_percent_agreement", "observed_expected", "calibration_slope", "balanced_accuracy", "mae", "bias",
)  # fmt: skip

Entry = Estimate | Cell | str | None


def is_wide(spec: Spec) -> bool:
    """Whether tables and figures for each setting would make the report too long to read."""
    endpoints = len(spec.endpoints)
    many = (
        endpoints > _MOST_ENDPOINTS or len(spec.models) > _MOST_MODELS or endpoints * len(spec.targets) > _MOST_REPEATS
    )
    return many and spec.report.detail != "all"


@dataclass(frozen=True)
class Settings:
    views: Sequence[View]

    @property
    def spec(self) -> Spec:
        return self.views[0].spec

    @property
    def numbers(self) -> Numbers:
        return self.views[0].numbers

    @cached_property
    def _every(self) -> list[Place]:
        return [
            Place(v, cohort, model.name) for cohort in self.views[0].targets for v in self.views for model in v.models
        ]

    @cached_property
    def places(self) -> list[Place]:
        """Those of the validation cohorts. Where they are too many even for a row each, the first model's."""
        if len(self._every) <= _MOST_SETTINGS:
            return self._every
        return [place for place in self._every if place.model == place.view.models[0].name]

    @cached_property
    def _varying(self) -> tuple[bool, bool, bool]:
        """Whether outcomes, models and cohorts differ between the settings."""
        models, cohorts = {place.model for place in self.places}, {place.cohort for place in self.places}
        return len(self.views) > 1, len(models) > 1, len(cohorts) > 1

    def label(self, place: Place, cohort: bool = True) -> str:
        names = (capitalised(endpoint_label(place.view.endpoint)), place.model, place.cohort if cohort else "")
        return ", ".join(name for name, varies in zip(names, self._varying, strict=True) if varies and name)

    @property
    def by(self) -> str:
        """The end of a caption."""
        outcomes, models, cohorts = self._varying
        first = self.places[0]
        fixed = [
            "" if models else f" of {named(first.model)}",
            "" if outcomes else f" for {endpoint_label(first.view.endpoint)}",
            "" if cohorts else f" in {named(first.cohort)}",
        ]
        return f"{''.join(fixed)}, by {joined(self._kinds)}" if self._kinds else "".join(fixed)

    @property
    def _kinds(self) -> list[str]:
        outcome = "outcome" if len(self.spec.outcomes) > 1 else "horizon"
        return [kind for kind, varies in zip((outcome, "model", "cohort"), self._varying, strict=True) if varies]

    def leading(self, offered: Iterable[str], most: int) -> list[str]:
        """Of these metrics, those that the goals concern and then the usual ones."""
        offered = list(offered)
        wanted = dict.fromkeys([*(claim.metric for claim in self.spec.claims), *_USUAL, *offered])
        chosen = [metric for metric in wanted if metric in offered][:most]
        return [metric for metric in dict.fromkeys(offered) if metric in chosen]

    def metrics(self, analysis: str = catalogue.PERFORMANCE, **key: str) -> list[str]:
        """Those that some setting has a figure for."""
        rows = (row for view in self.views for row in view.select(analysis=analysis, **key))
        return list(dict.fromkeys(row.metric for row in rows if row.estimate is not None or row.suppressed))

    def title(self, metric: str) -> str:
        return capitalised(self.numbers.label(metric))

    def table(
        self,
        id: str,
        caption: str,
        header: Sequence[str],
        entries: Callable[[Place], Sequence[Entry]],
        notes: Sequence[Text] = (),
    ) -> list[Block]:
        """A row for each setting that has entries, or no table if none has."""
        outcomes, models, cohorts = self._varying
        headed = cohorts and (outcomes or models)
        rows: list[TableRow] = []
        shown: list[Estimate] = []
        cohort = ""
        for place in self.places:
            if any(own := entries(place)):
                if headed and place.cohort != cohort:
                    rows.append(Heading(cohort := place.cohort))
                rows.append((self.label(place, not headed) or place.cohort, *map(self._cell, own)))
                shown += [entry for entry in own if isinstance(entry, Estimate)]
        if not rows:
            return []
        notes = [*notes, *abbreviations(dict.fromkeys(row.metric for row in shown)), *sparse_notes(shown)]
        if len(self.places) < len(self._every):
            notes.append("The other models are in estimates.csv.")
        kinds = capitalised(", ".join(self._kinds[:-1] if headed else self._kinds))
        return [Table(id, caption, (kinds, *header), tuple(rows), notes=tuple(notes))]

    def _cell(self, entry: Entry) -> Text | Cell:
        """Only a proportion has its count beside it. The others rest on the setting's size, which is given once."""
        if entry is None or isinstance(entry, Estimate):
            return self.numbers.cell(entry, counts=bool(entry and entry.numerator is not None))
        return entry


def row_of(place: Place, analysis: str, **key: str) -> Estimate | None:
    """The first row with these key fields, whatever its others."""
    return next(iter(place.view.select(analysis=analysis, cohort=place.cohort, model=place.model, **key)), None)
