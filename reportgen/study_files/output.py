"""Writes a set of files into a folder: all of them or none, and never at the cost of someone else's file.

A manifest holds the hash of each file written. Only a file that still has that hash is replaced or removed.
"""

import hashlib
import os
import shutil
import time
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Literal

from pydantic import TypeAdapter

from reportgen.errors import InputError, Problem
from reportgen.results.storage import RESULTS_FILE, read_stored
from reportgen.tools.filenames import folded_name
from reportgen.tools.paths import staging_folder

MANIFEST = ".reportgen-manifest.json"
_STAGING = ".reportgen-staging-"
_ANYONE, _OWNER_ONLY = 0o666, 0o600  # before the umask
_ABANDONED_AFTER = 600  # seconds; a younger staging folder may belong to a run that is still writing


@dataclass(frozen=True)
class Recipe:
    """The command and options that made a file, from which `verify` makes it again."""

    command: Literal["run", "render", "combine", "plan", "crosscheck", "disclosure"] = "run"
    formats: tuple[str, ...] = ()
    layout: Literal["full", "journal", "regulatory"] | None = None
    exports: bool = False

    @property
    def kind(self) -> str:
        """Outputs of different kinds leave each other alone in one folder."""
        return "report" if self.command in ("run", "render", "combine") else self.command

    @property
    def is_private(self) -> bool:
        """True for files that hold patients' rows."""
        return self.command == "crosscheck"


@dataclass(frozen=True)
class Written:
    name: str
    sha256: str
    recipe: Recipe


@dataclass(frozen=True)
class _Manifest:
    format_version: Literal[1]
    files: tuple[Written, ...]


def write_output(
    folder: Path, files: Mapping[str, bytes], inputs: Iterable[Path] = (), recipe: Recipe | None = None
) -> list[str]:
    """Replaces the earlier output of the same kind with `files`, whose names are relative and use "/".

    Returns the names of earlier files that are out of date but stay, because someone has edited them.
    """
    try:
        return _write(folder, dict(files), [path for path in inputs if path.exists()], recipe or Recipe())
    except OSError as error:
        message = f"the output cannot be written ({error.strerror}); what was there is unchanged"
        remedy = "Choose a folder that you can write to, and close any program that has its files open."
        raise InputError(Problem(message, remedy, file=str(folder))) from error


def read_manifest(folder: Path) -> list[Written]:
    """The files that were written here. A damaged manifest vouches for nothing."""
    try:
        manifest = read_stored(folder / MANIFEST, _adapter(), 1, "manifest", {"files"})
    except InputError:
        return []
    return [entry for entry in manifest.files if _is_inside(folder, entry.name)]


def file_sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _write(folder: Path, files: dict[str, bytes], inputs: list[Path], recipe: Recipe) -> list[str]:
    def is_input(name: str) -> bool:
        return (folder / name).exists() and any(map((folder / name).samefile, inputs))

    earlier = [entry for entry in read_manifest(folder) if (folder / entry.name).is_file()]
    intact = [entry for entry in earlier if file_sha256(folder / entry.name) == entry.sha256]
    same_results = recipe.command == "render" and (
        is_input(RESULTS_FILE) or _holds(folder / RESULTS_FILE, files.get(RESULTS_FILE))
    )
    if same_results:
        files.pop(RESULTS_FILE, None)
    files = {name: data for name, data in files.items() if not (is_input(name) and _holds(folder / name, data))}
    ours = {(folded_name(entry.name), entry.sha256) for entry in intact}
    problems = [_obstacle(folder, name, data, ours, is_input(name)) for name, data in files.items()]
    if any(problems):
        raise InputError(*filter(None, problems))

    rewritten = {PurePosixPath(name).parts[0] for name in files}
    outdated = {
        entry.name
        for entry in earlier
        if entry.recipe.kind == recipe.kind
        and (not same_results or PurePosixPath(entry.name).parts[0] in rewritten)
        and not is_input(entry.name)
    }
    gone = outdated & {entry.name for entry in intact} | files.keys()
    new = [Written(name, hashlib.sha256(data).hexdigest(), recipe) for name, data in files.items()]
    kept = [entry for entry in earlier if entry.name not in gone]
    _swap(folder, files, gone, earlier + new, kept + new, _OWNER_ONLY if recipe.is_private else _ANYONE)
    return sorted(outdated - gone)


def _obstacle(folder: Path, name: str, data: bytes, ours: set[tuple[str, str]], is_input: bool) -> Problem | None:
    path = folder / name
    if is_input:
        message = "this is an input, and the output would overwrite it"
    elif not _is_inside(folder, name):
        message = "a link stands where the output would go"
    elif path.exists() and not (
        _holds(path, data) or (path.is_file() and (folded_name(name), file_sha256(path)) in ours)
    ):
        message = "reportgen did not write this, or it was edited since, and the output would overwrite it"
    else:
        return None
    return Problem(message, "Rename or move it, or choose another folder for the output.", file=str(path))


def _is_inside(folder: Path, name: str) -> bool:
    """False for a name that climbs out of the folder, is hidden, or passes through a link."""
    parts = name.split("/")
    if any(not part or part.startswith(".") or set(part) & set("\\:\0") for part in parts):
        return False
    try:
        return not any(folder.joinpath(*parts[: end + 1]).is_symlink() for end in range(len(parts)))
    except OSError:
        return False


def _holds(path: Path, data: bytes | None) -> bool:
    return data is not None and path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data


def _swap(
    folder: Path, files: dict[str, bytes], gone: set[str], during: list[Written], after: list[Written], mode: int
) -> None:
    """Writes everything aside first; the folder then changes by renames alone, which a failure undoes."""
    folder.mkdir(parents=True, exist_ok=True)
    for abandoned in folder.glob(f"{_STAGING}*"):
        if time.time() - abandoned.lstat().st_mtime > _ABANDONED_AFTER:
            shutil.rmtree(abandoned, ignore_errors=True)
    with staging_folder(folder, _STAGING) as stage, ExitStack() as undo:
        staged = {
            name: _staged(stage / f"new-{number}", data, mode) for number, (name, data) in enumerate(files.items())
        }
        # While files move, the manifest vouches for old and new, so the next run can mend what a kill leaves.
        interim, final = (
            _staged(stage / "during", _encoded(during)),
            _staged(stage / "after", _encoded(after)),
        )
        if (folder / MANIFEST).is_file():
            undo.callback(_staged(stage / "before", (folder / MANIFEST).read_bytes()).replace, folder / MANIFEST)
        else:
            undo.callback((folder / MANIFEST).unlink, missing_ok=True)
        interim.replace(folder / MANIFEST)
        undo.callback(_prune, folder, files)
        for number, name in enumerate(sorted(gone)):
            if (folder / name).exists():
                _move(folder / name, stage / f"old-{number}", undo)
        for name, path in staged.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            _move(path, folder / name, undo)
        final.replace(folder / MANIFEST)
        undo.pop_all()
    _prune(folder, gone)


def _staged(path: Path, data: bytes, mode: int = _ANYONE) -> Path:
    path.touch(mode, exist_ok=False)
    with path.open("wb") as stream:
        stream.write(data)
        stream.flush()
        os.fsync(stream.fileno())
    return path


def _move(source: Path, target: Path, undo: ExitStack) -> None:
    # The way back is noted first, since an interrupt can fall between any two statements.
    undo.callback(lambda: source.exists() or target.replace(source))
    source.replace(target)


def _prune(folder: Path, names: Iterable[str]) -> None:
    """Removes the subfolders of these files that are now empty."""
    for parent in sorted({parent for name in names for parent in Path(name).parents[:-1]}, reverse=True):
        with suppress(OSError):
            (folder / parent).rmdir()


def _encoded(files: list[Written]) -> bytes:
    ordered = tuple(sorted(files, key=lambda entry: entry.name))
    return _adapter().dump_json(_Manifest(1, ordered), indent=1) + b"\n"


@cache
def _adapter() -> TypeAdapter[_Manifest]:
    return TypeAdapter(_Manifest)
