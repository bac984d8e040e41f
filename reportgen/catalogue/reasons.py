"""Why there is no estimate, or a caution about one. Only reasons that logic tests, or many share, are named here."""

from dataclasses import dataclass

from .coded import Coded


@dataclass(frozen=True, eq=False)
class Reason(Coded):
    parts: tuple["Reason", ...] = ()


TOGETHER = Reason("together")
NO_CASES = Reason("no_cases")
ABSENT = Reason("absent")
HIDDEN = Reason("hidden")
ROUNDED = Reason("rounded")
FISHER_TEST = Reason("fisher_test")
CHI_SQUARE_TEST = Reason("chi_square_test")
SMALL_GROUP = Reason("small_group")
DIFFERS_BY_FEW = Reason("differs_by_few")
BLURRED = Reason("blurred")
NO_LESIONS = Reason("no_lesions")
BEYOND_THE_CURVE = Reason("beyond_the_curve")
OMITS_LOST_OUTPUTS = Reason("omits_lost_outputs")


def together(*reasons: Reason | None) -> Reason | None:
    """All of these that there are, as one note."""
    each = [part for one in reasons if one for part in (one.parts if one.code == TOGETHER.code else [one])]
    return TOGETHER.of(*each) if len(each) > 1 else next(iter(each), None)


def apart_from(note: Reason | None, reason: Reason) -> Reason | None:
    each = note.parts if note and note.code == TOGETHER.code else (note,)
    return together(*(one for one in each if one != reason))
