from .base import SpecPart


class Phenotypes(SpecPart):
    """A latent class model of patient features."""
