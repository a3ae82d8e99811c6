"""Disk space that is set aside, since PostgreSQL cannot recover, or even start, on a full disk."""

import errno
import os
import shutil
from pathlib import Path

from meikan.errors import DatabaseError

NO_ROOM = (errno.ENOSPC, errno.EDQUOT)
_MEGABYTE = 1 << 20
BYTES = 20 * _MEGABYTE
"""Room for one more segment of the write-ahead log, and a few small files."""


def disk_full(disk: str) -> DatabaseError:
    return DatabaseError(
        f"{disk} is full. What was stored before is intact. Free some space, and run this again."
    )


def hold(folder: Path) -> None:
    """Set the space aside, or raise OSError."""
    path = folder / "reserve"
    if path.exists() and path.stat().st_size == BYTES:
        return
    # Zeros would take no room in a sparse copy, or on a file system that compresses.
    block = os.urandom(_MEGABYTE)
    try:
        with path.open("wb") as file:
            file.writelines([block] * (BYTES // _MEGABYTE))
    except OSError:
        path.unlink(missing_ok=True)
        raise


def release_if_full(folder: Path) -> bool:
    """Hand the space over to the server if the disk is full, and tell whether it was."""
    try:
        if shutil.disk_usage(folder).free >= BYTES:
            return False
        (folder / "reserve").unlink(missing_ok=True)
    except OSError:
        return False
    return True
