"""The results of a phenotype study, as its section looks things up in them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

from reportgen.report.numbers import Numbers
from reportgen.report.phenotype_words import split_phrase, split_title
from reportgen.report.prose import joined
from reportgen.results import Estimate, Results
from reportgen.results.phenotypes import DERIVATION, RECOVERED, SOURCE, SPLITS, PhenotypeStudy, Split
from reportgen.spec.generalizability import Generalizability
from reportgen.spec.phenotypes import Phenotypes

_MOST_CHARTED = 40
_MOST_TABLED = 12
SEEN = "‡"
SEEN_NOTE = f"{SEEN} The model had seen these rows, so its results (†) are optimistic and decide no goal."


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

    def value(self, split: Split, metric: str, otherwise: float = 0.0, **key: str) -> float:
        row = self.one(split, metric, **key)
        return otherwise if row is None or row.estimate is None else row.estimate

    def has_other_classes(self, split: Split) -> bool:
        """Whether the split's own model is so unlike the whole source's that their numbers mean different things."""
        return self.value(split, "ari", 1.0, term=DERIVATION) < RECOVERED

    def alike(self, splits: Iterable[Split]) -> list[Split]:
        """Those whose classes are the phenotypes described."""
        return [split for split in splits if not self.has_other_classes(split)]

    @property
    def unlike_note(self) -> str:
        """The end of a paragraph or caption about single phenotypes."""
        if unlike := [split for split in self.study.splits if self.has_other_classes(split)]:
            return f" Left out, because the derivation patients alone gave other classes: {self.names(unlike)}."
        return ""

    def describes(self, number: int | str) -> bool:
        """A split's own model can have classes that the whole source's lacks. No sentence names those."""
        return int(number) < self.study.classes

    @cached_property
    def charted(self) -> list[Split]:
        return self.worst(_MOST_CHARTED, self._difference)

    @cached_property
    def tabled(self) -> list[Split]:
        return self.worst(_MOST_TABLED, self._difference)

    def _difference(self, split: Split) -> tuple[float, float]:
        """How far its ARI falls short of what to expect, and then how far it has drifted."""
        expected = self.one(split, "ari", term="expected")
        shortfall = (expected.estimate or 0) - self.value(split, "ari") if expected else -2.0
        return shortfall, self.value(split, "psi")

    def worst(self, most: int, badness: Callable[[Split], tuple[float, ...]]) -> list[Split]:
        chosen = {split.label for split in sorted(self.study.splits, key=badness, reverse=True)[:most]}
        return [split for split in self.study.splits if split.label in chosen]

    def note(self, shown: list[Split]) -> str:
        """The end of a caption."""
        total = len(self.study.splits)
        some = f" Of {total:,} cohorts, the {len(shown)} that differ most are shown; the results files hold all."
        return (some if len(shown) < total else "") + (f" {SEEN_NOTE}" if any(split.seen_by for split in shown) else "")

    def title(self, label: str) -> str:
        return split_title(self.results.spec, label)

    def name(self, split: Split) -> str:
        return self.title(split.label) + (SEEN if split.seen_by else "")

    def in_sentence(self, split: Split) -> str:
        return split_phrase(self.results.spec, split.label) + (SEEN if split.seen_by else "")

    def names(self, splits: Iterable[Split], most: int = 4) -> str:
        labels = {split.label: self.in_sentence(split) for split in splits}
        return "every cohort" if len(labels) == len(self.study.splits) > 2 else joined(labels.values(), most)


def class_name(number: int | str) -> str:
    return f"Phenotype {number}"
