"""The scope spec: its pydantic models, its cross-checks and its YAML loader."""

from .claims import Claim
from .cohort import CohortSpec
from .model import Model
from .outcome import Outcome
from .rules import Rule
from .study import Endpoint, Spec
from .subgroups import Subgroup
from .table_format import TableFormat

__all__ = ["Claim", "CohortSpec", "Endpoint", "Model", "Outcome", "Rule", "Spec", "Subgroup", "TableFormat"]
