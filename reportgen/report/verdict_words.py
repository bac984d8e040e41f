"""Every printed verdict is worded here, so that none appears without its qualifiers or beside another interval."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from reportgen.results import Qualifier, Verdict
from reportgen.results.appraisal import QualifierKind, VerdictName, overall
from reportgen.spec import Spec

from .blocks import Badge, Cell
from .numbers import Numbers, deciding_interval_name, p_value_against
from .prose import spelt

VERDICTS: dict[VerdictName, Badge] = {
    "not_met": Badge("Not met", "bad"),
    "inconclusive": Badge("Inconclusive", "unsure"),
    "not_tested": Badge("Not tested", "neutral"),
    "met": Badge("Met", "good"),
}
"""The worst first."""


@dataclass(frozen=True)
class VerdictWords:
    badge: Badge
    qualifiers: tuple[str, ...]
    """For whom and on what terms it holds. Each can follow the verdict: "among the 85% with a result"."""
    standing: str
    """ "exploratory", "post hoc", both or neither."""
    result: str
    """The deciding estimate and interval, as in "98.6% (95% CI 92.4 to 100.0)". Empty for several places."""
    p_value: str
    """As in "0.019", one-sided and unadjusted. Empty where there is none."""

    @property
    def terms(self) -> str:
        """All that must stand beside the bare verdict."""
        return " ".join(filter(None, [", ".join(self.qualifiers), f"({self.standing})" if self.standing else ""]))

    @property
    def phrase(self) -> str:
        """As in "met among the 85% with a result (post hoc)"."""
        return f"{self.badge.text.lower()} {self.terms}".strip()

    @property
    def text(self) -> str:
        """The phrase, with the interval that decided it."""
        return f"{self.phrase}: {self.result}" if self.result else self.phrase

    @property
    def cell(self) -> Cell:
        return Cell(self.badge, self.terms)


def word_verdict(spec: Spec, verdicts: Sequence[Verdict]) -> VerdictWords:
    """One verdict, or the joint verdict of several places, which is the worst of theirs."""
    name = overall(verdicts)
    deciding = [verdict for verdict in verdicts if verdict.verdict == name]
    qualifiers = word_qualifiers(each for verdict in deciding for each in verdict.qualifiers)
    if name == "not_tested" and qualifiers:
        # They say how its estimate was got. Nothing was left untested on those terms.
        qualifiers = (f"with its estimate {qualifiers[0]}", *qualifiers[1:]) if len(verdicts) == 1 else ()
    badge = VERDICTS[name]
    if any(verdict.is_qualified_by("only_pooled") for verdict in deciding):
        badge = Badge(badge.text, "unsure")
    tests = [(verdict.p_value, (1 - verdict.confidence) / 2) for verdict in verdicts if verdict.p_value is not None]
    return VerdictWords(
        badge,
        qualifiers,
        standing(verdicts),
        _result(spec, verdicts[0]) if len(verdicts) == 1 else "",
        p_value_against(*max(tests)) if tests and len(tests) == len(verdicts) else "",
    )


def standing(verdicts: Sequence[Verdict]) -> str:
    applies = {
        "exploratory": any(not verdict.confirmatory for verdict in verdicts),
        "post hoc": any(verdict.post_hoc for verdict in verdicts),
    }
    return ", ".join(word for word, does in applies.items() if does)


def tallied(spec: Spec, claims: Iterable[Sequence[Verdict]]) -> list[str]:
    """How many claims got each verdict, the best first, as in "2 met", "1 met only by pooling sites"."""
    return [f"{number} {phrase}" for number, phrase in _tally(spec, claims)]


def tally_clauses(spec: Spec, claims: Iterable[Sequence[Verdict]]) -> list[str]:
    """The same for a sentence: "two were met", "one was inconclusive"."""
    return [f"{spelt(number)} {'was' if number == 1 else 'were'} {phrase}" for number, phrase in _tally(spec, claims)]


def _tally(spec: Spec, claims: Iterable[Sequence[Verdict]]) -> list[tuple[int, str]]:
    counts: dict[tuple[int, str], int] = {}
    for verdicts in claims:
        key = -list(VERDICTS).index(overall(verdicts)), word_verdict(spec, verdicts).phrase
        counts[key] = counts.get(key, 0) + 1
    return [(number, phrase) for (_, phrase), number in sorted(counts.items())]


def _result(spec: Spec, verdict: Verdict) -> str:
    if verdict.estimate is None:
        return ""
    return Numbers(spec).text(verdict).replace(" (", f" ({deciding_interval_name(verdict)} ", 1)


def word_qualifiers(qualifiers: Iterable[Qualifier]) -> tuple[str, ...]:
    """Each kind once, with its share if all agree on that."""
    shares: dict[QualifierKind, set[float | None]] = {}
    for each in qualifiers:
        shares.setdefault(each.kind, set()).add(each.share)
    return tuple(
        _qualifier(Qualifier(kind=kind, share=own.pop() if len(own) == 1 else None)) for kind, own in shares.items()
    )


def _qualifier(qualifier: Qualifier) -> str:
    those = "those" if qualifier.share is None else f"the {share_text(qualifier.share)}"
    return {
        "with_result": f"among {those} with a result",
        "worst_case": f"in the worst case for {those} without a result",
        "counted_positive": f"counting {those} without a result as positive",
        "counted_negative": f"counting {those} without a result as negative",
        "corrected": f"after correcting for {those} without a reference result",
        "with_reference": f"among {those} with a reference result",
        "with_value": f"among {those} with the necessary data recorded",
        "with_eligibility": f"among {those} whose eligibility is known",
        "selected": f"among {those} not excluded for their follow-up, outcome or result",
        "with_group": f"among {those} whose group is known",
        "blank_rows": f"judging {those} that have blank rows by their other rows",
        "uncorrectable": "since some of the model’s results were never checked against the reference",
        "worst_outcomes": f"in the worst case for {those} with an unknown outcome",
        "as_recorded": "on the features as recorded, though more were missing than at derivation",
        "uneven_losses": "after allowing for loss to follow-up that depended on the prediction or the site",
        "worst_readings": f"in the worst case for {those} of the readings that are missing",
        "with_reading": f"on {those} of the readings that were recorded",
        "only_pooled": "only by pooling sites, not within them",
        "alone": "on its own, but not with all co-primary goals",
    }[qualifier.kind]


def share_text(share: float, decimals: int = 0) -> str:
    """A percentage, with further decimals where rounding would say none or all."""
    digits = next((digits for digits in range(decimals, 6) if 0 < round(100 * share, digits) < 100), 0)
    return f"{100 * share:.{digits}f}%"
