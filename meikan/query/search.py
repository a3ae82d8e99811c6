"""Researchers for keywords, for papers and for another researcher; and papers for keywords."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from meikan.errors import InputError, NotFoundError
from meikan.index.arrays import Mask
from meikan.index.ranking import Scope, rank_cosine, rank_hybrid, rank_papers
from meikan.options import RANKERS, Filters, PaperFilters, Person, Ranker
from meikan.query.evidence import describe_matches, describe_papers
from meikan.query.filters import paper_mask, people_mask, scope_of
from meikan.query.people import get_researcher
from meikan.query.questions import Question, Request, ask_keywords, ask_papers, ask_researcher
from meikan.records import Paper, parse_year
from meikan.results import PaperRanking, PaperSearch, Ranking, Researcher


def _answer(
    request: Request, questions: Sequence[Question], scope: Scope, ranker: Ranker, limit: int
) -> list[Ranking]:
    if ranker not in RANKERS:
        raise InputError(f"ranker must be {' or '.join(RANKERS)}, got {ranker!r}")
    queries = [question.query for question in questions]
    if ranker == "cosine":
        rankings = rank_cosine(request.catalogue, queries, scope, limit)
    else:
        rankings = rank_hybrid(request.catalogue, request.build.ranker, queries, scope, limit)
    return [
        Ranking(request.build.build_id, question.unknown_words, matches)
        for question, matches in zip(
            questions, describe_matches(request, questions, rankings, scope.papers), strict=True
        )
    ]


def _among(scope: Scope, people: Mask) -> Scope:
    return replace(scope, people=people if scope.people is None else scope.people & people)


def search(request: Request, text: str, filters: Filters, ranker: Ranker, limit: int) -> Ranking:
    scope = scope_of(request.connection, request.snapshot, filters)
    question = ask_keywords(request, text, ranker, parse_year(filters.get("until")))
    return _answer(request, [question], scope, ranker, limit)[0]


def match(
    request: Request,
    papers: Sequence[Paper],
    scope: Scope,
    ranker: Ranker,
    limit: int,
    barred: Sequence[Collection[int]] | None = None,
) -> list[PaperRanking]:
    """`barred` holds, for each paper, the ids of those who may not be found for it."""
    questions = ask_papers(request, papers, ranker)
    if barred is None:
        rankings = _answer(request, questions, scope, ranker, limit)
    else:
        scopes = (_among(scope, ~people_mask(request.catalogue.people, ids)) for ids in barred)
        rankings = [
            _answer(request, [question], own, ranker, limit)[0]
            for question, own in zip(questions, scopes, strict=True)
        ]
    return [
        PaperRanking(**vars(ranking), id=paper.id, title=paper.title)
        for paper, ranking in zip(papers, rankings, strict=True)
    ]


def locate(request: Request, person: Person) -> tuple[Researcher, int]:
    """A researcher, and their row in the build."""
    researcher = get_researcher(request.connection, person)
    [row] = request.catalogue.people.rows_of(np.array([researcher.researcher_id])).tolist()
    if row < 0:
        raise NotFoundError(f"{researcher.name} was added after the active build. Run: meikan build")
    return researcher, row


def similar(
    request: Request, row: int, filters: Filters, ranker: Ranker, limit: int, *, coauthors: bool
) -> Ranking:
    scope = scope_of(request.connection, request.snapshot, filters)
    others = np.ones(len(request.catalogue.people), bool)
    if not coauthors:
        others = request.catalogue.people.shared_papers(row) == 0
    others[row] = False
    return _answer(request, [ask_researcher(request, row)], _among(scope, others), ranker, limit)[0]


def search_papers(request: Request, text: str, filters: PaperFilters, limit: int) -> PaperSearch:
    allowed = paper_mask(request.connection, request.snapshot, filters)
    question = ask_keywords(request, text, "hybrid")
    ranked = rank_papers(request.catalogue, question.query, allowed, limit)
    return PaperSearch(
        request.build.build_id, question.unknown_words, describe_papers(request, question, ranked)
    )
