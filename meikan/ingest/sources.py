"""Files, folders, URLs and standard input as streams of uncompressed bytes."""

import bz2
import gzip
import io
import lzma
import os
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from meikan.errors import InputError
from meikan.progress import Advance, ignore

STANDARD_INPUT = "<stdin>"
MAX_RECORD_BYTES = 20_000_000
MAX_WHOLE_BYTES = 500_000_000
"""The largest file of a format that is read whole, not streamed."""
MAX_EXPANSION = 250
"""Real bibliographies shrink 3 to 20 times."""

_ALWAYS_EXPANDED_BYTES = 50_000_000
_CHUNK_BYTES = 1 << 16
_DECOMPRESSORS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\0": lzma.open,
}


class Source(NamedTuple):
    name: str
    size: int | None
    in_folder: bool = False


def is_url(name: str) -> bool:
    return name.lower().startswith(("http://", "https://"))


def _files(name: str) -> list[Source]:
    # Path would take an empty name, as from an unset shell variable, for the current folder.
    if not name:
        raise InputError("the name of a file is empty")
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (Path.expanduser raises on an unknown user)
    if not path.exists():
        raise InputError(f"{name}: no such file or folder")
    if not path.is_dir():
        return [Source(str(path), path.stat().st_size if path.is_file() else None)]
    files = [
        file
        for file in sorted(path.rglob("*"))
        if file.is_file() and not any(part.startswith(".") for part in file.relative_to(path).parts)
    ]
    if not files:
        raise InputError(f"{name}: the folder holds no files")
    return [Source(str(file), file.stat().st_size, in_folder=True) for file in files]


def expand(locations: Iterable[str | os.PathLike[str]]) -> list[Source]:
    """Replace each folder by the files below it, in name order and without hidden ones."""
    sources = []
    for location in locations:
        name = os.fspath(location)
        try:
            if location == "-":
                sources.append(Source(STANDARD_INPUT, None))
            else:
                sources += [Source(name, None)] if is_url(name) else _files(name)
        except OSError as error:
            raise InputError(f"{name}: cannot read: {error.strerror or error}") from error
    return sources


class _Chunks(io.RawIOBase):
    """A readable stream over an iterator of chunks. It fills each read, so that `peek` sees enough."""

    def __init__(self, chunks: Iterator[bytes], advance: Advance = ignore) -> None:
        self._chunks, self._advance, self._rest = chunks, advance, b""
        self.taken = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while len(self._rest) < len(buffer) and (chunk := next(self._chunks, None)) is not None:
            self._rest += chunk
            self.taken += len(chunk)
            self._advance(len(chunk))
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size


def _download(url: str, stack: ExitStack) -> Iterator[bytes]:
    import httpx

    try:
        response = stack.enter_context(httpx.stream("GET", url, follow_redirects=True, timeout=60))
        if not response.is_success:
            raise InputError(f"{url}: the server answered {response.status_code} {response.reason_phrase}")
        yield from response.iter_bytes(_CHUNK_BYTES)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise InputError(f"{url}: cannot download: {error}") from error


def _read(file: Any) -> Iterator[bytes]:
    return iter(partial(file.read, _CHUNK_BYTES), b"")


def check_expansion(name: str, packed: int, unpacked: int) -> None:
    if unpacked > max(_ALWAYS_EXPANDED_BYTES, MAX_EXPANSION * packed):
        raise InputError(
            f"{name}: it unpacks to over {MAX_EXPANSION} times its size, which is the limit; "
            "if you trust it, unpack it yourself"
        )


def _bounded(plain: Any, packed: _Chunks, name: str) -> Iterator[bytes]:
    unpacked = 0
    for chunk in _read(plain):
        unpacked += len(chunk)
        check_expansion(name, packed.taken, unpacked)
        yield chunk


def read_whole(stream: io.BufferedReader, name: str) -> bytes:
    whole = io.BytesIO()
    for chunk in _read(stream):
        if whole.tell() + whole.write(chunk) > MAX_WHOLE_BYTES:
            raise InputError(
                f"{name}: over {MAX_WHOLE_BYTES // 10**6} MB, the limit in this format; split it"
            )
    return whole.getvalue()


def too_large() -> InputError:
    return InputError(f"the record is over {MAX_RECORD_BYTES // 10**6} MB, which is the limit")


@contextmanager
def open_source(source: Source, advance: Advance = ignore) -> Iterator[io.BufferedReader]:
    """Open a source, undoing gzip, bzip2 or xz. `advance` is told the bytes read before that."""
    try:
        with ExitStack() as stack:
            if is_url(source.name):
                chunks = _download(source.name, stack)
            elif source.name == STANDARD_INPUT:
                chunks = _read(sys.stdin.buffer)
            else:
                chunks = _read(stack.enter_context(Path(source.name).open("rb")))
            raw = _Chunks(chunks, advance)
            stream: io.BufferedReader[Any] = io.BufferedReader(raw, _CHUNK_BYTES)
            for magic, decompress in _DECOMPRESSORS.items():
                if stream.peek().startswith(magic):
                    plain = stack.enter_context(decompress(stream))
                    stream = io.BufferedReader(_Chunks(_bounded(plain, raw, source.name)), _CHUNK_BYTES)
                    break
            yield stream
    except (EOFError, lzma.LZMAError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{source.name}: the compressed file is damaged or cut short: {error}") from error
    except OSError as error:
        raise InputError(f"{source.name}: cannot read: {error.strerror or error}") from error
