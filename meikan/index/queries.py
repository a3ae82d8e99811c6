"""Keywords and documents, in the form that the rankers take."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from meikan.index.arrays import Floats, Ints, Ragged, unit_rows
from meikan.index.catalogue import TOPIC_DIMENSIONS, Catalogue
from meikan.index.lexical import Wording

Kind = Literal["keywords", "documents", "researchers"]


@dataclass(frozen=True)
class Query:
    kind: Kind
    vector: Floats
    """In the space, of length 1; zero if no word is in the vocabulary."""
    wording: Wording
    year: int | None = None
    """The time to which papers should be close. None is the present."""
    encoded: Floats | None = None
    welcome: Floats | None = None
    """For each paper, how far it counts: 1 in full, and 0 if it is all about an unwanted word."""

    @property
    def topic(self) -> Floats:
        return unit_rows(self.vector[:TOPIC_DIMENSIONS])

    @cached_property
    def paper_scores(self) -> Floats:
        return self.wording.paper_scores()


def keyword_query(catalogue: Catalogue, term_ids: Ints, weights: Floats) -> Query:
    """Term ids in the order typed, with -1 for an unknown word. A negative weight steers away."""
    look_up = catalogue.lexicon.look_up
    unwanted = np.where(weights < 0, term_ids, -1)
    avoided = look_up(unwanted, -weights).paper_scores() if unwanted.max(initial=-1) >= 0 else None
    return Query(
        "keywords",
        unit_rows(catalogue.space.embed_keywords(term_ids, weights)),
        look_up(np.where(weights > 0, term_ids, -1), weights),
        welcome=None if avoided is None else np.square(1 - avoided),
    )


def document_queries(
    catalogue: Catalogue, tokens: Ragged, years: Sequence[int | None], encoded: Floats | None = None
) -> list[Query]:
    vectors = unit_rows(catalogue.space.embed_documents(tokens))
    return [
        Query(
            "documents",
            vectors[row],
            catalogue.lexicon.look_up(tokens.row(row)),
            year or None,
            None if encoded is None else encoded[row],
        )
        for row, year in enumerate(years)
    ]


def researcher_query(catalogue: Catalogue, row: int, tokens: Ragged) -> Query:
    """A researcher, with the tokens of some of their papers. Those papers say nothing for a co-author."""
    welcome = np.ones(len(catalogue.years), np.float32)
    welcome[catalogue.people.papers.row(row)] = 0
    return Query(
        "researchers",
        np.asarray(catalogue.svd.researchers[row]),
        catalogue.lexicon.look_up_recurring(tokens),
        encoded=None if catalogue.encoded is None else np.asarray(catalogue.encoded.researchers[row]),
        welcome=welcome,
    )


def title_keywords(catalogue: Catalogue, title: Ints, random: np.random.Generator) -> Ints:
    """What someone might type to find this title: three or four of its words, the rarer the likelier."""
    known = title[catalogue.lexicon.knows(title)]
    distinct = known[np.sort(np.unique(known, return_index=True)[1])]
    if len(distinct) <= 3:
        return distinct
    rarity = catalogue.lexicon.rarity(distinct)
    return distinct[
        np.sort(random.choice(len(distinct), random.integers(3, 5), False, rarity / rarity.sum()))
    ]
