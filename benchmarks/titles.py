"""How long five suggestions take once a title model is loaded, beside one suggestion."""

import statistics
from functools import partial

import click
from common import timed

from meikan import Corpus


@click.command(help=__doc__)
@click.argument("database")
@click.option("--model")
def main(database: str, model: str | None) -> None:
    with Corpus(database) as corpus:
        query = "SELECT abstract FROM papers WHERE length(abstract) > 500 ORDER BY md5(abstract) LIMIT 11"
        first, *abstracts = (abstract for (abstract,) in corpus.sql(query).rows)
        suggest = partial(corpus.titles.suggest, model=model)
        click.echo(f"loading and a first answer: {timed(partial(suggest, abstract=first))[1]:.1f} s")
        for n in (1, 5):
            seconds = [timed(partial(suggest, abstract=abstract, n=n))[1] for abstract in abstracts]
            click.echo(f"-n {n}: median {statistics.median(seconds):.2f} s, at most {max(seconds):.2f} s")


if __name__ == "__main__":
    main()
