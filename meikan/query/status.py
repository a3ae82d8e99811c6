"""What is stored, and what is built."""

from meikan.db import builds, lookup
from meikan.db.database import Database, NoCorpusError
from meikan.results import Status


def status(database: Database) -> Status:
    try:
        with database.read() as connection:
            papers, researchers, venues = lookup.counts(connection)
            build = builds.active_build(connection)
    except NoCorpusError:
        return Status()
    if build is None:
        return Status(papers, researchers, venues, stale=papers > 0)
    return Status(
        papers,
        researchers,
        venues,
        build=build.build_id,
        stale=build.is_stale,
        dimensions=build.dimensions,
        terms=build.terms,
        min_count=build.min_count,
        encoder=build.options.get("encoder"),
        built_at=build.created_at.isoformat(timespec="seconds"),
    )
