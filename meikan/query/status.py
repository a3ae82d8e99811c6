"""What is stored, and what is built."""

from meikan.db import builds, lookup
from meikan.db.database import Database, NoCorpusError
from meikan.results import Status

_MOST_FOLDED = 0.2
_MOST_UNKNOWN = 0.05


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
        folded_share=build.folded_share,
        unknown_share=build.unknown_share,
        refit_advised=build.folded_share > _MOST_FOLDED or build.unknown_share > _MOST_UNKNOWN,
    )
