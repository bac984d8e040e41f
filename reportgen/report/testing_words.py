"""Hypotheses and the testing order in words. They follow from the spec, so a plan and its report say the same."""

import math
from collections.abc import Callable, Sequence

from reportgen.metrics.binary import NRI
from reportgen.results import Results, Verdict
from reportgen.results.appraisal import by_claim, overall
from reportgen.spec import Claim, Spec
from reportgen.spec.reader_claims import is_reader_claim
from reportgen.spec.testing import Step, testing_order

from .blocks import Cell, Table
from .claim_words import claim_text, goal_number
from .numbers import NOT_APPLICABLE, percent
from .prose import joined, spelt
from .verdict_words import word_verdict


def hypotheses(spec: Spec, claim: Claim) -> tuple[str, str]:
    """H₀ and H₁."""
    label = spec.metric(claim.metric).label
    if is_reader_claim(spec, claim) and not claim.minus:
        label = f"readers’ mean {label}"
    subject = f"difference in {label}" if claim.minus and claim.metric not in NRI else label
    least, most = (goal if goal is None else goal_number(spec, claim, goal) for goal in (claim.at_least, claim.at_most))
    if least and most:
        null, alternative = f"{subject} ≤ {least} or ≥ {most}", f"{least} < {subject} < {most}"
    elif least:
        null, alternative = f"{subject} ≤ {least}", f"{subject} > {least}"
    else:
        null, alternative = f"{subject} ≥ {most}", f"{subject} < {most}"
    if claim.perturbation or (claim.variable and not claim.level):
        each = "severity" if claim.perturbation else "site" if spec.is_site(claim.variable) else "group"
        return f"{null} for at least one {each}", f"{alternative} for every {each}"
    return null, alternative


def order_text(spec: Spec, count: Callable[[Claim], int]) -> str:
    """How the confirmatory goals share the error rate. `count` gives a claim's hypotheses."""
    steps, level = testing_order(spec), spec.statistics.level
    alpha = f"a one-sided α of {percent((1 - level) / 2)}"

    def within(step: Step) -> str:
        size = sum(count(spec.claims[position]) for position in step.claims)
        return _within_step(step, size, alpha, percent(level))

    if not steps:
        return f"No goal is confirmatory; verdicts rest on unadjusted {percent(level)} intervals."
    if len(steps) == 1:
        text = within(steps[0])
    elif all(step.method == "sequence" for step in steps):
        text = (
            f"The goals are tested in a fixed sequence ({', '.join(_number(step.claims[0]) for step in steps)}), each"
            f" at {alpha} ({percent(level)} intervals), and testing stops at the first that is not met."
        )
    else:
        text = (
            f"The goals are tested in {len(steps)} steps, and a step is tested only if every goal of the earlier ones"
            " was met (serial gatekeeping). "
        ) + " ".join(
            f"Step {number} ({joined(map(_number, step.claims))}). {within(step)}"
            for number, step in enumerate(steps, 1)
        )
    claims = [spec.claims[position] for step in steps for position in step.claims]
    if any(claim.perturbation or (claim.variable and not claim.level) for claim in claims):
        text += (
            " A goal for every level of a variable is met only if it is met in all, so its α is not divided among them"
            " (an intersection–union test). Where it is not met in all, the verdicts on single levels do divide it."
        )
    return text


def tested_text(results: Results) -> str:
    """The order as it was applied. Where every verdict had an equal share of α, that says it all."""
    spec, level = results.spec, results.spec.statistics.level
    family = [verdict for verdict in results.claims if verdict.confirmatory]
    evenly = all(math.isclose((1 - verdict.confidence) * len(family), 1 - level) for verdict in family)
    if len(family) > 1 and evenly and spec.testing in (None, "bonferroni"):
        return (
            f"Each of the {spelt(len(family))} confirmatory verdicts rests on a {percent(family[0].confidence)}"
            f" interval, so that together they keep a one-sided α of {percent((1 - level) / 2)} (Bonferroni)."
        )

    def count(claim: Claim) -> int:
        return len({(row.cohort, row.model, row.outcome) for row in family if spec.claims[row.claim] is claim})

    return order_text(spec, count)


def _within_step(step: Step, size: int, alpha: str, level: str) -> str:
    if step.method == "sequence" or size == 1:
        return f"The goal is tested at {alpha} ({level} interval)."
    if step.method == "all":
        return (
            f"The goals are co-primary: each is tested at {alpha} ({level} intervals), and success needs all of them."
        )
    goals = f"{size} goals"
    if size > len(step.claims):
        goals = f"{size} hypotheses (a goal counts once for each cohort, model and outcome)"
    if step.method == "holm":
        return (
            f"The {goals} share {alpha} by Holm’s method: the least p-value is held against α/{size}, the next against"
            f" {f'α/{size - 1}' if size > 2 else 'α'}, until one fails. Each interval has the matching level."
        )
    return f"The {goals} share {alpha} equally, so each is tested at α/{size} (Bonferroni)."


def _number(position: int) -> str:
    return f"goal {position + 1}"


def hypotheses_table(spec: Spec, verdicts: Sequence[Verdict] = (), id: str = "hypotheses") -> Table | None:
    """The confirmatory goals in their order; with verdicts, each one's level, p-value and verdict too."""
    steps, found = testing_order(spec), by_claim(verdicts)
    rows = []
    for number, step in enumerate(steps, 1):
        for position in step.claims:
            claim = spec.claims[position]
            row: list[str | Cell] = [str(number)] if len(steps) > 1 else []
            row += [f"{position + 1}. {claim_text(spec, claim)}", *hypotheses(spec, claim)]
            if verdicts:
                words = word_verdict(spec, found[position])
                row += [_alpha(found[position]), words.p_value or NOT_APPLICABLE, words.cell]
            rows.append(tuple(row))
    if not rows:
        return None
    header = ["Step"] if len(steps) > 1 else []
    header += ["Performance goal", "H₀", "H₁", *(["One-sided α", "p", "Verdict"] if verdicts else [])]
    notes = ["p is one-sided and unadjusted."]
    if any(len(own) > 1 for own in found.values()):
        notes.append("For a goal that must hold in several groups it is the largest of theirs.")
    caption = f"The confirmatory hypotheses{', in the order of testing' * (len(steps) > 1)}."
    return Table(id, caption, tuple(header), tuple(rows), prose=True, notes=tuple(notes if verdicts else ()))


def _alpha(verdicts: Sequence[Verdict]) -> str:
    if verdicts[0].verdict == "not_tested":
        return NOT_APPLICABLE
    by_hypothesis: dict[tuple[str, ...], list[Verdict]] = {}
    for verdict in verdicts:
        place = () if verdict.testing == "sequence" else (verdict.cohort, verdict.model, verdict.outcome)
        by_hypothesis.setdefault(place, []).append(verdict)
    # H₀ has the whole α. Only when it stands do the verdicts on its single levels divide that.
    alphas = sorted(
        (1 - own[0].confidence) / 2 * (1 if overall(own) == "met" else len(own)) for own in by_hypothesis.values()
    )
    return " to ".join(dict.fromkeys(f"{alpha:.3g}" for alpha in (alphas[0], alphas[-1])))
