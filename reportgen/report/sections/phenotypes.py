"""Latent phenotypes, and whether they carry across time and sites."""

from collections.abc import Iterator

from reportgen.results import Results

from ..blocks import Block, Bullets, Facts, Notice, Section, Text
from ..latent import agreement, classes, cohorts, effects, shifts
from ..latent import methods as method_text
from ..latent.view import SEEN, StudyView
from ..prose import counted, joined

_MOST_IN_SUMMARY = 2


def sections(results: Results) -> list[Section]:
    if not results.phenotypes:
        return []
    view = StudyView(results, results.phenotypes)
    gone = tuple(cohorts.left_out(view))
    parts: dict[tuple[str, str], list[Block]] = {
        ("classes", "The phenotypes"): list(classes.blocks(view)),
        ("left-out", "Rows and cohorts left out"): [Bullets(gone)] if gone else [],
    }
    if view.study.splits:
        parts |= {
            ("validation", "Validation cohorts and prevalence"): list(cohorts.blocks(view)),
            ("refit", "Agreement with a fresh fit"): list(agreement.blocks(view)),
            ("features", "Drift of the features"): list(shifts.blocks(view)),
            ("effects", "Concordance of outcomes"): list(effects.blocks(view)),
        }
    inner = tuple(Section(f"phenotypes/{id}", title, tuple(blocks)) for (id, title), blocks in parts.items() if blocks)
    return [Section("phenotypes", "Phenotype transport", inner)]


def methods(results: Results) -> list[Block]:
    return list(method_text.blocks(StudyView(results, results.phenotypes))) if results.phenotypes else []


def summary(results: Results) -> list[Block]:
    if not results.phenotypes:
        return []
    view = StudyView(results, results.phenotypes)
    blocks: list[Block] = [Facts(tuple(_facts(view)))]
    if seen := [split for split in view.study.splits if split.seen_by]:
        steps = joined(f"the {step}" for split in seen for step in split.seen_by)
        text = f"The validation rows of {view.names(seen)} were seen in {steps}. Their results are optimistic, and no claim rests on them."
        blocks.append(Notice(f"{SEEN} Not held out", (text,), "warning"))
    return blocks


def _facts(view: StudyView) -> Iterator[tuple[str, Text]]:
    yield "Phenotypes", classes.derivation_text(view)
    if not view.study.splits:
        yield "Transport", "Not assessed."
        return
    yield "Tested in", f"{counted(len(view.study.splits), 'cohorts')}. {' '.join(cohorts.design_sentences(view))}"
    if view.tests.refit:
        found = (*agreement.novel_texts(view, _MOST_IN_SUMMARY), *agreement.absent_texts(view))
        yield "Classes", " ".join((agreement.shortfall_text(view), *found))
    if view.tests.drift.enabled:
        yield "Features", shifts.drift_text(view, 4)
    if view.plan.outcomes and view.tests.outcome_concordance.enabled:
        yield "Outcomes", effects.effects_text(view, _MOST_IN_SUMMARY)
    gaps = {
        "validate": joined((each.title for each in view.study.skipped), 6),
        "refit": view.names(split for split in view.study.splits if view.tests.refit and not split.match),
    }
    if any(gaps.values()):
        yield "Too little data", " ".join(f"To {verb}: {names}." for verb, names in gaps.items() if names)


def limits(results: Results) -> list[Text]:
    if not results.phenotypes:
        return []
    plan, splits = StudyView(results, results.phenotypes).plan, results.phenotypes.splits
    kinds = {split.kind for split in splits}
    untested = joined(
        (words for kind, words in (("temporal", "a later period"), ("site", "another site")) if kind not in kinds),
        word="or",
    )
    statements = {
        "Latent classes are a summary of the data. That they recur does not show that they are distinct diseases, or that knowing them helps patients.": True,
        "The model takes features to be independent within a class. Correlated or skewed features can by themselves give rise to classes.": True,
        f"No cohort was declared to be from {untested}, so the report says nothing of transport there.": bool(untested),
        "Odds and hazard ratios use each patient’s most probable class. They are not adjusted, and uncertain classes draw them towards 1.": bool(plan.outcomes),
        "Without patient ids that hold across cohorts, a patient could be on both sides of a split; only wholesale copies of rows were looked for.": bool(splits) and (not results.spec.columns.patient or results.spec.ids == "cohort"),
        "Some patients have several rows. Intervals allow for that, but the fit and its information criteria treat rows as independent.": any(cohort.clustered for cohort in results.cohorts),
        "The saved model holds no ids, so the report cannot show that none of these patients helped to fit it.": bool(plan.model),
        "The model is not saved, because it would give away counts below the minimum cell size.": results.phenotypes.model is None,
    }  # fmt: skip
    return [text for text, applies in statements.items() if applies]
