"""The keyword syntax: `word*` and `word**` weigh more, and `-word` steers away."""

import unicodedata
from typing import NamedTuple

from meikan.text.tokenize import Token, tokenize


class Keyword(NamedTuple):
    """One space-separated word of a query. 強化学習 is one keyword of two tokens."""

    tokens: list[Token]
    weight: float


def parse_keywords(query: str) -> list[Keyword]:
    keywords = []
    for word in unicodedata.normalize("NFKC", query).split():
        bare = word.rstrip("*")
        weight = 1.0 + len(word) - len(bare)
        if tokens := tokenize(bare):
            keywords.append(Keyword(tokens, -weight if bare.startswith("-") else weight))
    return keywords
