"""Performance in the declared groups, and how the groups differ."""

from collections.abc import Iterator
from dataclasses import replace

from reportgen import catalogue
from reportgen.report.blocks import Block, Figure, Paragraph, Section, Table
from reportgen.report.claim_words import variable_label
from reportgen.report.numbers import capitalised
from reportgen.report.statement_words import stated, statements
from reportgen.report.view import View
from reportgen.spec.subgroups import Definition
from reportgen.tools.batches import batched

from .composition import composition
from .contrasts import differences, heterogeneity, interactions, scan
from .forests import forests
from .view import GroupView, role

_MOST_MODELS_CROSSED = 3


def sections(view: View) -> list[Section]:
    if not view.spec.subgroups:
        return []
    blocks: list[Block] = [
        Paragraph(
            "A group's interval rests on the count beside it, which can be far smaller than the group. A difference"
            " that is not significant does not show that two groups are served alike, and one that is does not show its"
            " cause."
        ),
        *definitions(view),
    ]
    claimed = {verdict.model for verdict in view.results.claims if verdict.variable}
    for cohort in view.targets:
        for model in view.models:
            groups = GroupView(view, cohort, model.name)
            if view.results.combination and not groups.metrics:
                text = f"For all sites together, no figure by subgroup is available{view.about('', model.name)}."
                blocks.append(Paragraph(text))
            elif model is view.models[0] or model.name in claimed:
                blocks += [
                    *_forests(groups, groups.metrics, shown=2),
                    *composition(groups),
                    *differences(groups),
                    *heterogeneity(groups),
                    *scan(groups),
                ]
            else:
                blocks += _forests(groups, groups.metrics, shown=0)
            if len(view.models) <= _MOST_MODELS_CROSSED or model.name in view.main_models:
                blocks += interactions(groups)
    if len(view.models) > _MOST_MODELS_CROSSED:
        blocks.append(Paragraph("The other models' differences and interactions are in estimates.csv.", small=True))
    return [Section(view.id("subgroups"), "Subgroups", tuple(blocks))]


def _forests(groups: GroupView, metrics: list[str], shown: int) -> Iterator[Figure]:
    """Beyond the first `shown`, a forest is printed if a goal or finding on a group concerns one of its metrics."""
    view = groups.view
    concerned = {
        row.metric
        for row in (*view.results.claims, *view.results.findings)
        if row.level and (row.cohort, row.model, row.outcome) == (groups.cohort, groups.model, view.endpoint.name)
    }
    for position, (pair, figure) in enumerate(zip(batched(metrics, 2), forests(groups, metrics), strict=True)):
        yield replace(figure, on_request=position >= shown and not concerned & set(pair))


def definitions(view: View) -> Iterator[Table]:
    if any(group.definition for group in view.spec.subgroups):
        header = ("Variable", "Role", *(title for title, _ in statements(Definition, None)))
        rows = tuple(
            (
                capitalised(variable_label(view.spec, group.variable)),
                capitalised(role(view, group.variable)),
                *(stated(value) for _, value in statements(Definition, group.definition)),
            )
            for group in view.spec.subgroups
        )
        yield Table(view.id("definitions"), "How membership of each group is known.", header, rows, prose=True)


def methods(view: View) -> list[Block]:
    if not view.spec.subgroups:
        return []
    text = (
        "Cases whose group was not recorded form a group of their own. Heterogeneity was tested by how far the"
        " intervals must stretch to reach one common value (a generalised Cochran’s Q), without the groups marked †."
        " Each group was compared with the declared reference level or with all other cases, allowing for patients who"
        " are in both. The p-values of group differences, of heterogeneity, of interactions and of the scan were each"
        " adjusted as one family over the whole report, by Benjamini and Hochberg's method. Their intervals are not"
        " adjusted."
    )
    if view.select(analysis=catalogue.INTERACTION):
        text += (
            " An interaction is the paired difference between two models in a group minus that in the cases it is"
            " compared with."
        )
    return [Paragraph(text)]
