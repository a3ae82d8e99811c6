"""Exact matches: which papers hold each word, and each phrase of two words. There is no cut-off here."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from meikan.index.arrays import Floats, Ints, Mask, Ragged, Sparse, best, csr, highest_by_key, relative

K1 = 1.2
B = 0.75

_POSTINGS_BUDGET = 60_000
"""A long query is read from its rarest words up, until this many postings are spent."""
_ALWAYS_READ = 16
_KEYWORD_PHRASE_WEIGHT = 0.3
"""Among a few keywords, one matched phrase must not outweigh a missing word."""
_RECURRING = 100


def saturate(counts: Floats, relative_lengths: Floats, b: float = B) -> Floats:
    """BM25's term frequency, from 0 to 1."""
    return np.asarray(counts / (counts + K1 * (1 - b + b * relative_lengths)))


def _starts(ordered: Ints) -> Ints:
    """Where each run of equal values starts."""
    return np.flatnonzero(np.concatenate([np.ones(min(len(ordered), 1), bool), ordered[1:] != ordered[:-1]]))


class Hits(NamedTuple):
    """The postings of one query. Both matrices have a row for each of its keys, and a column a paper."""

    keys: Ints
    importance: Floats
    """The query's weight for the key, times its inverse document frequency."""
    counts: Sparse
    weights: Sparse

    def paper_scores(self) -> Floats:
        return np.asarray(self.importance @ self.weights)


@dataclass(frozen=True)
class Postings:
    keys: Ints
    """Sorted."""
    papers: Ragged
    counts: Ints
    weights: Floats

    @classmethod
    def invert(cls, paper_keys: Ragged) -> "Postings":
        """Postings whose weights are still to be filled in."""
        bits = len(paper_keys).bit_length()
        pairs = paper_keys.values.astype(np.int64) << bits
        pairs |= paper_keys.row_numbers()
        pairs.sort()
        starts = _starts(pairs)
        counts = np.diff(starts, append=len(pairs)).clip(max=2**16 - 1).astype(np.uint16)
        pairs = pairs[starts]
        papers = (pairs & (2**bits - 1)).astype(np.int32)
        pairs >>= bits
        starts = _starts(pairs)
        return cls(
            pairs[starts], Ragged(papers, np.append(starts, len(pairs))), counts, counts.astype(np.float32)
        )

    def rows_of(self, keys: Ints) -> Ints:
        """The row of each key, or -1."""
        if not len(self.keys):
            return np.full(len(keys), -1)
        rows = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        return np.where(self.keys[rows] == keys, rows, -1)

    def frequencies(self, rows: Ints) -> Ints:
        """In how many papers each row's key occurs."""
        return np.asarray(self.papers.offsets[rows + 1] - self.papers.offsets[rows])

    def look_up(self, keys: Ints, weights: Floats, papers: int) -> Hits:
        rows = self.rows_of(keys)
        frequencies = np.where(rows >= 0, self.frequencies(rows.clip(0)) if len(self.keys) else 0, 0)
        ordered = np.sort(frequencies[frequencies > 0])
        affordable = max(_ALWAYS_READ, int(np.searchsorted(np.cumsum(ordered), _POSTINGS_BUDGET)))
        read = (frequencies > 0) & (frequencies <= ordered[:affordable].max(initial=0))
        entries = self.papers.entries(rows[read])
        found = self.papers.values[entries.values]
        return Hits(
            keys[read],
            (weights[read] * idf(frequencies[read], papers)).astype(np.float32),
            csr(self.counts[entries.values].astype(np.float32), found, entries.offsets, papers),
            csr(self.weights[entries.values], found, entries.offsets, papers),
        )


def idf(frequencies: Ints, papers: int) -> Floats:
    return np.asarray(np.log1p((papers - frequencies + 0.5) / (frequencies + 0.5)))


class Wording(NamedTuple):
    """What a text has in common with the corpus."""

    words: Hits
    phrases: Hits
    phrase_weight: float = 1.0

    def paper_scores(self) -> Floats:
        """Of shape (papers,): BM25 for the words and TF-IDF cosine for the phrases, with the best at 1."""
        return relative(
            relative(self.words.paper_scores()) + self.phrase_weight * relative(self.phrases.paper_scores())
        )


def _phrase_keys(first: Ints, second: Ints, terms: int, papers: int) -> Ints:
    # A key shares 63 bits with a paper's row. Only with millions of both do two phrases ever share a key.
    keys = first.astype(np.int64)
    keys *= terms
    keys += second
    room = 2 ** (63 - papers.bit_length()) - 1
    return keys if terms**2 <= room else keys % room


def _paper_phrases(tokens: Ragged, terms: int, papers: int) -> Ragged:
    inside = np.ones(len(tokens.values), bool)
    inside[tokens.offsets[1:][tokens.lengths > 0] - 1] = False
    keys = _phrase_keys(tokens.values[inside], tokens.values[1:][inside[:-1]], terms, papers)
    return Ragged.of_lengths(keys, (tokens.lengths - 1).clip(0))


def _weigh(keys: Ints, weights: Floats | None) -> tuple[Ints, Floats]:
    """Distinct keys, each at its highest weight or, without weights, at 1 + ln(count)."""
    if weights is not None:
        return highest_by_key(keys, weights)
    distinct, counts = np.unique(keys, return_counts=True)
    return distinct, 1 + np.log(counts)


@dataclass(frozen=True)
class Lexicon:
    words: Postings
    phrases: Postings
    lengths: Floats
    """Each paper's length, relative to the mean."""

    @classmethod
    def of(cls, tokens: Ragged) -> "Lexicon":
        papers = len(tokens)
        lengths = (tokens.lengths / max(len(tokens.values) / max(papers, 1), 1e-9)).astype(np.float32)
        words = Postings.invert(tokens)
        words.weights[:] = saturate(words.weights, lengths[words.papers.values])

        phrases = Postings.invert(_paper_phrases(tokens, _terms(words), papers))
        frequencies, weights = phrases.papers.lengths, phrases.weights
        weights[:] = (1 + np.log(weights)) * np.repeat(
            idf(frequencies, papers).astype(np.float32), frequencies
        )
        norms = np.sqrt(np.bincount(phrases.papers.values, weights**2, papers)).astype(np.float32)
        weights /= norms[phrases.papers.values]
        return cls(words, phrases, lengths)

    def knows(self, term_ids: Ints) -> Mask:
        return self.words.rows_of(term_ids) >= 0

    def phrase_keys(self, tokens: Ints) -> Ints:
        """The key of each two neighbouring terms."""
        return _phrase_keys(tokens[:-1], tokens[1:], _terms(self.words), len(self.lengths))

    def rarity(self, term_ids: Ints) -> Floats:
        """The inverse document frequency of known terms."""
        return idf(self.words.frequencies(self.words.rows_of(term_ids)), len(self.lengths))

    def look_up(self, tokens: Ints, weights: Floats | None = None) -> Wording:
        """Match term ids in text order, with -1 for an unknown word. Keywords bring a weight for each."""
        papers, known = len(self.lengths), self.knows(tokens)
        paired = known[:-1] & known[1:]
        keys = self.phrase_keys(tokens)[paired]
        pair_weights = None if weights is None else np.minimum(weights[:-1], weights[1:])[paired]
        return Wording(
            self.words.look_up(*_weigh(tokens[known], None if weights is None else weights[known]), papers),
            self.phrases.look_up(*_weigh(keys, pair_weights), papers),
            1.0 if weights is None else _KEYWORD_PHRASE_WEIGHT,
        )

    def look_up_recurring(self, tokens: Ragged) -> Wording:
        """Match the words and phrases that set some of the corpus's papers apart from the rest."""
        papers, found = len(self.lengths), []
        phrases = _paper_phrases(tokens, _terms(self.words), papers)
        for postings, own in (
            (self.words, Postings.invert(tokens)),
            (self.phrases, Postings.invert(phrases)),
        ):
            uses, frequencies = own.papers.lengths, postings.frequencies(postings.rows_of(own.keys))
            lift = uses / len(tokens) / (frequencies / papers)
            top = best(np.where(frequencies > uses, uses * np.log(lift), 0), _RECURRING)
            found.append(postings.look_up(own.keys[top], np.sqrt(uses[top]), papers))
        return Wording(found[0], found[1])


def _terms(words: Postings) -> int:
    return int(words.keys[-1]) + 1 if len(words.keys) else 1
