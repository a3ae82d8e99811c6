"""Making a new PostgreSQL data folder, all or nothing."""

import errno
import os
import shutil
import subprocess
import sys
from pathlib import Path

from meikan.db.embedded import account
from meikan.db.embedded.install import major_version
from meikan.errors import DatabaseError

NAME = "meikan"

SETTINGS = """
# Set by meikan. Later lines override earlier ones.
listen_addresses = ''
unix_socket_permissions = 0700
# The role shares its name with meikan's schema, which must not receive users' own tables.
search_path = public

# Bulk loads and scans of vectors
shared_buffers = 256MB
work_mem = 64MB
maintenance_work_mem = 256MB
max_wal_size = 2GB
wal_level = minimal
max_wal_senders = 0
random_page_cost = 1.1
jit = off

# The query of a killed client would otherwise keep other writers waiting until it ends.
client_connection_check_interval = 1s

# Queries are confidential, and both errors and their details can quote them.
log_min_messages = log
log_min_error_statement = panic
log_error_verbosity = terse
log_parameter_max_length = 0
log_checkpoints = off
"""


def create_cluster(data: Path, programs: Path, lock: int) -> None:
    """Create `data`, with a superuser and a database that are both called `NAME`.

    The programs inherit `lock`, so a rerun waits for any that outlive a killed caller.
    """
    draft = data.with_suffix(".new")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(mode=0o700)
    if account.is_root():
        os.chown(draft, *account.unprivileged())

    def run(program: str, *arguments: str, sql: str = "", check: bool = True) -> bool:
        result = subprocess.run(
            [programs / program, *arguments],
            input=sql,
            capture_output=True,
            errors="replace",
            pass_fds=[lock],
            **account.launch_options(draft),
        )
        if check and result.returncode:
            # The programs run in the C locale, and initdb has already cleared away what it wrote.
            if "No space left on device" in result.stderr:
                raise OSError(errno.ENOSPC, "No space left on device")
            raise DatabaseError(
                f"cannot set up PostgreSQL in {data.parent}. Fix the cause, or choose another folder "
                f"with --db. {program} said:\n{result.stderr.strip()}"
            )
        return not result.returncode

    try:
        locale = ["--encoding=UTF8", "--locale=C"]
        if major_version(programs) >= 17:
            locale += ["--locale-provider=builtin", "--builtin-locale=C.UTF-8"]
        run("initdb", f"--username={NAME}", "--auth-local=trust", "--auth-host=reject", "--no-sync", *locale)
        settings = SETTINGS
        if run("postgres", "-C", "jit", "-c", "default_toast_compression=lz4", check=False):
            settings += "\ndefault_toast_compression = lz4\n"
        if sys.platform == "linux":
            settings += "\n# A container's /dev/shm is too small for parallel queries.\n"
            settings += "dynamic_shared_memory_type = sysv\n"
        with (draft / "postgresql.conf").open("a") as file:
            file.write(settings)
        run("postgres", "--single", "-F", "--exit_on_error=on", "postgres", sql=f"CREATE DATABASE {NAME}\n")
        run("initdb", "--sync-only")
        draft.rename(data)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
