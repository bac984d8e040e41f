"""Removes patients' ids, and the folders of the user's machine, from a spec before it is stored or shown."""

from typing import Any

from reportgen.filenames import portable_path

from .study import Spec

_WITHHELD = "ids withheld)"
_PATH_KEYS = ("file", "path", "lock", "logo", "templates")


def id_columns(spec: Spec) -> set[str]:
    columns = {spec.columns.patient or "", *(spec.aggregate.by if spec.aggregate else ())}
    columns.update(column for cohort in spec.cohorts if cohort.predictions for column in cohort.predictions.on)
    return {column.casefold() for column in columns - {"", spec.columns.site}}


def redacted(spec: Spec) -> Spec:
    return Spec.model_validate(_redact(spec.model_dump(mode="json", exclude_unset=True), id_columns(spec)))


def _redact(node: Any, ids: set[str]) -> Any:
    if isinstance(node, list):
        return [_redact(item, ids) for item in node]
    if not isinstance(node, dict):
        return node
    copy = {key: _redact(value, ids) for key, value in node.items()}
    if copy.get("value") and str(copy.get("column")).casefold() in ids:
        copy["value"] = _withheld(copy["value"])
    if isinstance(where := copy.get("where"), dict):
        where |= {column: _withheld(codes) for column, codes in where.items() if column.casefold() in ids}
    return copy | {key: portable_path(copy[key]) for key in _PATH_KEYS if isinstance(copy.get(key), str)}


def _withheld(codes: list[str]) -> list[str]:
    return codes if codes[0].endswith(_WITHHELD) else [f"({len(codes)} {_WITHHELD}"]
