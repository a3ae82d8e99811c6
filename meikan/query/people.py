"""From an id, an ORCID or a name to researchers."""

import unicodedata
from numbers import Integral

from meikan.db import lookup
from meikan.db.database import Connection
from meikan.errors import InputError, NotFoundError
from meikan.options import Person
from meikan.records import clean_label, parse_orcid
from meikan.results import Researcher
from meikan.text.names import fold_name, name_key

_LISTED = 10


def _text(person: Person) -> str:
    text = clean_label("a researcher's name or id", str(person) if isinstance(person, Integral) else person)
    if not text:
        raise InputError("give a researcher's name or id")
    return unicodedata.normalize("NFKC", text)


def exactly(connection: Connection, person: Person) -> list[Researcher]:
    """Everyone with this id, ORCID or whole name."""
    text = _text(person)
    if orcid := parse_orcid(text):
        return lookup.with_orcid(connection, orcid)
    if text.isdecimal():
        return lookup.with_id(connection, int(text))
    return lookup.with_name(connection, name_key(text))


def find_researchers(connection: Connection, person: Person, limit: int) -> list[Researcher]:
    """`exactly`, then those whose name holds each word given, the most published first."""
    parts = [fold_name(part) for part in _text(person).replace(",", " ").split()]
    partly = lookup.with_name_parts(connection, parts, limit) if parts else []
    return list(dict.fromkeys(exactly(connection, person) + partly))[:limit]


def get_researcher(connection: Connection, person: Person, *, whole: bool = False) -> Researcher:
    """The one researcher meant. Unless `whole`, part of a name will do."""
    found = exactly(connection, person)
    if not (found or whole or _text(person).isdecimal()):
        found = find_researchers(connection, person, _LISTED + 1)
    if not found:
        raise NotFoundError(f'no researcher has the {"whole " * whole}name or id "{person}"')
    if len(found) > 1:
        lines = [
            f"  {each.researcher_id}  {each.name}, papers: {each.papers}, {each.affiliation or ''}".rstrip(
                ", "
            )
            for each in found[:_LISTED]
        ]
        more = ["  …"] if len(found) > _LISTED else []
        raise InputError(
            "\n".join([f'"{person}" fits several researchers. Give one of these ids:', *lines, *more])
        )
    return found[0]
