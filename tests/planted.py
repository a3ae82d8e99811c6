"""An invented corpus whose right answers are known."""

import random

from meikan import Author, Paper

TOPICS = {
    "Star": "galaxy nebula quasar redshift telescope supernova pulsar orbit comet spectrum",
    "Gene": "genome protein enzyme mutation ribosome allele chromosome peptide plasmid cell",
    "Rock": "basalt magma volcano sediment granite erosion mantle fault quartz fossil",
    "言語": "形態素 解析 辞書 構文 翻訳 単語 文法 品詞 対話 談話",
}
FILLER = "we study a method and show results of the model with new data in this analysis"
GIVEN = ["Ada", "Ben", "Cai", "Dee", "Eli", "Fay", "Gus", "Hal", "Ivy", "Jon"]
ORCID = "0000-0002-1825-0097"


def members(topic):
    return {f"{given} {topic}" for given in GIVEN}


def names(ranking):
    return [match.name for match in ranking.matches]


def topic_papers(each=55):
    """Ten people a topic. Each writes with the next, so that Ada's co-authors are Ben and Jon."""
    chance = random.Random(0)
    for topic, words in TOPICS.items():
        for number in range(each):
            body = chance.choices(words.split(), k=14) + chance.choices(FILLER.split(), k=10)
            chance.shuffle(body)
            yield Paper(
                id=f"{topic}-{number}",
                title=" ".join(chance.sample(words.split(), 4)),
                abstract=" ".join(body),
                year=2015 + number // 6,
                venue=f"Journal of {topic}",
                issn="1234-5679" if topic == "Rock" else None,
                url=f"https://example.org/{number}",
                authors=[
                    Author(f"{GIVEN[(number + step) % 10]} {topic}", affiliation=f"{topic} Institute")
                    for step in (0, 1)
                ],
            )


def papers():
    yield from topic_papers()
    chance, rocks = random.Random(1), TOPICS["Rock"].split()
    for number in range(30):
        body = chance.choices(rocks, k=20) + ["glacier"] * (number % 3 == 0)
        title = " ".join(chance.sample(rocks, 5))
        yield Paper(
            id=f"pro-{number}", title=title, abstract=" ".join(body), year=2024, authors=["Pro Lific"]
        )
    for number, title in enumerate(["Glacier retreat", "Glacier flow"]):
        abstract = "The glacier loses ice as glacier meltwater cuts the moraine."
        author = Author("New Comer", orcid=ORCID)
        yield Paper(id=f"new-{number}", title=title, abstract=abstract, year=2024, authors=[author])
    yield Paper(id="rare", title="A zymurgy enzyme of the cell", year=2015, authors=["Una Rare"])
    yield Paper(id="undated", title="Comet orbit \x1b[2J\x9b2J\u202e tables", authors=["No Year"])
    for number, title in enumerate(["Pulsar spectrum survey", "Plasmid mutation survey"]):
        author = Author("Sam Twin", id=f"twin-{number}")
        yield Paper(id=f"twin-{number}", title=title, year=2020, authors=[author])
