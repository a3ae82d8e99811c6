"""ACL Anthology XML: a collection of volumes of papers."""

import io
import re
from collections.abc import Iterator
from functools import lru_cache

from meikan.errors import InputError, located
from meikan.ingest.readers.xml import Element, elements, text_of
from meikan.records import Author, Paper, Record
from meikan.text.names import join_name


def anthology_id(collection: str, volume: str, paper: str) -> str:
    """`2024.acl-long.1`, or before 2020 four digits shared by volume and paper, as in `P19-1001`."""
    if not (re.fullmatch(r"[A-Z]\d\d", collection) and volume.isdecimal()):
        return f"{collection}-{volume}.{paper}"
    wide = collection[0] == "W" or collection == "C69" or int(volume) > 9
    return f"{collection}-{volume.zfill(2 if wide else 1)}{paper.zfill(2 if wide else 3)}"


def _year_and_venue(volume: Element) -> tuple[str, str]:
    # Workshops list the catch-all "ws" beside their own acronym.
    venues = [text_of(venue) for venue in volume.iterfind("meta/venue")]
    venue = next((venue for venue in venues if venue != "ws"), "")
    return text_of(volume, "meta/year"), venue.upper() or text_of(volume, "meta/booktitle")


def _paper(element: Element, year: str, venue: str) -> Paper:
    parts = [node.get("id") for node in (*reversed(list(element.iterancestors())), element)]
    if len(parts) != 3 or not all(parts):
        raise InputError("a <paper> must sit in a <volume> in a <collection>, each with an id")
    paper_id = anthology_id(*parts)
    return Paper(
        id=paper_id,
        title=text_of(element, "title"),
        abstract=text_of(element, "abstract"),
        year=year,
        venue=venue,
        doi=text_of(element, "doi"),
        url=f"https://aclanthology.org/{paper_id}/",
        authors=[
            Author(name, author.get("id"), author.get("orcid"), text_of(author, "affiliation"))
            for author in element.iterfind("author")
            if (name := join_name(text_of(author, "first"), text_of(author, "last")) or text_of(author))
        ],
    )


def read_acl(stream: io.BufferedReader, name: str) -> Iterator[Record]:
    year_and_venue = lru_cache(maxsize=1)(_year_and_venue)
    for element in elements(stream, name, "paper"):
        where = f"{name} line {element.sourceline}"
        with located(where):
            paper = _paper(element, *year_and_venue(element.getparent()))
        yield Record(paper, where, "acl")
