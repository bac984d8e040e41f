"""What a verdict must know of the cases that its estimate leaves out, wherever that knowledge comes from."""

from collections.abc import Callable, Sequence
from typing import Protocol

from reportgen.results import Estimate, Qualifier
from reportgen.spec import Claim
from reportgen.stats.measure import Interval, Measured

from .missing import Loss


class Allowances(Protocol):
    """`missing.Missing` has them from the cases, and documents each."""

    @property
    def is_corrected(self) -> bool: ...
    @property
    def corrected(self) -> Measured | None: ...
    @property
    def correction(self) -> Qualifier | None: ...
    @property
    def unverified(self) -> list[Loss]: ...
    @property
    def unreached(self) -> Loss | None: ...
    @property
    def with_uneven_losses(self) -> Measured | None: ...
    @property
    def worst_case(self) -> Qualifier | None: ...
    @property
    def counted(self) -> list[Qualifier]: ...
    @property
    def losses(self) -> list[Loss]: ...
    def worst_cases(self, claim: Claim) -> list[Measured]: ...
    def with_result(self, in_worst_case: bool) -> Qualifier | None: ...
    def widened(self, interval: Interval, losses: Sequence[Loss]) -> Interval | None: ...


class SiteAllowances(Allowances, Protocol):
    """A combined study has them from its sites' aggregates, which must answer two more questions."""

    @property
    def has_one_outcome(self) -> bool: ...
    def is_met_by_pooling(self, claim: Claim) -> bool: ...


OfSites = Callable[[Estimate], SiteAllowances]
