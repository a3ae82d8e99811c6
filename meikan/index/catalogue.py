"""All the arrays that ranking reads."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from meikan.index.arrays import Floats, Ints, unit_rows
from meikan.index.collection import Collection
from meikan.index.lexical import Lexicon
from meikan.index.people import People
from meikan.index.space import Space

TOPIC_DIMENSIONS = 100
"""The leading components, which tell the field. The later ones tell one paper from the next."""


@dataclass(frozen=True)
class Vectors:
    """Rows of length 1."""

    papers: Floats
    researchers: Floats


@dataclass(frozen=True)
class Catalogue:
    space: Space
    lexicon: Lexicon
    people: People
    years: Ints
    svd: Vectors
    """The papers have only `TOPIC_DIMENSIONS` components."""
    encoded: Vectors | None

    @classmethod
    def of(
        cls,
        collection: Collection,
        space: Space,
        paper_vectors: Floats,
        encoded: Floats | None = None,
        lexicon: Lexicon | None = None,
    ) -> "Catalogue":
        people = People.of(collection.authors)
        return cls(
            space,
            lexicon or Lexicon.of(collection.tokens),
            people,
            collection.years,
            Vectors(
                unit_rows(paper_vectors[:, :TOPIC_DIMENSIONS]), unit_rows(people.mean_vectors(paper_vectors))
            ),
            None if encoded is None else Vectors(encoded, unit_rows(people.mean_vectors(encoded))),
        )

    @cached_property
    def latest_year(self) -> int:
        """Not quite the maximum, so that one mistyped year does not make all other papers look old."""
        return int(np.quantile(self.years, 0.995, method="higher"))
