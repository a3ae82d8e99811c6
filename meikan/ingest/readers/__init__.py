"""One reader a format. The content decides which, never the file name."""

import codecs
import io
import logging
import re
from collections.abc import Callable, Iterable, Iterator

from meikan.errors import InputError
from meikan.ingest.readers.acl import read_acl
from meikan.ingest.readers.jsonl import read_jsonl
from meikan.ingest.readers.pubmed import read_pubmed
from meikan.ingest.sources import Source, open_source
from meikan.progress import Advance, ignore
from meikan.records import Record

log = logging.getLogger(__name__)

Reader = Callable[[io.BufferedReader, str], Iterator[Record]]

_PROLOGUE = rb"\s*(?:<[?!][^>]*>\s*|\]>\s*)*"
_COMMENT = re.compile(rb"<!--.*?-->", re.DOTALL)
_FORMATS: list[tuple[re.Pattern[bytes], Reader]] = [
    (re.compile(rb"\s*\{"), read_jsonl),
    (re.compile(_PROLOGUE + rb"<collection\b"), read_acl),
    (re.compile(_PROLOGUE + rb"<Pubmed(?:Book)?Article"), read_pubmed),
]


def _why_unreadable(head: bytes) -> str:
    if not head.strip():
        return "the file is empty"
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "the file is UTF-16; save it as UTF-8"
    if head.startswith(b"PK\3\4") or head[257:262] == b"ustar":
        return "the file is a zip or tar archive; unpack it and give the folder"
    start = head.strip().splitlines()[0][:40].decode(errors="replace")
    return f"not JSON Lines (one object a line), ACL Anthology XML or PubMed XML; it starts with {start!r}"


def read_records(sources: Iterable[Source], advance: Advance = ignore) -> Iterator[Record]:
    """Stream the papers of each source. In a folder, a file of no known format is reported and passed."""
    for source in sources:
        with open_source(source, advance) as stream:
            head = _COMMENT.sub(b"", stream.peek().removeprefix(codecs.BOM_UTF8))
            reader = next((reader for pattern, reader in _FORMATS if pattern.match(head)), None)
            if reader:
                yield from reader(stream, source.name)
            elif source.in_folder:
                log.warning("left out %s: %s", source.name, _why_unreadable(head))
            else:
                raise InputError(f"{source.name}: {_why_unreadable(head)}")
