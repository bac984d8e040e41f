"""A finding in words."""

from dataclasses import dataclass
from enum import IntEnum, auto

from reportgen.results import Key


class Concern(IntEnum):
    """What a finding means for patients, the gravest first."""

    REVERSED = auto()
    UNVERIFIED = auto()
    """Cases lack a reference result, and that moves the estimates or may."""
    OTHER_TASK = auto()
    DISCRIMINATION = auto()
    MANY_LEFT_OUT = auto()
    CALIBRATION = auto()
    ERRORS = auto()
    TIME = auto()
    SITES = auto()
    GROUPS = auto()
    SITE_SHORTCUT = auto()
    CERTAINTY = auto()
    TRADE_OFF = auto()
    FEW_LEFT_OUT = auto()
    UNEVEN_CALIBRATION = auto()
    CASE_MIX = auto()
    DESIGN = auto()
    PRECISION = auto()


@dataclass(frozen=True)
class Note:
    concern: Concern
    headline: str
    """A sentence without numbers or a full stop, which the instances of one kind share."""
    sentence: str
    """This instance with its numbers, and no full stop."""
    shows: frozenset[Key] = frozenset()
    """The estimates that it quotes."""
    size: float = 0.0
    """Ranks the instances of one kind."""
    display: str = ""
    """The id of what shows its numbers, where they are no estimates."""
    meaning: str = ""
    """What is left to say where its numbers have just been given."""
    model: str = ""
