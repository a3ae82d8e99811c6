"""`meikan ingest`, `build` and `status`."""

import click

from meikan.cli.context import DIMENSIONS, POSITIVE, json_option, note, open_corpus, print_json, text
from meikan.options import DEFAULT_DIMENSIONS
from meikan.records import DEFAULT_SOURCE
from meikan.results import Status


def print_status(status: Status) -> None:
    click.echo(f"papers: {status.papers:,}, researchers: {status.researchers:,}, venues: {status.venues:,}")
    if status.build is not None:
        encoder = f", encoder: {status.encoder}" if status.encoder else ""
        click.echo(
            f"build {status.build} of {status.built_at}, dimensions: {status.dimensions:,}, "
            f"terms: {status.terms:,} (min count {status.min_count}){encoder}"
        )
    if status.stale:
        note("Searches do not see the latest papers until you run: meikan build")
    elif not status.papers:
        note("Add papers with: meikan ingest FILE")


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option(
    "--source",
    type=text,
    default=DEFAULT_SOURCE,
    show_default=True,
    metavar="NAME",
    help="The name within which these papers' ids are unique. ACL and PubMed XML bring their own.",
)
@click.option(
    "--replace", is_flag=True, help="Overwrite a stored paper even if title and authors both differ."
)
@click.option("--no-build", is_flag=True, help="Only store the papers.")
@click.option("--dimensions", type=DIMENSIONS, metavar="K", help="As for build. Default: as last time.")
@json_option
def ingest(
    sources: tuple[str, ...],
    source: str,
    replace: bool,
    no_build: bool,
    dimensions: int | None,
    as_json: bool,
) -> None:
    """Load papers from files, folders or URLs, then build.

    Reads JSON Lines, ACL Anthology XML and PubMed XML, compressed or not.

    \b
    meikan ingest nlp2026.jsonl --source nlp2026
    """
    report = open_corpus().ingest(
        *sources, source=source, replace=replace, build=not no_build, dimensions=dimensions
    )
    if as_json:
        print_json(report.to_dict())
    else:
        click.echo(f"added: {report.added:,}, replaced: {report.replaced:,}, unchanged: {report.unchanged:,}")
        print_status(report.status)


@click.command()
@click.option(
    "--dimensions",
    type=DIMENSIONS,
    metavar="K",
    help=f"The length of the vectors. Default: {DEFAULT_DIMENSIONS}, or the rank if that is lower.",
)
@click.option(
    "--min-count",
    type=POSITIVE,
    metavar="N",
    help="Give vectors only to words that occur N times or more. Default: chosen from the corpus.",
)
@click.option(
    "--encoder", metavar="NAME", help="Also use a pretrained encoder: a model-hub name or a folder."
)
@json_option
def build(dimensions: int | None, min_count: int | None, encoder: str | None, as_json: bool) -> None:
    """Fit a new build and switch to it. Later ingests build with the same options.

    \b
    meikan build --dimensions 2000
    """
    corpus = open_corpus()
    before = corpus.status()
    if before.encoder and not encoder:
        note(f"This build has no encoder. To keep the last one, add: --encoder {before.encoder}")
    after = corpus.build(dimensions=dimensions, min_count=min_count, encoder=encoder)
    print_json(after.to_dict()) if as_json else print_status(after)


@click.command()
@json_option
def status(as_json: bool) -> None:
    """Show the counts and the active build.

    \b
    meikan status --json
    """
    now = open_corpus().status()
    print_json(now.to_dict()) if as_json else print_status(now)
