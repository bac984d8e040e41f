"""The figure of the performance goals: a row a goal, with the interval that decided it."""

from collections.abc import Iterator
from dataclasses import replace

from reportgen.results import Results, Verdict
from reportgen.results.appraisal import by_claim, overall
from reportgen.spec import Claim, Spec

from ..blocks import Figure
from ..charts import Axis, Goal, Goals, Mark
from ..claim_words import claim_text, group_name, setting_name
from ..goal_words import observed
from ..numbers import Numbers, capitalised, deciding_interval_name, keys_of, percent
from ..prose import spelt
from ..verdict_words import word_verdict
from ..wording import worded

_MOST_PLACES = 6
"""A goal that must hold in more places shows only the least favourable."""


def goals_figure(results: Results, most_rows: int = 14) -> Figure | None:
    """Every goal has a row. The places where a goal must hold get their own while all fits in `most_rows`."""
    claims = by_claim(results.claims)
    if not claims:
        return None
    spare, opened = most_rows - len(claims), set()
    for position, verdicts in sorted(claims.items(), key=lambda item: overall(item[1]) == "met"):
        if 1 < len(verdicts) <= min(spare, _MOST_PLACES):
            opened.add(position)
            spare -= len(verdicts)
    levels = {deciding_interval_name(verdict) for verdict in results.claims if verdict.estimate is not None}
    level = min(levels) if len(levels) == 1 else "CI"
    rows = tuple(
        row
        for position, verdicts in claims.items()
        for row in _rows(results, verdicts, position in opened, own_level=len(levels) > 1)
    )
    caption = (
        "The performance goals, each with the estimate and the interval that decided it. A goal is met if the whole"
        " interval lies in the shaded range. Each measure has its own scale."
    )
    alt = " ".join(f"{row.label}: {' '.join(filter(None, [row.verdict.lower(), row.terms]))}." for row in rows)
    return Figure("goals", caption, Goals(rows, f"Estimate ({level})"), alt)


def _rows(results: Results, verdicts: list[Verdict], opened: bool, own_level: bool) -> Iterator[Goal]:
    spec = results.spec
    claim = spec.claims[verdicts[0].claim]
    words = word_verdict(spec, verdicts)
    deciding = least_favourable(spec, verdicts)
    goal = replace(
        goal_row(results, deciding, own_level),
        label=claim_text(spec, claim),
        verdict=words.badge.text,
        tone=words.badge.tone,
        terms=_terms(spec, deciding, words.terms),
    )
    if len(verdicts) == 1:
        yield goal
    elif opened:
        yield replace(goal, mark=Mark(None, None, None, ""))
        for verdict in verdicts:
            place = capitalised(place_among(results, verdict, verdicts))
            row = goal_row(results, verdict, own_level)
            yield replace(row, label=place, within=True, terms="" if row.terms == words.terms else row.terms)
    else:
        yield replace(goal, detail=_shown_for(place_among(results, deciding, verdicts), verdicts))


def _shown_for(place: str, verdicts: list[Verdict]) -> str:
    met = sum(verdict.verdict == "met" for verdict in verdicts)
    if met == len(verdicts) - 1:
        return f"Shown for {place}. Met for the other{f' {spelt(met)}' if met > 1 else ''}"
    others = f". Met for {spelt(met)}" if 0 < met < len(verdicts) else ""
    return f"Shown for {place}, the least favourable of {spelt(len(verdicts))}{others}"


def least_favourable(spec: Spec, verdicts: list[Verdict]) -> Verdict:
    worst = overall(verdicts)
    return min(
        (each for each in verdicts if each.verdict == worst), key=lambda each: _margin(spec.claims[each.claim], each)
    )


def goal_row(results: Results, verdict: Verdict, own_level: bool) -> Goal:
    spec, numbers = results.spec, Numbers(results.spec)
    claim, words = spec.claims[verdict.claim], word_verdict(spec, [verdict])
    row = results.index.one(**verdict.key_fields)
    text = numbers.text(row if row and row.suppressed else verdict)
    # A corrected or worst-case figure does not follow from the counts of the observed one.
    count = numbers.basis(row) if row and row.estimate == verdict.estimate else observed(results, verdict)
    level = deciding_interval_name(verdict) if own_level and verdict.estimate is not None else ""
    detail = "; ".join(filter(None, [level, count]))
    mark = Mark(verdict.estimate, verdict.lower, verdict.upper, text, detail, bool(row and row.sparse), keys_of(row))
    axis = Axis(f"{claim.metric} difference") if claim.minus else numbers.axis(claim.metric)
    lowest, highest = (
        _limit(end, spec.metric(claim.metric).style == "percent", bool(claim.minus))
        for end in (claim.at_least, claim.at_most)
    )
    limits = (claim.at_least, claim.at_most, (lowest, highest))
    return Goal("", mark, axis, *limits, words.badge.text, words.badge.tone, terms=_terms(spec, verdict, words.terms))


def _terms(spec: Spec, verdict: Verdict, qualifiers: str) -> str:
    """With the reason, where an interval lies in the shaded range and yet decided nothing."""
    seems_met = verdict.verdict == "inconclusive" and _margin(spec.claims[verdict.claim], verdict) >= 0
    return "; ".join(filter(None, [qualifiers, worded(verdict.note) if seems_met else ""]))


def _limit(value: float | None, is_percent: bool, is_difference: bool) -> str:
    """As an axis would label it. A difference of percentages is in points."""
    if value is None:
        return ""
    text = (percent(value) if is_percent else f"{value:g}").replace("-", "−")
    return text.removesuffix("%") if is_difference else text


def _margin(claim: Claim, verdict: Verdict) -> float:
    """How far the interval lies inside the goal; without an interval, nothing shows that it does."""
    margins = [float("inf")]
    if claim.at_least is not None:
        margins.append(-float("inf") if verdict.lower is None else verdict.lower - claim.at_least)
    if claim.at_most is not None:
        margins.append(-float("inf") if verdict.upper is None else claim.at_most - verdict.upper)
    return min(margins)


def place_among(results: Results, verdict: Verdict, others: list[Verdict]) -> str:
    """What sets this verdict apart from the others of its goal."""
    spec, parts = results.spec, []
    if len({(other.cohort, other.model, other.outcome) for other in others}) > 1:
        parts.append(setting_name(spec, verdict, model=len({other.model for other in others}) > 1))
    if verdict.level:
        is_severity = spec.claims[verdict.claim].perturbation
        parts.append(
            f"severity “{verdict.level}”" if is_severity else group_name(spec, verdict.variable, verdict.level)
        )
    return ", ".join(parts) or setting_name(spec, verdict)
