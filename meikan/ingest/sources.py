"""Files, folders and URLs as streams of uncompressed bytes."""

import bz2
import gzip
import io
import lzma
import os
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from meikan.errors import InputError
from meikan.progress import Advance, ignore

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


def _is_url(name: str) -> bool:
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
            sources += [Source(name, None)] if _is_url(name) else _files(name)
        except OSError as error:
            raise InputError(f"{name}: cannot read: {error.strerror or error}") from error
    return sources


class _Chunks(io.RawIOBase):
    """A readable stream over an iterator of chunks. It fills each read, so that `peek` sees enough."""

    def __init__(self, chunks: Iterator[bytes], advance: Advance = ignore) -> None:
        self._chunks, self._advance, self._rest = chunks, advance, b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while len(self._rest) < len(buffer) and (chunk := next(self._chunks, None)) is not None:
            self._rest += chunk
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


@contextmanager
def open_source(source: Source, advance: Advance = ignore) -> Iterator[io.BufferedReader]:
    """Open a source, undoing gzip, bzip2 or xz. `advance` is told the bytes read before that."""
    try:
        with ExitStack() as stack:
            if _is_url(source.name):
                chunks = _download(source.name, stack)
            else:
                chunks = _read(stack.enter_context(Path(source.name).open("rb")))
            stream: io.BufferedReader[Any] = io.BufferedReader(_Chunks(chunks, advance), _CHUNK_BYTES)
            for magic, decompress in _DECOMPRESSORS.items():
                if stream.peek().startswith(magic):
                    plain = stack.enter_context(decompress(stream))
                    stream = io.BufferedReader(_Chunks(_read(plain)), _CHUNK_BYTES)
                    break
            yield stream
    except (EOFError, lzma.LZMAError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{source.name}: the compressed file is damaged or cut short: {error}") from error
    except OSError as error:
        raise InputError(f"{source.name}: cannot read: {error.strerror or error}") from error
