"""Write invented abstracts as JSON Lines: 150 words each, by three of a pool of 0.3 authors a paper."""

import json
from itertools import islice, product
from typing import TextIO

import click
import numpy as np

TERMS, TOPICS, TOPIC_TERMS = 300_000, 2_000, 2_000
_TITLE, _ABSTRACT, _BLOCK = 10, 140, 10_000


@click.command(help=__doc__)
@click.argument("papers", type=int)
@click.argument("output", type=click.File("w"))
def main(papers: int, output: TextIO) -> None:
    random = np.random.default_rng(0)
    syllables = ["".join(pair) for pair in product("bdfgkmnprtvz", "aiou")]
    words = np.array(["".join(parts) + "k" for parts in islice(product(syllables, repeat=4), TERMS)], object)
    topic_words = random.integers(TERMS // 3, size=(TOPICS, TOPIC_TERMS))

    def zipf(size: int, *shape: int) -> np.ndarray:
        return (size ** random.random(shape)).astype(int) - 1

    for start in range(0, papers, _BLOCK):
        count, length = min(_BLOCK, papers - start), _TITLE + _ABSTRACT
        topics = random.integers(TOPICS, size=(count, 1))
        own = topic_words[topics, zipf(TOPIC_TERMS, count, length)]
        texts = words[np.where(random.random((count, length)) < 0.4, own, zipf(TERMS, count, length))]
        people = random.integers(max(papers * 3 // 10 // TOPICS, 1), size=(count, 3)) * TOPICS + topics
        for number, (text, authors) in enumerate(zip(texts, people.tolist(), strict=True), start):
            record = {
                "id": str(number),
                "title": " ".join(text[:_TITLE]),
                "abstract": " ".join(text[_TITLE:]),
                "authors": [f"{words[who % TOPICS]} {words[TOPICS + who // TOPICS]}" for who in set(authors)],
                "year": 2000 + number % 25,
            }
            print(json.dumps(record), file=output)


if __name__ == "__main__":
    main()
