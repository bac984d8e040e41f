"""Latent phenotypes, and whether they carry across time and sites. Heavy modules load when they are needed."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from reportgen.data.sources import Sources
    from reportgen.results import Results

    from .study import PhenotypeRun


def check(sources: "Sources") -> None:
    """Raises InputError for whatever can be found without fitting a model."""
    from .preparing import prepare

    prepare(sources)


def analyse(sources: "Sources", assignments: bool = False) -> "PhenotypeRun":
    from .preparing import prepare
    from .study import run_study

    return run_study(prepare(sources), assignments)


def files(results: "Results") -> dict[str, bytes]:
    """The saved model, and the JSON and CSV files at PhenoCluster's paths."""
    from .outputs import output_files

    return output_files(results, results.phenotypes) if results.phenotypes else {}
