"""A private PostgreSQL server in a folder, which runs while someone uses it."""

from meikan.db.embedded.install import binaries
from meikan.db.embedded.server import EmbeddedServer, default_folder

__all__ = ["EmbeddedServer", "binaries", "default_folder"]
