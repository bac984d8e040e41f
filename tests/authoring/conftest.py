import pytest

SPEC = """\
# Simulated data
title: A study   # for the journal
outcome: {column: outcome, positive: 007}
columns: {patient: key}
models:
  - name: m
    column: score
    kind: probability
    intended_use:
      # Who it is for
      population:
cohorts:
  - {name: ward, role: target, file: cases.csv}
subgroups:
  - column: sex
"""


@pytest.fixture
def spec(tmp_path):
    rows = (f"zq{row // 4},{'007' if row % 3 else '7'},0.{row + 10},{'FM'[row // 20]}\n" for row in range(40))
    (tmp_path / "cases.csv").write_text("key,outcome,score,sex\n" + "".join(rows))
    (tmp_path / "spec.yaml").write_text(SPEC)
    return tmp_path / "spec.yaml"
