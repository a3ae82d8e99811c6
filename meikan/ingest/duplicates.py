"""One work, one paper."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

from meikan.db import duplicates
from meikan.db.database import Connection


def group_works(alike: Iterable[Sequence[int]], named_by: Mapping[int, Iterable[str]]) -> list[list[int]]:
    """Join papers that are alike, the earlier sets first, but never two that have ids from one source."""
    works = {paper: ([paper], set(sources)) for paper, sources in named_by.items()}
    for papers in alike:
        apart: list[int] = []
        for paper in papers:
            members, sources = work = works[paper]
            fitting = (
                works[other] for other in apart if works[other] is work or not works[other][1] & sources
            )
            found = next(fitting, None)
            if found is None:
                apart.append(paper)
            elif found is not work:
                found[0].extend(members)
                found[1].update(sources)
                works.update(dict.fromkeys(members, found))
    return [members for paper, (members, _) in works.items() if len(members) > 1 and paper == members[0]]


def fold_duplicates(connection: Connection) -> set[int]:
    """Keep the fullest record of each work, and return the paper ids that are no more."""
    alike = duplicates.alike(connection)
    held = duplicates.holdings(connection, list(set(chain(*alike))))
    gone: set[int] = set()
    for work in group_works(alike, {paper: holding.named_by for paper, holding in held.items()}):
        *others, fullest = sorted(work, key=lambda paper: held[paper].fullness)
        duplicates.fold(connection, fullest, others)
        gone.update(sorted(work)[1:])
    return gone
