import io
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import settings

import reportgen
from reportgen.cli import main

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """Real data sets with reference values, which their licences keep out of the repository."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the reference data sets are absent")
    return folder


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples"


@pytest.fixture(scope="session")
def gallbladder(examples):
    return reportgen.run(examples / "gallbladder" / "spec.yaml")


@pytest.fixture(scope="session")
def run_table():
    """Runs a spec whose cohorts all come from one table. Rows of text may be separated by ' / '.

    By default `outcome` is 0 or 1, and the model `m` gives a risk in `score`, with threshold 0.5.
    """

    def run(table, **keys):
        if isinstance(table, str):
            table = pd.read_csv(io.StringIO(table.replace(" / ", "\n")), dtype=str, na_filter=False)
        spec = {"title": "Test", "cohorts": [{"name": "target", "role": "target"}]}
        if "phenotypes" not in keys:
            spec["models"] = [{"name": "m", "column": "score", "kind": "probability", "threshold": 0.5}]
            spec["outcome"] = None if "outcomes" in keys else {"column": "outcome", "positive": 1}
        spec |= keys
        return reportgen.run(spec, {cohort["name"]: table for cohort in spec["cohorts"] if "published" not in cohort})

    return run


@pytest.fixture
def cli(capsys):
    def call(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return call
