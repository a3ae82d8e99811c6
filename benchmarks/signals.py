"""What each signal adds to the hybrid ranker: MAP with it left out and the other weights fitted again."""

import click
import numpy as np
from common import material, with_abstracts

from meikan.evaluate import methods
from meikan.evaluate.authors import ways_of_asking
from meikan.evaluate.trials import MIN_PAPERS, Design
from meikan.index.ranking import Scope, candidate_signals, combine
from meikan.index.signals import DEFAULT_WEIGHTS
from meikan.index.weights import hidden_lessons, learn
from meikan.options import DEFAULT_HELD_OUT

DEVELOPMENT_SEED = 5
"""The sixth that `meikan evaluate authors` leaves alone at up to five splits."""


@click.command(help=__doc__)
@click.argument("database")
@with_abstracts
def main(database: str, with_abstracts: bool) -> None:
    *_, trial = Design(DEVELOPMENT_SEED + 1, None, DEFAULT_HELD_OUT).trials(
        material(database, with_abstracts)
    )
    catalogue, paper_vectors = methods.fit_catalogue(trial, None)
    lessons = hidden_lessons(trial.train, catalogue, paper_vectors)
    for tokens, kind in ways_of_asking(trial, catalogue)[1:]:
        batches = methods.query_batches(trial, catalogue, tokens, kind)
        found = [each for batch in batches for each in candidate_signals(catalogue, batch, Scope(MIN_PAPERS))]
        names, figures = list(found[0][1]), {}
        for left_out in (None, *names):
            weights = learn(lessons[kind], {n: DEFAULT_WEIGHTS[kind][n] for n in names if n != left_out})
            scores = np.full((len(found), trial.candidates), -np.inf)
            for row, (rows, signals) in zip(scores, found, strict=True):
                row[rows] = combine(signals, weights)
            figures[left_out] = 100 * np.mean(trial.precisions(scores))
        gains = ", ".join(f"{name} {figures[None] - figures[name]:+.1f}" for name in names)
        click.echo(f"{kind}: MAP {figures[None]:.1f}; {gains}")


if __name__ == "__main__":
    main()
