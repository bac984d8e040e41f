"""Page one: the conclusion, the goals, for whom they hold, and what must be read with care."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from reportgen.report.blocks import Block, Bullets, Figure, Paragraph, Ref, Section, Span, Strong, Table, Text
from reportgen.report.claim_words import claim_text
from reportgen.report.figures.goals import goals_figure
from reportgen.report.goal_words import goal_phrase
from reportgen.report.numbers import capitalised
from reportgen.report.place_words import models_phrase, outcomes_phrase
from reportgen.report.plan_words import plan_sentences
from reportgen.report.prose import run_on
from reportgen.report.verdict_words import VERDICTS, word_verdict
from reportgen.results import Results
from reportgen.results.appraisal import by_claim, overall

from ..performance.headline import headline_table
from ..topic import Highlights
from . import conclusion
from .curves import curves
from .findings import grave, in_brief, notes
from .note import Note
from .page_fit import fits_page_one
from .scope import scope_lines

# From the fullest page to the briefest: failures with their values, findings in full, instances of each, rows of
# goals, and rows of main estimates.
_LENGTHS = (
    (3, 9, 2, 14, 6), (3, 9, 1, 14, 6), (3, 6, 1, 14, 3), (3, 6, 1, 14, 0), (3, 4, 1, 14, 0), (2, 3, 1, 14, 0),
    (2, 3, 1, 10, 0), (2, 3, 1, 8, 0), (2, 3, 1, 6, 0), (1, 2, 1, 6, 0), (1, 1, 1, 4, 0),
)  # fmt: skip
_FEWEST_ROWS_WITHOUT_GOALS = 3


def section(results: Results, topics: Sequence[Highlights], calibration: bool = True) -> Section:
    """Without `calibration`, that is left to the body unless a goal concerns it."""
    spec = results.spec
    calibration = calibration or any(spec.metric(claim.metric).topic == "calibration" for claim in spec.claims)
    found = notes(results, calibration)
    heading = "Read with care (the analysis as amended after the lock)" if results.as_planned else "Read with care"
    own_scope = [line for topic in topics for line in topic.scope]
    scope = [*(scope_lines(results) if spec.judges_cases or not own_scope else ()), *own_scope]
    displays = tuple(display for topic in topics for display in topic.displays)
    wants_curves = not displays and (spec.detection or not results.leading.claims)
    drawn = tuple(curves(results, calibration)) if wants_curves else ()
    # One point says little of a detector, so its curve stands beside the goals, if need be in place of the table.
    tries = [
        (drawn, _LENGTHS[0]),
        (drawn, (*_LENGTHS[0][:4], 0)),
        *((() if results.leading.claims else drawn, each) for each in _LENGTHS),
    ]
    for figure, (failures, most, instances, goals, rows) in tries:
        if not results.leading.claims:
            rows = max(rows, _FEWEST_ROWS_WITHOUT_GOALS)
        table: tuple[Block, ...] = (
            tuple(headline_table(results, "summary-headline", most=rows, calibration=calibration)) if rows else ()
        )
        if displays:
            has_room = rows > _FEWEST_ROWS_WITHOUT_GOALS or (rows and not results.leading.claims and most > 3)
            table = displays if has_room else displays[:1] if most > 2 else ()
        if table and results.as_planned:
            table = (Paragraph(Strong("Main estimates, as amended after the lock (post hoc)")), *table)
        care = (*in_brief(results, found, most, instances), *(item for topic in topics for item in topic.findings))
        page: tuple[Block, ...] = (
            Paragraph(_opening(results, topics, failures, found)),
            *(_goals(results.leading, goals) if results.leading.claims else (*table, *figure)),
            *map(Paragraph, scope),
            *((Paragraph(Strong(heading)), Bullets(care, numbered=True)) if care else ()),
            *((*table, *figure) if results.leading.claims else ()),
            *_remarks(results),
        )
        if fits_page_one(spec, page):
            break
    return Section("summary", "Summary", page)


def _opening(results: Results, topics: Sequence[Highlights], failures: int, found: dict[str, list[Note]]) -> Text:
    spec = results.spec
    population = next((f" in {topic.population}" for topic in topics if topic.population), "")
    sentences: list[Text] = [topic.conclusion for topic in topics]
    outcome = f" for {outcomes_phrase(spec)}" if spec.judges_cases else ""
    main = [topic.headline[0] for topic in topics if topic.headline][:1]
    if lead := conclusion.lead(results):
        sentences.append((Strong(lead), f"{outcome}{population}{conclusion.qualification(results)}."))
        sentences += main if spec.readers and not results.as_planned else []
        if spec.judges_cases or not any(topic.conclusion for topic in topics):
            sentences += conclusion.details(results, failures)
    elif spec.models:
        models = capitalised(models_phrase([model.name for model in spec.models]))
        verb = "were" if len(spec.models) > 1 else "was"
        sentences.append((Strong(f"{models} {verb} evaluated"), f"{outcome}{population}, with no performance goal."))
    elif spec.readers:
        sentences.append((Strong("Readers were evaluated"), f"{outcome}{population}, with no performance goal."))
    if not lead:
        sentences += main
        sentences += [f"{headline}. {own[0].sentence}." for headline, own in grave(found).items()][:1]
    return run_on([*sentences, *plan_sentences(results)])


def _goals(results: Results, most: int) -> Iterator[Figure | Table]:
    """Paper shows the least favourable goals that fit; a screen goes on to list the others."""
    claims = by_claim(results.claims)
    shown = sorted(claims, key=lambda position: list(VERDICTS).index(overall(claims[position])))[:most]
    figure = goals_figure(replace(results, claims=tuple(v for v in results.claims if v.claim in shown)), most)
    if figure is None:
        return
    if len(shown) == len(claims):
        yield figure
        return
    yield replace(figure, caption=f"{figure.caption} These are the {most} least favourable of {len(claims)} goals.")
    rows = []
    for position, verdicts in claims.items():
        if position not in shown:
            worst = next(verdict for verdict in verdicts if verdict.verdict == overall(verdicts))
            result: Span = word_verdict(results.spec, [worst]).result
            if len(verdicts) > 1:
                result = f"{capitalised(goal_phrase(results.spec, worst))}: {result}"
            goal = claim_text(results.spec, results.spec.claims[position])
            rows.append((goal, result, word_verdict(results.spec, verdicts).cell))
    header = ("Further performance goal", "Result", "Verdict")
    yield Table("summary-goals", "", header, tuple(rows), prose=True, screen_only=True)


def _remarks(results: Results) -> Iterator[Paragraph]:
    spec, remarks = results.spec, list[Text]()
    if spec.status != "final":
        remarks.append((Strong("This is a draft. "), Ref("limits"), " says what it lacks and does not show."))
    if spec.privacy.min_cell_size:
        remarks.append("Small counts, and figures that would reveal them, are marked “hidden”.")
    if remarks:
        yield Paragraph(run_on(remarks), small=True)
