"""Whether a delivered report is what its inputs give.

The proof has two links: the inputs give the delivered results, and those results give each delivered file.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.delivery import output_files
from reportgen.engine import compute
from reportgen.output import Recipe, file_sha256, read_manifest
from reportgen.results import Results
from reportgen.results.storage import RESULTS_FILE, load_results
from reportgen.spec.loading import SpecInput, load_spec

from .differences import Differences, diff, listed

if TYPE_CHECKING:
    import pandas as pd

_DOCUMENTS = {f"report.{suffix}": suffix for suffix in ("html", "pdf", "docx")}


@dataclass(frozen=True)
class Verification:
    differences: Differences
    """From the delivered results to the recomputed ones."""
    faults: tuple[str, ...]
    rebuilt: tuple[str, ...]
    """Files that were made again, byte for byte."""
    unchanged: tuple[str, ...]
    """Files that other library versions made, and that still have their recorded hash."""

    @property
    def same(self) -> bool:
        return self.differences.same and not self.differences.inputs and not self.faults

    def __str__(self) -> str:
        caveat = ", but some files could be checked only against the folder's manifest" if self.unchanged else ""
        lines = [
            f"The report matches its inputs{caveat}." if self.same else "The report does not match its inputs.",
            *self.differences.details,
            *listed("Files that do not match", self.faults),
            *listed(
                "Files unchanged since they were written, which only the listed versions can rebuild", self.unchanged
            ),
            *listed(f"Files rebuilt from {RESULTS_FILE}, byte for byte", self.rebuilt, most=10),
        ]
        return "\n".join(lines)


def verify(spec: SpecInput, folder: str | Path, tables: "Mapping[str, pd.DataFrame] | None" = None) -> Verification:
    folder = Path(folder)
    delivered = load_results(folder / RESULTS_FILE)
    fresh = compute(load_spec(spec), tables, delivered.provenance.date)
    differences = diff(delivered, fresh)
    faults = list(_presentation_faults(delivered, fresh, differences))
    other_libraries = delivered.provenance.versions != fresh.provenance.versions

    @cache
    def rebuild(recipe: Recipe) -> dict[str, bytes]:
        return output_files(delivered, recipe.formats, recipe.layout, recipe.exports)

    rebuilt, unchanged = [], []
    for name, (recipe, sha256) in _delivered_files(folder, rebuild(Recipe())).items():
        path = folder / name
        if not path.is_file():
            faults.append(f"{name} is missing")
            continue
        intact = file_sha256(path) == sha256
        if rebuild(recipe).get(name) == path.read_bytes():
            rebuilt.append(name)
        elif intact and other_libraries and not name.endswith(".csv"):
            unchanged.append(name)
        elif sha256 and not intact:
            faults.append(f"{name} was changed after it was written")
        else:
            faults.append(f"{name} is not what {RESULTS_FILE} gives")
    return Verification(differences, tuple(faults), tuple(rebuilt), tuple(unchanged))


def _delivered_files(folder: Path, always: Mapping[str, bytes]) -> dict[str, tuple[Recipe, str]]:
    """Each file's recipe and recorded hash. Without a manifest, the files' names tell their formats."""
    formats = tuple(suffix for name, suffix in _DOCUMENTS.items() if (folder / name).exists())
    present = [name for name in (*_DOCUMENTS, "claims.csv") if (folder / name).exists()]
    by_name = dict.fromkeys((*always, *present), (Recipe(formats=formats), ""))
    written = (entry for entry in read_manifest(folder) if entry.recipe.command != "plan")
    return by_name | {entry.name: (entry.recipe, entry.sha256) for entry in written}


def _presentation_faults(delivered: Results, fresh: Results, differences: Differences) -> Iterator[str]:
    """What `diff` overlooks because it moves no result, but a reader would see."""
    if delivered.assets != fresh.assets:
        yield f"{RESULTS_FILE} holds another logo, authors' text or template than the spec's files do"
    if delivered.provenance.date != fresh.provenance.date:
        yield f"{RESULTS_FILE} holds another date than the spec declares"
    if differences.same and not differences.inputs and _claimed(delivered) != _claimed(fresh):
        yield f"{RESULTS_FILE} holds another title, status, label or setting than the spec does"


def _claimed(results: Results) -> object:
    return results.spec, [verdict.claim for verdict in results.claims]
