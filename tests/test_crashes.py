"""The short form of benchmarks/crashes.py, whose trials check what is left and compare a rerun."""

import runpy
import shutil
import signal
import subprocess
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest

crashes = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[1] / "benchmarks" / "crashes.py")))


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    root = tmp_path_factory.mktemp("crashes")
    # Just enough text for the tokeniser to start a worker.
    yield crashes.Trials(root, papers=110, words=5_000)
    shutil.rmtree(root)


@pytest.mark.parametrize("stage", [crashes.SETTING_UP, "Tokenising"])
def test_a_killed_client(trials, stage):
    assert trials.kill(stage, 0.1, "client").process.returncode == -signal.SIGKILL


def test_a_killed_server(trials):
    assert "stopped" in trials.kill("Fitting the space", 0, "server").last_words


def test_ctrl_c(trials):
    ingest, _ = trials.interrupt("Tokenising", 0.1)
    assert (ingest.process.returncode, ingest.last_words) == (1, "Aborted!")


def test_a_full_disk(trials, tmp_path):
    with ExitStack() as stack:
        try:
            disk = stack.enter_context(crashes.small_disk(tmp_path / "disk"))
        except subprocess.CalledProcessError:
            pytest.skip("mounting a small disk needs root on Linux")
        [ingest] = trials.starve(disk, 1 << 20, attempts=1)
    assert ingest.last_words.startswith(f"the disk that holds {disk / 'trial'} is full")
