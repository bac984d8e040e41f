"""Types plain values as a spec, and rewords what pydantic finds wrong."""

import re
import types
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import Annotated, Any, Union, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from reportgen import limits
from reportgen.errors import InputError, Problem, SpecPath, suggestion

from .study import Spec

_REMEDIES = {
    "float": "Write a plain number with a decimal point, such as 0.25.",
    "finite": "Write a plain number with a decimal point, such as 0.25.",
    "int": "Write a whole number.",
    "bool": "Write true or false.",
    "date": "Write the date as YYYY-MM-DD.",
    "string": "Write one piece of text, in quotes if it holds a colon, a comma or brackets.",
    "tuple": "Write a list: each item on a line that starts with '- ', or all of them in [brackets].",
    "dict": "Write `key: value` pairs, indented under this key.",
    "model": "Write `key: value` pairs, indented under this key.",
}


def typed(value: Any) -> tuple[Spec | None, list[Problem]]:
    """The spec and its problems. A faulty spec is mended where that is easy, so that later checks can run too."""
    value = _without_blanks(value, Spec, depth=0)
    try:
        return Spec.model_validate(value), []
    except ValidationError as error:
        errors = [found for found in error.errors() if not _follows_from_another(found, error.errors())]
    problems = [_reworded(found, value) for found in errors]
    for found in errors:
        _mend(value, found)
    try:
        return Spec.model_validate(value), problems
    except ValidationError:
        return None, problems


def _without_blanks(value: Any, kind: type[BaseModel] | None, depth: int) -> Any:
    """A copy in which a known key without a value is left out, as a prompt that is not yet answered is."""
    if depth > limits.SPEC_DEPTH:
        raise InputError(Problem(f"the spec is nested more than {limits.SPEC_DEPTH} deep", "Flatten it."))
    if isinstance(value, list | tuple):
        return [_without_blanks(item, kind, depth + 1) for item in value]
    if not isinstance(value, Mapping):
        return value
    known = kind.model_fields if kind else {}
    return {
        key: _without_blanks(item, _part_under(kind, key), depth + 1)
        for key, item in value.items()
        # An unquoted colour is a YAML comment, which must not pass for a blank.
        if item is not None or key not in known or key == "colour"
    }


def _part_under(kind: type[BaseModel] | None, key: str) -> type[BaseModel] | None:
    field = kind.model_fields.get(key) if kind else None
    return next(_parts(field.annotation), None) if field else None


def _parts(annotation: Any) -> Iterator[type[BaseModel]]:
    if get_origin(annotation) in (Union, types.UnionType, Annotated, tuple):
        for argument in get_args(annotation):
            yield from _parts(argument)
    elif isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation


def _follows_from_another(error: ErrorDetails, errors: list[ErrorDetails]) -> bool:
    """A list is too short because its item is faulty, or a key is missing because it is misspelt."""
    place = error["loc"]
    if error["type"] == "too_short":
        return any(other["loc"][: len(place)] == place != other["loc"] for other in errors)
    return error["type"] == "missing" and any(
        other["type"] == "extra_forbidden" and (*other["loc"][:-1], _closest(other)) == place for other in errors
    )


def _choices(error: ErrorDetails) -> list[str]:
    if error["type"] == "literal_error":
        return re.findall(r"'([^']*)'", error["ctx"]["expected"])
    kind: type[BaseModel] | None = Spec
    for key in error["loc"][:-1]:
        kind = kind if isinstance(key, int) else _part_under(kind, key)
    return list(kind.model_fields) if kind and error["type"] == "extra_forbidden" else []


def _closest(error: ErrorDetails) -> str | None:
    written = error["input"] if error["type"] == "literal_error" else error["loc"][-1]
    return next(iter(get_close_matches(str(written).casefold(), _choices(error), n=1)), None)


def _reworded(error: ErrorDetails, value: Any) -> Problem:
    kind, written = error["type"], error["input"]
    key = _written_path(value, error["loc"])
    if kind == "spec":
        return Problem(error["msg"], error["ctx"]["remedy"], key=key)
    if kind == "missing":
        return Problem(f"`{error['loc'][-1]}` is missing", f"Add `{error['loc'][-1]}`.", key=key)
    if kind == "extra_forbidden":
        cut_off = " Inside {braces}, put quotes around text that holds a comma." if written is None else ""
        return Problem("this key is unknown", suggestion(str(error["loc"][-1]), _choices(error)) + cut_off, key=key)
    if kind == "literal_error":
        return Problem(
            f"{str(written)[:60]!r} is not a choice here", suggestion(str(written), _choices(error)), key=key
        )
    if kind.endswith("_type") or written is None:
        message = "this has no value" if written is None else "this has the wrong form"
    else:
        message = error["msg"].replace("Input", repr(written[:60]) if isinstance(written, str) else "this")
    remedy = _REMEDIES.get(kind.split("_")[0], "Change the value; `reportgen schema` describes every key.")
    return Problem(message, remedy, key=key)


def _written_path(value: Any, location: SpecPath) -> SpecPath:
    """The part of pydantic's location that is in the file: it also holds positions in lists of one."""
    path: list[str | int] = []
    for part in location:
        if (isinstance(value, dict) and part in value) or (isinstance(value, list) and isinstance(part, int)):
            path.append(part)
            value = value[part]  # type: ignore[index]
    return tuple(path)


def _mend(value: Any, error: ErrorDetails) -> None:
    path = _written_path(value, error["loc"])
    if not path or path != error["loc"] or not isinstance(key := path[-1], str):
        return
    for part in path[:-1]:
        value = value[part]
    written, closest = value.pop(key), _closest(error)
    if closest and error["type"] == "literal_error":
        value[key] = closest
    elif closest:
        value.setdefault(closest, written)
