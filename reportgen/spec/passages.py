"""The authors' own Markdown, at named places. Each place answers one question of the reporting checklists."""

import re
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from .base import SpecPart, Text, invalid


class Passage(SpecPart):
    """Markdown, written in the spec or kept in a file."""

    markdown: Text | None = Field(None, description="The text. It cites a result by key, as in {{auroc}}.")
    file: Text | None = Field(None, description="In place of `markdown`: a text file, from the spec's folder.")

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if bool(self.markdown) == bool(self.file):
            raise invalid("a passage has one source", "Write the text, or give `{file: NAME.md}`.")
        if self.markdown and re.fullmatch(r"[^\s:]+\.(md|markdown|txt)", self.markdown, re.IGNORECASE):
            raise invalid("this would print a file's name, not its text", f"Write `{{file: {self.markdown}}}`.")
        return self


def _spell_out(value: Any) -> Any:
    return {"markdown": value} if isinstance(value, str) else value


Written = Annotated[Passage, BeforeValidator(_spell_out, json_schema_input_type=Passage | str)] | None


def place(title: str, description: str) -> Any:
    """A place whose title is its heading in the document."""
    return Field(None, title=title, description=description)


class Abstract(SpecPart):
    context: Written = place("Background", "One or two sentences that open the abstract.")


class Introduction(SpecPart):
    background: Written = place("Background", "The clinical problem, existing models and the reason for the study.")
    inequalities: Written = place("Health inequalities", "Known differences in health between groups.")
    objectives: Written = place("Objectives", "The aims and hypotheses, in brief. The abstract repeats them.")


class Conduct(SpecPart):
    design: Written = place("Study design", "The kind of study, and whether it was prospective or retrospective.")
    data_sources: Written = place("Data sources", "Where each dataset came from, its centres, and why it was chosen.")
    treatments: Written = place("Treatments", "Treatments given, and how the analysis dealt with them.")
    data_preparation: Written = place("Data preparation", "Cleaning and quality checks, alike across groups or not.")
    deidentification: Written = place("De-identification", "How identifiers were removed.")
    predictors: Written = place("Predictors", "The inputs: their definition and timing, and who judged them.")
    test_blinding: Written = place("Blinding of the test", "What those who ran or read the test could see.")
    reference_rationale: Written = place("Choice of reference standard", "Why this reference standard was used.")
    reference_cutoffs: Written = place("Reference cut-offs", "Its cut-offs, and whether they were fixed beforehand.")
    annotation: Written = place("Annotation", "Who labelled the data, their experience and their procedure.")
    sample_size: Written = place("Study size", "The planned size and its basis.")
    fairness: Written = place("Fairness", "How errors, bias and fairness were examined.")
    development: Written = place("Model development", "The model's structure, data splits, training and selection.")
    class_imbalance: Written = place("Class imbalance", "Any correction for it, or that there was none.")


class Observations(SpecPart):
    results: Written = place("Main findings", "The authors' account of the results.")
    disease_severity: Written = place("Severity", "How severe the condition was in those who had it.")
    other_diagnoses: Written = place("Other diagnoses", "What those without the condition had.")
    representativeness: Written = place("Representativeness", "How the cases match the intended population.")
    test_interval: Written = place("Time between tests", "Delay and treatment between test and reference standard.")
    annotator_agreement: Written = place("Agreement of annotators", "Agreement between and within annotators.")
    error_review: Written = place("Review of errors", "What the misclassified cases had in common.")
    harms: Written = place("Harms", "Adverse events from the test or the reference standard.")


class Discussion(SpecPart):
    interpretation: Written = place("Interpretation", "What the results mean, fairness included.")
    limitations: Written = place("Limitations", "Weaknesses of the study and their consequences.")
    implications: Written = place("Implications for practice", "What follows for the model's use in care.")
    ethical_implications: Written = place("Ethical implications", "The ethics and fairness of using the model.")
    further_research: Written = place("Further research", "What should be studied next.")
    conclusions: Written = place("Conclusions", "A few sentences. They also close the abstract.")


class Declarations(SpecPart):
    ethics: Written = place("Ethics", "The ethics committee and consent, or why neither was needed.")
    registration: Written = place("Registration", "The registry and number, or that there is none.")
    protocol: Written = place("Protocol", "Where the protocol can be read, or that there is none.")
    funding: Written = place("Funding", "The funders and their part.")
    competing_interests: Written = place("Competing interests", "Commercial ties and other interests.")
    data_availability: Written = place("Data availability", "Who can get the data, and on what terms.")
    code_availability: Written = place("Code availability", "Who can get the code and model, and on what terms.")
    output_retention: Written = place("Retention of outputs", "How the model's outputs are kept for audit.")
    patient_involvement: Written = place("Patient and public involvement", "Their part, or that they had none.")
    regulatory_status: Written = place("Regulatory status", "Any authorisation. The model card repeats it.")
    risk_management: Written = place("Risk management", "Monitoring and updates. The model card repeats it.")
    acknowledgements: Written = place("Acknowledgements", "Those who helped.")


class Departures(SpecPart):
    deviations: Written = place("Reasons for deviations", "Why the study departed from its plan.")


# Pydantic lists the fields of the last base first.
class AuthorsText(Departures, Declarations, Discussion, Observations, Conduct, Introduction, Abstract):
    """The authors' Markdown, by the place where it goes."""

    @property
    def written(self) -> dict[str, Passage]:
        return {name: passage for name, passage in self if passage}
