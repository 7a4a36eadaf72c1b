"""Scores, each with its sample size and a bootstrap interval."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.float64]
"""A row of numbers for each photo."""

_RESAMPLES = 1000


@dataclass(frozen=True)
class Score:
    name: str
    value: float
    low: float
    """With `high`, the 95% interval."""
    high: float
    photos: int


def score(name: str, statistic: Callable[[Rows], float], rows: Sequence[object]) -> Score:
    """Photos are resampled whole, with a fixed seed."""
    sample = np.array(rows, dtype=np.float64)
    picks = np.random.default_rng(0).integers(len(sample), size=(_RESAMPLES, len(sample)))
    low, high = np.percentile([statistic(sample[pick]) for pick in picks], [2.5, 97.5])
    value, low, high = (round(float(x), 3) for x in (statistic(sample), low, high))
    return Score(name, value, low, high, len(sample))


def mean(rows: Rows) -> float:
    return float(rows.mean())


def ratio_of_sums(rows: Rows) -> float:
    part, whole = rows.sum(axis=0)
    return float(part / whole) if whole else 1.0


def concordance(pairs: Rows) -> float:
    """Lin's coefficient: 2 cov(x, y) / (var x + var y + (mean x - mean y)^2)."""
    x, y = pairs.T
    spread = x.var() + y.var() + (x.mean() - y.mean()) ** 2
    return float(2 * np.mean((x - x.mean()) * (y - y.mean())) / spread) if spread else 1.0
