"""Rows that are made the quick way are the same rows."""

import pickle
from dataclasses import FrozenInstanceError, replace

import pytest

from reportgen.results import Estimate
from reportgen.tools.immutable import changer, maker

ROW = Estimate(analysis="performance", cohort="a", metric="auroc", estimate=0.8)


def test_a_made_row_is_frozen_and_equals_the_usual_one():
    made = maker(Estimate)("performance", "a", metric="auroc", estimate=0.8)
    assert type(made) is Estimate
    assert {made, pickle.loads(pickle.dumps(made))} == {ROW}
    with pytest.raises(FrozenInstanceError):
        made.estimate = 0.9


def test_a_change_leaves_the_old_row():
    assert changer(Estimate, "p_adjusted")(ROW, 0.5) == replace(ROW, p_adjusted=0.5)
    assert ROW.p_adjusted is None
