"""Bootstrap intervals."""

from dataclasses import dataclass

import numpy as np

from meikan.index.arrays import Floats
from meikan.results import Result

RESAMPLES = 10_000
_SEED = 0


@dataclass(frozen=True)
class Estimate(Result):
    """A value and its 95% bootstrap interval."""

    value: float
    low: float
    high: float


def estimate(values: Floats, weights: Floats) -> Estimate:
    """The ratio of two sums over the same items. Every estimate draws the same samples, so they pair."""
    generator = np.random.default_rng(_SEED)
    samples = (generator.integers(len(values), size=(RESAMPLES // 100, len(values))) for _ in range(100))
    ratios = [values[some].sum(axis=1) / weights[some].sum(axis=1) for some in samples]
    low, high = np.percentile(ratios, [2.5, 97.5])
    return Estimate(float(values.sum() / weights.sum()), float(low), float(high))
