"""CLAIM 2024: 44 items for AI in medical imaging, in our own short wording."""

from . import content as has
from .needs import Checklist, item, shown, text

# fmt: off
CLAIM = Checklist(
    "CLAIM 2024",
    "Tejani AS, Klontzas ME, Gatti AA, et al. Checklist for Artificial Intelligence in Medical Imaging "
    "(CLAIM): 2024 update. Radiol Artif Intell 2024;6(4):e240300.",
    {
        "Title and abstract": (
            item("1", "Named as a study of AI, with its kind", has.TITLE),
            item("2", "Structured abstract", has.ABSTRACT),
        ),
        "Introduction": (
            item("3", "Background, and the model's intended role", text("background"), has.INTENDED_USE),
            item("4", "Objectives and hypotheses", text("objectives")),
        ),
        "Methods": (
            item("5", "Prospective or retrospective design", text("design")),
            item("6", "Goal of the study", text("objectives")),
            item("7", "Sources of the data", text("data_sources")),
            item("8", "Eligibility criteria", has.ELIGIBILITY),
            item("9", "Preprocessing", has.model("frozen.preprocessing")),
            item("10", "Selection of subsets of the data", has.cohorts("acquisition.view_selection")),
            item("11", "De-identification", text("deidentification")),
            item("12", "Handling of missing data", has.EXCLUSIONS),
            item("13", "Imaging protocol", has.cohorts("acquisition.devices", "acquisition.settings")),
            item("14", "Definition of the reference standard", has.REFERENCE),
            item("15", "Reason for that reference standard", text("reference_rationale")),
            item("16", "Source of the reference labels", has.cohorts("reference_standard.adjudication")),
            item("17", "Annotation of the test data", text("annotation")),
            item("18", "Variability of annotators", text("annotator_agreement")),
            item("19", "Assignment of data to partitions", has.DEVELOPMENT),
            item("20", "Level at which partitions are disjoint", text("development")),
            item("21", "Intended size of the test data", has.SAMPLE_SIZE),
            item("22", "Description of the model", text("development"), has.INDEX_TEST),
            item("23", "Software and libraries", text("development"), has.generated("provenance")),
            item("24", "Initialisation of parameters", has.DEVELOPMENT),
            item("25", "Training", has.DEVELOPMENT),
            item("26", "Selection of the final model", has.DEVELOPMENT),
            item("27", "Ensembling", has.DEVELOPMENT),
            item("28", "Measures of performance", has.MEASURES),
            item("29", "Intervals and tests", has.MEASURES),
            item("30", "Analysis of robustness",
                 shown("methods:robustness", "perturbations", lambda spec: spec.perturbations)),
            item("31", "Methods of explanation",
                 shown("methods:reliance", "reliance", lambda spec: spec.reliance)),
            item("32", "Testing on internal data", has.DEVELOPMENT),
            item("33", "Testing on external data", has.PERFORMANCE),
            item("34", "Registration", text("registration")),
        ),
        "Results": (
            item("35", "Numbers included and excluded", has.FLOW),
            item("36", "Characteristics of each dataset", has.CHARACTERISTICS),
            item("37", "Performance and its uncertainty", has.PERFORMANCE),
            item("38", "Diagnostic accuracy and its intervals", has.TWO_BY_TWO),
            item("39", "Analysis of failures", text("error_review")),
        ),
        "Discussion": (
            item("40", "Limitations", has.LIMITATIONS),
            item("41", "Implications for practice", text("implications")),
        ),
        "Other information": (
            item("42", "Protocol or technical detail", text("protocol")),
            item("43", "Sharing of software, model and data", has.ACCESS),
            item("44", "Funding", text("funding")),
        ),
    },
)
