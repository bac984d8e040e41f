"""Text to levels: which of a column's distinct cells are one level, which are missing, and which a code means."""

from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd

from reportgen.errors import InputError
from reportgen.stats.sample import Mask
from reportgen.tools.codes import NO_QUANTITY, fold, missing_codes, natural_order, tidy

from .column import Column, Fault
from .numbers import NUMBER_LIKE

FEW_LEVELS = 20
_BESIDE_NORTH_AMERICA = frozenset({"EU", "APAC", "EMEA", "LATAM"})


def to_levels(
    column: Column, keep: Collection[str], site: bool, na_marks_gaps: bool
) -> tuple[pd.Categorical, list[Fault]]:
    """The level of each distinct cell. Codes in `keep` give their spelling and are not missing."""
    spellings = {fold(code): code for code in keep}
    absent = missing_cells(column, {*spellings, "na"} if site else spellings, na_marks_gaps)
    shown = _shown(column, spellings)
    keys = list(map(fold, shown)) if column.labels else column.keys
    # A level that the spec spells the same way was read rightly.
    unsure = _unsure_letters(column, shown, np.array([key not in spellings for key in keys]))
    counts = np.bincount(column.codes)
    for place in sorted(range(len(keys)), key=lambda place: (-counts[place], shown[place])):
        # 2.0 is shown as 2, and a word in its commonest spelling.
        key, text = keys[place], shown[place]
        spellings.setdefault(key, key if key.isdigit() and text[0].isdigit() else tidy(text))
    labels = [None if gone else spellings[key] for key, gone in zip(keys, absent, strict=True)]
    return pd.Categorical(labels, categories=sorted(set(filter(None, labels)), key=natural_order)), [unsure]


def matching(column: Column, codes: Iterable[str]) -> tuple[Mask, list[Fault]]:
    """The distinct cells that hold one of the codes. One that is nowhere may be there in other letters."""
    wanted = set(map(fold, codes))
    shown, faults = _shown(column, wanted), []
    if (sought := {word for word in wanted if not word.isascii()}) and not sought <= set(map(fold, shown)):
        faults.append(_unsure_letters(column, shown, np.ones(len(shown), bool)))
    meant = column.labels.meant(wanted)
    return np.array([key in meant for key in column.keys]), faults


def missing_cells(column: Column, named: Collection[str], na_marks_gaps: bool) -> Mask:
    """`na_marks_gaps` says that the file writes NA for no value, as R does, so it does so beside AML and CML too."""
    measured = len(column.distinct) > FEW_LEVELS and _holds_numbers(column)
    codes = NO_QUANTITY if measured else missing_codes(column.texts)
    if na_marks_gaps and not measured and _BESIDE_NORTH_AMERICA.isdisjoint(column.texts):
        codes |= {"na"}
    return column.among(codes - set(named))


def has_na_among_numbers(column: Column) -> bool:
    return column.holds_na and _holds_numbers(column) and not column.no_quantity.all()


def _holds_numbers(column: Column) -> bool:
    return bool((column.no_quantity | column.like(NUMBER_LIKE)).all())


def _shown(column: Column, declared: Collection[str]) -> list[str]:
    """Each distinct cell's text, or its label."""
    if not column.labels:
        return column.texts
    if codes := column.labels.mistakable(declared):
        message = (
            f"column {column.header!r}: its labels are numbers too, so the spec's values are taken for labels; "
            f"but {codes[0]!r} is only a code, labelled {column.labels.by_code[codes[0]]!r}"
        )
        remedy = f"Write the labels, or give the cohort `format: {{by_code: {column.header}}}` to use the codes."
        raise InputError(column.origin.problem(message, remedy))
    return [column.labels.shown(key, text, declared) for key, text in zip(column.keys, column.texts, strict=True)]


def _unsure_letters(column: Column, shown: list[str], needed: Mask) -> Fault:
    return Fault(
        needed & column.unsure_letters(shown),
        "may be misspelt, because the file does not say what encoding it is in",
        "Give the cohort `format.encoding`: cp1252 for Western Europe and the Americas, cp1250 for Central Europe, "
        "cp1251 for Cyrillic, cp932 for Japanese. Or save the file as UTF-8.",
    )
