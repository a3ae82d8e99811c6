"""Tokenise the stored papers that lack tokens, on all cores."""

import logging
import signal
from collections import Counter, defaultdict, deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import closing
from itertools import chain, count, islice

import numpy as np

from meikan.db import tokens
from meikan.db.database import Connection
from meikan.progress import Progress
from meikan.text.tokenize import TokenBatch, tokenize_batch, tokenizer_version

log = logging.getLogger(__name__)

BATCH_BYTES = 3_000_000


def _split(sizes: Iterable[tuple[int, int]]) -> list[list[int]]:
    batches: defaultdict[int, list[int]] = defaultdict(list)
    total = 0
    for paper_id, size in sizes:
        batches[total // BATCH_BYTES].append(paper_id)
        total += size
    return list(batches.values())


def _in_workers(batches: Iterable[Sequence[str]]) -> Generator[TokenBatch, None, None]:
    """Tokenise in order, with a bounded number of batches in flight.

    loky starts fresh interpreters without importing the caller's script, which so needs no __main__ guard.
    The workers leave Ctrl-C to the parent, and go by themselves if the parent is killed.
    """
    import loky

    workers = loky.cpu_count()
    pool = loky.ProcessPoolExecutor(
        workers, timeout=20, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN)
    )
    pending: deque[Future[TokenBatch]] = deque()
    try:
        for texts in batches:
            pending.append(pool.submit(tokenize_batch, texts))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown()


def tokenize_papers(connection: Connection, progress: Progress) -> None:
    if tokens.adopt_tokenizer(connection, tokenizer_version()):
        log.info("the tokeniser has changed, so all papers are tokenised again")
    batches = _split(tokens.untokenised(connection))
    if not batches:
        return
    stored_terms = tokens.read_terms(connection)
    term_ids = defaultdict(count(len(stored_terms)).__next__, zip(stored_terms, count()))
    form_counts: Counter[tuple[int, str]] = Counter()
    texts: Iterator[list[str]] = (list(chain(*tokens.read_texts(connection, ids))) for ids in batches)
    results = _in_workers(texts) if len(batches) > 1 else (tokenize_batch(batch) for batch in texts)
    with closing(results), progress.stage("Tokenising", sum(map(len, batches)), " papers") as advance:
        for paper_ids, batch in zip(batches, results, strict=True):
            ids = [term_ids[token[1]] if token else -1 for token in batch.tokens]
            indexes = np.asarray(batch.indexes, np.int32)
            for token, term_id, times in zip(batch.tokens, ids, np.bincount(indexes).tolist(), strict=True):
                if token:
                    form_counts[term_id, token[0]] += times
            fields = np.split(np.array(ids, np.int32)[indexes], np.cumsum(batch.lengths)[:-1])
            tokens.insert_tokens(connection, paper_ids, (field[field >= 0] for field in fields))
            advance(len(paper_ids))
        tokens.insert_terms(connection, islice(enumerate(term_ids), len(stored_terms), None))
        tokens.count_forms(connection, form_counts)
