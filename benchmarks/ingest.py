"""`meikan ingest` into a new embedded database, build included: its time, and its processes' peak memory."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import click
import psutil


def measure(command: list[str], server_pid_file: Path | None = None) -> tuple[float, float]:
    """Seconds, and the peak in GB of the summed proportional memory, the database server's included."""
    started, peak = time.perf_counter(), 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error, OSError, ValueError, IndexError):
                roots = [psutil.Process(process.pid)]
                if server_pid_file and server_pid_file.exists():
                    roots.append(psutil.Process(int(server_pid_file.read_text().split()[0])))
                family = {member for root in roots for member in (root, *root.children(recursive=True))}
                peak = max(peak, sum(member.memory_full_info().pss for member in family))
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.5)
    if process.returncode:
        raise click.ClickException(f"{command} failed")
    return time.perf_counter() - started, peak / 1e9


@click.command(help=__doc__)
@click.argument("source")
@click.option("--peer", is_flag=True, help="Also run plain_script.py, which reads English .jsonl.xz.")
def main(source: str, peer: bool) -> None:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "meikan", "--db", folder, "ingest", source, "--dimensions", "1000"]
        seconds, memory = measure(command, Path(folder, "postgres", "postmaster.pid"))
    click.echo(f"meikan: {seconds:.1f} s, {memory:.2f} GB")
    if peer:
        theirs, memory = measure([sys.executable, str(Path(__file__).with_name("plain_script.py")), source])
        click.echo(
            f"plain script: {theirs:.1f} s, {memory:.2f} GB; meikan takes {seconds / theirs:.2f}× its time"
        )


if __name__ == "__main__":
    main()
