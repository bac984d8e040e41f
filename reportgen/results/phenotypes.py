from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class PhenotypeStudy:
    """What a phenotype study found, beyond its rows of estimates."""
