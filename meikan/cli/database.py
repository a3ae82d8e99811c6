"""`meikan sql` and `meikan db`."""

import math
from decimal import Decimal

import click

from meikan.cli.context import json_option, note, open_corpus, print_json, print_table, text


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
