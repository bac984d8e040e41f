"""The chapters that more than one layout has."""

from dataclasses import dataclass, replace

from reportgen.spec.passages import Conduct, Declarations, Discussion, Introduction

from ..blocks import Bibliography, Section
from .parts import Parts, chapter

PARTICIPANTS = ("flow", "characteristics", "assessability")
PERFORMANCE = ("overview", "discrimination", "operating_point", "calibration", "accuracy", "utility", "comparison")
REFERENCES = Section("bibliography", "References", (Bibliography(),))


@dataclass(frozen=True)
class Arrangement:
    subtitle: str
    front: list[Section]
    body: list[Section]
    appendix: list[Section]


def introduction(parts: Parts, opening: bool = True) -> list[Section]:
    """Without an abstract to open, the authors' `context` opens this chapter."""
    context = parts.passages.get("context", ()) if opening else ()
    return chapter("introduction", "Introduction", [*context, *parts.written(Introduction)])


def participants(parts: Parts) -> list[Section]:
    return chapter("participants", "Participants", parts.sections(*PARTICIPANTS))


def differences(parts: Parts) -> list[Section]:
    return chapter("differences", "How the target differs", parts.sections("drift", "case_mix", "references"))


def stress(parts: Parts) -> list[Section]:
    return parts.themed("stress", robustness=["robustness"], evidence_reliance=["reliance"], adaptation=["adaptation"])


def deviations(parts: Parts) -> list[Section]:
    reasons = parts.text("deviations")
    return [replace(found, blocks=(*found.blocks, *reasons)) for found in parts.sections("deviations")] or reasons


def discussion(parts: Parts) -> list[Section]:
    return chapter("discussion", "Discussion", parts.written(Discussion))


def conduct(parts: Parts) -> list[Section]:
    return chapter("conduct", "Conduct of the study", parts.written(Conduct))


def statistics(methods: list[Section], title: str = "Statistical methods") -> list[Section]:
    return [Section(f"chapter:{title}", title, tuple(methods))] if methods else []


def declarations(parts: Parts) -> list[Section]:
    return chapter("declarations", "Declarations", parts.written(Declarations))
