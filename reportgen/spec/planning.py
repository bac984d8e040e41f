from .base import SpecPart


class Planning(SpecPart):
    """Assumptions for the sample size, and the lock that a run is held against."""
