"""Finding PostgreSQL's programs, and installing them on first use."""

import logging
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import platformdirs

from meikan.db.embedded import account, locks
from meikan.errors import DatabaseError

DEFAULT_MAJOR = 18
OVERRIDE = "MEIKAN_PG_BIN"

log = logging.getLogger(__name__)


def binaries(major: int = DEFAULT_MAJOR) -> Path:
    """The folder of PostgreSQL's programs: `MEIKAN_PG_BIN` if set, else conda-forge's build of `major`."""
    if override := os.environ.get(OVERRIDE):
        folder = Path(override).expanduser().absolute()
        if not all(os.access(folder / name, os.X_OK) for name in ("postgres", "initdb")):
            raise DatabaseError(
                f"{OVERRIDE} is {folder}, which lacks postgres or initdb. "
                "Point it at PostgreSQL's bin folder, or unset it."
            )
        if not account.can_reach(folder):
            raise DatabaseError(
                f"{OVERRIDE} is {folder}, which is private to root, and PostgreSQL refuses to run as root. "
                "Point it at programs that any user can run, or unset it."
            )
        return folder
    cache = platformdirs.user_cache_path("meikan")
    prefix = (cache if account.can_reach(cache) else account.SYSTEM_FOLDER) / f"postgresql-{major}"
    try:
        _install(major, prefix)
    except OSError as error:
        raise _failure(major, prefix, str(error)) from error
    return prefix / "bin"


def major_version(programs: Path) -> int:
    result = subprocess.run([programs / "postgres", "--version"], capture_output=True, text=True)
    if found := re.search(r"\(PostgreSQL\) (\d+)", result.stdout):
        return int(found[1])
    raise DatabaseError(
        f"{programs / 'postgres'} does not run. Point {OVERRIDE} at a working PostgreSQL.\n{result.stderr}"
    )


def _install(major: int, prefix: Path) -> None:
    # The prefix is written into the programs, so it cannot be filled elsewhere and then renamed.
    finished = prefix / ".finished"
    if finished.exists():
        return
    account.make_passable(prefix.parent)
    with locks.exclusive(prefix.with_suffix(".lock")) as lock:
        if finished.exists():
            return
        log.info("Installing PostgreSQL %d and pgvector from conda-forge into %s (once)", major, prefix)
        if prefix.parent == account.SYSTEM_FOLDER:
            log.info('This is a system folder because PostgreSQL runs as "nobody" when meikan runs as root')
        shutil.rmtree(prefix, ignore_errors=True)
        # A process of its own has its own event loop (Jupyter's is taken) and its own umask.
        result = subprocess.run(
            [sys.executable, "-P", Path(__file__).with_name("download.py"), str(major), prefix],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            umask=0o022,
            pass_fds=[lock],
        )
        if result.returncode:
            shutil.rmtree(prefix, ignore_errors=True)
            raise _failure(major, prefix, result.stderr.strip())
        finished.touch()


def _failure(major: int, prefix: Path, reason: str) -> DatabaseError:
    return DatabaseError(
        f"cannot install PostgreSQL {major} from conda-forge into {prefix}. Check the network and try again, "
        f"point {OVERRIDE} at a PostgreSQL that has pgvector, or give --db a server's URL.\n{reason}"
    )
