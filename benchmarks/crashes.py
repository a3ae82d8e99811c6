"""Kill, interrupt and starve `meikan ingest`, and check what is left. The papers are invented.

python benchmarks/crashes.py kills --trials 30 --seed 0
python benchmarks/crashes.py interrupts
python benchmarks/crashes.py full-disk      # mounts a tmpfs, so it needs root on Linux
"""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import cycle, islice, pairwise
from pathlib import Path
from typing import Any

import click
import psycopg

from meikan import Corpus, NotFoundError
from meikan.db.database import WRITER_LOCK
from meikan.db.embedded.postmaster import Postmaster

SETTING_UP = "Creating a database"
STAGES = [
    SETTING_UP,
    "Reading",
    "Identifying researchers",
    "Tokenising",
    "Fitting the space",
    "Fitting the ranker",
    "Storing the build",
    "Drawing the map",
]
WORDS = [a + b + c + "k" for a in "bdfgmnprst" for b in ("ar", "el", "im", "ol", "un") for c in "aeiou"]
QUERY = " ".join(WORDS[::40])
# Ids are left out, since a sequence does not take back the numbers that a killed run drew.
CONTENTS = [
    "SELECT source_id, title, abstract, year, venue FROM meikan.papers",
    "SELECT source_id, position, name, papers FROM meikan.authorships "
    "JOIN meikan.papers USING (paper_id) JOIN meikan.researchers USING (researcher_id)",
    "SELECT source_id, term, count FROM meikan.paper_tokens JOIN meikan.papers USING (paper_id)",
    "SELECT term, embedding FROM meikan.term_vectors",
    "SELECT source_id, embedding FROM meikan.paper_vectors JOIN meikan.papers USING (paper_id)",
    "SELECT name, embedding FROM meikan.researcher_vectors JOIN meikan.researchers USING (researcher_id)",
]


def write_papers(path: Path, year: int, count: int, words: int) -> Path:
    chance = random.Random(year)
    with path.open("w") as file:
        for number in range(count):
            topic = WORDS[number % 5 * 40 :][:90]
            paper = {
                "id": f"{year}-{number}",
                "title": " ".join(chance.sample(topic, 5)),
                "text": " ".join(chance.choices(topic, k=words)),
                "year": year,
                "venue": f"Journal {number % 3}",
                "authors": [f"{name.title()} {topic[0].title()}" for name in chance.sample(WORDS[:6], 2)],
            }
            print(json.dumps(paper), file=file)
    return path


def answer(corpus: Corpus) -> list[tuple[str, float]] | None:
    try:
        return [(match.name, match.score) for match in corpus.search(QUERY).matches]
    except NotFoundError:
        return None


def contents(corpus: Corpus) -> dict[str, Any]:
    digest = "SELECT md5(string_agg(t::text, '' ORDER BY t::text)) FROM ({}) t"
    drawn = corpus.map()
    return {
        "tables": [corpus.sql(digest.format(query)).rows for query in CONTENTS],
        "answer": answer(corpus),
        "map": (drawn.stale, sorted((point.name, point.x, point.y) for point in drawn.points)),
    }


def start(folder: Path, *arguments: object) -> subprocess.Popen[str]:
    """In a process group of its own, as in a terminal. Workers share stderr, so its end is theirs too."""
    command = [sys.executable, "-m", "meikan", "--db", str(folder), *map(str, arguments)]
    return subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, start_new_session=True
    )


def reach(process: subprocess.Popen[str], stage: str) -> None:
    assert process.stderr
    assert any(line.startswith(stage) for line in process.stderr), f"the run ended before {stage}"


def finish(process: subprocess.Popen[str]) -> str:
    said = process.communicate(timeout=120)[1]
    assert "Traceback" not in said, said
    assert "Warning" not in said, said
    return said


def server_runs(folder: Path) -> bool:
    return (folder / "postgres").exists() and Postmaster(folder / "postgres").running


def _server_pid(folder: Path) -> int | None:
    """During the set-up, that of the PostgreSQL process that initdb has started."""
    for data in ("postgres", "postgres.new"):
        with suppress(OSError, IndexError):
            return abs(int((folder / data / "postmaster.pid").read_text().split()[0]))
    return None


def _backend_pid(folder: Path) -> int | None:
    """The server process that serves the writer."""
    query = (
        "SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND (classid::int8 << 32 | objid::int8) = %s"
    )
    with suppress(psycopg.Error), psycopg.connect(Postmaster(folder / "postgres").url) as connection:
        return next((pid for (pid,) in connection.execute(query, [WRITER_LOCK])), None)
    return None


def kill(process: subprocess.Popen[str], folder: Path, victim: str) -> None:
    finders = {"client": lambda _: process.pid, "server": _server_pid, "backend": _backend_pid}
    while process.poll() is None:
        if pid := finders[victim](folder):
            with suppress(ProcessLookupError):
                return os.kill(pid, signal.SIGKILL)
        time.sleep(0.002)
    return None


class Trials:
    """Two clean runs to compare with: a first ingest, and a second one that adds a year."""

    def __init__(self, root: Path, *, papers: int, words: int) -> None:
        self._root, self._built = root, root / "built"
        self._first = write_papers(root / "2025.jsonl", 2025, 40, 50)
        self._second = write_papers(root / "2026.jsonl", 2026, papers, words)
        self.seconds: dict[str, float] = {}
        setting_up = self._clean_run(self._built, self._first)
        self._before = self._contents(self._built)
        clean = self._copy(root / "clean")
        self.seconds = setting_up | self._clean_run(clean, self._second)
        self._after = self._contents(clean)
        assert self._before["answer"] != self._after["answer"]

    def _contents(self, folder: Path) -> dict[str, Any]:
        with Corpus(folder) as corpus:
            return contents(corpus)

    def _clean_run(self, folder: Path, papers: Path) -> dict[str, float]:
        with start(folder, "ingest", papers) as process:
            assert process.stderr
            marks = [(s, time.monotonic()) for line in process.stderr for s in STAGES if line.startswith(s)]
        assert process.returncode == 0
        return {stage: end - begin for (stage, begin), (_, end) in pairwise([*marks, ("", time.monotonic())])}

    def _copy(self, folder: Path) -> Path:
        subprocess.run(["cp", "-a", self._built, folder], check=True)
        return folder

    @contextmanager
    def _run_until(self, stage: str, share: float) -> Iterator[tuple[subprocess.Popen[str], Path]]:
        """An ingest that is `share` of the way through a stage. Afterwards, what it left is checked."""
        first = stage == SETTING_UP
        folder = self._root / "trial" if first else self._copy(self._root / "trial")
        process = start(folder, "ingest", self._first if first else self._second)
        try:
            reach(process, stage)
            time.sleep(share * self.seconds[stage])
            yield process, folder
            self._check_rerun(folder, first=first)
        finally:
            process.kill()
            Corpus(folder).stop_server()
            shutil.rmtree(folder, ignore_errors=True)

    def _check_rerun(self, folder: Path, *, first: bool = False) -> None:
        old, clean = (None, self._before) if first else (self._before["answer"], self._after)
        with Corpus(folder) as corpus:
            assert answer(corpus) in (old, clean["answer"]), "neither the old build nor the new one answers"
            corpus.ingest(self._first if first else self._second)
            assert contents(corpus) == clean, "the rerun differs from a clean run"
        assert not server_runs(folder), "the server is left running"

    def kill(self, stage: str, share: float, victim: str) -> int:
        """The ingest's exit status, which is 0 if it got to its end all the same."""
        with self._run_until(stage, share) as (process, folder):
            kill(process, folder, victim)
            finish(process)
        return process.returncode

    def interrupt(self, stage: str, share: float) -> tuple[int, float]:
        """The exit status, and the seconds until the ingest, its workers and its server were gone."""
        with self._run_until(stage, share) as (process, folder):
            began = time.monotonic()
            os.killpg(process.pid, signal.SIGINT)
            finish(process)
            seconds = time.monotonic() - began
            assert not server_runs(folder), "the server is left running"
        return process.returncode, seconds

    def starve(self, disk: Path, free: int, attempts: int) -> list[str]:
        """Ingest onto a disk with `free` bytes left, and give the last line of each attempt."""
        folder, filler, said = self._copy(disk / "trial"), disk / "filler", []
        try:
            with filler.open("wb") as file:
                os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(disk).free - free)
            for _ in range(attempts):
                said.append(finish(start(folder, "ingest", self._second)).splitlines()[-1])
                with Corpus(folder) as corpus:
                    assert answer(corpus) in (self._before["answer"], self._after["answer"])
            filler.unlink()
            self._check_rerun(folder)
        finally:
            shutil.rmtree(folder)
        return said


@contextmanager
def small_disk(folder: Path) -> Iterator[Path]:
    folder.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=400m", "tmpfs", folder], check=True)
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


@click.group()
@click.pass_context
def main(context: click.Context) -> None:
    """Each command stops at the first trial that goes wrong."""
    root = Path(context.with_resource(tempfile.TemporaryDirectory(prefix="meikan-crashes-")))
    # Enough text for the tokeniser to start its workers.
    context.obj = root, Trials(root, papers=400, words=3_000)


@main.command()
@click.option("--trials", "count", default=30, show_default=True)
@click.option("--seed", default=0, show_default=True)
@click.pass_obj
def kills(prepared: tuple[Path, Trials], count: int, seed: int) -> None:
    chance, trials = random.Random(seed), prepared[1]
    plan = [(SETTING_UP, "client"), (SETTING_UP, "server")] * 3
    plan += [(stage, victim) for victim in ("client", "server", "backend") for stage in STAGES[1:]]
    landed = 0
    for stage, victim in islice(cycle(plan), 3 * count):
        share = chance.random()
        status = trials.kill(stage, share, victim)
        landed += status != 0
        outcome = f"kill {landed}, exit {status}" if status else "not counted: the ingest finished"
        click.echo(f"{stage:24} {share:4.0%} {victim:8} ok ({outcome})")
        if landed == count:
            break


@main.command()
@click.option("--seed", default=0, show_default=True)
@click.pass_obj
def interrupts(prepared: tuple[Path, Trials], seed: int) -> None:
    chance = random.Random(seed)
    for stage in STAGES:
        status, seconds = prepared[1].interrupt(stage, share := chance.random() * 0.8)
        click.echo(f"{stage:24} {share:4.0%} ok (exit {status} after {seconds:.1f} s)")


@main.command()
@click.pass_obj
def full_disk(prepared: tuple[Path, Trials]) -> None:
    root, trials = prepared
    with small_disk(root / "disk") as disk:
        for megabytes in (0, 3, 12, 24):
            for said in trials.starve(disk, megabytes << 20, attempts=2):
                click.echo(f"{megabytes:3} MB free: ok ({said})")


if __name__ == "__main__":
    main()
