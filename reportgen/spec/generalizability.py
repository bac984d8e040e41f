from .base import SpecPart


class Generalizability(SpecPart):
    """How phenotypes are tested across time and sites."""
