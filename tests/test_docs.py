"""The reference pages are run, or compared with the code."""

import re
import runpy
import shlex
from pathlib import Path

import click
import pytest

from meikan import DatabaseError
from meikan.cli.demo import SAMPLE

ROOT = Path(__file__).parents[1]
REFERENCE = runpy.run_path(str(ROOT / "scripts" / "cli_reference.py"))
COMMANDS = [each for each in REFERENCE["contexts"]() if not isinstance(each.command, click.Group)]


def read(page):
    return (ROOT / "docs" / page).read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", read(page), re.DOTALL)


def test_the_cli_reference_is_up_to_date():
    assert read("cli.md") == REFERENCE["page"](), "run: python scripts/cli_reference.py"


@pytest.mark.parametrize("context", COMMANDS, ids=lambda context: context.command_path)
def test_help_has_a_sample_call_that_parses(context):
    samples = re.findall(
        f'{context.command_path}\\b(.*?)(?:(?<=url)\\)")?$',
        context.command.help.partition("\b")[2],
        re.MULTILINE,
    )
    assert samples
    for arguments in samples:
        context.command.make_context(context.info_name, shlex.split(arguments))


def test_the_python_example(database_url, monkeypatch, capsys):
    monkeypatch.setenv("MEIKAN_DB", database_url)
    [code], [output] = blocks("python.md", "python"), blocks("python.md", "text")
    exec(code, {})
    assert capsys.readouterr().out == output


def test_the_table_of_views(sample):
    listed = re.findall(r"^\| `(\w+)` \| (.*) \|$", read("sql.md"), re.MULTILINE)
    actual = sample.sql(
        """
        SELECT table_name::text, string_agg(format('`%s`', column_name), ', ' ORDER BY ordinal_position)
        FROM information_schema.columns WHERE table_schema = 'meikan' GROUP BY 1
        """
    )
    assert dict(listed) == dict(actual.rows)


def test_the_sql_recipes(corpus):
    corpus.ingest(SAMPLE)
    joined, recent, papers, as_reader = (corpus.sql(recipe).rows for recipe in blocks("sql.md", "sql"))
    assert [len(rows) for rows in (joined, recent, papers, as_reader)] == [5] * 4
    assert [answer for _, _, answer in joined].count("declined") == 1
    assert all(since >= 2022 and 0 < score <= 1 for _, since, score in recent)
    assert "fold" in papers[0][0].lower()

    reader = "SET ROLE meikan_reader; "
    for (view,) in corpus.sql("SELECT viewname FROM pg_views WHERE schemaname = 'meikan'").rows:
        corpus.sql(f"{reader} SELECT * FROM meikan.{view} LIMIT 1")
    assert corpus.sql(f"{reader} SELECT meikan.embed('談話'), * FROM meikan.similar(1)").rows
    for forbidden in ("DELETE FROM meikan.researchers", "SELECT * FROM meikan_store.papers"):
        with pytest.raises(DatabaseError, match="permission denied"):
            corpus.sql(reader + forbidden)
