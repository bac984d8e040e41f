"""With enough independent cases, each default is the interval that R gives. The call stands beside each value."""

import numpy as np
import pytest

from reportgen.catalogue import methods
from reportgen.stats.calibration import Calibration
from reportgen.stats.censoring import FollowUp
from reportgen.stats.contrasts import difference
from reportgen.stats.discrimination import auroc
from reportgen.stats.distributions import expit
from reportgen.stats.means import mean
from reportgen.stats.proportions import proportion
from reportgen.stats.ranking import Ranking
from reportgen.stats.sample import Design, Sample
from reportgen.stats.support import Support

ROW = np.arange(400)
Y = (ROW % 5 < 2) * 1.0
A, B = Y - 0.5 + 1.2 * np.sin(ROW**2), 0.7 * Y + np.sin(ROW**2) + 0.5 * np.cos(ROW**3)
TIME = ROW * 37 % 101 + 1.0
DESIGN = Design.independent(400)


def area(score):
    sample = Sample(Y, score, DESIGN)
    return auroc(Ranking.of(sample), Support.of(sample))


def limits(measure):
    return pytest.approx(measure.interval(0.95), abs=1e-7)


def test_auroc_is_delongs_on_the_logit_scale():
    # plogis(qlogis(A) + c(-1, 1) * qnorm(.975) * sqrt(pROC::var(roc)) / (A * (1 - A)))
    assert limits(area(A)) == (0.741469657, 0.829594535)


def test_a_paired_difference_of_aurocs_is_delongs():
    gain = difference(area(A), area(B))
    # pROC::roc.test(a, b)
    assert limits(gain) == (0.00894101714, 0.05496523286)
    assert float(gain.p_value) == pytest.approx(0.00649904637)


def test_calibration_has_the_hc3_variance():
    sample = Sample(Y, expit(A), DESIGN)
    calibration = Calibration(sample, Support.of(sample))
    # glm(y ~ a, binomial) and glm(y ~ offset(a), binomial), with sandwich::vcovHC
    assert limits(calibration.calibration_slope) == (1.15159028, 1.58368402)
    assert limits(calibration.calibration_intercept) == (-0.616863725, -0.194683994)


def test_observed_risk_is_greenwoods_on_the_logit_scale():
    # survival::survfit(Surv(t, y) ~ 1, conf.type = "logit"), at 60
    assert limits(FollowUp.of(Sample(Y, A, DESIGN, TIME), 60).observed_risk) == (0.243360401, 0.346300068)


def test_a_mean_with_little_skewness_is_students():
    assert limits(mean(A, DESIGN)) == (-0.185274234, 0.010489246)  # t.test(a)


def test_a_clustered_proportion_is_korn_and_graubards():
    share = proportion(np.greater(A, ROW // 4 % 3 - 1), Design(ROW // 4, np.ones(400)))
    assert share.method == methods.KORN_GRAUBARD
    assert limits(share) == (0.430318623, 0.554853601)  # survey::svyciprop(method = "beta")
