"""The content that several checklists ask for, and where a report holds it."""

from functools import partial

from reportgen.spec import Spec

from .needs import Need, also, every, remark, shown, stated, text, unless, unlisted, written

cohorts = partial(stated, "settings", "cohorts")


def model(*paths: str) -> Need:
    """Each statement has a subsection of its own name."""
    return every(*(stated(path.partition(".")[0], "models", path) for path in paths))


def _has_models(spec: Spec) -> bool:
    return bool(spec.models)


def _has_two_by_two(spec: Spec) -> bool:
    return any(
        one.threshold is not None or one.kind == "label"
        for endpoint in spec.endpoints
        if endpoint.outcome.kind == "binary"
        for one in spec.models_for(endpoint)
    )


def _has_source_rows(spec: Spec) -> bool:
    return bool(spec.source and not spec.source.published)


def _is_adapted(spec: Spec) -> bool:
    return any(target.adaptation and target.adaptation.method != "none" for target in spec.targets)


def _is_declared_frozen(spec: Spec) -> bool:
    return all(target.adaptation for target in spec.targets) and not _is_adapted(spec)


def generated(section: str) -> Need:
    """A section that every study of a model has."""
    return shown(section, "models", _has_models)


def by_site(section: str) -> Need:
    return shown(section, "columns.site", lambda spec: spec.models and spec.columns.site)


def by_subgroup(section: str) -> Need:
    return shown(section, "subgroups", lambda spec: spec.models and spec.subgroups)


def updating(section: str) -> Need:
    need = shown(section, "cohorts[*].adaptation", _is_adapted)
    return unless(_is_declared_frozen, "Not applicable: the model was not updated.", need)


TITLE = remark("For the authors to check against the title.")
DEVELOPMENT = every(remark("Development only: not applicable to an evaluation."), also(text("development")))
ABSTRACT = every(
    shown("abstract", "report.layout: journal", lambda spec: spec.report.layout == "journal"),
    *map(written, ("context", "objectives", "conclusions")),
)
INTENDED_USE = model("intended_use.population", "intended_use.setting", "intended_use.decision")
ELIGIBILITY = cohorts("eligibility.criteria")
SETTING = every(text("data_sources"), cohorts("eligibility.period"))
INDEX_TEST = model("frozen.preprocessing", "frozen.parameters", "frozen.aggregation")
REFERENCE = cohorts("reference_standard.target_definition", "reference_standard.method")
FLOW = generated("flow")
EXCLUSIONS = every(generated("methods:participants"), FLOW)
MEASURES = generated("methods:performance")
PERFORMANCE = every(
    unlisted(FLOW),
    *(also(generated(name)) for name in ("discrimination", "operating_point", "accuracy", "calibration")),
)
CHARACTERISTICS = shown("characteristics", "features", lambda spec: spec.models and spec.features)
BESIDE_SOURCE = every(
    CHARACTERISTICS, shown("characteristics", "a source in cohorts, with its table", _has_source_rows)
)
TWO_BY_TWO = shown("operating_point", "models[*].threshold, for a binary outcome", _has_two_by_two)
SUBGROUP_METHODS = every(by_subgroup("methods:subgroups"), stated("subgroups", "subgroups", "role"))
FAIRNESS = every(text("fairness"), also(by_subgroup("methods:subgroups")))
LIMITATIONS = every(text("limitations"), also(generated("limits")))
ACCESS = every(text("data_availability"), text("code_availability"))
