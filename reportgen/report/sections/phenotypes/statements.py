"""A phenotype study in sentences, for page one, the abstract and a manuscript's Results."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from reportgen.report.blocks import Block, Paragraph, See, Strong, Text
from reportgen.report.numbers import capitalised, percent
from reportgen.report.prose import counted, joined
from reportgen.results.phenotypes import ACCOUNTS, DERIVATION, SOURCE

from . import agreement, classes, descriptions, effects
from .standing import Kind, Standing, standings
from .transport import TRANSPORT, account, doubt_words, drift_sentence
from .view import StudyView

_MOST_NAMED = 5
_MOST_ACCOUNTS = 4
_MOST_DESCRIBED = 8
_MANY = 0.05  # of the rows
_DESTINATIONS = {"temporal": "over time", "site": "across sites", "external": "in an external cohort"}


def aim(view: StudyView) -> str:
    """Can follow "to". It names only the kinds of test that ran."""
    kinds = {split.kind for split in view.study.splits}
    where = joined(words for kind, words in _DESTINATIONS.items() if kind in kinds)
    return f"test whether latent phenotypes hold {where}" if where else "describe latent phenotypes"


def conclusion(view: StudyView) -> Text:
    size, found = view.of_source("count"), standings(view)
    patients = counted(size.patients if size else None, "patients")
    if view.study.classes == 1:
        return Strong("No phenotypes were found"), f": a single class described the {patients} of {view.source}."
    phenotypes = f"{view.study.classes} phenotypes"
    origin = "came from a saved model" if view.plan.model else f"were derived from {patients} in {view.source}"
    if not found:
        return Strong(f"The {phenotypes} were not validated."), f" They {origin}."
    held, failed, unsettled = (_having(found, status) for status in ("held", "failed", "open"))
    if len(found) == 1:
        verb = "held" if held else "did not hold" if failed else "could not be confirmed"
        return Strong(f"The {phenotypes} {verb} in {view.in_sentence(found[0].split)}."), f" They {origin}."
    share = "any of the" if not held else "all" if len(held) == len(found) else f"{len(held)} of the"
    verb = "held" if held else "were not shown to hold"
    cohorts = "both validation cohorts" if len(held) == len(found) == 2 else f"{share} {len(found)} validation cohorts"
    rest = [f"They {origin}."]
    if failed:
        rest.append(f"They did not hold in {_names(view, failed)}.")
    if unsettled:
        rest.append(f"The evidence was inconclusive in {_names(view, unsettled)}.")
    if view.study.skipped:
        cohorts += " that could be tested"
        rest.append(_untested(view))
    return Strong(f"The {phenotypes} {verb} in {cohorts}."), f" {' '.join(rest)}"


def scope(view: StudyView) -> list[Text]:
    """What the phenotypes are, where they held, and where nothing can be said."""
    found, lines = standings(view), list[Text]()
    if view.study.classes > 1:
        tags = joined((descriptions.tagged(view, number) for number in range(view.study.classes)), _MOST_DESCRIBED)
        lines.append((Strong("The phenotypes are"), f" {tags}", See(otherwise=descriptions.DESCRIPTIONS), "."))
    if held := _having(found, "held"):
        lines.append((Strong("They held in"), f" {_names(view, held)}", See(otherwise=TRANSPORT), "."))
    reasons: dict[str, list[Standing]] = {}
    for each in _having(found, "open"):
        reasons.setdefault(doubt_words(view, each), []).append(each)
    unsettled = [f"{_names(view, own)} ({reason})" for reason, own in reasons.items()]
    if view.study.skipped:
        unsettled.append(f"{_skipped(view)} (too few patients)")
    if unsettled:
        lines.append((Strong("There is too little evidence for"), f" {joined(unsettled, _MOST_NAMED)}."))
    return lines


def findings(view: StudyView) -> list[Text]:
    """The gravest first."""
    return [*_single_values(view), *_instability(view), *_failures(view), *_about_the_number(view), *_unplaced(view)]


def results_paragraphs(view: StudyView) -> Iterator[Block]:
    described = list(descriptions.sentences(view))[:_MOST_DESCRIBED] if view.study.classes > 1 else []
    opening = classes.derivation_text(view).removesuffix(".")
    yield Paragraph((opening, See(otherwise=descriptions.DESCRIPTIONS), " ".join((".", *described))))
    yield from map(Paragraph, (*_about_the_number(view), *_single_values(view)))
    if not view.study.splits:
        return
    found = standings(view)
    sentences = [agreement.shortfall_text(view)] if view.tests.refit else []
    if held := _having(found, "held"):
        sentences.append(f"The phenotypes held in {_names(view, held)}.")
    if unsettled := _having(found, "open"):
        sentences.append(f"The evidence was inconclusive in {_names(view, unsettled)}.")
    if view.study.skipped:
        sentences.append(_untested(view))
    if sentences:
        yield Paragraph((" ".join(sentences).removesuffix("."), See(otherwise=TRANSPORT), "."))
    yield from map(Paragraph, (*_instability(view), *_failures(view), *_unplaced(view)))
    if view.plan.outcomes and view.tests.outcome_concordance.enabled:
        yield Paragraph(effects.tally_text(view))


def _having(found: list[Standing], status: str) -> list[Standing]:
    return [each for each in found if each.status == status]


def _names(view: StudyView, found: Iterable[Standing]) -> str:
    periods_last = sorted((each.split for each in found), key=lambda split: split.kind == "temporal")
    return joined(map(view.in_sentence, periods_last), _MOST_NAMED)


def _skipped(view: StudyView) -> str:
    return joined((view.title(each.label) for each in view.study.skipped), _MOST_NAMED)


def _untested(view: StudyView) -> str:
    return f"{capitalised(_skipped(view))} could not be tested, for lack of patients."


def _single_values(view: StudyView) -> Iterator[Text]:
    """Such a class can decide the number of phenotypes, and with it any verdict."""

    def named(features: Iterable[str]) -> str:
        return joined((descriptions.bare_label(view, feature) for feature in features), _MOST_NAMED, "or")

    cause = "Such a class may reflect only rounding or a few outliers"
    if view.study.single_valued:
        yield (
            f"A phenotype rests on a single value of {named(view.study.single_valued)}. {cause}, so the phenotypes "
            "and every verdict on them may be artefacts."
        )
        return
    found = [
        (each, (*each.single_valued, *(each.match.single_valued if each.match else ()))) for each in view.study.splits
    ]
    if splits := [split for split, features in found if features]:
        yield (
            f"For {view.names(splits, _MOST_NAMED)}, a fitted class rests on a single value of "
            f"{named(feature for _, features in found for feature in features)}. {cause}, so the results there, "
            "good or bad, may be artefacts."
        )


def _instability(view: StudyView) -> Iterator[Text]:
    if unlike := [split for split in view.study.splits if view.has_other_classes(split)]:
        values = [view.value(split, "ari", term=DERIVATION) for split in unlike]
        span = " to ".join(dict.fromkeys(view.numbers.value("ari", each) for each in (min(values), max(values))))
        names = joined(map(view.in_sentence, unlike), _MOST_NAMED)
        text = (
            f"The phenotypes depend on who is included. With {names} left out"
            f"{' in turn' if len(unlike) > 1 else ''}, the other patients gave different classes "
            f"(adjusted Rand index {span})"
        )
        yield text, See(otherwise="phenotypes/cohorts"), "."


def _failures(view: StudyView) -> Iterator[Text]:
    """Missed goals have sentences of their own elsewhere."""
    found = (
        replace(each, faults=tuple(fault for fault in each.faults if fault.kind != Kind.MISSED_GOAL))
        for each in standings(view)
    )
    failed = sorted((each for each in found if each.faults), key=lambda each: each.faults[0].kind)
    for each in failed[:_MOST_ACCOUNTS]:
        sentence = f"In {view.in_sentence(each.split)}, {account(view, each, most=3)}"
        yield sentence, See(otherwise=TRANSPORT), f".{drift_sentence(view, each.split)}"
    if rest := failed[_MOST_ACCOUNTS:]:
        yield f"The phenotypes also failed to hold in {_names(view, rest)}", See(otherwise=TRANSPORT), "."


def _about_the_number(view: StudyView) -> Iterator[Text]:
    """Where a limit of the search, and not the criterion, settled the number of classes."""
    rule, chosen = view.plan.selection, view.study.classes
    tried = view.results.index.select(analysis=SOURCE, metric=rule.criterion)
    if len(tried) < 2:
        return
    own, where = view.of_source(rule.criterion, term=f"classes={chosen}"), See(otherwise=classes.CRITERIA)
    if own is tried[-1]:
        text = (
            f"The number of phenotypes, {chosen}, is the largest that was tried. More might fit better, so the data "
            "did not settle it"
        )
        yield text, where, "."
    elif own and any((row.estimate or 0) < (own.estimate or 0) for row in tried[tried.index(own) :]):
        text = (
            f"{rule.criterion.upper()} favoured more than {chosen} phenotypes, but those models had a class with "
            f"under {percent(rule.min_class_share)} of the patients and were passed over"
        )
        yield text, where, "."


def _unplaced(view: StudyView) -> Iterator[Text]:
    """Patients whom no split tests."""
    size = view.of_source("count")
    for scheme, lack, terms in (
        ("site", "site", ("no_site",)),
        ("time", "usable time", ("no_time", "unreadable_time")),
    ):
        rows = sum(row.n or 0 for row in view.results.index.select(analysis=ACCOUNTS) if row.term in terms)
        if size and size.n and rows >= _MANY * size.n:
            who = f"{counted(rows, 'patients')} ({rows / size.n:.0%})"
            yield capitalised(f"{who} had no {lack}, and are left out of the splits by {scheme}.")
