"""Why someone was found: their best papers, and the query's words in each."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from meikan.db import lookup
from meikan.index.arrays import Floats, Ints, Mask, best
from meikan.index.queries import Query
from meikan.index.ranking import Ranked
from meikan.index.signals import Candidates
from meikan.query.questions import Question, Request
from meikan.results import Match, PaperMatch
from meikan.text.readable import is_content, readable

PAPERS_SHOWN = 3
WORDS_SHOWN = 6
_WORTH_SHOWING = 0.4
"""A further paper is shown only if it fits at least this well, relative to the person's best."""


class _Cited(NamedTuple):
    paper_id: int
    score: float
    term_ids: list[int]


def _cite(request: Request, query: Query, rows: Ints, scores: Floats) -> list[_Cited]:
    """Each paper, with the query's terms that it holds, the most telling first."""
    hits = query.wording.words
    order = best(hits.importance, len(hits.keys))
    held = hits.held_by(rows)[:, order]
    keys = hits.keys[order]
    return [
        _Cited(paper_id, round(score, 4), keys[has][: 2 * WORDS_SHOWN].tolist())
        for paper_id, score, has in zip(
            request.snapshot.paper_ids[rows].tolist(), scores.tolist(), held, strict=True
        )
    ]


def _best_papers(request: Request, query: Query, rows: Ints, allowed: Mask | None) -> list[list[_Cited]]:
    candidates = Candidates(request.catalogue, query, rows, allowed)
    fit, chosen = candidates.fit(), []
    for start, end in zip(candidates.offsets[:-1], candidates.offsets[1:], strict=True):
        top = start + best(fit[start:end], PAPERS_SHOWN)
        chosen.append(np.concatenate([top[:1], top[1:][fit[top[1:]] > _WORTH_SHOWING * fit[top[:1]]]]))
    places = np.concatenate([np.zeros(0, int), *chosen])
    cited = iter(_cite(request, query, candidates.papers[places], fit[places]))
    return [[next(cited) for _ in own] for own in chosen]


class _Describer:
    """Turns citations into results, with one look-up for all of them."""

    def __init__(self, request: Request, cited: Sequence[tuple[Question, Sequence[_Cited]]]) -> None:
        self._papers = lookup.papers(request.connection, (c.paper_id for _, each in cited for c in each))
        unspelt = {term for asked, each in cited if not asked.forms for c in each for term in c.term_ids}
        spellings = lookup.spellings(request.connection, unspelt) if unspelt else {}
        self._forms = {term_id: readable(*spelling) for term_id, spelling in spellings.items()}

    def describe(self, question: Question, cited: Sequence[_Cited]) -> tuple[PaperMatch, ...]:
        forms, found = question.forms or self._forms, []
        for paper_id, score, term_ids in cited:
            words = [forms[term_id] for term_id in term_ids]
            if question.query.kind != "keywords":
                words = list(filter(is_content, words))[:WORDS_SHOWN]
            else:
                words = [form for form in reversed(forms.values()) if form in words]
            if paper_id in self._papers:
                found.append(PaperMatch(**vars(self._papers[paper_id]), score=score, words=tuple(words)))
        return tuple(found)


def describe_papers(request: Request, question: Question, ranked: Ranked) -> tuple[PaperMatch, ...]:
    cited = _cite(request, question.query, *ranked)
    return _Describer(request, [(question, cited)]).describe(question, cited)


def describe_matches(
    request: Request, questions: Sequence[Question], rankings: Sequence[Ranked], allowed: Mask | None
) -> list[tuple[Match, ...]]:
    people = request.catalogue.people
    evidence = [
        _best_papers(request, question.query, ranked.rows, allowed)
        for question, ranked in zip(questions, rankings, strict=True)
    ]
    describer = _Describer(
        request, [(q, list(chain(*each))) for q, each in zip(questions, evidence, strict=True)]
    )
    ids = [people.ids[ranked.rows].tolist() for ranked in rankings]
    researchers = lookup.researchers(request.connection, chain(*ids))
    return [
        tuple(
            Match(
                **vars(replace(researchers[researcher_id], papers=len(people.papers.row(row)))),
                score=round(score, 6),
                evidence=describer.describe(question, cited),
            )
            for researcher_id, row, score, cited in zip(
                found, ranked.rows, ranked.scores.tolist(), each, strict=True
            )
        )
        for question, ranked, found, each in zip(questions, rankings, ids, evidence, strict=True)
    ]
