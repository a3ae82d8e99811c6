"""`meikan sql` and `meikan db`."""

import math
from decimal import Decimal

import click

from meikan.cli.context import POSITIVE, json_option, note, open_corpus, print_json, print_table, text


def _json_value(value: object) -> object:
    """Numbers stay numbers, except those that JSON has no spelling for."""
    if isinstance(value, list | tuple):
        return [_json_value(item) for item in value]
    if isinstance(value, bytes):
        return f"\\x{value.hex()}"
    if isinstance(value, Decimal):
        value = int(value) if value.is_finite() and value == value.to_integral_value() else float(value)
    return None if isinstance(value, float) and not math.isfinite(value) else value


@click.command()
@click.argument("query", type=text)
@json_option
def sql(query: str, as_json: bool) -> None:
    """Run SQL and commit it. With - as the query, read it from standard input.

    \b
    meikan sql "SELECT * FROM meikan.search('machine translation', 5)"
    """
    if query == "-":
        query = click.open_file("-", encoding="utf-8-sig", errors="surrogateescape").read()
    result = open_corpus().sql(query)
    if as_json:
        if len(set(result.columns)) < len(result.columns):
            raise click.ClickException(
                "two columns have one name, which JSON cannot show; rename one with AS"
            )
        for row in result.rows:
            print_json(dict(zip(result.columns, map(_json_value, row), strict=True)))
    elif result.columns:
        print_table(result.columns, result.rows)


@click.group()
def db() -> None:
    """Manage the database."""


@db.command()
def url() -> None:
    """Print a URL for other programs. The embedded server is started, and stays up.

    \b
    psql "$(meikan db url)"
    """
    click.echo(open_corpus().database_url())


@db.command()
def start() -> None:
    """Start the embedded server, and keep it up until `meikan db stop`.

    \b
    meikan db start
    """
    corpus = open_corpus()
    corpus.database_url()
    corpus.sql("SELECT 1")
    note("The server is running.")


@db.command()
def stop() -> None:
    """Stop the embedded server.

    \b
    meikan db stop
    """
    note("The server has stopped." if open_corpus().stop_server() else "The server was not running.")


@db.command()
def migrate() -> None:
    """Create the schema, or upgrade that of an earlier release.

    \b
    meikan db migrate
    """
    open_corpus().migrate()
    note("The schema is up to date.")


@db.command()
@click.argument("file")
@json_option
def backup(file: str, as_json: bool) -> None:
    """Write the whole corpus to one file, builds and title models included.

    \b
    meikan db backup corpus.meikan
    """
    made = open_corpus().storage.backup(file)
    if as_json:
        print_json(made.to_dict())
    else:
        note(f"Wrote {made.file}: {made.papers:,} papers, {made.bytes / 1e6:,.1f} MB.")


@db.command()
@click.argument("file")
@click.option("--replace", is_flag=True, help="Discard all that the database holds.")
@json_option
def restore(file: str, replace: bool, as_json: bool) -> None:
    """Fill the database from a backup: all of it, or nothing.

    \b
    meikan db restore corpus.meikan
    """
    read = open_corpus().storage.restore(file, replace=replace)
    if as_json:
        print_json(read.to_dict())
    else:
        note(f"Restored {read.papers:,} papers from the backup of {read.created_at}.")


@db.command()
@json_option
def builds(as_json: bool) -> None:
    """List the builds that are kept.

    \b
    meikan db builds
    """
    kept = open_corpus().storage.builds()
    if as_json:
        for each in kept:
            print_json(each.to_dict())
    elif kept:
        print_table(
            ["build", "active", "built", "papers", "researchers", "dimensions"],
            [[b.build, "yes" * b.active, b.built_at, b.papers, b.researchers, b.dimensions] for b in kept],
        )
    else:
        note("There is no build yet.")


@db.command()
@click.argument("build", type=POSITIVE, required=False)
@json_option
def switch(build: int | None, as_json: bool) -> None:
    """Switch searches back to the previous build, or to BUILD. The stored papers do not change.

    \b
    meikan db switch
    """
    active = open_corpus().storage.switch(build)
    if as_json:
        print_json(active.to_dict())
    else:
        note(f"Build {active.build} of {active.built_at} is active.")
    if active.stale:
        note("It lacks later changes to the papers. The next ingest or build brings them in.")
