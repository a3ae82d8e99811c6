import numpy as np
import pytest
from planted import topic_papers

from meikan import InputError, Paper
from meikan.index.arrays import Ragged
from meikan.index.collection import Collection
from meikan.index.splits import random_split


def test_every_method_finds_the_topic_and_no_more(topics, tmp_path):
    report = topics.evaluate_authors(dimensions=[8, 4], splits=2)
    sized = [("cosine", 4), ("hybrid", 4), ("cosine", 8), ("hybrid", 8)]
    assert [(m.method, m.dimensions) for m in report.methods] == [*sized, ("TF-IDF", None), ("BM25", None)]
    # Chance is 13, and knowing the topic gives 37. Much more would mean that held-out papers leak.
    assert all(25 < method.map < 60 for method in report.methods)
    assert all(m.map == pytest.approx(np.mean(m.split_maps), abs=0.02) for m in report.methods)
    report.plot(tmp_path / "figure.svg")
    assert "<svg" in (tmp_path / "figure.svg").read_text()


def test_holding_out_by_year(topics):
    report = topics.evaluate_authors(year=2023, splits=1, dimensions=[4])
    assert (report.training_papers, report.test_papers, report.candidates) == (4 * 48 + 3, 4 * 7, 40)
    assert all(sum(method.histogram) == 4 * 7 for method in report.methods)
    for year in (1990, 2030):
        with pytest.raises(InputError, match="nothing to measure"):
            topics.evaluate_authors(year=year)


def test_printed_names_flatter_only_the_first_figure(corpus):
    corpus.ingest(
        (
            Paper(id=p.id, title=p.title, text=f"{p.authors[0].name} {p.abstract}", authors=p.authors[:1])
            for p in topic_papers(70)
        ),
        build=False,
    )
    [bm25] = [method for method in corpus.evaluate_authors(splits=1).methods if method.method == "BM25"]
    assert bm25.map > bm25.map_without_names + 30


def test_six_seeds_hold_out_each_paper_once_and_keep_a_title_together():
    titles = Ragged.of_rows([row // 2] for row in range(60))
    collection = Collection(titles, np.ones(60, int), np.zeros(60, int), titles, np.arange(30))
    held_out = [random_split(collection, seed, 99)[1] for seed in range(6)]
    assert sorted(np.concatenate(held_out)) == list(range(60))
    assert all(set(rows) == set(rows ^ 1) for rows in held_out)
