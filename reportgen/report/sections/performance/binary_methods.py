"""The methods text for binary outcomes, and for the proportions, means and contrasts of every kind."""

from collections import defaultdict
from collections.abc import Iterator

from reportgen import catalogue
from reportgen.catalogue import methods as how
from reportgen.metrics import binary as rules
from reportgen.metrics import guards
from reportgen.report.blocks import Block, Paragraph, Span
from reportgen.report.numbers import SPARSE, percent
from reportgen.report.prose import joined
from reportgen.report.view import View

from . import binary_sources as cite
from .ran import Ran

_Spans = Iterator[Span]


def methods(view: View) -> list[Block]:
    ran = Ran.of(view)
    writers = [_design, _proportions, _ranking]
    writers += [_operating_point, _calibration, _declared_prevalence] if ran.binary else []
    paragraphs = (tuple(writer(ran)) for writer in (*writers, _contrasts, _sparse))
    return [Paragraph(spans) for spans in paragraphs if spans]


def _design(ran: Ran) -> _Spans:
    spec = ran.view.spec
    yield f"Intervals are two-sided, at the {percent(spec.statistics.level)} level. "
    if any(summary.clustered for summary in ran.view.results.cohorts):
        yield "Some patients have several cases, so variances treat the patient as the independent unit. "
    if spec.columns.weight or spec.verification:
        yield "Estimates and intervals use the case weights, taken as known; counts are of unweighted cases. "


def _proportions(ran: Ran) -> _Spans:
    wilson, exact = ran.served(how.WILSON), ran.served(how.CLOPPER_PEARSON)
    settings = ran.view.spec.statistics
    # Beside clustered cases, these methods may have served only some small group.
    alone = ", where each patient had one case," if any(each.clustered for each in ran.view.results.cohorts) else ""
    if exact and settings.proportion_interval == "default":
        yield f"A proportion with a performance goal ({exact}){alone} has Clopper and Pearson's exact interval"
        yield from (cite.CLOPPER_PEARSON, ". ")
    elif exact:
        yield from ("Proportions have Clopper and Pearson's exact interval", cite.CLOPPER_PEARSON, ". ")
    if wilson:
        others = f"Other proportions{alone}" if exact else f"Proportions{alone or f' of independent cases ({wilson})'}"
        yield from (f"{others} have Wilson's interval", cite.WILSON, ". ")
    if settings.proportion_interval in ("wald", "logit"):
        scale = " on the logit scale" if settings.proportion_interval == "logit" else ""
        yield f"As declared, the model's proportions other than 0 and 1 have a Wald interval{scale}. "
    if ran.used(how.EFFECTIVE_SIZE):
        name = "Wilson's" if ran.used(how.WILSON) and settings.proportion_interval != "clopper_pearson" else "the exact"
        yield f"Proportions of clustered or weighted cases have {name} interval at their effective sample size. "
    if ran.used(how.KORN_GRAUBARD, how.GUARDED_KORN_GRAUBARD, how.ONE_MORE_CASE):
        yield from ("Proportions of clustered or weighted cases have Korn and Graubard's interval", cite.KORN_GRAUBARD)
        yield ". "
    if ran.used(how.ONE_MORE_CASE, how.GUARDED_KORN_GRAUBARD):
        few = f" with fewer than {guards.HITS_FOR_KORN_GRAUBARD} effective cases on one side"
        yield f"Its limits allow for one more adverse case{few if ran.used(how.ONE_MORE_CASE) else ''}, "
        yield from ("an addition of reportgen's after an idea of Fay and Feuer", cite.FAY_FEUER, ". ")
    if ran.used(how.SKEWED_T):
        needed = " unless that is negligible" if ran.used(how.STUDENT) else ""
        yield f"Means have a t interval, corrected for skewness{needed}. "
    elif ran.used(how.STUDENT):
        yield "Means have a t interval. "


def _ranking(ran: Ran) -> _Spans:
    if not ran.used(how.DELONG, how.OBUCHOWSKI, how.NEWCOMBE_SCORE, how.BOOTSTRAP, on="auroc"):
        return
    yield "AUROC counts a tie as one half, in the declared direction. "
    if ran.used(how.DELONG):
        yield from ("Its variance is DeLong's", cite.DELONG, ". ")
    if ran.used(how.OBUCHOWSKI):
        yield from ("For clustered cases its variance is Obuchowski's", cite.OBUCHOWSKI, ". ")
    if ran.used(how.ON_LOGIT, how.GUARDED_LOGIT, on="auroc"):
        yield "The interval is taken on the logit scale. "
    if ran.used(how.ONE_MORE_MISRANKED, on="auroc"):
        yield (
            f"Where fewer than {guards.MISRANKED_FOR_LOGIT} cases are misranked, the limits allow for one more case of "
            "the rarer outcome, ranked at random, which is an addition of reportgen's. "
        )
    if ran.used(how.GUARDED_LOGIT):
        yield "A limit is moved out if one more case of the rarer outcome, ranked at random, would move it further. "
    if ran.used(how.AUROC_WALD):
        yield "As declared, the interval is a Wald interval, which can pass 1. "
    if ran.used(how.BOOTSTRAP, on="auroc"):
        resamples = ran.view.spec.statistics.resamples
        yield f"As declared, the interval is from the percentiles of {resamples:,} resamples of patients. "
    if ran.used(how.NEWCOMBE_SCORE):
        yield from ("Where the variance is zero, Newcombe's score interval is used", cite.NEWCOMBE_SCORE, ". ")
    if "average_precision" in ran.metrics:
        yield "Average precision is not interpolated; its lower limit allows for its upward bias in small samples. "


def _operating_point(ran: Ran) -> _Spans:
    if "positive_percent_agreement" in ran.metrics:
        yield "Where the reference is only a comparator, results are given as agreement, not as accuracy. "
    ratios = ("positive_likelihood_ratio", "negative_likelihood_ratio")
    if any(ran.used(how.LOG_WALD, on=ratio) for ratio in ratios):
        yield from ("Likelihood ratios have a Wald interval on the log scale", cite.SIMEL, ". ")
    if any(ran.used(how.MOVER, on=ratio) for ratio in ratios):
        designs = "" if ran.simple else ", clusters or weights"
        yield f"With a cell below {guards.CELLS_FOR_LOG_RATIO}{designs}, a likelihood ratio's limits are "
        yield "recovered from those of sensitivity and specificity. "
    if "f1" in ran.metrics:
        yield "The F1 score and the workload figures are functions of a proportion, and take its limits. "
    if "net_benefit" in ran.metrics or ran.view.curves(metric="decision_curve"):
        yield from ("Net benefit", cite.VICKERS, " is the share of true alerts, less that of false alerts times ")
        yield "the odds of the threshold. Bands around curves are pointwise. "


def _calibration(ran: Ran) -> _Spans:
    if "observed_expected" not in ran.metrics:
        return
    yield "O/E is the number of events over the sum of the risks. The calibration intercept is that of a logistic "
    yield "model with the logit of the risk as an offset, and the slope is that logit's coefficient beside a free "
    yield from ("intercept", cite.VAN_CALSTER, ". ")
    if ran.used(how.LOG_WALD, on="observed_expected"):
        yield "For O events among n independent cases, log O/E has a Wald interval with the variance (1 − O/n)/O. "
    if ran.used(how.POISSON_LOG_WALD):
        yield "As declared, log O/E has a Wald interval with the variance 1/O, for O events. "
    if ran.used(how.HC3):
        yield "The intercept and slope have Wald intervals with the HC3 sandwich variance"
        yield from (cite.MACKINNON_WHITE, ", which holds even if the model is miscalibrated. ")
    elif any(ran.used(how.WALD, on=name) for name in ("calibration_intercept", "calibration_slope")):
        yield "For independent cases the intercept and slope have Wald intervals. "
    if ran.used(how.SANDWICH):
        if not ran.simple:
            yield "Clustered or weighted cases give all three a sandwich t interval. "
        yield f"A fit whose risks p give Σp(1 − p) below {guards.INFORMATION_FOR_HC3} has a sandwich t interval. "
    for model in ran.view.models:
        if model.clip:
            yield f"Risks from {model.name} were kept {model.clip:g} from 0 and 1 wherever a logarithm was taken. "
    if any(row.estimate for row in ran.view.select(analysis=catalogue.PERFORMANCE, metric="extreme_risks")):
        yield "Risks of exactly 0 or 1 that are not clipped have no logit, and are left out of these two fits only. "
    if "ici" in ran.metrics:
        yield "The calibration curve is a loess fit (local quadratics, span 0.75). ICI and E90 are the mean and the "
        yield from ("90th percentile of its distance from the diagonal", cite.AUSTIN, ". ")
        yield "Noise alone raises both, so their lower limits invert a test based on the curve's covariance. "


def _declared_prevalence(ran: Ran) -> _Spans:
    spec = ran.view.spec
    if spec.statistics.prevalences:
        yield "Figures at a declared prevalence take it as known, and suppose that the scores of those with and "
        yield from ("without the outcome carry over unchanged", cite.MERCALDO, ". ")
    if any(cohort.enriched for cohort in spec.cohorts):
        yield "In an enriched or case-control sample, figures that depend on prevalence are given only at a "
        yield "declared prevalence, by reweighting the two outcomes. "


def _contrasts(ran: Ran) -> _Spans:
    if ran.used(how.TANGO):
        yield from ("Two proportions of the same cases are compared by Tango's score interval", cite.TANGO, ". ")
    if ran.used(how.PAIRED_WALD, how.GUARDED_PAIRED_WALD, on="auroc"):
        yield from ("Two AUROCs of the same cases are compared by DeLong's paired test", cite.DELONG)
        widened = ", with limits that widen away from zero where few cases are misranked"
        yield f"{widened if ran.used(how.GUARDED_PAIRED_WALD) else ''}. "
    if ran.used(how.PAIRED_T, how.GUARDED_PAIRED_T):
        which = "Other differences" if ran.used(how.TANGO, how.PAIRED_WALD, how.GUARDED_PAIRED_WALD) else "Differences"
        yield f"{which} on the same cases have a t interval from each patient's paired influence on the two estimates. "
    if ran.used(how.MOVER):
        yield "Sums, and differences between groups or cohorts, have intervals by MOVER, the method of variance "
        yield from ("estimates recovery", cite.ZOU_DONNER, ", which combines the limits of their parts. ")
    sums = [method for method in ran.methods if method.code == how.MOVER.code]
    if any(method.includes(how.WILSON) for method in sums):
        yield from ("For two proportions this is Newcombe's method", cite.NEWCOMBE, ". ")
    if (
        any(method.includes(how.CLOPPER_PEARSON) for method in sums)
        and ran.view.spec.statistics.proportion_interval == "default"
    ):
        yield f"A proportion with fewer than {guards.HITS_FOR_WILSON_PART} cases on one side brings its exact limits. "
    if any(row.versus and row.p_value is not None for row in ran.view.select()):
        yield "The p-value of a difference is one minus the level at which its interval reaches zero. "


def _sparse(ran: Ran) -> _Spans:
    if limits := list(_limits(ran)):
        yield f"An estimate is marked {SPARSE}, and decides no goal, with fewer than "
        yield f"{'; '.join(limits)}. "
        if not ran.simple:
            yield "Clustered or weighted cases count at their effective number. "
        yield "A difference is so marked if a part is. "
    yield "The coverage of the default intervals was checked by a simulation study, reported in reportgen's manual."


def _limits(ran: Ran) -> Iterator[str]:
    settings, labels = ran.view.spec.statistics, defaultdict[int, list[str]](list)
    named = {} if settings.auroc_interval == "default" else {"auroc": rules.FEWEST_FOR_NAMED_AUROC}
    for metric, fewest in (rules.FEWEST_EVENTS | named).items():
        if ran.binary and metric in ran.metrics:
            labels[fewest].append(ran.view.numbers.label(metric))
    for place, fewest in enumerate(sorted(labels)):
        yield f"{fewest} {'' if place else 'patients with each outcome '}for {joined(labels[fewest])}"
    if any(summary.clustered for summary in ran.view.results.cohorts):
        yield f"{rules.FEWEST_CLUSTERS} patients for a proportion of clustered cases"
    if settings.proportion_interval == "wald":
        yield f"{rules.FEWEST_FOR_WALD_PROPORTION} cases on each side of a proportion"
    if ran.view.spec.losses:
        yield f"{rules.FEWEST_FOR_MEAN} patients for the mean of a loss"
