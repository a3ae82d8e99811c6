"""Running blocking calls in threads, each kind of work in a queue of its own."""

import json
import logging
from collections.abc import Callable
from contextvars import ContextVar

from anyio import CapacityLimiter, to_thread
from fastapi import Response
from pydantic_core import to_json

from meikan.web.problems import RefusedError

WARNINGS_HEADER = "Meikan-Warnings"
_WARNING_CHARACTERS = 200
"""Proxies refuse long headers."""

_warnings: ContextVar[list[str]] = ContextVar("warnings")


def _divert(record: logging.LogRecord) -> bool:
    """Warnings about filters name people, perhaps a submission's authors, so only the caller gets them."""
    warnings = _warnings.get(None)
    if warnings is not None:
        text = record.getMessage()
        warnings.append(text if len(text) <= _WARNING_CHARACTERS else text[:_WARNING_CHARACTERS] + "…")
    return warnings is None


logging.getLogger("meikan.query.filters").addFilter(_divert)


def _respond(work: Callable[[], object]) -> Response:
    warnings: list[str] = []
    # Each call has a copy of the context, so nothing needs resetting.
    _warnings.set(warnings)
    body = to_json(work(), inf_nan_mode="null")
    headers = {WARNINGS_HEADER: json.dumps(warnings)} if warnings else None
    return Response(body, headers=headers, media_type="application/json")


class Lane:
    """Runs `threads` calls at once, lets `queue` more wait, and refuses the rest."""

    def __init__(self, name: str, *, threads: int, queue: int) -> None:
        self._name, self._limiter, self._room = name, CapacityLimiter(threads), threads + queue

    async def answer(self, work: Callable[[], object]) -> Response:
        if not self._room:
            raise RefusedError("busy", f"too many {self._name} are waiting; try again shortly")
        self._room -= 1
        try:
            return await to_thread.run_sync(_respond, work, limiter=self._limiter)
        finally:
            self._room += 1
