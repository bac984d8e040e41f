"""Which claims, thresholds and subgroups were chosen after the plan was locked."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from reportgen.spec import Claim, Endpoint, Model, Spec, Subgroup

from .deviations import Outline, outline

_DIVISION = ("column", "cuts", "groups", "intersection", "levels", "reference")


@dataclass(frozen=True)
class PostHoc:
    planned: Spec
    actual: Spec

    @cached_property
    def variables(self) -> tuple[str, ...]:
        """Those that are new, divide cases differently, cross one that does, or were made confirmatory."""
        before = {group.variable: _division(group, self.planned) for group in self.planned.subgroups}
        changed: list[str] = []
        for group in self.actual.subgroups:
            promoted = group.role == "confirmatory" and not self.planned.is_confirmatory(group.variable)
            divided_anew = _division(group, self.actual) != before.get(group.variable)
            if promoted or divided_anew or set(group.intersection) & set(changed):
                changed.append(group.variable)
        site = self.actual.columns.site
        return (*changed, site) if site and site != self.planned.columns.site else tuple(changed)

    @cached_property
    def thresholds(self) -> tuple[tuple[str, float], ...]:
        found = (
            (model.name, threshold)
            for endpoint in self.actual.endpoints
            for model in self.actual.models_for(endpoint)
            for threshold in (model.threshold, *model.thresholds)
            if threshold is not None and not self._threshold_planned(endpoint, model, threshold)
        )
        return tuple(dict.fromkeys(found))

    @cached_property
    def claims(self) -> tuple[int, ...]:
        return tuple(number for number, claim in enumerate(self.actual.claims) if not self._planned(claim))

    def _planned(self, claim: Claim) -> bool:
        """True if the plan has this claim, and all that it rests on was planned as it now stands."""
        return (
            _essence(claim) in map(_essence, self.planned.claims)
            and claim.variable not in self.variables
            and all(ground in list(_grounds(claim, self.planned)) for ground in _grounds(claim, self.actual))
        )

    def _threshold_planned(self, endpoint: Endpoint, model: Model, threshold: float) -> bool:
        """A further threshold that became the frozen one was not planned as such."""
        return any(
            threshold == earlier.threshold or (threshold != model.threshold and threshold in earlier.thresholds)
            for earlier in self.planned.models_for(endpoint)
            if (earlier.name, *_rule(earlier)) == (model.name, *_rule(model))
        )


def _essence(claim: Claim) -> Claim:
    return claim.model_copy(update={"name": None, "expected": None})


def _rule(model: Model) -> tuple[object, ...]:
    return model.direction, model.at_threshold, set(model.positive)


def _division(group: Subgroup, spec: Spec) -> list[Outline]:
    return [outline(getattr(group, field), spec, field) for field in _DIVISION]


def _grounds(claim: Claim, spec: Spec) -> Iterator[object]:
    """The outcomes, models, operating points, targets and procedures that a claim is tested on."""
    named = {claim.model, claim.minus and claim.minus.model}
    for endpoint in spec.endpoints:
        if claim.outcome in (None, endpoint.key):
            for model in spec.models_for(endpoint):
                if claim.model is None or model.name in named:
                    yield (
                        endpoint.outcome.label,
                        endpoint.horizon,
                        model.name,
                        _operating_point(claim, model, spec),
                    )
    for target in spec.targets:
        if claim.cohort in (None, target.name):
            yield target.name, claim.adapted and outline(target.adaptation, spec)
    yield from (outline(part, spec) for part in spec.perturbations if part.name == claim.perturbation)


def _operating_point(claim: Claim, model: Model, spec: Spec) -> object:
    if "threshold" not in spec.metric(claim.metric).needs:
        return model.direction
    return (model.threshold if claim.threshold is None else claim.threshold), _rule(model)
