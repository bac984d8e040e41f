"""The cohorts, the reference standard and the models, in sentences. The authors' statements are quoted as typed."""

from collections.abc import Iterator

from reportgen.report.blocks import See
from reportgen.report.labels import in_sentence
from reportgen.report.numbers import capitalised
from reportgen.report.place_words import cohort_phrase, models_phrase, outcomes_phrase
from reportgen.report.prose import joined, named, shortened, spelt
from reportgen.results import Results
from reportgen.spec import CohortSpec, Spec

from ..model import output_text
from ..summary.scope import studied
from ..topic import DESIGN, Highlights, Point

_MOST_DESCRIBED = 3
_MOST_CHARACTERS = 160
_MODELS = "Models and outcome"


def of_settings(results: Results) -> Highlights:
    spec = results.spec
    cohorts = sorted(spec.cohorts, key=lambda cohort: cohort.role == "source")
    described = [_cohort(spec, cohort) for cohort in cohorts[:_MOST_DESCRIBED]]
    if len(cohorts) > _MOST_DESCRIBED:
        described = [f"There were {spelt(len(spec.targets))} validation cohorts."]
    if spec.simulated:
        described.insert(0, "All data were simulated.")
    text = (" ".join(filter(None, described)).removesuffix("."), See(otherwise="settings"), ".")
    points = (Point(DESIGN, text, 1),) if any(described) else ()
    return Highlights(design=tuple(_design(spec)), methods=points)


def _brief(*statements: object) -> list[str]:
    return [shortened(text, _MOST_CHARACTERS).rstrip(".") for text in statements if text and isinstance(text, str)]


def _cohort(spec: Spec, cohort: CohortSpec) -> str:
    who = cohort.eligibility
    if who is None:
        return ""
    subject = capitalised(cohort_phrase(spec, cohort.name))
    sample = f"{'an' if who.sampling == 'enriched' else 'a'} {who.sampling} sample" if who.sampling else "one sample"
    text = f"{subject} was {sample}."
    for title, statement in (("Recruitment", who.referral_pathway), ("Period", who.period)):
        text += "".join(f" {title}: {brief}." for brief in _brief(statement))
    if who.criteria and (cohort.role == "target" or not spec.targets):
        criteria = _brief(*(criterion.description for criterion in who.criteria[:6]))
        text += f" Eligibility criteria: {'; '.join(criteria)}."
    return text


def _design(spec: Spec) -> Iterator[str]:
    if spec.simulated:
        yield "The data were simulated."
    if not spec.models:
        return
    statements = studied(spec)
    models = capitalised(models_phrase([model.name for model in spec.models]))
    cohorts = f"{spelt(len(spec.targets))} validation cohorts" if len(spec.targets) > 1 else "a validation cohort"
    patients = f" ({in_sentence(statements['Patients'])})" if "Patients" in statements else ""
    yield f"{models} {'were' if len(spec.models) > 1 else 'was'} evaluated in {cohorts}{patients}."
    if reference := statements.get("Reference standard"):
        yield f"Reference standard: {reference}."


def of_models(results: Results) -> Highlights:
    spec = results.spec
    if not spec.models:
        return Highlights()
    outputs: dict[str, list[str]] = {}
    for model in spec.models:
        outputs.setdefault(output_text(spec, model), []).append(named(model.name))
    models = capitalised(models_phrase([model.name for model in spec.models]))
    verb = ("mark" if spec.detection else "predict") + ("" if len(spec.models) > 1 else "s")
    sentences = [f"{models} {verb} {outcomes_phrase(spec)}."]
    if len(outputs) == 1:
        sentences += [text for text in outputs if len(text) < 2 * _MOST_CHARACTERS]
    elif len(outputs) <= _MOST_DESCRIBED:
        sentences += [f"For {joined(names, most=3)}, {text[0].lower()}{text[1:]}" for text, names in outputs.items()]
    text = (
        " ".join(sentences),
        " The intended use and the frozen components are described separately",
        See(otherwise="model"),
        ".",
    )
    points = [Point(_MODELS, text, 1)]
    if reference := _reference(spec):
        points.append(Point(_MODELS, reference))
    return Highlights(methods=tuple(points))


def _reference(spec: Spec) -> str:
    """Left to the supplement where the validation cohorts differ in it."""
    references = [cohort.reference_standard for cohort in spec.targets]
    reference = references[0]
    if reference is None or any(other != reference for other in references):
        return ""
    statements = {
        "Outcome definition": reference.target_definition,
        "Comparator" if reference.comparator_only else "Reference standard": reference.method,
        "Adjudication": reference.adjudication,
        "Blinding": reference.blinding,
        "Follow-up": reference.follow_up,
    }
    return " ".join(f"{title}: {brief}." for title, text in statements.items() for brief in _brief(text))
