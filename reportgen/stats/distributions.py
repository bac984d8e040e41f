"""Quantiles, tails and links. scipy loads on first use, so that checking a spec does not wait for it."""

import math
from functools import cache, lru_cache
from importlib import import_module
from statistics import NormalDist
from types import ModuleType
from typing import Any

import numpy as np

from .sample import Floats

Numbers = Any
"""One float, or an array with one for each of many rules."""


@cache
def _special() -> ModuleType:
    return import_module("scipy.special")


@lru_cache(maxsize=256)
def normal_quantile(level: float) -> float:
    """The z that leaves (1 − level)/2 in each tail."""
    return -NormalDist().inv_cdf((1 - level) / 2)


def t_quantile(level: float, df: float) -> float:
    """The same for Student's t. An infinite `df` gives the normal quantile."""
    return float(t_deviate(normal_quantile(level), df))


def t_deviate(z: Numbers, df: Numbers) -> Numbers:
    """The t that leaves as much in a tail as z does."""
    if np.isinf(df).all():
        return z
    if np.ndim(df) and not np.ndim(z):
        # The quantile is slow, and a study's estimates share few sizes.
        distinct, place = np.unique(df, return_inverse=True)
        return t_deviate(np.full(len(distinct), z), distinct)[place]
    return np.where(np.isinf(df), z, -_special().stdtrit(df, normal_tail(z)))


@lru_cache(maxsize=4096)
def t_over_z(df: float) -> float:
    """How much longer a 95% t interval is than a normal one."""
    return t_quantile(0.95, df) / normal_quantile(0.95)


def normal_tail(z: Numbers) -> Numbers:
    return _special().ndtr(-z)


def normal_tails(z: float) -> float:
    """The two-sided p-value of a standard normal deviate."""
    return math.erfc(abs(z) / math.sqrt(2))


def t_above(t: float, df: float) -> float:
    """The chance that Student's t passes `t`. An infinite `df` gives the normal tail."""
    return math.erfc(t / math.sqrt(2)) / 2 if math.isinf(df) else float(_special().stdtr(df, -t))


def beta_below(x: float, a: float, b: float) -> float:
    return float(_special().betainc(a, b, min(max(x, 0.0), 1.0)))


def beta_quantile(share: Numbers, a: Numbers, b: Numbers) -> Numbers:
    return _special().betaincinv(a, b, share)


def gamma_below(x: float, shape: float) -> float:
    return float(_special().gammainc(shape, max(x, 0.0)))


def gamma_quantile(share: float, shape: float) -> float:
    return float(_special().gammaincinv(shape, share))


def chi_square_tail(statistic: float, df: float) -> float:
    return float(_special().chdtrc(df, statistic))


def expit(x: Floats) -> Floats:
    risk: Floats = 1 / (1 + np.exp(-np.maximum(x, -700.0)))
    return risk


def logit(p: Floats) -> Floats:
    """log(p / (1 − p)), which is infinite at 0 and 1."""
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(p) - np.log1p(-p))
