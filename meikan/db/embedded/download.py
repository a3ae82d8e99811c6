"""A script that installs PostgreSQL and pgvector from conda-forge: `download.py MAJOR PREFIX`."""

import asyncio
import os
import shutil
import sys
from pathlib import Path

import rattler


async def download(major: str, prefix: Path) -> None:
    # A cache inside the prefix goes with it when an interrupted install is cleared away.
    cache = prefix / "downloads"
    records = await rattler.solve(
        ["conda-forge"],
        [f"postgresql {major}.*", "pgvector >=0.8"],
        gateway=rattler.Gateway(cache_dir=cache / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=cache / "packages", show_progress=False)
    shutil.rmtree(cache, ignore_errors=True)


if __name__ == "__main__":
    status = 0
    try:
        asyncio.run(download(sys.argv[1], Path(sys.argv[2])))
    except Exception as error:
        sys.stderr.write(f"{error}\n")
        status = 1
    # rattler's native threads outlive the event loop, and must not meet a half-closed interpreter.
    os._exit(status)
