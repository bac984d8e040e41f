"""`results.json`: written so that equal results give equal bytes, and read with suspicion."""

from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ConfigDict, TypeAdapter, ValidationError, with_config
from pydantic_core import from_json
from pydantic_core import to_json as dumped

from reportgen.errors import InputError, Problem
from reportgen.metrics import METRICS
from reportgen.tools import limits
from reportgen.tools.files import read_bytes

from . import version_1
from .container import Results

RESULTS_FILE = "results.json"
Stored = TypeVar("Stored")
Migrations = Mapping[int, Callable[[dict[str, Any]], dict[str, Any]]]
"""By version, what turns a file's content into that of the next."""

_MIGRATIONS: Migrations = {1: version_1.migrated}


def to_json(results: Results) -> bytes:
    """Rows leave out their defaults. The spec is written in full, so no later default can alter it."""
    text = _content(results)
    if b"NaN" in text or b"Infinity" in text:
        from_json(text, allow_inf_nan=False)  # raises if that is a number, which no later run could read
    return text + b"\n"


def _content(results: Results) -> bytes:
    head = dumped({"format_version": results.format_version, "spec": results.spec.model_dump(mode="json")})
    rows = _adapter().dump_json(results, exclude={"spec", "as_planned"}, exclude_defaults=True)
    planned = b',"as_planned":' + _content(results.as_planned) if results.as_planned else b""
    return b"".join([head[:-1], b",", rows[1:-1], planned, b"}"])


def load_results(path: str | Path) -> Results:
    marks = {"spec", "provenance"}
    results = read_stored(Path(path), _adapter(), Results.format_version, "results file", marks, _MIGRATIONS)
    if _has_dangling_rows(results) or (results.as_planned and _has_dangling_rows(results.as_planned)):
        message = "the file is damaged: a row refers to a metric or a claim that does not exist"
        raise InputError(Problem(message, "Use the results file as reportgen wrote it.", file=str(path)))
    return results


def _has_dangling_rows(results: Results) -> bool:
    metrics = {*METRICS, *(loss.column for loss in results.spec.losses)}
    verdicts = [*results.claims, *(verdict for each in results.sensitivity for verdict in each.claims)]
    return any(row.metric not in metrics for row in (*results.estimates, *verdicts)) or any(
        not 0 <= verdict.claim < len(results.spec.claims) for verdict in verdicts
    )


def results_schema() -> dict[str, Any]:
    schema = _adapter().json_schema()
    # Results can hold results, so pydantic puts the top level among the definitions.
    del schema["$ref"]
    schema |= schema["$defs"]["Results"]
    schema["required"].insert(0, "format_version")
    return {"$schema": "https://json-schema.org/draft/2020-12/schema"} | schema


def read_stored(
    path: Path,
    adapter: TypeAdapter[Stored],
    version: int,
    kind: str,
    marks: set[str],
    migrations: Migrations | None = None,
) -> Stored:
    """Reads a versioned JSON file of ours. `marks` are the keys that tell its kind from other JSON."""

    def refusal(message: str, remedy: str = f"Use the {kind} as reportgen wrote it.") -> InputError:
        return InputError(Problem(message, remedy, file=str(path)))

    try:
        content = from_json(read_bytes(path, limits.RESULTS_BYTES), allow_inf_nan=False)
    except ValueError as error:
        raise refusal(f"the file is damaged, or is not JSON ({error})") from error
    found = content.get("format_version") if isinstance(content, dict) else None
    if isinstance(found, int) and found > version:
        raise refusal(f"its format is version {found}, and this reportgen reads {version}", "Upgrade reportgen.")
    if found is None or not marks <= content.keys():
        raise refusal(f"this is not a {kind} of reportgen")
    for earlier, migrated in (migrations or {}).items():
        if content["format_version"] == earlier:
            content = migrated(content)
    try:
        return adapter.validate_python(content)
    except ValidationError as error:
        first = error.errors()[0]
        raise refusal(f"the file is damaged at {'.'.join(map(str, first['loc']))} ({first['msg']})") from error


@cache
def _adapter() -> TypeAdapter[Results]:
    strict = ConfigDict(
        extra="forbid", allow_inf_nan=False, ser_json_inf_nan="constants", use_attribute_docstrings=True
    )
    return TypeAdapter(with_config(strict)(Results))
