import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from meikan.errors import InputError, MeikanError
from meikan.worker import Worker

TASKS = """
import os, pathlib, sys, time
from meikan.errors import InputError

seen = []

def remember(value, *, times=1):
    seen.extend([value] * times)
    return seen

def refuse():
    raise InputError("a.csv line 3: no title")

class Foreign(Exception):
    pass

def fail():
    raise Foreign("broken")

def loaded(name):
    return name in sys.modules

def chatter():
    from tqdm import tqdm
    tqdm(disable=True)
    print("chatter", flush=True)

def linger(path):
    pathlib.Path(path).write_text(str(os.getpid()))
    time.sleep(3600)
"""


@pytest.fixture
def worker(tmp_path, monkeypatch):
    (tmp_path / "child_tasks.py").write_text(TASKS)
    monkeypatch.syspath_prepend(tmp_path)
    worker = Worker()
    yield worker
    worker.close()


@pytest.fixture
def script(tmp_path):
    """Starts a user's script, which has no __main__ guard."""
    (tmp_path / "child_tasks.py").write_text(TASKS)
    started = []

    def start(body):
        path = tmp_path / "script.py"
        path.write_text(
            "import signal\nsignal.signal(signal.SIGINT, signal.default_int_handler)\n"
            f"from meikan.worker import Worker\nworker = Worker()\n{body}"
        )
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        started.append(subprocess.Popen([sys.executable, path], start_new_session=True, **pipes))
        return started[-1]

    yield start
    for process in started:
        process.kill()


def eventually(condition):
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


def lingering(path: Path) -> int:
    return int(eventually(lambda: path.exists() and path.read_text()))


def running(pid: int) -> bool:
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


def test_modules_load_in_the_child_only_and_stay_loaded(worker):
    assert worker.call("child_tasks:remember", "a") == ["a"]
    assert worker.call("child_tasks:remember", "b", times=2) == ["a", "b", "b"]
    assert "child_tasks" not in sys.modules
    assert not worker.call("child_tasks:loaded", "faiss")
    assert not worker.call("child_tasks:loaded", "pytest")


def test_errors_come_through_and_the_child_lives_on(worker):
    pid = worker.call("os:getpid")
    with pytest.raises(InputError, match=r"^a\.csv line 3: no title$"):
        worker.call("child_tasks:refuse")
    with pytest.raises(RuntimeError, match=r"(?s)in fail.*Foreign: broken"):
        worker.call("child_tasks:fail")
    with pytest.raises(RuntimeError, match="pickle"):
        worker.call("threading:Lock")
    assert "child_tasks" not in sys.modules
    assert worker.call("os:getpid") == pid


def test_each_thread_gets_its_own_answer_from_one_child(worker):
    def ask(number):
        return worker.call("operator:mul", bytes([number]), 300_000), worker.call("os:getpid")

    with ThreadPoolExecutor(8) as pool:
        answers, pids = zip(*pool.map(ask, range(40)), strict=True)
    assert all(answer == bytes([number]) * 300_000 for number, answer in enumerate(answers))
    assert len(set(pids)) == 1


def test_a_crash_is_explained_and_the_next_call_starts_afresh(worker):
    with pytest.raises(MeikanError, match="exited with status 3 while running os:_exit"):
        worker.call("os:_exit", 3)
    with pytest.raises(MeikanError, match="lack of memory"):
        worker.call("signal:raise_signal", signal.SIGKILL)
    assert worker.call("operator:add", 1, 2) == 3


def test_a_child_that_died_while_idle_is_replaced(worker):
    pid = worker.call("os:getpid")
    os.kill(pid, signal.SIGKILL)
    os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
    assert worker.call("os:getpid") != pid


def test_close_ends_a_long_call(worker, tmp_path):
    errors = []

    def train():
        try:
            worker.call("child_tasks:linger", tmp_path / "pid")
        except MeikanError as error:
            errors.append(str(error))

    threading.Thread(target=train, daemon=True).start()
    pid = lingering(tmp_path / "pid")
    worker.close()
    assert not running(pid)
    assert "was closed" in eventually(lambda: errors)[0]
    assert worker.call("os:getpid") != pid


@pytest.mark.parametrize("send", [os.kill, os.killpg], ids=["to the parent", "from a terminal"])
def test_ctrl_c_ends_a_long_call_quietly(script, tmp_path, send):
    parent = script(
        "import os\n"
        f"try: worker.call('child_tasks:linger', {str(tmp_path / 'pid')!r})\n"
        "except KeyboardInterrupt: print(worker.call('operator:add', 1, 2))"
    )
    pid = lingering(tmp_path / "pid")
    send(parent.pid, signal.SIGINT)
    assert parent.communicate(timeout=60) == ("3\n", "")
    assert not running(pid)


def test_the_child_dies_with_a_killed_parent(script, tmp_path):
    parent = script(f"worker.call('child_tasks:linger', {str(tmp_path / 'pid')!r})")
    pid = lingering(tmp_path / "pid")
    assert running(pid)
    parent.kill()
    eventually(lambda: not running(pid))


def test_a_script_that_never_closes_exits_with_a_clean_stdout(script):
    parent = script("print('once')\nworker.call('child_tasks:chatter')")
    assert parent.communicate(timeout=60) == ("once\n", "chatter\n")
    assert parent.returncode == 0
