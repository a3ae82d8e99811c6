"""PubMed XML, as efetch and the baseline files give it."""

import io
import logging
import re
from collections.abc import Iterator

from meikan.errors import InputError, located
from meikan.ingest.readers.xml import Element, elements, text_of
from meikan.records import Author, Paper, Record, parse_issn, parse_orcid
from meikan.text.names import join_name

log = logging.getLogger(__name__)


def _first(element: Element, *paths: str) -> str:
    return next(filter(None, (text_of(element, path) for path in paths)), "")


def _authors(work: Element) -> Iterator[Author]:
    """People only: a consortium is nobody to write to."""
    for author_list in work.findall("AuthorList") or work.findall("Book/AuthorList"):
        if author_list.get("Type") == "editors":
            continue
        for author in author_list.iterfind("Author[LastName]"):
            if author.get("ValidYN") != "N":
                yield Author(
                    join_name(_first(author, "ForeName", "Initials"), text_of(author, "LastName")),
                    # Publishers send PubMed malformed ORCIDs, which the user cannot mend.
                    orcid=parse_orcid(text_of(author, "Identifier[@Source='ORCID']")),
                    affiliation=text_of(author, "AffiliationInfo/Affiliation"),
                )


def _paper(element: Element) -> Paper:
    pmid = text_of(element, "*/PMID")
    work = element.find("MedlineCitation/Article" if element.tag == "PubmedArticle" else "BookDocument")
    if not pmid or work is None:
        raise InputError(f"a <{element.tag}> lacks its PMID or its article")
    title = _first(work, "ArticleTitle", "VernacularTitle", "Book/BookTitle")
    if title.startswith("[Not Available]"):
        title = text_of(work, "VernacularTitle") or title
    # A MedlineDate may span years ("1998 Dec-1999 Jan"); PubMed files it under the first.
    year = re.search(r"\d{4}", _first(work, ".//PubDate/Year", ".//PubDate/MedlineDate", "ArticleDate/Year"))
    return Paper(
        id=pmid,
        title=re.sub(r"^\[([^][]*)\]\.?$", r"\1", title),
        abstract=" ".join(text_of(part) for part in work.iterfind("Abstract/AbstractText")),
        year=year[0] if year else None,
        venue=_first(work, "Journal/Title", "Book/CollectionTitle", "Book/BookTitle"),
        issn=parse_issn(_first(element, ".//Journal/ISSN", ".//ISSNLinking")),
        doi=_first(element, "*/ArticleIdList/ArticleId[@IdType='doi']", ".//ELocationID[@EIdType='doi']"),
        url=f"https://pubmed.ncbi.nlm.nih.gov/{pmid}/",
        authors=list(_authors(work)),
    )


def read_pubmed(stream: io.BufferedReader, name: str) -> Iterator[Record]:
    for element in elements(stream, name, "PubmedArticle", "PubmedBookArticle", "DeleteCitation"):
        where = f"{name} line {element.sourceline}"
        if element.tag == "DeleteCitation":
            log.warning("%s: DeleteCitation is not applied; its %d papers stay", where, len(element))
            continue
        with located(f"{where} (PMID {text_of(element, '*/PMID') or 'missing'})"):
            paper = _paper(element)
        yield Record(paper, where, "pubmed")
