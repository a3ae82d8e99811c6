"""Child processes: for tokenising, and for torch, whose OpenMP runtime clashes with that of faiss."""

import importlib
import os
import pickle
import signal
import threading
import time
import traceback
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection, Pipe
from queue import SimpleQueue
from typing import Any

from meikan.errors import MeikanError

_POLL_SECONDS = 0.2


def _exit_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(_POLL_SECONDS)
    os._exit(1)


def _answer(request: bytes) -> bytes:
    """The pickled pair of a result and an error."""
    try:
        target, args, kwargs = pickle.loads(request)
        module, _, function = target.partition(":")
        return pickle.dumps((getattr(importlib.import_module(module), function)(*args, **kwargs), None))
    except MeikanError as error:
        return pickle.dumps((None, error))
    except Exception:
        # Sent as text, since unpickling one of torch's exceptions would import torch in the parent.
        return pickle.dumps((None, RuntimeError(f"in the worker process:\n{traceback.format_exc()}")))


def _serve(connection: Connection, parent: int) -> None:
    from tqdm import tqdm

    # A terminal sends Ctrl-C to the child too, which then goes at once and without a traceback.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
    # The parent's stdout carries data, which a library's print must not join.
    os.dup2(2, 1)
    # Libraries make bars even when they show none. tqdm's own lock is a semaphore, which a kill would leak.
    tqdm.set_lock(threading.RLock())
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()
    try:
        while True:
            connection.send_bytes(_answer(connection.recv_bytes()))
    except (EOFError, OSError):
        os._exit(0)


class _Child:
    """loky starts a fresh interpreter without importing the caller's script, so that needs no guard."""

    def __init__(self) -> None:
        from loky.backend.process import LokyProcess

        self.connection, far_end = Pipe()
        self.process = LokyProcess(target=_serve, args=(far_end, os.getpid()), daemon=True)
        # The child inherits the mask, which holds Ctrl-C back until it has finished importing. The tracker
        # goes first, because starting it clears the mask.
        resource_tracker.ensure_running()
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            with far_end:
                self.process.start()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def ask(self, request: bytes) -> bytes:
        self.connection.send_bytes(request)
        # A process that the child has forked would keep the connection open after the child's death.
        while not self.connection.poll(_POLL_SECONDS):
            if not self.process.is_alive():
                raise EOFError
        return self.connection.recv_bytes()

    def kill(self) -> None:
        with suppress(ProcessLookupError):
            if self.process.is_alive():
                os.kill(self.process.pid, signal.SIGKILL)
        self.process.join()


def _ending(code: int | None) -> str:
    if code == -signal.SIGKILL:
        return "was killed, perhaps for lack of memory,"
    if code and code < 0:
        return f"was stopped by signal {-code} ({signal.strsignal(-code)})"
    return f"exited with status {code}"


class Worker:
    """One child process, started by the first call. Calls from several threads take turns."""

    def __init__(self) -> None:
        self._child: _Child | None = None
        self._closings = 0
        self._turn = threading.Lock()
        # Never held during a call, so that `close` need not wait. A signal handler may enter it again.
        self._state = threading.RLock()

    def call(self, target: str, /, *args: Any, **kwargs: Any) -> Any:
        """Run "package.module:function" in the child, where modules stay loaded between calls.

        Arguments and the result are pickled, so return arrays and not tensors. A MeikanError comes through
        as it is, and any other exception as a RuntimeError that holds the child's traceback.
        """
        closings = self._closings
        request = pickle.dumps((target, args, kwargs))
        with self._turn:
            with self._state:
                self._check_open(closings, target)
                if self._child is None or not self._child.process.is_alive():
                    self._child = _Child()
                child = self._child
            try:
                reply = child.ask(request)
            except (EOFError, OSError):
                self._kill()
                self._check_open(closings, target)
                raise MeikanError(
                    f"the worker process {_ending(child.process.exitcode)} while running {target}; "
                    "the next call starts a new one"
                ) from None
            except BaseException:
                self._kill()
                raise
        result, error = pickle.loads(reply)
        if error is not None:
            raise error
        return result

    def close(self) -> None:
        """Kill the child. The running call and those that wait fail; a later call starts a new child."""
        with self._state:
            self._closings += 1
            self._kill()

    def _check_open(self, closings: int, target: str) -> None:
        if closings != self._closings:
            raise MeikanError(f"the worker process was closed before {target} had finished") from None

    def _kill(self) -> None:
        with self._state:
            child, self._child = self._child, None
            if child:
                child.kill()


class WorkerPool:
    """A worker for each core. Unlike those of a process pool, they go at once when closed or orphaned."""

    def __init__(self) -> None:
        from loky import cpu_count

        self._workers = [Worker() for _ in range(cpu_count())]
        self._idle: SimpleQueue[Worker] = SimpleQueue()
        for worker in self._workers:
            self._idle.put(worker)
        self._threads = ThreadPoolExecutor(len(self))

    def __len__(self) -> int:
        return len(self._workers)

    def submit(self, target: str, /, *args: Any) -> Future[Any]:
        """As `Worker.call`, on the next free worker."""
        return self._threads.submit(self._call, target, args)

    def _call(self, target: str, args: tuple[Any, ...]) -> Any:
        worker = self._idle.get()
        try:
            return worker.call(target, *args)
        finally:
            self._idle.put(worker)

    def close(self) -> None:
        # A call that was just beginning may start a child after the first round.
        for wait in (False, True):
            self._threads.shutdown(wait, cancel_futures=True)
            for worker in self._workers:
                worker.close()
