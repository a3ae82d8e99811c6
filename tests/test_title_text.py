"""The parts of the title model that need no torch."""

from collections import Counter
from itertools import combinations, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from meikan import InputError
from meikan.text.surface import join_words, sentence_numbers, split_words
from meikan.titlegen.casing import Speller, styled, usual_forms
from meikan.titlegen.choosing import Drafts, choose, mend, names_in
from meikan.titlegen.entities import find_entities, hide, restore
from meikan.titlegen.examples import Example, mostly_japanese, part_of, passes_filter
from meikan.titlegen.metadata import Metadata
from meikan.titlegen.rouge import rouge
from meikan.titlegen.settings import parse_meta

WORDS = st.lists(
    st.sampled_from([*"abcde", "NLP", "GPT-4", "the", "of", "(", ")", ":", '"', "<", "3.5"]), max_size=12
)


@pytest.mark.parametrize(
    "text",
    [
        'Is "GPT-4" Better (or Worse)? Parsing C++: a 3.5% Gain',
        "Alzheimer's disease, and/or ageing",
        "BERTを用いた「談話」構造解析: Deep Learningの応用",
    ],
)
def test_words_join_up_again(text):
    assert join_words(split_words(text)) == text


@given(st.text(max_size=60))
def test_splitting_gives_no_blank_word(text):
    assert all(word and word == word.strip() for word in split_words(text))


def test_abbreviations_end_no_sentence():
    words = split_words("Cats vs. Dogs, e.g. Rex, is 3.5 wide. It works. 次の文。最後")
    assert [words[place] for place, (a, b) in enumerate(pairwise(sentence_numbers(words)), 1) if a != b] == [
        "It",
        "次",
        "最後",
    ]


def test_capitals_come_from_the_abstract_and_then_the_corpus():
    abstract = split_words("Parsing with mBERT helps Neural Machine Translation of Tagalog.")
    usual = {
        form.lower(): form for form in usual_forms(Counter(neural=9, Neural=3, machine=5, English=7), 10)
    }
    words = Speller(abstract, usual).spell(
        split_words("mbert-based neural parsing of tagalog and english: a β test")
    )
    assert (
        join_words(styled(words, title_case=False))
        == "mBERT-based neural parsing of Tagalog and English: a β test"
    )
    assert (
        join_words(styled(words, title_case=True))
        == "mBERT-Based Neural Parsing of Tagalog and English: A β Test"
    )


def test_entities_are_hidden_longest_first_and_restored():
    abstract = split_words("The p53 and the BRCA1 gene bind TNF-alpha receptor in p53 mice.")
    entities = find_entities(abstract)
    assert entities == [("TNF-alpha", "receptor"), ("BRCA1", "gene"), ("p53",)]
    hidden = hide(split_words("P53 p53 binds the BRCA1 gene"), entities)
    assert hidden == ["<NE-2>", "<NE-2>", "binds", "the", "<NE-1>"]
    assert restore(hidden[1:], entities) == ["p53", "binds", "the", "BRCA1", "gene"]
    assert len(find_entities([word for number in range(30) for word in (f"g{number}", "and")])) == 18


def test_mending_removes_inventions_and_stutter():
    allowed = names_in(split_words("LLMs solve 12 tasks."))
    draft = split_words("LLM and BERT on 12 12 tasks 2019 neural parsing neural parsing (for")
    assert join_words(mend(draft, allowed)) == "LLM and on 12 tasks neural parsing"


@given(WORDS, WORDS)
def test_a_mended_title_has_nothing_that_must_not_be_shown(draft, abstract):
    words = mend(draft, names_in(abstract))
    assert names_in(words) <= names_in(abstract)
    assert "<" not in words
    assert words.count("(") == words.count(")")
    assert all(a != b for a, b in pairwise(words))


def test_the_consensus_wins_and_titles_are_distinct():
    drafts = Drafts(
        [["a", "study"], ["growth", "of", "lichens"], ["Growth", "of", "lichens", "."], ["lichens", "grow"]],
        [["growth", "of", "old", "lichens"]] * 3,
    )
    titles = [title for title, _ in choose(drafts, ["lichens"], {}, title_case=True, count=9)]
    assert set(titles[:2]) == {"Growth of Lichens", "Growth of Old Lichens"}
    assert titles[2:] == ["Lichens Grow", "A Study"]


def test_rouge_by_hand():
    assert rouge("The cat sat on a mat.", "the mat, the cat sat") == pytest.approx((8 / 11, 4 / 9, 6 / 11))
    assert rouge("形態素解析の研究", "形態素解析") == pytest.approx((2 / 3, 1 / 2, 2 / 3))
    assert rouge("parsers", "parser") == rouge("", "parser") == (0, 0, 0)


@given(*[st.lists(st.sampled_from("abc"), min_size=1, max_size=6)] * 2)
def test_rouge_l_against_all_subsequences(first, second):
    longest = max(n for n in range(7) if not n or set(combinations(first, n)) & set(combinations(second, n)))
    assert rouge(" ".join(first), " ".join(second))[2] == pytest.approx(2 * longest / len(first + second))


def test_the_split_is_8_1_1_by_normalised_title():
    parts = Counter(part_of(f"Title number {number}") for number in range(5_000))
    assert [round(parts[part] / 500) for part in ("train", "validation", "test")] == [8, 1, 1]
    assert all(part_of(f"Title {n}.") == part_of(f"ＴＩＴＬＥ  {n}") for n in range(50))


@pytest.mark.parametrize(
    ("title", "words", "sentences", "passes"),
    [
        ("word " * 5, 20, 5, True),
        ("word " * 4, 20, 5, False),
        ("word " * 21, 20, 5, False),
        ("word " * 7 + "other " * 3, 40, 5, True),
        ("word " * 6 + "other " * 4, 40, 5, False),
        ("word " * 5, 19, 5, False),
        ("word " * 5, 41, 5, False),
        ("word " * 5, 60, 2, False),
        ("word " * 5, 10, 11, False),
    ],
)
def test_table_1(title, words, sentences, passes):
    assert passes_filter(Example(("Word" + " word" * (words - 1) + ". ") * sentences, title)) is passes


def test_each_metadata_value_is_one_token_and_the_impact_factor_is_rounded_up():
    counts = Counter({"impact_factor:3": 5, "year:2020": 5, "author:a": 5, "author:once": 1})
    metadata = Metadata.of_counts(["impact_factor", "authors"], counts)
    example = Example("text", impact_factor=2.1, first_author="once", last_author="a")
    assert [metadata.tokens[n] for n in metadata.encode(example)[0]] == [
        "impact_factor:3",
        "author:",
        "author:a",
    ]
    assert [metadata.tokens[n] for n in metadata.encode(example, 1.0)[0]] == [
        "impact_factor:",
        "author:",
        "author:",
    ]


def test_metadata_names():
    assert parse_meta(["Year, impact-factor", "venue"]) == ("journal", "year", "impact_factor")
    assert parse_meta("none") == ()
    with pytest.raises(InputError, match='"colour" is no metadata'):
        parse_meta("colour")


def test_language():
    assert mostly_japanese("Transformerによる機械翻訳")
    assert not mostly_japanese("On the word 翻訳 in English texts")
