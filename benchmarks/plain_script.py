"""The peer of benchmarks/ingest.py: Researcher2Vec in one process, with no database. English only."""

import json
import lzma
import re
import sys
from collections import Counter, defaultdict

import numpy as np
import Stemmer
from scipy import sparse
from scipy.sparse.linalg import svds


def main(path: str) -> None:
    stemmer, documents, papers_of = Stemmer.Stemmer("english"), [], defaultdict(list)
    with lzma.open(path, "rt", encoding="utf-8") as lines:
        for number, record in enumerate(map(json.loads, lines)):
            text = " ".join(record.get(field) or "" for field in ("title", "abstract", "text"))
            documents.append(Counter(stemmer.stemWords(re.findall(r"[a-z][a-z0-9]*", text.lower()))))
            for author in record["authors"]:
                papers_of[str(author)].append(number)
    totals: Counter[str] = Counter()
    for document in documents:
        totals.update(document)
    columns = {term: column for column, term in enumerate(t for t, count in totals.items() if count >= 10)}
    entries = [(n, row, columns[t]) for row, d in enumerate(documents) for t, n in d.items() if t in columns]
    counts, rows, terms = np.array(entries).T
    expected = np.bincount(rows, counts)[rows] * np.bincount(terms, counts)[terms] / counts.sum()
    matrix = sparse.csr_array((np.log(counts / expected).clip(0).astype(np.float32), (rows, terms)))
    matrix.eliminate_zeros()
    left, values, _ = svds(matrix, 1000, random_state=0)
    vectors = left * np.sqrt(values)
    researchers = np.array([vectors[papers].mean(axis=0) for papers in papers_of.values()])
    print(matrix.shape, researchers.shape)


if __name__ == "__main__":
    main(sys.argv[1])
