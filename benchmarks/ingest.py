"""`meikan ingest` into a new embedded database, build included: time and peak memory, the server's too."""

import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import click
from meter import Meter, Usage

_HNSW = "Indexing for SQL"


def measure(command: list[str], database: str | None = None, *, hnsw: bool = True) -> Usage:
    """Print what each stage that the command announces uses. The total leaves pgvector's index out."""
    stage, stages = "Starting", []
    with (
        subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process,
        Meter(process.pid, database) as meter,
    ):
        for line in process.stderr or ():
            if not line.endswith("…\n"):
                click.echo(line, nl=False, err=True)
                continue
            stages.append(meter.lap())
            click.echo(f"  {stage}: {stages[-1]}")
            stage = line.removesuffix("…\n")
            if stage.startswith(_HNSW) and not hnsw:
                process.send_signal(signal.SIGINT)
        last = meter.lap()
    if hnsw or not stage.startswith(_HNSW):
        if process.returncode:
            raise click.ClickException(f"{command} failed")
        click.echo(f"  {stage}: {last}")
    if not stage.startswith(_HNSW):
        stages.append(last)
    return Usage(sum(usage.seconds for usage in stages), max(usage.gigabytes for usage in stages))


@click.command(help=__doc__)
@click.argument("source")
@click.option("--dimensions", default=1000)
@click.option("--keep", metavar="FOLDER", help="Make the database here, and keep it.")
@click.option("--hnsw/--no-hnsw", default=True, help="Whether to wait for pgvector's index.")
@click.option("--peer", is_flag=True, help="Also run plain_script.py, which reads English .jsonl.xz.")
def main(source: str, dimensions: int, keep: str | None, hnsw: bool, peer: bool) -> None:
    with tempfile.TemporaryDirectory() as temporary:
        folder = keep or temporary
        meikan = [sys.executable, "-m", "meikan", "--db", folder]
        ours = measure([*meikan, "ingest", source, "--dimensions", str(dimensions)], folder, hnsw=hnsw)
        files = (file for file in Path(folder).rglob("*") if file.is_file() and "pg_wal" not in file.parts)
        disk = sum(file.stat().st_size for file in files)
    click.echo(f"meikan: {ours}; {disk / 1e9:.2f} GB on disk, without the write-ahead log")
    if peer:
        theirs = measure([sys.executable, str(Path(__file__).with_name("plain_script.py")), source])
        click.echo(f"plain script: {theirs}; meikan takes {ours.seconds / theirs.seconds:.2f}× its time")


if __name__ == "__main__":
    main()
