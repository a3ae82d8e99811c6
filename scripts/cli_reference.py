"""Write docs/cli.md from the commands' own help."""

from collections.abc import Iterator
from pathlib import Path

import click

from meikan.cli import main

PAGE = Path(__file__).parents[1] / "docs" / "cli.md"
INTRODUCTION = """\
# Command line

`python scripts/cli_reference.py` writes this page from each command's `--help`.

Data goes to stdout, in UTF-8. Progress and warnings go to stderr. The exit status is 0 for success, which
includes a search that finds nobody, 1 for failure and 2 for misuse.
"""


def contexts(command: click.Command = main, parent: click.Context | None = None) -> Iterator[click.Context]:
    context = click.Context(command, parent, command.name, terminal_width=100)
    yield context
    if isinstance(command, click.Group):
        for child in command.commands.values():
            yield from contexts(child, context)


def page() -> str:
    sections = (f"## {each.command_path}\n\n```text\n{each.get_help()}\n```\n" for each in contexts())
    return "\n".join([INTRODUCTION, *sections])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
