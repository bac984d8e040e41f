"""The analysis plan as a document."""

from dataclasses import replace

from reportgen.appraisal.claims import is_confirmatory
from reportgen.appraisal.evidence import simultaneous
from reportgen.report.blocks import Block, Document, Facts, Paragraph, Section, Table, Text, Verbatim
from reportgen.report.claim_words import claim_text
from reportgen.report.layouts import branded
from reportgen.report.layouts.chapters import REFERENCES
from reportgen.report.layouts.control import approval
from reportgen.report.numbers import count, percent
from reportgen.report.prose import counted, joined
from reportgen.report.sections import model, settings
from reportgen.spec import Spec

from .analyses import methods_section
from .family import verdict_count
from .lock import LOCK_FILE, Lock
from .shells import shell_section
from .size_section import conclusion, size_section
from .sizes import Sizes


def plan_document(lock: Lock, sha256: str, sizes: Sizes, assets: dict[str, str]) -> Document:
    spec = lock.spec
    # The dates of approval in a spec are the report's.
    signers = tuple(signer.model_copy(update={"date": None}) for signer in spec.report.approvals)
    body = [
        *model.of_spec(spec),
        *settings.of_spec(spec),
        _claims(spec, sizes.family_size),
        size_section(spec, sizes),
        methods_section(spec),
        *shell_section(spec),
        *approval(spec.report.model_copy(update={"approvals": signers})),
        REFERENCES,
    ]
    document = branded(spec, assets, "Analysis plan", lock.locked_on, (_overview(lock, sha256, sizes),), tuple(body))
    return replace(document, identifier=document.identifier and f"Plan for {document.identifier}")


def _overview(lock: Lock, sha256: str, sizes: Sizes) -> Section:
    spec = lock.spec
    confirmatory = sum(is_confirmatory(spec, claim) for claim in spec.claims)
    facts: list[tuple[str, Text]] = [
        ("Models", joined(f"{m.name} (version {m.version})" if m.version else m.name for m in spec.models)),
        ("Source", spec.source.name if spec.source else ""),
        ("Targets", joined(target.name for target in spec.targets)),
        ("Claims", f"{confirmatory} confirmatory and {len(spec.claims) - confirmatory} exploratory"),
        ("Sample size", conclusion(spec, sizes)),
        ("Locked on", lock.locked_on.isoformat()),
        ("SHA-256 of the lock", Verbatim(sha256)),
        *((f"SHA-256 of {name}", Verbatim(digest)) for name, digest in lock.model_files.items()),
    ]
    purpose = (
        "This plan was made from the specification alone; no table of results was read. Its lock file, ",
        Verbatim(LOCK_FILE),
        ", records that specification. A report that is run against the lock lists every deviation, and marks "
        "as post hoc any claim, threshold or subgroup that was added or changed since.",
    )
    return Section("overview", "Overview", (Facts(tuple(fact for fact in facts if fact[1])), Paragraph(purpose)))


def _claims(spec: Spec, family: int | None) -> Section:
    if not spec.claims:
        return Section("claims", "Claims", (Paragraph("No claim is planned, so the report will only describe."),))
    rows = tuple(
        (
            f"{number}. {claim_text(spec, claim)}",
            "Confirmatory" if is_confirmatory(spec, claim) else "Exploratory",
            "set by the data" if (verdicts := verdict_count(spec, claim)) is None else count(verdicts),
        )
        for number, claim in enumerate(spec.claims, 1)
    )
    caption = "The planned claims. Each gets a verdict for every target, model, outcome and group that it covers."
    rule = (
        "A claim is met if its whole interval satisfies the goal, and not met if the whole interval fails it. "
        "Otherwise, or if the data are too sparse for the interval to be trusted, it is inconclusive."
    )
    blocks: tuple[Block, ...] = (
        Table("claims/planned", caption, ("Claim", "Role", "Verdicts"), rows),
        Paragraph(rule),
        Paragraph(_multiplicity(spec, family)),
    )
    return Section("claims", "Claims and multiplicity", blocks)


def _multiplicity(spec: Spec, family: int | None) -> str:
    level = spec.statistics.level
    if family == 0:
        return f"Every claim is exploratory, and will be judged at the {percent(level)} level without adjustment."
    size = (
        "M will be counted when the data show how many groups there are"
        if family is None
        else f"With {counted(family, 'confirmatory verdicts')} (M = {family}), each interval is at the "
        f"{percent(simultaneous(level, family))} level"
    )
    return (
        f"The confirmatory verdicts form one family, whose intervals must hold together at {percent(level)} "
        f"(Bonferroni). {size}. Exploratory claims will be judged at {percent(level)} without adjustment."
    )
