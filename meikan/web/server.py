"""Listening, and running the app in one process or several."""

import json
import os
import signal
import socket
import sys
from dataclasses import asdict
from typing import TYPE_CHECKING

import uvicorn

from meikan.errors import MeikanError
from meikan.web.settings import Settings

if TYPE_CHECKING:
    from fastapi import FastAPI

_SETTINGS = "MEIKAN_SERVE_SETTINGS"
"""Workers are fresh interpreters, and uvicorn passes them no arguments."""
_THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def use_one_thread() -> None:
    """Requests already run side by side. The libraries read this when they load, so call it first."""
    for name in _THREADS:
        os.environ.setdefault(name, "1")


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, TypeError) as error:
        raise MeikanError(
            f"cannot listen on {host}, port {port}: {error}. Choose another --host or --port"
        ) from error
    # asyncio sets this only on sockets of its own. Without it, each answer waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return f"http://{host}:{port}/"


def worker_app() -> "FastAPI":
    from meikan.web.app import create_app

    return create_app(Settings(**json.loads(os.environ[_SETTINGS])))


def run(listener: socket.socket, settings: Settings, workers: int) -> None:
    os.environ[_SETTINGS] = json.dumps(asdict(settings))
    # uvicorn sends itself the signal again once it has stopped, and the embedded server is still to release.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    uvicorn.run(
        f"{__name__}:worker_app",
        factory=True,
        fd=listener.fileno(),
        workers=workers,
        # An access log would hold the queries.
        access_log=False,
        log_level="warning",
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=10,
    )
