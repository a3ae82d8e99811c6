"""Choosing papers to hold out."""

import numpy as np

from meikan.index.arrays import Ints
from meikan.index.collection import Collection

FOLDS = 6


def random_split(collection: Collection, seed: int, most: int) -> tuple[Ints, Ints]:
    """Training rows and held-out rows: a sixth of the papers, but at most about `most`.

    Seeds 0 to 5 hold out different sixths of one shuffle, and so on. Papers of one title stay together.
    """
    numbers: dict[bytes | int, int] = {}
    titles = (collection.title(row).tobytes() or row for row in range(len(collection)))
    works = np.array([numbers.setdefault(title, len(numbers)) for title in titles], np.int64)
    shuffle, fold = divmod(seed, FOLDS)
    chosen = np.random.default_rng(shuffle).permutation(len(numbers))[fold::FOLDS][:most]
    held_out = np.isin(works, chosen)
    return np.flatnonzero(~held_out), np.flatnonzero(held_out)


def year_split(collection: Collection, year: int, seed: int, most: int) -> tuple[Ints, Ints]:
    """Train on the papers before `year`, and hold out a sample of at most `most` from that year on."""
    later = np.flatnonzero(collection.years >= year)
    sample = np.random.default_rng(seed).permutation(later)[:most]
    return np.flatnonzero((collection.years > 0) & (collection.years < year)), np.sort(sample)
