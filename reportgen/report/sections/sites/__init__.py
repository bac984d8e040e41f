"""Results by site, the part that site plays in ranking, and the forecast for a new site."""

from collections.abc import Iterator

from reportgen import catalogue
from reportgen.report.blocks import Block, Bullets, Cite, Figure, Heading, Paragraph, Section, Span, Table, Text
from reportgen.report.daggers import sparse_notes
from reportgen.report.numbers import capitalised, count, decimal, percent
from reportgen.report.prose import joined
from reportgen.report.side_by_side import Place, Row, by_place, place_name
from reportgen.report.tabulating import TableRow
from reportgen.report.view import View, cohort_named
from reportgen.report.wording import worded
from reportgen.results import Estimate

from .by_site import FEWEST_SITES_POOLED, SiteResults, interval_text, pooled_metrics

_VIECHTBAUER = Cite(
    "Viechtbauer W. Bias and efficiency of meta-analytic variance estimators in the random-effects model. "
    "J Educ Behav Stat 2005;30:261–293."
)
_HARTUNG = Cite(
    "Hartung J, Knapp G. A refined method for the meta-analysis of controlled clinical trials with binary outcome. "
    "Stat Med 2001;20:3875–3889."
)
_HAMZA = Cite(
    "Hamza TH, van Houwelingen HC, Stijnen T. The binomial distribution of meta-analysis was preferred to model "
    "within-study variability. J Clin Epidemiol 2008;61:41–51."
)
_HIGGINS = Cite(
    "Higgins JPT, Thompson SG, Spiegelhalter DJ. A re-evaluation of random-effects meta-analysis. "
    "J R Stat Soc Ser A 2009;172:137–159."
)
_KLAVEREN = Cite(
    "van Klaveren D, Steyerberg EW, Perel P, et al. Assessing discriminative ability of risk models in clustered "
    "data. BMC Med Res Methodol 2014;14:5."
)
_MOST_NAMED = 20
_HIGH_I2 = 0.75
_POOLED = ("random_effects", "prediction_interval")
_RANKING = {
    "pooled": "Pooled",
    "within_site": "Within sites",
    "pooled_minus_within_site": "Pooled minus within",
    "site_only": "Site alone",
}


def sections(view: View) -> list[Section]:
    places = by_place(view.select(analysis=catalogue.SITES))
    if not places:
        return []
    is_brief = view.spec.report.detail != "all"
    main = {place: rows for place, rows in places.items() if place[1] in view.main_models or not is_brief}
    blocks = [*shared_sites(view), *_ranking(view, places), *_pooling(view, main or places)]
    for cohort, model in places:
        blocks += SiteResults(view, cohort, model).blocks()
    return [Section(view.id("sites"), "Sites", tuple(blocks))]


def sites_figure(view: View) -> Figure | None:
    """That of the first model and validation cohort."""
    place = next(iter(by_place(view.select(analysis=catalogue.SITES))), None)
    blocks = SiteResults(view, *place).blocks() if place else ()
    return next((block for block in blocks if isinstance(block, Figure)), None)


def shared_sites(view: View) -> Iterator[Block]:
    for cohort in view.targets:
        if shared := view.summary(cohort).shared_sites:
            yield Paragraph(
                f"In {cohort_named(cohort)}, {joined(shared, 12)} also supplied development data. Results there "
                "validate the model in other patients or a later period, not at a new site."
            )


def _ranking(view: View, places: dict[Place, list[Estimate]]) -> Iterator[Block]:
    found = {place: {row.term: row for row in rows if row.term in _RANKING} for place, rows in places.items()}
    if not (found := {place: terms for place, terms in found.items() if terms}):
        return
    numbers = view.numbers
    label = numbers.label(next(iter(found.values()))["pooled"].metric)
    sentences = [
        f"A pooled {label} also counts pairs of {view.unit} from different sites, which a model can order just by "
        "recognising the site. The within-site figure counts only pairs from one site."
    ]
    for (cohort, model), terms in found.items():
        if (terms["pooled_minus_within_site"].lower or 0) > 0 and not terms["pooled_minus_within_site"].sparse:
            sentences.append(
                f"Part of the pooled figure{view.about(cohort, model)} comes from differences between sites."
            )
    yield Paragraph(" ".join(sentences))
    rows: tuple[Row, ...] = tuple(
        (
            place_name(view, *place),
            *(numbers.cell(terms[term], term == "pooled_minus_within_site", term == "pooled") for term in _RANKING),
        )
        for place, terms in found.items()
    )
    rate = "shares of the classes" if view.endpoint.outcome.classes else "event rate"
    note = (
        f"Site alone scores each case by its site's {rate} in these same data. That flatters it, the more so for "
        f"small sites, so it has no interval. {capitalised(view.unit)} with no site are left out."
    )
    yield Table(
        view.id("sites", "ranking"),
        f"{capitalised(label)} pooled, within sites and from site alone{view.about()}, with {numbers.interval_name}s.",
        ("Cohort", *_RANKING.values()),
        rows,
        notes=(note, *sparse_notes(row for terms in found.values() for row in terms.values())),
    )


def _pooling(view: View, places: dict[Place, list[Estimate]]) -> Iterator[Block]:
    places = {place: rows for place, rows in places.items() if pooled_metrics(rows)}
    if not places:
        yield Paragraph(f"Fewer than {FEWEST_SITES_POOLED} sites could be pooled, so no average over sites is given.")
        return
    rows: list[TableRow] = []
    for place, own in places.items():
        rows.append(Heading(place_name(view, *place)))
        found = {(row.metric, row.term): row for row in own}
        rows += [_pooled_row(view, metric, found) for metric in pooled_metrics(own)]
    level = percent(view.spec.statistics.level)
    notes: list[Text] = [
        "τ² is the variance between sites, on the logit scale for shares and discrimination and the log scale for "
        "ratios. I² is the share of the observed variation that chance does not explain."
    ]
    notes += sparse_notes(row for own in places.values() for row in own if row.term in _POOLED)
    yield Paragraph(
        "The random-effects mean describes an average site. The prediction interval is the range expected at a new "
        "site like these, and is the better guide for a hospital that was not in the study."
    )
    for place, own in places.items():
        if varied := [
            view.numbers.label(row.metric) for row in own if row.term == "i2" and (row.estimate or 0) >= _HIGH_I2
        ]:
            yield Paragraph(
                f"Sites differ by much more than chance in {joined(varied)}{view.about(*place)} (I² of "
                f"{percent(_HIGH_I2)} or more), so a pooled figure may not describe any one of them."
            )
    yield Table(
        view.id("sites", "pooled"),
        f"Random-effects summaries over the sites of each validation cohort{view.about()}.",
        ("Metric", "Sites", f"Average site ({level} CI)", f"New site ({level} prediction interval)", "τ²", "I²"),
        tuple(rows),
        notes=tuple(notes),
    )
    if len({row.level for row in view.select(analysis=catalogue.SITES, term="not_pooled")}) > _MOST_NAMED:
        yield Paragraph("Many sites could not contribute to a summary. estimates.csv names each, with the reason.")
    elif left_out := [text for place, own in places.items() for text in _not_pooled(view, place, own)]:
        yield Paragraph("These sites could not contribute to a summary:")
        yield Bullets(tuple(left_out))


def _pooled_row(view: View, metric: str, found: dict[tuple[str, str], Estimate]) -> Row:
    numbers, prediction = view.numbers, found[metric, "prediction_interval"]
    tau2, i2 = found[metric, "tau2"].estimate, found[metric, "i2"].estimate
    return (
        capitalised(numbers.label(metric)),
        count(found[metric, "sites_pooled"].estimate),
        numbers.cell(found[metric, "random_effects"], counts=False),
        numbers.cell(prediction) if prediction.estimate is None else interval_text(view, prediction),
        numbers.text(None) if tau2 is None else decimal(tau2, 3) if tau2 >= 0.001 or not tau2 else "<0.001",
        numbers.text(None) if i2 is None else f"{i2:.0%}",
    )


def _not_pooled(view: View, place: Place, rows: list[Estimate]) -> Iterator[str]:
    """Metrics that lack the same sites share a sentence."""
    reasons: dict[str, dict[str, list[str]]] = {}
    for row in rows:
        if row.term == "not_pooled":
            reasons.setdefault(row.metric, {}).setdefault(worded(row.note) or "too small to show", []).append(row.level)
    metrics: dict[str, list[str]] = {}
    for metric, sites in reasons.items():
        text = "; ".join(f"{joined(names)} ({reason})" for reason, names in sites.items())
        metrics.setdefault(text, []).append(view.numbers.label(metric))
    for text, labels in metrics.items():
        yield f"{capitalised(joined(labels))}{view.about(*place)}: {text}."


def methods(view: View) -> list[Block]:
    if not view.select(analysis=catalogue.SITES):
        return []
    blocks: list[Block] = []
    if view.select(analysis=catalogue.SITES, term="within_site"):
        text = (
            "Within-site discrimination counts only the pairs that share a site",
            _KLAVEREN,
            ". The interval for its difference from the pooled figure allows for both resting on the same patients. "
            "It excludes zero only if the difference with sites weighed by their "
            f"{'cases' if view.endpoint.outcome.classes else 'events'} does too, so that a large "
            "weak site is not mistaken for a shortcut.",
        )
        blocks.append(Paragraph(text))
    return [*blocks, Paragraph(tuple(_pooling_methods(view)))]


def _pooling_methods(view: View) -> Iterator[Span]:
    pooled = [row for row in view.select(analysis=catalogue.SITES, term="random_effects") if row.method]
    used = {each.code for row in pooled if row.method for each in row.method.parts or [row.method]}
    yield "Sites were pooled one metric at a time. "
    if "binomial_normal" in used:
        yield "Proportions used the binomial-normal model"
        yield _HAMZA
        yield (
            ", fitted by maximum likelihood with adaptive quadrature; with k sites, the variances were multiplied by"
            " k/(k − 1) and the interval used t on k − 1 degrees of freedom. "
        )
    if "clopper_pearson" in used:
        yield "A proportion that was 0% or 100% at every site has the Clopper–Pearson interval of the totals. "
    if "hartung_knapp" in used:
        yield ("For other metrics, the" if len(used) > 1 else "The") + " variance between sites was estimated by REML"
        yield from (_VIECHTBAUER, ", with a Hartung–Knapp interval", _HARTUNG)
        yield " whose standard error was not allowed below the usual one where that variance was zero. "
    ranks = [row.metric for row in pooled if view.spec.metric(row.metric).topic == "discrimination"]
    by_site = view.select(analysis=catalogue.PERFORMANCE, variable=view.spec.columns.site or "")
    if any(row.metric in ranks and row.estimate in (0, 1) for row in by_site):
        yield (
            "A site with perfect discrimination gained half a case at a random rank, and Hanley and McNeil's variance. "
        )
    yield from ("The prediction interval uses t on k − 2 degrees of freedom for k sites", _HIGGINS)
    yield f". A site needed {view.spec.statistics.min_site_events} of each kind of case that the metric rests on."
    claimed = {claim.at for claim in view.spec.claims if claim.at}
    if claimed:
        yield (
            " Where a goal rests on a summary other than a proportion, each limit is the more cautious of that fit's"
            " and of one in which each site's variance is Σnv/(kn), for its n cases and the sites' variances v."
        )
    if "new_site" in claimed:
        yield (
            " For a goal at a new site, τ² was taken as at least the typical variance s² within a site, and t had"
            " (k − 1)[τ²/(τ² + s²)]² degrees of freedom, but at least 5 and at most k − 2."
        )
