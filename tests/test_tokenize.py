from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from meikan.text.keywords import parse_keywords
from meikan.text.tokenize import MAX_WORD_CHARACTERS, Token, split_batch, token_of, tokenize

FRAGMENTS = [
    *" \n\r\t\0.-+#'’_,(=s4aZ",
    *["\r\n", ". ", "'s", "++", "-4.5", "é", "\u0301", "\u0338", "ﬁ", "\u00a0", "Ａ", "\ud800"],
    *["解析", "形態", "素", "した", "ｶﾞ", "ー", "⼀", "。"],
]
awkward_text = st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join)


def terms(text):
    return [token.term for token in tokenize(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Parsing parsers, parsed.", ["pars", "parser", "pars"]),
        ("GPT-4 and word2vec in C++ or C#", ["gpt-4", "and", "word2vec", "in", "c++", "or", "c#"]),
        ("state-of-the-art", ["state", "of", "the", "art"]),
        ("Zipf's law, Zipf’s law", ["zipf", "law", "zipf", "law"]),
        ("in 2019, 3.5 % (12)", ["in"]),
        ("Ｂｅｒｔ ﬁlter Schrödinger", ["bert", "filter", "schroding"]),
        ("論文を読んだ。", ["論文", "を", "読む", "だ"]),
        ("BERTによる翻訳models", ["bert", "による", "翻訳", "model"]),
        ("ユーザー、ユーザ、ﾕｰｻﾞｰ", ["ユーザ"] * 3),
        ("翻\n訳と翻\r\n訳", ["翻訳", "と", "翻訳"]),
        ("tree\nbank", ["tree", "bank"]),
        ("翻訳\0辞書", ["翻訳", "辞書"]),
        ("。、！? …", []),
    ],
)
def test_terms(text, expected):
    assert terms(text) == expected


def test_a_token_keeps_its_form():
    assert tokenize("Ｍodels 読んだ")[:2] == [Token("Models", "model"), Token("読ん", "読む")]


def test_overlong_words_are_dropped():
    longest = "x" * MAX_WORD_CHARACTERS
    assert terms(f"{longest} {longest}x") == [longest]


def test_a_long_japanese_run_is_read_to_its_end():
    assert terms("翻訳" * 5000 + "辞書") == ["翻訳"] * 5000 + ["辞書"]


def test_threads_agree():
    texts = [f"{'形態素解析と' * n}parsing" for n in range(40)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(tokenize, texts)) == [tokenize(text) for text in texts]


@settings(max_examples=400)
@given(st.lists(awkward_text | st.text(), max_size=4))
@example(["翻\n訳 翻\r\n訳 ｶ\nｶﾞ a's_ GPT-4.5. C#a x-4. 5", "", "12"])
def test_a_batch_equals_its_texts_one_by_one(texts):
    batch = split_batch(texts)
    tokens = (token_of(batch.words[index]) for index in batch.indexes)
    found = [list(filter(None, islice(tokens, length))) for length in batch.lengths]
    assert found == [tokenize(text) for text in texts]


@given(awkward_text | st.text())
def test_any_text_gives_tokens_that_postgresql_can_store(text):
    for form, term in tokenize(text):
        assert term
        assert b"\0" not in (form + term).encode()


def test_keywords_carry_weights():
    keywords = parse_keywords("parsing 強化学習＊　trees** -speech ** 2019")
    assert [([token.term for token in tokens], weight) for _, tokens, weight in keywords] == [
        (["pars"], 1),
        (["強化", "学習"], 2),
        (["tree"], 3),
        (["speech"], -1),
        ([""], 1),
    ]
