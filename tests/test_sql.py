"""The SQL functions against `ranker="cosine"`."""

import json

import numpy as np
import pytest

from meikan import Corpus, DatabaseError, InputError
from meikan.cli.demo import SAMPLE
from meikan.db.embedded import EmbeddedServer

QUERIES = [
    "machine translation",
    "Proteins FOLDED** xylophone",
    "low-resource translation* translations -speech",
    "the model's accuracy, in 2024",
    "形態素解析",
    "談話　強化学習＊",
    "ＢＥＲＴを用いた対話 -雑談",
]


@pytest.fixture(scope="module", params=[17, 18])
def served(request, sample, tmp_path_factory):
    if request.param == 18:
        yield sample
        return
    server = EmbeddedServer(tmp_path_factory.mktemp("older"), major=17)
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("MEIKAN_PG_BIN", raising=False)
        url = server.acquire()
    with Corpus(url) as corpus:
        corpus.ingest(SAMPLE)
        assert corpus.sql("SHOW server_version").rows[0][0].startswith("17.")
        yield corpus
    server.release()


def assert_same(result, ranking):
    """Scores are compared person by person, since near ties may fall either way."""
    assert len(result.rows) > 10
    assert {row[:2]: row[2] for row in result.rows} == pytest.approx(
        {(match.researcher_id, match.name): match.score for match in ranking.matches}, abs=1e-4
    )
    assert [row[2] for row in result.rows] == sorted((row[2] for row in result.rows), reverse=True)


@pytest.mark.parametrize("query", QUERIES)
def test_search_agrees_with_python(served, query):
    for min_papers in (1, 5):
        assert_same(
            served.sql("SELECT * FROM meikan.search(%s, 999, %s)", [query, min_papers]),
            served.search(query, ranker="cosine", limit=999, min_papers=min_papers),
        )


def test_similar_agrees_with_python(served):
    assert_same(
        served.sql("SELECT * FROM meikan.similar(3, 999)"), served.similar(3, ranker="cosine", limit=999)
    )


def test_titles_as_queries_share_their_top_ten(sample):
    shared = []
    for (title,) in sample.sql("SELECT title FROM meikan.papers WHERE paper_id % 4 = 0").rows:
        in_sql = {row[0] for row in sample.sql("SELECT * FROM meikan.search(%s)", [title]).rows}
        shared += [m.researcher_id in in_sql for m in sample.search(title, ranker="cosine").matches]
    assert np.mean(shared) >= 0.95


def test_nothing_known_gives_no_rows(served):
    for query in ("", "xylophone", "鰯", "-translation", "***", None):
        assert served.sql("SELECT meikan.embed(%s)", [query]).rows == ((None,),)
        assert served.sql("SELECT * FROM meikan.search(%s)", [query]).rows == ()
    assert served.sql("SELECT * FROM meikan.similar(99999)").rows == ()


def test_the_functions_answer_before_any_build(corpus):
    assert corpus.sql("SELECT * FROM meikan.search('a') UNION SELECT * FROM meikan.similar(1)").rows == ()


def test_a_researchers_vector_is_the_mean_of_their_papers(sample):
    rows = sample.sql(
        """
        SELECT r.embedding, avg(p.embedding) FROM researcher_vectors r
        JOIN authorships USING (researcher_id) JOIN paper_vectors p USING (paper_id)
        GROUP BY researcher_id, r.embedding
        """
    ).rows
    assert len(rows) == sample.status().researchers
    for stored, mean in rows:
        np.testing.assert_allclose(json.loads(stored), json.loads(mean), atol=1e-5)


def test_bad_sql_is_refused_whole(sample):
    with pytest.raises(DatabaseError, match="syntax error"):
        sample.sql("SELEC 1")
    for query in (" ", "SELECT 1\0 WHERE false", "SELECT '\udcff'"):
        with pytest.raises(InputError):
            sample.sql(query)
