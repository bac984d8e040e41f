"""The verdicts as a regulator reads them: the primary endpoints, then the secondary ones, then the rest."""

from collections.abc import Iterator, Sequence

from reportgen.results import Results, Verdict
from reportgen.results.appraisal import by_claim

from ..blocks import Block, Cell, Heading, Paragraph, Section, Table
from ..claim_words import claim_text
from ..goal_words import observed
from ..numbers import NOT_APPLICABLE, Numbers
from ..plan_words import amendment_sentence
from ..sections.claims import place_text
from ..sections.summary import conclusion
from ..tabulating import TableRow
from ..verdict_words import word_verdict
from ..wording import worded


def endpoint_analyses(results: Results) -> list[Section]:
    leading = results.leading
    if not leading.claims:
        return []
    primary = results.conclusion.primary if results.conclusion else ()
    rest = [verdict for verdict in leading.claims if verdict not in primary]
    tiers = {
        "primary": list(primary),
        "secondary": [verdict for verdict in rest if verdict.confirmatory and not verdict.post_hoc],
        "exploratory": [verdict for verdict in rest if not verdict.confirmatory or verdict.post_hoc],
    }
    sentences = [f"{conclusion.lead(results)}{conclusion.qualification(results)}.", amendment_sentence(results)]
    blocks: list[Block] = [Paragraph(" ".join(filter(None, sentences)))]
    for tier, verdicts in tiers.items():
        if verdicts:
            blocks.append(
                Section(f"claims/{tier}", f"{tier.capitalize()} endpoints", (_table(leading, tier, verdicts),))
            )
    return [Section("claims", "Analyses of the endpoints", tuple(blocks))]


def _table(results: Results, tier: str, verdicts: Sequence[Verdict]) -> Table:
    caption = f"The {tier} endpoints, each with the interval that decided it."
    header: tuple[str, ...] = ("Population", "Count", "Estimate", "One-sided p", "Verdict")
    rows = list(_rows(results, verdicts))
    if all(isinstance(row, Heading) or row[1] == NOT_APPLICABLE for row in rows):
        header, rows = (
            (header[0], *header[2:]),
            [row if isinstance(row, Heading) else (row[0], *row[2:]) for row in rows],
        )
    return Table(f"claims-table/{tier}", caption, header, tuple(rows), notes=("p is unadjusted.",))


def _rows(results: Results, verdicts: Sequence[Verdict]) -> Iterator[TableRow]:
    spec, numbers = results.spec, Numbers(results.spec)
    for position, own in by_claim(verdicts).items():
        yield Heading(f"{position + 1}. {claim_text(spec, spec.claims[position])}")
        for verdict in own:
            row, words = results.index.one(**verdict.key_fields), word_verdict(spec, [verdict])
            yield (
                place_text(spec, verdict),
                numbers.basis(row) if row and row.estimate == verdict.estimate else NOT_APPLICABLE,
                Cell(
                    words.result or numbers.text(row if row and row.suppressed else verdict), observed(results, verdict)
                ),
                words.p_value or NOT_APPLICABLE,
                Cell(words.badge, "; ".join(filter(None, [words.terms, worded(verdict.note)]))),
            )
