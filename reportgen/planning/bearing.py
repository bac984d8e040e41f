"""What a change to each key of a spec means for a locked plan.

A key that is not listed here can move a verdict. So a new key binds from the day on which it is added.
"""

from enum import Enum, auto

from pydantic import BaseModel


class Bearing(Enum):
    APPEARANCE = auto()
    """How the report looks. It is not compared."""
    LOCATION = auto()
    """Where a table is, and how its file is parsed. It is not compared."""
    MAPPING = auto()
    """What a table calls the planned columns and codes. It is listed, and binds only where it overrides them."""
    SCOPE = auto()
    """A statement in words that no calculation reads. It is listed."""
    DISCLOSURE = auto()
    """It can withhold a verdict, and must hold for the plan's verdicts too. It is listed."""
    ASSUMPTION = auto()
    """It bears on the planned size alone, which is always the lock's. It is listed."""
    EXPLORATION = auto()
    """It adds analyses that decide no claim. It is listed."""
    IDENTITY = auto()
    """What the table's values are of. Where the plan stated it, a change binds, and no table can undo that."""
    VERDICT = auto()
    """It can move a verdict."""

    @property
    def is_compared(self) -> bool:
        return self not in (Bearing.APPEARANCE, Bearing.LOCATION)

    @property
    def is_local(self) -> bool:
        """True for what whoever holds the tables may set without leaving the plan."""
        return self in (Bearing.APPEARANCE, Bearing.LOCATION, Bearing.MAPPING, Bearing.SCOPE, Bearing.DISCLOSURE)


# Under the name of each class of the spec. A key that holds further keys passes its bearing on to them.
KEYS: dict[Bearing, dict[str, tuple[str, ...]]] = {
    Bearing.APPEARANCE: {
        "Spec": ("title", "status", "unconfirmed", "labels", "report"),
        "Privacy": ("id_columns", "public_columns", "min_cell_size"),
        "Claim": ("name",),
    },
    Bearing.LOCATION: {
        "Planning": ("lock",),
        "CohortSpec": ("file",),
        "JoinedTable": ("file",),
        "CaseTable": ("file",),
        "MarksTable": ("file",),
        "LongTable": ("file",),
        "ExternalCohort": ("path",),
        "Component": ("file",),
        "TableFormat": ("sheet", "header_row", "separator", "row_names", "decimal", "encoding", "date_format"),
    },
    Bearing.MAPPING: {
        "Spec": ("stacked",),
        "CohortSpec": ("columns", "outcome", "predictions", "file_column"),
        "CaseTable": ("columns",),
        "MarksTable": ("columns", "complete"),
        "Match": ("same_coordinates",),
        "Model": ("percent", "given_as"),
        "TableFormat": ("first_row", "last_row", "missing", "missing_in", "genuine", "by_code"),
    },
    Bearing.SCOPE: {
        "Spec": ("simulated",),
        "Model": ("intended_use",),
        "Component": ("description",),
        "CohortSpec": ("acquisition", "workflow", "development_sites"),
        "Eligibility": ("referral_pathway", "period", "sampling"),
        "ReferenceStandard": ("method", "adjudication", "blinding", "follow_up"),
        "Subgroup": ("axis", "definition"),
        "Perturbation": ("description",),
        "SensitivityAnalysis": ("description",),
        "Reliance": ("finding",),
        "Readers": ("experience", "training", "order", "washout"),
        "Detection": ("name",),
    },
    Bearing.DISCLOSURE: {"Spec": ("privacy",)},
    Bearing.ASSUMPTION: {
        "Spec": ("plan",),
        "Claim": ("expected", "discordance", "correlation", "reader_sd"),
    },
    Bearing.EXPLORATION: {
        "Spec": ("features", "scan_intersections", "mixtures", "period", "sensitivity_analyses", "fairness"),
    },
    Bearing.IDENTITY: {
        "Model": ("version",),
        "Component": ("version",),
        "ReferenceStandard": ("target_definition",),
        "Detection": ("matched_by",),
        "Match": ("unit",),
    },
}
_BEARINGS = {(kind, key): found for found, kinds in KEYS.items() for kind, keys in kinds.items() for key in keys}


def bearing(part: BaseModel, key: str) -> Bearing:
    return _BEARINGS.get((type(part).__name__, key), Bearing.VERDICT)
