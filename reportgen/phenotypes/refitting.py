"""Fits a validation cohort afresh, and holds the transferred classes against its own."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import compress

import numpy as np

from reportgen.catalogue.methods import Method
from reportgen.catalogue.reasons import Reason
from reportgen.metrics.phenotypes import CALIBRATION, CLASS, OF_REFIT
from reportgen.results import Curve
from reportgen.results.phenotypes import Match
from reportgen.spec.generalizability import Generalizability
from reportgen.stats.bootstrap import Percentiles
from reportgen.stats.influence import sparse_if
from reportgen.stats.latent.agreement import Agreement, Bins, partners
from reportgen.stats.latent.choice import own_fit
from reportgen.stats.latent.em import Fit
from reportgen.stats.latent.mixture import Features
from reportgen.stats.latent.resampling import CONFIRMED, agreement_draws, score_measure, unshifted_draws
from reportgen.stats.measure import Measure, NotEstimable
from reportgen.stats.proportions import proportion
from reportgen.stats.sample import Floats, Ints, Mask
from reportgen.tools.caching import cached_property

from .coding import Scored, mixture_of
from .deriving import Derived, Fitter, constant_warning, fit_warnings
from .sheet import Sheet

_MORE_CLASSES = 2
_SCARCE = 0.25  # of its share at derivation
_PATIENTS_A_PARAMETER = 2
_MARKS = 3
_MARKED = 0.5  # standardised difference


@dataclass(frozen=True)
class Refitter:
    derived: Derived
    derivation: Scored
    validation: Scored
    tests: Generalizability
    fitter: Fitter
    first_free: int
    """The number that a novel class takes."""

    def run(self, sheet: Sheet) -> tuple[Match | None, list[str]]:
        """Adds the rows, and gives the match with any warnings."""
        names, tests = self.derived.model.features, self.tests
        features, constant = self.validation.features.varying()
        small = len(features) < tests.min_validation_size_for_refit
        if small or len(constant) == len(names):
            reason = Reason("too_small_to_refit") if small else Reason("nothing_to_refit")
            for metric in self._metrics:
                sheet.add(metric, NotEstimable(reason, len(features)))
            return None, [str(reason)]
        own = self._fit(features)
        agreement = Agreement.of(self.validation.posterior, own.labels, len(own.mixture))
        by_quantile = tests.calibration.strategy == "quantile"
        bins = Bins.of(self.validation.posterior.max(axis=1), tests.calibration.n_bins, by_quantile)
        self._add_scores(sheet, agreement, bins, features, own)
        sheet.add(
            "log_likelihood", Measure(own.log_likelihood / len(features), Method("refit"), len(features)), term="refit"
        )
        if tests.calibration.enabled:
            self._add_calibration(sheet, agreement, bins)
        varying = [each.name for at, each in enumerate(self.derived.model.continuous) if at not in constant]
        warnings = [
            *constant_warning([names[at] for at in constant], "the refit"),
            *fit_warnings(own, varying, self.fitter, "the refit"),
        ]
        match = replace(self._match(sheet, agreement, own), single_valued=tuple(compress(varying, own.mixture.spikes)))
        return replace(match, equal_width_bins=by_quantile and not bins.by_quantile), warnings

    @property
    def _metrics(self) -> list[str]:
        return [metric for metric in OF_REFIT if self.tests.calibration.enabled or metric not in CALIBRATION]

    @cached_property
    def _held(self) -> Mask:
        """The transferred classes that are not scarce in this cohort."""
        here, there = (
            np.bincount(side.labels, minlength=len(self.derived.numbers)) / len(side.labels)
            for side in (self.validation, self.derivation)
        )
        return (here > 0) & (here >= _SCARCE * there)

    def _fit(self, features: Features) -> Fit:
        classes, rule = len(self.derived.numbers), self.fitter.plan.selection
        fit_here = partial(self.fitter.at("refit").fit, features)
        if self.tests.refit_classes == "same":
            return fit_here(classes)
        sizes = range(max(int(self._held.sum()), 1), classes + _MORE_CLASSES + 1)
        sample = self.fitter.rng("control").permutation(len(self.derivation.labels))[: len(features)]
        fit_control = cache(partial(self.fitter.at("control").fit, self.derivation.features.take(sample)))
        return own_fit(fit_here, fit_control, sizes, classes, rule.criterion, rule.min_class_share)

    def _add_scores(self, sheet: Sheet, agreement: Agreement, bins: Bins, features: Features, own: Fit) -> None:
        source, design = self.derivation, self.validation.patients.design
        resampling = bins, self.tests.refit_resamples, self.fitter.effort
        draws = agreement_draws(
            self.validation.posterior, own, features.basis, design, *resampling, self.fitter.rng("interval")
        )
        unshifted = unshifted_draws(
            source.posterior, mixture_of(self.derived.model), source.features.basis, source.patients.design,
            design.patients, *resampling, self.fitter.rng("expected"),
        )  # fmt: skip
        scores, undivided = agreement.scores(bins), np.count_nonzero(agreement.table.sum(axis=1)) == 1
        for metric in self._metrics:
            if undivided and metric in ("ari", "nmi"):
                sheet.add(metric, NotEstimable(Reason("all_in_one_class"), len(design)))
                continue
            measure = score_measure(metric, scores[metric], draws[metric], unshifted[metric], design)
            if metric == "ari":
                expected = unshifted[metric]
                measure = replace(measure, p_value=(1 + int((expected <= measure.value).sum())) / (1 + len(expected)))
                sheet.add("ari", _central_range(expected, len(design)), term="expected")
            few = design.patients < _PATIENTS_A_PARAMETER * own.parameters
            doubt = Reason("all_in_one_class" if undivided else "too_few_for_parameters")
            sheet.add(metric, sparse_if(bool(few or undivided), measure, doubt))
        self._add_confirmed(sheet, agreement, unshifted[CONFIRMED])

    def _add_confirmed(self, sheet: Sheet, agreement: Agreement, unshifted: Floats) -> None:
        """By class. It is rounded, since it would otherwise count the few who are not confirmed."""
        sizes = agreement.table.sum(axis=1).tolist()
        for number, n, share, draws in zip(
            self.derived.numbers, sizes, agreement.confirmed(), unshifted.T, strict=True
        ):
            if n and np.isfinite(draws).any():
                sheet.add("matched_accuracy", Measure(round(share, 2), Method("confirmed_by_refit"), n), CLASS, number)
                sheet.add("matched_accuracy", _central_range(draws[np.isfinite(draws)], n), CLASS, number, "expected")

    def _add_calibration(self, sheet: Sheet, agreement: Agreement, bins: Bins) -> None:
        n = len(agreement.aligned)
        for number, score in zip(self.derived.numbers, agreement.brier_terms().mean(axis=0), strict=True):
            sheet.add("class_brier", Measure(score, Method("one_against_rest"), n), CLASS, number)
        counts, expected, observed = agreement.reliability(bins)
        used = counts > 0
        points = {
            "reliability": (expected[used] / counts[used], observed[used] / counts[used]),
            "reliability_bins": (bins.edges[:-1][used], bins.edges[1:][used]),
        }
        sizes = tuple(counts[used].tolist())
        for metric, (x, y) in points.items():
            x_values, y_values = tuple(x.tolist()), tuple(y.tolist())
            curve = Curve(analysis=sheet.analysis, cohort=sheet.cohort, metric=metric, x=x_values, y=y_values, n=sizes)
            sheet.rows.append(curve)

    def _match(self, sheet: Sheet, agreement: Agreement, own: Fit) -> Match:
        partner, numbers = self._partners(agreement.table, own), self.derived.numbers
        novel = {}
        for number, position in enumerate(np.flatnonzero((partner < 0) & (own.sizes > 0)), self.first_free):
            members = own.labels == position
            sheet.add("class_share", proportion(members, self.validation.patients.design), CLASS, number, "novel")
            novel[number] = tuple(self._marks(members, int(agreement.table[:, position].argmax())))
        sizes = agreement.table.sum(axis=1)
        matched = tuple(number for position, number in enumerate(numbers) if position in partner)
        absent = tuple(number for number, size in zip(numbers, sizes, strict=True) if not size or number not in matched)
        return Match(matched=matched, novel=novel, absent=absent)

    def _partners(self, table: Ints, own: Fit) -> Ints:
        """A class stays unpaired only on evidence: a change in their number, or a transferred one that is scarce.

        Of two classes that share a transferred one, the one that the model fits worse is the novel one.
        """
        always_paired = self._held | (self.tests.refit_classes == "same")
        partner = np.where(own.sizes > 0, partners(table + always_paired[:, None]), -1)
        fitting = np.bincount(own.labels, self.validation.log_likelihood, len(partner)) / np.maximum(own.sizes, 1)
        for extra in np.flatnonzero((partner < 0) & (own.sizes > 0)):
            host = table[:, extra].argmax()
            for rival in np.flatnonzero((partner == host) & (fitting < fitting[extra])):
                partner[[extra, rival]] = partner[[rival, extra]]
        return partner

    def _marks(self, members: Mask, host: int) -> Iterator[tuple[str, str]]:
        """The features on which a novel class differs most from the transferred class that takes it in."""
        model, features = self.derived.model, self.validation.features.take(members)
        means, variances = (part[host] for part in (mixture_of(model).means, mixture_of(model).variances))
        gaps = []
        for feature, z in zip(model.continuous, ((features.numbers - means) / np.sqrt(variances)).T, strict=True):
            gap = float(np.nansum(z)) / max(int(np.isfinite(z).sum()), 1)
            gaps.append((abs(gap), feature.name, "high" if gap > 0 else "low"))
        for factor, codes in zip(model.categorical, features.codes.T, strict=True):
            here = np.bincount(codes[codes >= 0], minlength=len(factor.levels)) / max((codes >= 0).sum(), 1)
            # Cohen's h puts shares on the scale of a standardised difference.
            h = 2 * (np.arcsin(np.sqrt(here)) - np.arcsin(np.sqrt(factor.probabilities[host])))
            gaps.append((float(h.max()), factor.name, factor.levels[h.argmax()]))
        yield from ((name, mark) for gap, name, mark in sorted(gaps, reverse=True)[:_MARKS] if gap >= _MARKED)


def _central_range(draws: Floats, n: int) -> Measure:
    rule = Percentiles(tuple(np.sort(draws).tolist()), "weibull")
    return Measure(float(np.median(draws)), Method("refits_without_shift"), n, interval=rule)
