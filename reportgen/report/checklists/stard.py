"""STARD 2015 (30 items in 34 rows) and STARD-AI (40 in 48), which renumbers it, in our own short wording."""

from dataclasses import replace

from . import content as has
from .needs import Checklist, Item, item, text

# fmt: off
STARD = Checklist(
    "STARD 2015",
    "Bossuyt PM, Reitsma JB, Bruns DE, et al. STARD 2015: an updated list of essential items for reporting "
    "diagnostic accuracy studies. BMJ 2015;351:h5527.",
    {
        "Title and abstract": (
            item("1", "Named as an accuracy study, with a measure", has.TITLE),
            item("2", "Structured abstract", has.ABSTRACT),
        ),
        "Introduction": (
            item("3", "Background, and the test's intended role", text("background"), has.INTENDED_USE),
            item("4", "Objectives and hypotheses", text("objectives")),
        ),
        "Methods": (
            item("5", "Prospective or retrospective design", text("design")),
            item("6", "Eligibility criteria", has.ELIGIBILITY),
            item("7", "How participants were identified", has.cohorts("eligibility.referral_pathway")),
            item("8", "Where and when they were identified", has.SETTING),
            item("9", "Kind of series", has.cohorts("eligibility.sampling")),
            item("10a", "The index test, in enough detail to repeat", has.INDEX_TEST),
            item("10b", "The reference standard, in enough detail to repeat", has.REFERENCE),
            item("11", "Reason for that reference standard", text("reference_rationale")),
            item("12a", "Thresholds of the index test, and when set", has.model("frozen.thresholds")),
            item("12b", "Thresholds of the reference standard, and when set", text("reference_cutoffs")),
            item("13a", "Blinding of the index test", text("test_blinding")),
            item("13b", "Blinding of the reference standard", has.cohorts("reference_standard.blinding")),
            item("14", "Estimation and comparison of accuracy", has.MEASURES),
            item("15", "Handling of indeterminate results",
                 has.EXCLUSIONS, has.model("frozen.missing_inputs")),
            item("16", "Handling of missing results", has.EXCLUSIONS),
            item("17", "Analyses of variability, planned or exploratory", has.SUBGROUP_METHODS),
            item("18", "Intended study size and its basis", has.SAMPLE_SIZE),
        ),
        "Results": (
            item("19", "Diagram of participant flow", has.FLOW),
            item("20", "Characteristics of participants", has.CHARACTERISTICS),
            item("21a", "Severity in those with the condition", text("disease_severity")),
            item("21b", "Diagnoses in those without it", text("other_diagnoses")),
            item("22", "Time and treatment between test and reference", text("test_interval")),
            item("23", "Test results against reference results", has.TWO_BY_TWO),
            item("24", "Accuracy and its intervals", has.PERFORMANCE),
            item("25", "Adverse events", text("harms")),
        ),
        "Discussion": (
            item("26", "Limitations", has.LIMITATIONS),
            item("27", "Implications for practice", text("implications")),
        ),
        "Other information": (
            item("28", "Registration", text("registration")),
            item("29", "Protocol", text("protocol")),
            item("30", "Funding", text("funding")),
        ),
    },
)


def _as_in_2015(number: str, earlier: str) -> Item:
    return replace(next(one for one in STARD.items if one.number == earlier), number=number)


STARD_AI = Checklist(
    "STARD-AI",
    "Sounderajah V, Guni A, Liu X, et al. The STARD-AI reporting guideline for diagnostic accuracy studies "
    "using artificial intelligence. Nat Med 2025;31:3283–3289.",
    {
        "Title and abstract": (
            item("1", "Named as an accuracy study of AI, with a measure", has.TITLE),
            _as_in_2015("2", "2"),
        ),
        "Introduction": (
            item("3", "Background, and the test's role in the workflow",
                 text("background"), has.INTENDED_USE, has.cohorts("workflow.timing", "workflow.action")),
            _as_in_2015("4", "4"),
        ),
        "Methods": (
            _as_in_2015("5", "5"),
            item("6", "Ethical approval", text("ethics")),
            item("7", "Eligibility of participants and data, in order", has.ELIGIBILITY),
            _as_in_2015("8", "7"),
            _as_in_2015("9", "8"),
            _as_in_2015("10", "9"),
            item("11", "Source of the data, and why it was collected", text("data_sources")),
            item("12", "Who annotated the data, and how", text("annotation")),
            item("13", "Software that made the index test, with its version", has.SOFTWARE),
            item("14", "Acquisition protocol and preprocessing",
                 has.cohorts("acquisition.devices", "acquisition.settings"),
                 has.model("frozen.preprocessing")),
            _as_in_2015("15a", "10a"),
            item("15b", "Development and testing of the model", text("development")),
            _as_in_2015("15c", "12a"),
            item("15d", "Intended users and their expertise", has.model("intended_use.users")),
            _as_in_2015("16a", "10b"),
            _as_in_2015("16b", "11"),
            _as_in_2015("16c", "12b"),
            _as_in_2015("17a", "13a"),
            _as_in_2015("17b", "13b"),
            _as_in_2015("18", "14"),
            _as_in_2015("19", "15"),
            _as_in_2015("20", "16"),
            _as_in_2015("21", "17"),
            _as_in_2015("22", "18"),
            item("23", "Analysis of errors, bias and fairness", has.FAIRNESS),
        ),
        "Results": (
            _as_in_2015("24", "19"),
            item("25", "Clinical and technical characteristics of each dataset",
                 has.CHARACTERISTICS, has.cohorts("acquisition.devices")),
            _as_in_2015("26a", "21a"),
            _as_in_2015("26b", "21b"),
            _as_in_2015("27", "22"),
            item("28", "Fit of the cases to the intended population", text("representativeness")),
            item("29", "External data against the development data", has.BESIDE_SOURCE),
            _as_in_2015("30", "23"),
            _as_in_2015("31", "24"),
            _as_in_2015("32", "25"),
        ),
        "Discussion": (
            _as_in_2015("33", "26"),
            _as_in_2015("34", "27"),
            item("35", "Ethics and fairness in use", text("ethical_implications")),
        ),
        "Other information": (
            _as_in_2015("36", "28"),
            _as_in_2015("37", "29"),
            _as_in_2015("38", "30"),
            item("39", "Commercial interests", text("competing_interests")),
            item("40a", "Sharing of data and code", has.ACCESS),
            item("40b", "Outputs kept for audit", text("output_retention")),
        ),
    },
)
