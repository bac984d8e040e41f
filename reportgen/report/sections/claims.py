"""Each claim's verdict, and the settings and groups that the evidence covers."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from reportgen import catalogue
from reportgen.report.wording import worded
from reportgen.results import Coverage, Qualifier, Results, Verdict
from reportgen.results.appraisal import (
    FEWEST_CASES,
    LARGE_SHIFT,
    LEAST_MISCALIBRATION,
    SITE_SHARE,
    CoverageStatus,
    QualifierKind,
)
from reportgen.spec import Spec

from ..blocks import Badge, Block, Cell, Heading, Paragraph, Section, Table, block_id
from ..claim_words import TOPICS, claim_text, group_name, is_of_few_patients, level_label, setting_name, variable_label
from ..goal_words import observed
from ..numbers import NOT_APPLICABLE, Numbers, capitalised, percent
from ..prose import counted, joined
from ..tabulating import TableRow
from ..testing_words import hypotheses_table, tested_text
from ..verdict_words import word_qualifiers, word_verdict

STATUSES: dict[CoverageStatus, Badge] = {
    "supported": Badge("Supported", "good"),
    "below_goal": Badge("Goal missed", "bad"),
    "too_sparse": Badge("Too few cases", "unsure"),
    "absent": Badge("Absent", "neutral"),
    "no_goal": Badge("No goal set", "neutral"),
}
_UNSETTLED = Badge("Inconclusive", "unsure")  # a large group whose estimate is close to its goal
_AMONG: tuple[QualifierKind, ...] = (
    "with_result", "with_reference", "with_eligibility", "selected", "with_group", "with_value",
)  # fmt: skip
_ENOUGH_TO_BE_LARGE = 50
_MOST_LEVELS_LISTED = 60
_MOST_SETTINGS_LISTED = 4


def sections(results: Results) -> list[Section]:
    found = [Section("claims", "Performance goals and verdicts", tuple(_claims(results)))] if results.claims else []
    # Coverage is that of the models' own goals. Where only readers have any, it would call their groups goalless.
    of_readers = results.claims and all(verdict.analysis == catalogue.READERS for verdict in results.claims)
    if not of_readers and any(row.variable for row in results.coverage):
        found.append(Section("coverage", "Coverage of settings and groups", tuple(_coverage(results))))
    return found


def place_text(spec: Spec, verdict: Verdict) -> str:
    if verdict.analysis == catalogue.ROBUSTNESS:
        within = f"severity {verdict.level}"
    else:
        within = group_name(spec, verdict.variable, verdict.level) if verdict.level else verdict.variable
    return ", ".join(filter(None, [setting_name(spec, verdict, model=not spec.claims[verdict.claim].model), within]))


def _claims(results: Results) -> Iterator[Block]:
    spec, numbers = results.spec, Numbers(results.spec)
    yield Paragraph(
        "A goal is met if the whole interval satisfies it, not met if the whole interval fails it, and otherwise"
        " inconclusive. The point estimate decides nothing. " + tested_text(results)
    )
    if table := hypotheses_table(spec, results.claims):
        yield replace(table, on_request=spec.testing is None)
    rows: list[TableRow] = []
    for position, claim in enumerate(spec.claims):
        rows.append(Heading(f"{position + 1}. {claim_text(spec, claim)}"))
        for verdict in (verdict for verdict in results.claims if verdict.claim == position):
            row = results.index.one(**verdict.key_fields)
            words = word_verdict(spec, [verdict])
            result = words.result or numbers.text(row if row and row.suppressed else verdict)
            rows.append(
                (
                    place_text(spec, verdict),
                    numbers.basis(row) if row and not verdict.is_qualified_by("worst_case") else "",
                    Cell(result, observed(results, verdict)),
                    Cell(words.badge, "; ".join(filter(None, [words.terms, worded(verdict.note)]))),
                )
            )
    header = ("Where", "Count", "Estimate", "Verdict")
    yield Table(
        "claims-table", "Each performance goal, in every cohort and group where it must hold.", header, tuple(rows)
    )


_OF_DIFFERENCES = (
    " A goal for a difference is examined only where it was set; unless the whole cohort meets it, no group is"
    " supported on its topic."
)
_WITHIN_SITES = " A goal met only by pooling must hold within sites too."


def _coverage(results: Results) -> Iterator[Block]:
    spec = results.spec
    if results.claims:
        claimed = joined((spec.metric(claim.metric).label for claim in spec.claims), most=8)
        yield Paragraph(
            "Each group is held against its own goals, which alone are confirmatory, and compared in an exploratory way"
            " with those of its whole cohort. It is supported on a topic if every such goal is met."
            + _OF_DIFFERENCES * any(claim.minus for claim in spec.claims)
            + _WITHIN_SITES * any(verdict.is_qualified_by("only_pooled") for verdict in results.claims)
            + _for_whom(results)
            + f" Goals were set for {claimed}; a status says nothing of any other metric."
        )
    else:
        yield Paragraph(
            "No goals were declared, so no group can be called supported. A group is too small to judge with fewer than"
            f" {FEWEST_CASES} of the cases that a main metric rests on."
        )
    settings: dict[tuple[str, str, str], list[Coverage]] = {}
    for row in results.coverage:
        settings.setdefault((row.outcome, row.cohort, row.model), []).append(row)
    with_goals = {key: rows for key, rows in settings.items() if any(row.term for row in rows)}
    shown = with_goals or {key: rows for key, rows in settings.items() if key[2] == spec.models[0].name}
    if len(shown) > _MOST_SETTINGS_LISTED and spec.report.detail != "all":
        yield _tallies_table(results, list(shown.values()))
    else:
        yield from (_coverage_table(results, block_id("coverage", *key), rows) for key, rows in shown.items())


def _for_whom(results: Results) -> str:
    """A group's status is no wider than the verdict that it follows."""
    kinds = {each.kind for verdict in results.claims for each in verdict.qualifiers}
    terms = word_qualifiers(Qualifier(kind=kind) for kind in _AMONG if kind in kinds)
    return f" Like the verdicts, a status may hold only {joined(terms)}." if terms else ""


def _tallies_table(results: Results, settings: list[list[Coverage]]) -> Table:
    topics = [topic for topic in TOPICS if any(row.term == topic for found in settings for row in found)]
    rows = tuple(
        (
            setting_name(results.spec, found[0]),
            *(_tally(results, [row for row in found if row.variable and row.term == t]) for t in topics),
        )
        for found in settings
    )
    caption = "What the evidence covers: the number of groups with each status. results.json names them."
    return Table("coverage-tallies", caption, ("Setting", *(TOPICS[topic] for topic in topics)), rows, prose=True)


def _coverage_table(results: Results, id: str, found: list[Coverage]) -> Table:
    spec = results.spec
    topics = [topic for topic in TOPICS if any(row.term == topic for row in found)] or [""]
    groups: dict[str, dict[str, dict[str, Coverage]]] = {}
    for row in found:
        groups.setdefault(row.variable, {}).setdefault(row.level, {})[row.term] = row
    rows: list[TableRow] = []
    alike: list[TableRow] = []
    is_long = sum(map(len, groups.values())) > _MOST_LEVELS_LISTED and spec.report.detail != "all"
    for variable, levels in groups.items():
        if variable == spec.columns.site and len(levels) == 1:
            continue  # the one site is the whole cohort
        cells = {
            level: [by_topic.get(topic) or by_topic.get("") for topic in topics] for level, by_topic in levels.items()
        }
        statuses = {tuple(_status(results, row) for row in own) for own in cells.values()}
        if is_long and variable and len(statuses) == 1:
            label = Cell(capitalised(variable_label(spec, variable)), counted(len(levels), "levels"))
            alike.append((label, *statuses.pop()))
            continue
        if variable:
            rows.append(Heading(capitalised(variable_label(spec, variable))))
        if len(levels) > _MOST_LEVELS_LISTED:
            rows.append((f"{len(levels)} levels", *(_tally(results, own) for own in zip(*cells.values(), strict=True))))
        else:
            rows += [
                (level_label(level) or "Whole cohort", *(_status(results, row) for row in own))
                for level, own in cells.items()
            ]
    rows += [Heading("Variables whose levels all have one status"), *alike] if alike else []
    header = ("Setting or group", *(TOPICS.get(topic, "Status") for topic in topics))
    note = (
        "The further cases needed to decide a goal, either way, are a rough guide: they assume that the estimate stays"
        " as it is or, with fewer than"
        f" {FEWEST_CASES}, that the group performs as its cohort does."
    )
    is_needed = any(row.more_needed and row.term and _is_short_of_cases(results, row) for row in found)
    notes = (note,) if is_needed else ()
    return Table(
        id, f"What the evidence covers in {setting_name(spec, found[0])}.", header, tuple(rows), prose=True, notes=notes
    )


def _tally(results: Results, statuses: Iterable[Coverage | None]) -> str:
    tally = Counter(_badge(results, row).text.lower() for row in statuses if row)
    return joined(f"{number} {words}" for words, number in tally.most_common()) or NOT_APPLICABLE


def _badge(results: Results, row: Coverage) -> Badge:
    is_large = row.status == "too_sparse" and (row.cases is None or row.cases >= _ENOUGH_TO_BE_LARGE)
    return _UNSETTLED if is_large and not is_of_few_patients(results, row) else STATUSES[row.status]


def _is_short_of_cases(results: Results, row: Coverage) -> bool:
    return row.status == "too_sparse" and (row.confirmatory or _badge(results, row) is not _UNSETTLED)


def _measure(results: Results, row: Coverage) -> str:
    """A metric can meet its own goal while its difference does not."""
    place = ("cohort", "model", "outcome", "variable", "level", "metric")
    failed = [
        verdict
        for verdict in results.claims
        if verdict.verdict != "met" and all(getattr(verdict, name) == getattr(row, name) for name in place)
    ]
    label = results.spec.metric(row.metric).label
    return f"difference in {label}" if failed and all(verdict.versus for verdict in failed) else label


def _status(results: Results, row: Coverage | None) -> Cell:
    if row is None:
        return Cell(NOT_APPLICABLE)
    metric, details = results.spec.metric(row.metric), ["confirmatory"] if row.confirmatory else []
    if row.status == "below_goal":
        details.append(_measure(results, row))
    if _is_short_of_cases(results, row):
        more = row.more_needed and math.ceil(float(f"{row.more_needed:.2g}") / 10) * 10
        details.append(f"needs about {counted(more, f'more {metric.rests_on}')}" if more else _measure(results, row))
    return Cell(_badge(results, row), "; ".join(details))


def _further_checks(results: Results) -> Iterator[str]:
    if any(len(cohort.sites) > 1 for cohort in results.cohorts):
        yield (
            " A goal is called met only by pooling if pairs of cases from one site do not meet it and rank clearly less"
            " well or, for other metrics, if half of the sites or more miss it, one of them beyond doubt."
        )
    if any(verdict.is_qualified_by("uneven_losses") for verdict in results.claims):
        yield (
            " Where loss to follow-up depended on the prediction or the site (log-rank p < 0.01), a goal also had to"
            " hold with censoring weights estimated within each of the model’s results, halved at the median score, or"
            " within each site of 30 cases or more, or both."
        )


def methods(results: Results) -> list[Block]:
    if not results.spec.models:
        return [Paragraph("Verdicts use unrounded interval bounds. " + tested_text(results))] if results.claims else []
    alpha = percent(1 - results.spec.statistics.level)
    blocks: list[Block] = []
    if results.claims:
        blocks.append(
            Paragraph(
                "Verdicts use unrounded interval bounds, and an estimate from too few cases for its interval to be"
                f" trusted leaves its goal inconclusive. {tested_text(results)} A group without a goal of its own is"
                " supported by its ordinary interval, but is called below a goal only by an interval that is"
                " simultaneous over all such groups and goals." + "".join(_further_checks(results))
            )
        )
    blocks.append(
        Paragraph(
            "Findings follow fixed rules. A worse result in a group, and a difference between sites, are tested at a"
            f" false discovery rate of {alpha}. Miscalibration, a fall from development and a gap between pooled and"
            " within-site discrimination each need a Bonferroni interval that excludes the null value, so each is"
            f" reported falsely in at most about {alpha} of studies. Miscalibration must also be"
            f" {LEAST_MISCALIBRATION:g} or more, and the gap at least {percent(SITE_SHARE)} of the pooled figure's lead"
            f" over chance. A large shift in case mix is a standardised difference of {LARGE_SHIFT:g} or more, beyond"
            " chance. Where sensitivity and specificity move in opposite ways and the AUROC is not clearly lower, the"
            " threshold is said to strike another balance."
        )
    )
    return blocks
