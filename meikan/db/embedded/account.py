"""The account that PostgreSQL runs under, since it refuses root, and how that account reaches its files."""

import os
import pwd
import shlex
import stat
from pathlib import Path
from typing import Any

from meikan.errors import DatabaseError

SYSTEM_FOLDER = Path("/var/lib/meikan")
# Linux resolves this link without searching the folder's parents, so these can stay private.
WORKING_FOLDER = Path("/proc/self/cwd")
# PostgreSQL cuts paths at 1,024 bytes, and appends names of its own.
LONGEST_PATH = 800


def is_root() -> bool:
    return os.geteuid() == 0


def unprivileged() -> tuple[int, int]:
    """The user and group ids that own a new data folder."""
    if not is_root():
        return os.geteuid(), os.getegid()
    try:
        nobody = pwd.getpwnam("nobody")
    except KeyError:
        raise DatabaseError(
            'PostgreSQL refuses to run as root, and there is no "nobody" account. '
            "Add one, or run meikan as another user."
        ) from None
    return nobody.pw_uid, nobody.pw_gid


def can_reach(folder: Path) -> bool:
    """Whether the server's account may pass through `folder` and its parents, as far as they exist."""
    real = folder.resolve()
    return not is_root() or all(p.stat().st_mode & stat.S_IXOTH for p in (real, *real.parents) if p.exists())


def make_passable(folder: Path) -> None:
    """Create the missing parts of `folder` so that any account can pass, whatever the umask."""
    for part in reversed((folder, *folder.parents)):
        if not part.exists():
            part.mkdir(exist_ok=True)
            part.chmod(0o755)


def _name_from_inside(data: Path) -> str:
    if can_reach(data.parent) and len(os.fsencode(data)) <= LONGEST_PATH:
        return str(data)
    if WORKING_FOLDER.exists():
        return str(WORKING_FOLDER)
    raise DatabaseError(
        f"PostgreSQL cannot reach {data.parent}: the path is too long, or it is private to root. "
        "Choose another folder with --db, or run meikan as another user."
    )


def launch_options(data: Path) -> dict[str, Any]:
    """`subprocess` options that run a PostgreSQL program on `data`, as its owner."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("PG", "LC_", "LANG"))}
    # Without a valid locale, the server aborts on macOS.
    environment |= {"LC_ALL": "C", "PGDATA": _name_from_inside(data)}
    options: dict[str, Any] = {"cwd": data, "env": environment}
    if is_root():
        owner = data.stat()
        if owner.st_uid == 0:
            raise DatabaseError(
                f"{data} belongs to root, and PostgreSQL refuses to run as root. "
                f"Run: chown -R nobody {shlex.quote(str(data))}"
            )
        options |= {"user": owner.st_uid, "group": owner.st_gid, "extra_groups": []}
    return options
