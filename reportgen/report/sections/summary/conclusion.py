"""What the study found of its goals, in sentences. A failure is named with its place and its value."""

from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from itertools import chain, repeat

from reportgen.report.goal_words import goal_phrase, in_numbers, measure_phrase, result_against_goal
from reportgen.report.numbers import capitalised
from reportgen.report.place_words import models_phrase
from reportgen.report.prose import joined, spelt
from reportgen.report.verdict_words import tally_clauses, word_verdict
from reportgen.results import Conclusion, Results, Verdict
from reportgen.results.appraisal import VerdictName, by_claim, overall

_MOST_LISTED = 2
# How the first and the second failure of a kind are introduced.
_OPENINGS: dict[VerdictName, tuple[str, str]] = {
    "not_met": ("{subject} missed the goal for", "It also missed the goal for"),
    "inconclusive": ("The result was inconclusive for", "It was also inconclusive for"),
}


def lead(results: Results) -> str:
    """ "The model “network” met five of its six performance goals". Empty without goals."""
    leading, conclusion = results.leading, results.conclusion
    if not leading.claims:
        return ""
    if conclusion is None:
        return "The study had no confirmatory performance goal"
    model = _sole_model(leading)
    subject = capitalised(models_phrase([model])) if model else "The study"
    if not model and leading.spec.models:
        subject = f"The study of {models_phrase([each.name for each in leading.spec.models])}"
    return f"{subject} {_outcome(conclusion, len(conclusion.primary) < len(leading.claims))}"


def qualification(results: Results) -> str:
    """What must follow the lead in the same sentence: for whom, or on what terms, the goals were met."""
    conclusion = results.conclusion
    if conclusion is None or conclusion.outcome not in ("met", "partly_met"):
        return ""
    met = [own for own in conclusion.by_claim.values() if overall(own) == "met"]
    terms = Counter(term for own in met for term in word_verdict(results.leading.spec, own).qualifiers)
    phrases = [
        term if number == len(met) else f"{spelt(number)} {'was' if number == 1 else 'were'} met {term}"
        for term, number in sorted(terms.items(), key=lambda item: item[1])
    ]
    return f" ({'; '.join(phrases)})" if phrases else ""


def details(results: Results, most: int) -> Iterator[str]:
    """The primary goals that failed, then the further goals. At most `most` failures have their values."""
    leading, conclusion = results.leading, results.conclusion
    primary = conclusion.primary if conclusion else ()
    others = [verdict for verdict in leading.claims if verdict not in primary]
    most = yield from _failures(leading, primary, most, "It")
    if claims := by_claim(others):
        which = "further" if conclusion else "other"
        if len(claims) == 1:
            measure = measure_phrase(leading.spec, others[0], model=False)
            yield f"One {which} goal, for {measure}, was {word_verdict(leading.spec, others).phrase}."
        elif len(phrases := {word_verdict(leading.spec, own).phrase for own in claims.values()}) == 1:
            yield f"The {spelt(len(claims))} {which} goals were {phrases.pop()}."
        else:
            yield f"Of {spelt(len(claims))} {which} goals, {joined(tally_clauses(leading.spec, claims.values()))}."
    subject = "The model" if _sole_model(leading) else "The study"
    for confirmatory in (True, False):
        tier = [verdict for verdict in others if verdict.confirmatory == confirmatory]
        most = yield from _failures(leading, tier, most, subject)
    pooled = [each for each in leading.claims if each.verdict == "met" and each.is_qualified_by("only_pooled")]
    if pooled:
        goals = [goal_phrase(leading.spec, verdict, model=not _sole_model(leading)) for verdict in pooled]
        yield f"Within sites, the goal for {joined(goals, most=2)} was not shown to hold."


def _failures(leading: Results, verdicts: Sequence[Verdict], most: int, subject: str) -> Generator[str, None, int]:
    """Returns how many more may be given with their values."""
    model = _sole_model(leading)
    for name, (opening, further) in _OPENINGS.items():
        first = opening.format(subject=subject)
        failed = [verdict for verdict in verdicts if verdict.verdict == name]
        failed.sort(key=lambda verdict: -_shortfall(leading, verdict))
        goals = [goal_phrase(leading.spec, verdict, model=not model) for verdict in failed]
        if len(failed) > most + _MOST_LISTED:
            worst = f" The least favourable was {goals[0]}: {result_against_goal(leading, failed[0])}." if most else ""
            yield f"{first} {in_numbers(leading.spec, failed, verdicts)}.{worst}"
            most = 0
            continue
        openings = chain([first, further], repeat("The same held for"))
        for goal, verdict in zip(goals[:most], failed, strict=False):
            yield f"{next(openings)} {goal}: {result_against_goal(leading, verdict)}."
        if rest := goals[most:]:
            yield f"{next(openings)} {joined(rest)}."
        most = max(most - len(failed), 0)
    return most


def _sole_model(results: Results) -> str:
    models = {verdict.model for verdict in results.claims}
    return models.pop() if len(models) == 1 and models <= {model.name for model in results.spec.models} else ""


def _outcome(conclusion: Conclusion, has_others: bool) -> str:
    claims = conclusion.by_claim
    kind = "co-primary " if conclusion.co_primary else "primary " if conclusion.has_later_steps else ""
    kind = kind or ("confirmatory " if has_others else "")
    goals = f"{kind}performance goal{'s' if len(claims) > 1 else ''}"
    match conclusion.outcome:
        case "met":
            every = {1: "its", 2: "both of its"}.get(len(claims), f"all {spelt(len(claims))} of its")
            return f"met {every} {goals}"
        case "partly_met":
            met = sum(overall(own) == "met" for own in claims.values())
            return f"met {spelt(met)} of its {spelt(len(claims))} {goals}"
        case "not_met" if len(claims) > 1 and not conclusion.co_primary:
            return (
                f"met neither of its {goals}" if len(claims) == 2 else f"met none of its {spelt(len(claims))} {goals}"
            )
        case "not_met":
            return f"did not meet its {goals}"
    return f"was not shown to meet its {goals}"


def _shortfall(results: Results, verdict: Verdict) -> float:
    claim = results.spec.claims[verdict.claim]
    if verdict.estimate is None:
        return 0.0
    below = 0.0 if claim.at_least is None else claim.at_least - verdict.estimate
    return max(below, 0.0 if claim.at_most is None else verdict.estimate - claim.at_most)
