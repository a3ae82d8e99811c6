"""Folding the latest papers in, beside a refit: their time, and how well each finds later papers' authors.

SOURCE's papers before --year make the first build. A sample of that year is added, and another is asked for.
"""

import random
import tempfile
from collections.abc import Sequence

import click
import numpy as np
from common import timed

from meikan import Corpus, Paper
from meikan.evaluate.trials import MIN_PAPERS
from meikan.ingest.job import Reading
from meikan.progress import ignore
from meikan.text.names import name_key

_RANKED = 100


def mean_average_precision(corpus: Corpus, papers: Sequence[Paper], ranker: str) -> float:
    """Over the first hundred places, and the authors with five stored papers."""
    names = corpus.sql("SELECT name FROM researchers WHERE papers >= %s", [MIN_PAPERS]).rows
    known, precisions = {name_key(name) for (name,) in names}, []
    questions = [Paper(title=paper.title, abstract=paper.abstract, year=paper.year) for paper in papers]
    rankings = corpus.match(questions, ranker=ranker, limit=_RANKED, min_papers=MIN_PAPERS)
    for paper, ranking in zip(papers, rankings, strict=True):
        if wrote := {name_key(author.name) for author in paper.authors} & known:
            found = np.array([name_key(match.name) in wrote for match in ranking.matches])
            precisions.append((found.cumsum() / np.arange(1, len(found) + 1))[found].sum() / len(wrote))
    return 100 * float(np.mean(precisions))


@click.command(help=__doc__)
@click.argument("source")
@click.option("--year", default=2024)
@click.option("--papers", default=1000)
def main(source: str, year: int, papers: int) -> None:
    everything = [record.paper for record in Reading([source]).records(ignore)]
    later = random.Random(0).sample([p for p in everything if p.year == year and p.abstract], 2 * papers)
    with tempfile.TemporaryDirectory() as folder, Corpus(folder) as corpus:

        def report(name: str) -> None:
            scores = (
                f"{r} {mean_average_precision(corpus, later[papers:], r):.1f}" for r in ("cosine", "hybrid")
            )
            click.echo(f"{name}: MAP {', '.join(scores)}")

        corpus.ingest(paper for paper in everything if (paper.year or 0) < year)
        report("before")
        _, storing = timed(lambda: corpus.ingest(later[:papers], build=False))
        _, folding = timed(lambda: corpus.ingest([], fold_in=True))
        report(f"folded in {folding:.1f} s")
        _, fitting = timed(corpus.build)
        report(f"refitted in {fitting:.1f} s")
    click.echo(
        f"{fitting / folding:.1f}× faster, or {(storing + fitting) / (storing + folding):.1f}× "
        f"with the {storing:.1f} s that storing the papers takes either way"
    )


if __name__ == "__main__":
    main()
