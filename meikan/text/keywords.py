"""The keyword syntax: `word*` and `word**` weigh more, and `-word` steers away."""

import unicodedata
from typing import NamedTuple

from meikan.text.tokenize import Token, tokenize


class Keyword(NamedTuple):
    """One space-separated word of a query. 強化学習 is one keyword of two tokens.

    What is never indexed, such as a bare number, has one token with an empty term.
    """

    text: str
    tokens: list[Token]
    weight: float


def parse_keywords(query: str) -> list[Keyword]:
    keywords = []
    for word in unicodedata.normalize("NFKC", query).split():
        bare = word.rstrip("*")
        weight = 1.0 + len(word) - len(bare)
        if any(map(str.isalnum, bare)):
            text = bare.removeprefix("-")
            keywords.append(
                Keyword(text, tokenize(text) or [Token(text, "")], weight if text == bare else -weight)
            )
    return keywords
