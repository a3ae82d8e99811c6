"""Tokenise the stored papers that lack tokens, on all cores."""

import logging
import signal
from collections import defaultdict, deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import closing
from itertools import chain, compress, count, islice, pairwise

import numpy as np
from numpy.typing import NDArray

from meikan.db import tokens
from meikan.db.database import Connection
from meikan.progress import Progress
from meikan.text.tokenize import WordBatch, split_batch, token_of, tokenizer_version

log = logging.getLogger(__name__)

BATCH_BYTES = 3_000_000


def _split(sizes: Iterable[tuple[int, int]]) -> list[list[int]]:
    batches: defaultdict[int, list[int]] = defaultdict(list)
    total = 0
    for paper_id, size in sizes:
        batches[total // BATCH_BYTES].append(paper_id)
        total += size
    return list(batches.values())


def _in_workers(batches: Iterable[Sequence[str]]) -> Generator[WordBatch, None, None]:
    """Split in order, with a bounded number of batches in flight.

    loky starts fresh interpreters without importing the caller's script, which so needs no __main__ guard.
    The workers leave Ctrl-C to the parent, and go by themselves if the parent is killed.
    """
    import loky

    workers = loky.cpu_count()
    pool = loky.ProcessPoolExecutor(
        workers, timeout=20, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN)
    )
    pending: deque[Future[WordBatch]] = deque()
    try:
        for texts in batches:
            pending.append(pool.submit(split_batch, texts))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown()


class _Vocabulary:
    """Numbers terms and counts forms. Each distinct word is stemmed once, however many batches hold it."""

    def __init__(self, stored_terms: Sequence[str]) -> None:
        self.term_ids = defaultdict(count(len(stored_terms)).__next__, zip(stored_terms, count()))
        self._word_numbers: defaultdict[str, int] = defaultdict(count().__next__)
        self._forms: list[str] = []
        self._word_terms = np.empty(0, np.int32)
        self._word_counts = np.empty(0, np.int64)

    def _learn(self, words: Iterable[str]) -> None:
        found = [token_of(word) for word in words]
        self._forms += [token.form if token else "" for token in found]
        terms = np.array([self.term_ids[token.term] if token else -1 for token in found], np.int32)
        self._word_terms = np.concatenate([self._word_terms, terms])
        self._word_counts = np.pad(self._word_counts, (0, len(found)))

    def encode(self, batch: WordBatch) -> list[NDArray[np.int32]]:
        """The term ids of each text."""
        numbers = np.fromiter(map(self._word_numbers.__getitem__, batch.words), np.intp, len(batch.words))
        self._learn(compress(batch.words, (numbers >= len(self._forms)).tolist()))
        indexes = np.asarray(batch.indexes)
        self._word_counts[numbers] += np.bincount(indexes)
        ids = self._word_terms[numbers][indexes]
        bounds = np.cumsum([0, *batch.lengths])
        bounds -= np.searchsorted(np.flatnonzero(ids < 0), bounds)
        ids = ids[ids >= 0]
        return [ids[start:end] for start, end in pairwise(bounds.tolist())]

    def form_counts(self) -> dict[tuple[int, str], int]:
        counts: defaultdict[tuple[int, str], int] = defaultdict(int)
        words = zip(self._word_terms.tolist(), self._forms, self._word_counts.tolist(), strict=True)
        for term_id, form, times in words:
            if term_id >= 0:
                counts[term_id, form] += times
        return counts


def tokenize_papers(connection: Connection, progress: Progress) -> None:
    if tokens.adopt_tokenizer(connection, tokenizer_version()):
        log.info("the tokeniser has changed, so all papers are tokenised again")
    batches = _split(tokens.untokenised(connection))
    if not batches:
        return
    vocabulary = _Vocabulary(tokens.read_terms(connection))
    texts: Iterator[list[str]] = (list(chain(*tokens.read_texts(connection, ids))) for ids in batches)
    results = _in_workers(texts) if len(batches) > 1 else (split_batch(batch) for batch in texts)
    with closing(results), progress.stage("Tokenising", sum(map(len, batches)), " papers") as advance:
        for paper_ids, batch in zip(batches, results, strict=True):
            known = len(vocabulary.term_ids)
            tokens.insert_tokens(connection, paper_ids, vocabulary.encode(batch))
            tokens.insert_terms(connection, enumerate(islice(vocabulary.term_ids, known, None), known))
            advance(len(paper_ids))
        tokens.count_forms(connection, vocabulary.form_counts())
