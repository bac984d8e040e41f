"""Every kind of interval rule can be stored, and has p-values that agree with its limits."""

import json
import math

import numpy as np
import pytest
from scipy import stats

from reportgen.stats import maps
from reportgen.stats import stored_rules as rules
from reportgen.stats.intervals import UNIT
from reportgen.stats.rule import LOWER, UPPER, ArrayRule, IntervalRule, Rules, p_values
from reportgen.stats.stored_rules import KINDS, from_data, to_data

SHARE, OTHER = rules.Wilson(0.8, 40), rules.Wilson(0.55, 60)
POSITIVE = rules.Wald(2.0, 0.5, "log", 12)
SAMPLES = [
    rules.Wald(0.3, 0.1),
    rules.Wald(0.9, 0.04, "logit", 17.5),
    POSITIVE,
    rules.Skewed(2.0, 0.4, 0.3, 9, (0, math.inf)),
    rules.Skewed(2.0, 0.4, -0.2, 30),
    rules.FurtherCase(0.9, 0.002, 0.03, 0.05, 0.5),
    rules.FurtherCount(1.5, 0.09, 0.1),
    rules.Tango(12, 2, 50),
    rules.Tango(0, 0, 20),
    rules.GrowingVariance(0.01, 0.004, 0.002),
    rules.GrowingVariance(-0.001, 0.004, 0.002),
    rules.Squared(rules.Wald(3.0, 0.4)),
    rules.Quoted(0.7, (0.6, 0.75), UNIT),
    SHARE,
    rules.ClopperPearson(70 / 71, 71),
    rules.KornGraubard(0.7, 31.5, 90, 20),
    rules.MoverSum((1.0, -1.0), (0.8, 0.55), ((1.0, 0.3), (0.3, 1.0)), (SHARE, OTHER)),
    rules.MoverRatio(0.8, 0.55, 0.0, (SHARE, OTHER)),
    rules.Rubin(0.8, "logit", (0.04, 0.05), (0.03, 0.02), 0.01, 10, UNIT),
    rules.Studentised(rules.ClopperPearson(0.9, 41.5), 60.0),
    rules.NewcombeScore(0.9, 20, 50),
    rules.Lowered(SHARE, 0.8),
    rules.Percentiles(tuple(each**2 for each in range(2000))),
    rules.Cautious(0.3, rules.Wald(0.3, 0.1), rules.Wald(0.25, 0.1)),
    rules.Largest((rules.PsiLimits(0.9, 0.05, 10), rules.PsiLimits(0.5, 0.05, 4))),
    rules.PriceBonett(0.1, 0.004, ((1.0, 0.3, 0.002, 100.0), (-1.0, 0.2, 0.002, 80.0)), UNIT, (-1.0, 1.0)),
    *(rules.Mapped(SHARE, each) for each in (maps.Affine(-2, 1), maps.Reciprocal(), maps.DiceFromJaccard())),
    *(rules.Mapped(POSITIVE, each) for each in (maps.SquareRoot(), maps.PostTestRisk(0.1), maps.CorrelationFromOdds())),
    *(rules.Mapped(rules.Wald(0.5, 0.3), each) for each in (maps.Exp(), maps.Expit())),
]
each_rule = pytest.mark.parametrize("rule", SAMPLES, ids=lambda rule: type(rule).__name__)


@each_rule
@pytest.mark.parametrize("level", [0.6, 0.95, 0.995])
def test_the_p_value_at_a_limit_is_the_tail_that_it_leaves(rule, level):
    (lower, upper), tail = rule(level), (1 - level) / 2
    assert (rule.p_above(lower), rule.p_below(upper)) == pytest.approx((tail, tail), rel=1e-6)
    assert min(rule.p_above(upper), rule.p_below(lower)) >= 0.5


@pytest.mark.parametrize("level", [0.6, 0.95, 0.9999])
def test_limits_of_many_rules_are_those_of_each(level):
    mixed = [SAMPLES[at] for at in np.random.default_rng(1).integers(len(SAMPLES), size=200)]
    assert Rules.of(mixed)(level) == pytest.approx(np.array([rule(level) for rule in mixed]), rel=1e-9)


@pytest.mark.parametrize("goal", [0.0, 0.3, 0.85])
def test_no_p_value_depends_on_the_rules_beside_it(goal):
    mixed = [*SAMPLES, *SAMPLES[::-3]]
    assert p_values(mixed, goal, LOWER) == pytest.approx([rule.p_above(goal) for rule in mixed], rel=1e-9)
    assert p_values(mixed, goal, UPPER) == pytest.approx([rule.p_below(goal) for rule in mixed], rel=1e-9)


@each_rule
def test_a_goal_out_of_all_range_is_certain(rule):
    assert max(rule.p_above(-1e9), rule.p_below(1e9)) < 1e-9
    assert min(rule.p_below(-1e9), rule.p_above(1e9)) > 1 - 1e-9


@each_rule
def test_a_rule_comes_back_from_strict_json(rule):
    assert from_data(json.loads(json.dumps(to_data(rule), allow_nan=False))) == rule


def test_every_kind_has_a_stored_name():
    ours = {kind for base in (IntervalRule, ArrayRule, maps.Map) for kind in base.__subclasses__()} - {ArrayRule}
    assert ours == set(KINDS.values()), "list the new kind in reportgen/stats/stored_rules.py"


@pytest.mark.parametrize(
    "data",
    [
        None,
        {},
        {"kind": "exp"},
        {"kind": "wilson", "p": 0.5},
        {"kind": "wilson", "p": "high", "n": 3},
        {"kind": "squared", "rule": 1},
    ],
)
def test_damaged_data_is_refused(data):
    with pytest.raises(ValueError, match=r"rule|valid"):
        from_data(data)


def test_the_exact_p_value_is_the_binomial_test():
    expected = stats.binomtest(70, 71, 0.92, "greater").pvalue
    assert rules.ClopperPearson(70 / 71, 71).p_above(0.92) == pytest.approx(expected)
