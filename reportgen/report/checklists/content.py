"""The content that several checklists ask for, and where a report holds it."""

from reportgen.spec import Spec

from .needs import Need, also, either, every, remark, shown, stated, text, unless, written

_NO_MODEL = "Not applicable: the study has no prediction model."
_OF_ANY_STUDY = ("eligibility", "acquisition")


def cohorts(*paths: str) -> Need:
    """A phenotype study has no reference standard or workflow to describe."""
    general = [path for path in paths if path.partition(".")[0] in _OF_ANY_STUDY]
    otherwise = stated("settings", "cohorts", *general) if general else remark(_NO_MODEL)
    return either(_judges_cases, stated("settings", "cohorts", *paths), otherwise)


def model(*paths: str) -> Need:
    """Each statement has a subsection of its own name."""
    need = every(*(stated(path.partition(".")[0], "models", path) for path in paths))
    return either(_has_models, need, remark(_NO_MODEL))


def _or_phenotypes(need: Need, *sections: str, of_readers: Need | None = None) -> Need:
    """Without a model, these sections of a phenotype study answer the item, or those of a reader study."""
    own = (shown(section, "phenotypes", lambda spec: spec.phenotypes) for section in sections)
    otherwise = either(_judges_cases, of_readers or remark(_NO_MODEL), every(*own) if sections else remark(_NO_MODEL))
    return either(_has_models, need, otherwise)


def _of_cases(need: Need, section: str) -> Need:
    return _or_phenotypes(need, section, of_readers=need)


def _judges_cases(spec: Spec) -> bool:
    return spec.judges_cases


def _has_equations(spec: Spec) -> bool:
    return bool(spec.models) and all(one.equation for one in spec.models)


def _has_models(spec: Spec) -> bool:
    return bool(spec.models)


def _has_two_by_two(spec: Spec) -> bool:
    return any(
        one.threshold is not None or one.kind == "label"
        for endpoint in spec.endpoints
        if endpoint.outcome.kind == "binary"
        for one in spec.models_for(endpoint)
    )


def _has_classes(spec: Spec) -> bool:
    return all(endpoint.outcome.classes for endpoint in spec.endpoints)


def _has_source_rows(spec: Spec) -> bool:
    return bool(spec.source and not spec.source.published)


def _is_adapted(spec: Spec) -> bool:
    return any(target.adaptation and target.adaptation.method != "none" for target in spec.targets)


def _is_declared_frozen(spec: Spec) -> bool:
    return all(target.adaptation for target in spec.targets) and not _is_adapted(spec)


def generated(section: str) -> Need:
    """A section that needs nothing more of the spec."""
    return shown(section, "report.omit")


def by_site(section: str) -> Need:
    latent = "methods:phenotypes" if section.startswith("methods:") else "phenotypes"
    across_sites = shown(
        latent, "generalizability.multisite", lambda spec: spec.generalizability and spec.generalizability.multisite
    )
    of_readers = shown("reader_groups", "columns.site", lambda spec: spec.columns.site)
    otherwise = either(_judges_cases, of_readers, across_sites)
    return either(_has_models, shown(section, "columns.site", lambda spec: spec.columns.site), otherwise)


def by_subgroup(section: str) -> Need:
    return either(
        _has_models, shown(section, "subgroups", lambda spec: spec.subgroups), also(generated("reader_groups"))
    )


def updating(section: str) -> Need:
    need = shown(section, "cohorts[*].adaptation", _is_adapted)
    return _or_phenotypes(unless(_is_declared_frozen, "Not applicable: the model was not updated.", need))


TITLE = remark("For the authors to check against the title.")
DEVELOPMENT = every(
    _or_phenotypes(remark("Development only: not applicable to an evaluation."), "methods:phenotypes"),
    also(text("development")),
)
ABSTRACT = every(
    shown("abstract", "report.layout: journal", lambda spec: spec.report.layout == "journal"),
    *map(written, ("context", "objectives", "conclusions")),
)
INTENDED_USE = model("intended_use.population", "intended_use.setting", "intended_use.decision")
ELIGIBILITY = cohorts("eligibility.criteria")
SETTING = every(text("data_sources"), cohorts("eligibility.period"))
_EQUATION = shown("equation", "models[*].equation", lambda spec: any(one.equation for one in spec.models))
_FROZEN = model("frozen.preprocessing", "frozen.parameters", "frozen.aggregation")
INDEX_TEST = _or_phenotypes(
    either(_has_equations, every(_EQUATION, also(_FROZEN)), every(_FROZEN, also(_EQUATION))),
    "methods:phenotypes",
    of_readers=generated("reader_design"),
)
SOFTWARE = _or_phenotypes(every(stated("model", "models", "version"), model("frozen.parameters")), "provenance")
REFERENCE = cohorts("reference_standard.target_definition", "reference_standard.method")
FLOW = _of_cases(generated("flow-diagram"), "phenotypes")
EXCLUSIONS = every(_of_cases(generated("methods:participants"), "methods:phenotypes"), FLOW)
MEASURES = _or_phenotypes(
    generated("methods:performance"), "methods:phenotypes", of_readers=generated("methods:readers")
)
_RESULTS = ("readers", "main-performance", "discrimination", "operating_point", "accuracy", "calibration")
PERFORMANCE = _of_cases(every(*(also(generated(name)) for name in _RESULTS)), "phenotypes")
CHARACTERISTICS = _of_cases(shown("characteristics", "features", lambda spec: spec.features), "phenotypes")
BESIDE_SOURCE = _or_phenotypes(
    every(CHARACTERISTICS, shown("characteristics", "a source in cohorts, with its table", _has_source_rows)),
    "phenotypes",
)
_COUNTS = shown("two-by-two", "models[*].threshold, for a binary outcome", _has_two_by_two)
TWO_BY_TWO = _or_phenotypes(either(_has_classes, generated("confusion"), _COUNTS))
SAMPLE_SIZE = every(text("sample_size"), also(shown("deviations", "plan.lock", lambda spec: spec.plan.lock)))
"""The planned sizes are printed beside those achieved. Only the authors can say why they were chosen."""
SUBGROUP_METHODS = _or_phenotypes(every(by_subgroup("methods:subgroups"), stated("subgroups", "subgroups", "role")))
FAIRNESS = every(text("fairness"), also(by_subgroup("methods:subgroups")))
LIMITATIONS = every(text("limitations"), also(generated("limits")))
ACCESS = every(text("data_availability"), text("code_availability"))
