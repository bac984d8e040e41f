"""The results of a phenotype study, as its section looks things up in them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

from reportgen.results import Estimate, Results
from reportgen.results.phenotypes import SOURCE, SPLITS, PhenotypeStudy, Split
from reportgen.spec.generalizability import Generalizability
from reportgen.spec.phenotypes import Phenotypes

from ..numbers import Numbers
from ..prose import joined

MOST_SPLITS = 40
SEEN = "‡"
SEEN_NOTE = f"{SEEN} The model had seen these rows, so its results (†) are optimistic and carry no claim."


@dataclass(frozen=True)
class StudyView:
    results: Results
    study: PhenotypeStudy

    @cached_property
    def numbers(self) -> Numbers:
        return Numbers(self.results.spec)

    @property
    def plan(self) -> Phenotypes:
        assert self.results.spec.phenotypes
        return self.results.spec.phenotypes

    @property
    def tests(self) -> Generalizability:
        assert self.results.spec.generalizability
        return self.results.spec.generalizability

    @property
    def source(self) -> str:
        assert self.results.spec.source
        return self.results.spec.source.name

    def label(self, column: str) -> str:
        return self.results.spec.label(column)

    def of_source(self, metric: str, **key: str) -> Estimate | None:
        return self.results.index.one(analysis=SOURCE, cohort=self.source, metric=metric, **key)

    def one(self, split: Split, metric: str, **key: str) -> Estimate | None:
        return self.results.index.one(analysis=SPLITS, cohort=split.label, metric=metric, **key)

    def select(self, split: Split, **key: str) -> list[Estimate]:
        return self.results.index.select(analysis=SPLITS, cohort=split.label, **key)

    def value(self, split: Split, metric: str, otherwise: float = 0.0) -> float:
        row = self.one(split, metric)
        return otherwise if row is None or row.estimate is None else row.estimate

    @cached_property
    def shown(self) -> list[Split]:
        """Every split or, of very many, those that agree least and have drifted most."""
        return self.worst(MOST_SPLITS, lambda split: (-self.value(split, "ari", 2.0), self.value(split, "psi")))

    def worst(self, most: int, badness: Callable[[Split], tuple[float, ...]]) -> list[Split]:
        chosen = {split.label for split in sorted(self.study.splits, key=badness, reverse=True)[:most]}
        return [split for split in self.study.splits if split.label in chosen]

    @property
    def shown_note(self) -> str:
        """The end of a caption."""
        some = f" Of {len(self.study.splits):,} cohorts, the {MOST_SPLITS} that differ most are shown."
        return some * (len(self.study.splits) > MOST_SPLITS) + f" {SEEN_NOTE}" * any(s.seen_by for s in self.shown)

    def names(self, splits: Iterable[Split], most: int = 4) -> str:
        labels = {split.label: name(split) for split in splits}
        return "every cohort" if len(labels) == len(self.study.splits) > 2 else joined(labels.values(), most)


def name(split: Split) -> str:
    return split.title + SEEN * bool(split.seen_by)


def class_name(number: int | str) -> str:
    return f"Phenotype {number}"
