"""Words for people to read: those that characterise some papers, and those related to a query."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from meikan.db import lookup
from meikan.index.arrays import Ints, best
from meikan.index.lexical import Postings
from meikan.query.questions import Request, ask_keywords
from meikan.results import Term, TermSearch
from meikan.text.readable import is_content, is_japanese, readable
from meikan.text.tokenize import Token, tokenize

TITLES_READ = 300
_PHRASE_BONUS = 1.3


def _expressions(title: str) -> Iterator[tuple[tuple[Token, ...], str]]:
    """A title's content words, and its pairs of them with what stands between the two."""
    title = unicodedata.normalize("NFKC", title)
    tokens = tokenize(title)
    yield from (((token,), "") for token in tokens if is_content(token.form))
    for first, second in pairwise(tokens):
        if is_content(first.form) and is_content(second.form):
            joined = re.search(f"{re.escape(first.form)}([ -]?){re.escape(second.form)}", title)
            if joined:
                yield (first, second), joined[1]


def _keyness(postings: Postings, keys: Ints, papers: Ints, corpus_papers: int) -> list[float]:
    """How many of these papers hold each key, times the log of how much commoner it is in them."""
    rows = postings.rows_of(keys)
    if not (rows >= 0).any():
        return [0.0] * len(keys)
    entries = postings.papers.entries(rows.clip(0))
    among = entries.where(np.isin(postings.papers.values[entries.values], papers, kind="table"))
    # A mention in passing counts for half.
    counts = postings.counts[among.values]
    use = np.bincount(among.row_numbers(), counts / (counts + 1.0), len(keys))
    lift = np.maximum(among.lengths, 1) / len(papers) / (entries.lengths / corpus_papers)
    scores: list[float] = np.where(rows >= 0, use * np.log(lift + 0.1), 0).tolist()
    return scores


def characteristic_terms(
    request: Request, papers: Ints, titles: Sequence[str], limit: int
) -> tuple[Term, ...]:
    """Words and phrases from the titles, which hold no debris, weighed by their use in the whole papers."""
    written: defaultdict[tuple[str, ...], Counter[tuple[tuple[str, ...], str]]] = defaultdict(Counter)
    for title in titles[:TITLES_READ]:
        for tokens, between in _expressions(title):
            written[tuple(t.term for t in tokens)][tuple(t.form for t in tokens), between] += 1
    ids = lookup.term_ids(request.connection, (term for terms in written for term in terms))
    lexicon, size = request.catalogue.lexicon, len(request.catalogue.years)
    known = [terms for terms in written if all(term in ids for term in terms)]
    words, phrases = ([terms for terms in known if len(terms) == length] for length in (1, 2))
    word_keys = np.array([ids[term] for (term,) in words], np.int64)
    phrase_keys = lexicon.phrase_keys(np.array([ids[term] for terms in phrases for term in terms], np.int64))[
        ::2
    ]
    scores = dict(zip(words, _keyness(lexicon.words, word_keys, papers, size), strict=True))
    for terms, score in zip(phrases, _keyness(lexicon.phrases, phrase_keys, papers, size), strict=True):
        scores[terms] = _PHRASE_BONUS * score
    for terms in scores:
        scores[terms] *= written[terms].total() ** 0.25
    chosen: list[tuple[str, ...]] = []
    for terms in sorted(scores, key=lambda terms: (-scores[terms], terms)):
        lone_character = len(terms) == 1 and len(terms[0]) == 1
        if scores[terms] <= 0 or len(chosen) == limit:
            break
        if len(terms) == 2 and (
            parts := [other for other in chosen if len(other) == 1 and other[0] in terms]
        ):
            # A phrase takes the place of its own word.
            chosen[chosen.index(parts[0])] = terms
            chosen = [other for other in chosen if other not in parts]
        elif not lone_character and not any(set(terms) <= set(other) for other in chosen):
            chosen.append(terms)
    usual = lookup.spellings(request.connection, (ids[term] for terms in chosen for term in terms))

    def spelt(terms: tuple[str, ...]) -> str:
        [((forms, between), _)] = written[terms].most_common(1)
        # Titles capitalise every word; the corpus as a whole shows which ones keep their capital.
        return between.join(
            form.lower() if usual[ids[term]][1].islower() else form
            for term, form in zip(terms, forms, strict=True)
        )

    return tuple(
        Term(spelt(terms), round(scores[terms], 3)) for terms in sorted(chosen, key=lambda t: -scores[t])
    )


def related_terms(request: Request, text: str, limit: int) -> TermSearch:
    question = ask_keywords(request, text, "cosine")
    catalogue, found = request.catalogue, []
    if question.query.vector.any():
        space = catalogue.space
        scores = space.similar_terms(question.query.vector)
        frequencies = catalogue.lexicon.words.frequencies(catalogue.lexicon.words.rows_of(space.term_ids))
        # A rare word's vector is that of its few papers, and says little about the word.
        enough = frequencies >= len(catalogue.years) ** 0.5 // 8
        (rows,) = np.nonzero(enough & ~np.isin(space.term_ids, list(question.forms)))
        rows = rows[best(scores[rows], 3 * limit + 30)]
        spellings = lookup.spellings(request.connection, space.term_ids[rows].tolist())
        for row in rows:
            word = readable(*spellings[int(space.term_ids[row])])
            if is_content(word) and (len(word) > 1 or not is_japanese(word)):
                found.append(Term(word, round(float(scores[row]), 4)))
    return TermSearch(request.build.build_id, question.unknown_words, tuple(found[:limit]))
