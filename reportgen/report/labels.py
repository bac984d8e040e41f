"""The authors' labels and statements, fitted into a sentence."""

import re

_COMMON = """
a adults after age all an any at before blood body both by cancer care cases centre child children clinic country date
days device disease duration each eligible emergency every follow from gender grade group heart height histology
hospital in index lesion men month no none not number on one operator outpatient outpatients patient patients people
period phase prior race rate referral referrals region risk routine same scanner school serum sex side site size smoker
stage status symptom symptoms the those three time tumor tumour two type vendor volunteers weight
with without women year mean agreement confusion predicted errors flow between during participant person since
subject until up visit
"""
_COMMON_WORDS = frozenset(_COMMON.split())
_COMMON_ENDING = re.compile(r".{3,}(?:ed|ogic|olic|ical|[st]ions?|ments?|ity|ive|tory|[ae]nce|istics)")
_AMOUNT = r"(?:[kdcmµμunpf]?(?:g|l|m|mol|eq|i?u|gy|s|hz)[²³23]?|%|min|h|years?|months?|weeks?|days?|hours?|minutes?)"
_UNIT = rf"(?:mm ?hg|bpm|°[cf]|hu|{_AMOUNT})(?:/(?:[\d.]+ ?)?{_AMOUNT})*"
_WITH_UNIT = re.compile(rf"(.+?)(?:, ({_UNIT})| \(({_UNIT})\))", re.IGNORECASE)


def in_sentence(text: str) -> str:
    """Without the capital of a first word that is surely no name. "Gleason grade" and "BMI" keep theirs."""
    first, second, *_ = (*re.findall(r"[^\s,;:-]+", text), "", "")
    is_common = {first.lower(), first.lower().removesuffix("s")} & _COMMON_WORDS or _COMMON_ENDING.fullmatch(first)
    is_title = second.istitle() and first.lower() not in ("a", "an", "the", "at", "in", "from")
    return text[0].lower() + text[1:] if first.istitle() and is_common and not is_title else text


def name_and_unit(label: str) -> tuple[str, str]:
    """ "Age (years)" and "Age, years" are "Age" and "years". "Pain (at rest)" has no unit."""
    parts = _WITH_UNIT.fullmatch(label)
    return (parts[1], parts[2] or parts[3]) if parts else (label, "")


def with_unit(number: str, unit: str) -> str:
    return number + unit if unit in ("", "%") else f"{number} {unit}"
