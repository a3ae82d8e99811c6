"""`meikan researchers`."""

import click

from meikan.cli.context import (
    json_option,
    limit_option,
    note,
    open_corpus,
    print_json,
    print_lines,
    print_table,
    text,
)
from meikan.cli.search import citation, match_lines
from meikan.cli.table import plain


@click.group()
def researchers() -> None:
    """Look researchers up."""


@researchers.command()
@click.argument("name", type=text, nargs=-1, required=True)
@limit_option
@json_option
def find(name: tuple[str, ...], limit: int, as_json: bool) -> None:
    """List researchers by part of a name.

    \b
    meikan researchers find venkat
    """
    found = open_corpus().find_researchers(" ".join(name), limit=limit)
    if not found:
        note("No researcher's name contains that.")
    elif as_json:
        for researcher in found:
            print_json(researcher.to_dict())
    else:
        rows = [[r.researcher_id, r.papers, r.name, r.orcid, r.affiliation] for r in found]
        print_table(["id", "papers", "name", "orcid", "affiliation"], rows)


@researchers.command()
@click.argument("researcher", type=text, nargs=-1, required=True)
@limit_option
@json_option
def show(researcher: tuple[str, ...], limit: int, as_json: bool) -> None:
    """Show a researcher's topics, papers, co-authors and similar researchers.

    \b
    meikan researchers show "Isaura Venkataholm"
    """
    profile = open_corpus().profile(" ".join(researcher), limit=limit)
    if as_json:
        print_json(profile.to_dict())
        return
    facts = [f"{profile.name} (id {profile.researcher_id})", profile.affiliation, profile.orcid]
    print_lines(plain(fact) for fact in facts if fact)
    for heading, items in {
        "Topics": [term.term for term in profile.terms],
        f"Papers ({profile.papers})": [
            f"{count.year or 'undated'}: {count.papers}" for count in profile.years
        ],
        "Co-authors": [f"{other.name} ({other.shared_papers})" for other in profile.coauthors],
    }.items():
        if items:
            click.echo(f"\n{heading}\n  {plain(', '.join(items))}")
    print_lines(["", "Latest papers", *(f"  {citation(paper)}" for paper in profile.publications[:limit])])
    if profile.similar:
        lines = match_lines(profile.similar, papers=0)
        print_lines(["", "Similar researchers, other than co-authors", *(f"  {line}" for line in lines)])
