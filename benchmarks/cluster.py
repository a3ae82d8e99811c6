"""SOURCE built on one machine, on two Dask workers on loopback, and on two of which one is killed."""

import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any

import click
import numpy as np
import psutil
from common import timed
from distributed import Client, LocalCluster
from search import title_queries

from meikan import Corpus

_KILL_AFTER_PRODUCTS = 4


def kill_a_worker(client: Any, done: threading.Event) -> None:
    """Once the SVD is under way."""
    seen: set[str] = set()
    while len(seen) < _KILL_AFTER_PRODUCTS:
        if done.is_set():
            click.echo("the build ended before a worker could be killed")
            return
        seen |= {key for keys in client.processing().values() for key in keys if "gram_product" in key}
        time.sleep(0.05)
    psutil.Process(next(iter(client.cluster.workers.values())).pid).kill()
    click.echo("killed a worker")


def outcome(corpus: Corpus, queries: Sequence[str]) -> tuple[np.ndarray, list[list[str]]]:
    [(values,)] = corpus.sql("SELECT singular_values FROM meikan_store.spaces").rows
    return np.array(values), [[m.name for m in corpus.search(q, ranker="cosine").matches] for q in queries]


@click.command(help=__doc__)
@click.argument("source")
def main(source: str) -> None:
    with ExitStack() as stack:

        def build(address: str | None) -> tuple[Corpus, float]:
            corpus = stack.enter_context(Corpus(stack.enter_context(tempfile.TemporaryDirectory())))
            return corpus, timed(partial(corpus.ingest, source, cluster=address))[1]

        def compare(name: str, corpus: Corpus, seconds: float) -> None:
            theirs, found = outcome(corpus, queries)
            same = sum(a == b for a, b in zip(found, tops, strict=True))
            click.echo(
                f"{name}: {seconds / local_seconds:.2f}× its time, singular values within "
                f"{np.abs(theirs / values - 1).max():.1e}, the same top ten for {same} of {len(tops)} queries"
            )

        local, local_seconds = build(None)
        click.echo(f"one machine: {local_seconds:.1f} s")
        queries = title_queries(local)
        values, tops = outcome(local, queries)
        loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
        cluster = stack.enter_context(LocalCluster(n_workers=2, threads_per_worker=1, **loopback))
        client, done = stack.enter_context(Client(cluster, set_as_default=False)), threading.Event()
        compare("two workers", *build(cluster.scheduler_address))
        stack.callback(done.set)
        threading.Thread(target=kill_a_worker, args=(client, done)).start()
        compare("one of them killed", *build(cluster.scheduler_address))


if __name__ == "__main__":
    main()
