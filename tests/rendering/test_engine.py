import subprocess
import sys

import pytest

import reportgen
from reportgen.errors import CannotDrawError
from reportgen.workers import engine, process


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_under_a_limit_on_virtual_memory_the_results_are_kept_and_the_cause_is_given(examples, tmp_path):
    run = [
        sys.executable,
        "-m",
        "reportgen",
        "run",
        examples / "wilms/spec.yaml",
        "--format",
        "html",
        "--out",
        tmp_path,
    ]
    done = subprocess.run(["sh", "-c", 'ulimit -v 8000000; exec "$@"', "sh", *run], capture_output=True, text=True)
    assert done.returncode == 2
    assert all(words in done.stderr for words in ("ulimit -v", "reportgen render", str(tmp_path / "results.json")))
    assert (tmp_path / "estimates.csv").exists()
    assert tmp_path / "report.html" in reportgen.render(tmp_path / "results.json", tmp_path, formats="html")


def test_an_engine_that_has_ended_is_reported_and_then_replaced(monkeypatch):
    spec = {"mark": "point", "data": {"values": []}}
    monkeypatch.setattr(engine._engine, "_children", {})
    with monkeypatch.context() as broken:
        broken.setattr(process, "_PROGRAM", "raise SystemExit(3)")
        with pytest.raises(CannotDrawError, match="ended with status"):
            engine.to_svg(spec).result()
    engine.start()
    assert engine.to_svg(spec).result().startswith("<svg")
