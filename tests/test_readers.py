import json
from dataclasses import asdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from meikan.errors import InputError
from meikan.ingest.readers import read_records
from meikan.ingest.readers.acl import anthology_id
from meikan.ingest.sources import expand
from meikan.records import Author, Paper

ORCID = "0000-0002-1825-0097"

ACL = f"""<?xml version="1.0" encoding="UTF-8"?>
<!-- invented <data> -->
<collection id="2031.ink">
  <volume id="1">
    <meta><booktitle>Ink Workshop</booktitle><year>2031</year><venue>ws</venue><venue>ink</venue></meta>
    <frontmatter><url>2031.ink-1.0</url></frontmatter>
    <paper id="1">
      <title><fixed-case>M</fixed-case>aps &amp; <!-- a note -->ink</title>
      <author id="ada-quill" orcid="{ORCID}"><first>Ada</first><last>Quill</last>
        <affiliation>Ink Institute</affiliation></author>
      <author><first>花子</first><last>山森</last></author>
      <editor><first>Bo</first><last>Reed</last></editor>
      <abstract>We <i>draw</i>
        maps.</abstract>
      <doi>10.1/x</doi>
    </paper>
    <paper id="2"><title>Second</title></paper>
  </volume>
  <volume id="demo">
    <meta><booktitle>Ink Demos</booktitle><year>2032</year></meta>
    <paper id="1"><title>Third</title></paper>
  </volume>
</collection>
"""

PUBMED = f"""<?xml version="1.0"?>
<!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD PubMedArticle//EN" "pubmed.dtd">
<PubmedArticleSet>
<PubmedArticle><MedlineCitation><PMID>11</PMID><Article>
  <Journal><ISSN>1234-567X</ISSN><Title>Journal of Ink</Title>
    <JournalIssue><PubDate><MedlineDate>1998 Dec-1999 Jan</MedlineDate></PubDate></JournalIssue></Journal>
  <ArticleTitle>[CO<sub>2</sub> in ink].</ArticleTitle>
  <Abstract><AbstractText Label="AIM">One.</AbstractText><AbstractText>Two.</AbstractText></Abstract>
  <AuthorList>
    <Author><LastName>Quill</LastName><ForeName>Ada</ForeName><Identifier Source="ORCID">{ORCID}</Identifier>
      <AffiliationInfo><Affiliation>Ink Institute</Affiliation></AffiliationInfo></Author>
    <Author><LastName>Reed</LastName><Initials>B</Initials><Identifier Source="ORCID">1</Identifier></Author>
    <Author ValidYN="N"><LastName>Read</LastName></Author>
    <Author><CollectiveName>The Ink Consortium</CollectiveName></Author>
  </AuthorList></Article></MedlineCitation>
  <PubmedData><ArticleIdList><ArticleId IdType="doi">10.1/x</ArticleId></ArticleIdList></PubmedData>
</PubmedArticle>
<PubmedBookArticle><BookDocument><PMID>12</PMID>
  <Book><BookTitle>The Ink Book</BookTitle><PubDate><Year>2001</Year></PubDate>
    <AuthorList Type="editors"><Author><LastName>Reed</LastName></Author></AuthorList></Book>
</BookDocument></PubmedBookArticle>
<DeleteCitation><PMID>13</PMID></DeleteCitation>
</PubmedArticleSet>
"""

JSONL = '{"title": "Maps", "year": 2019, "authors": ["Ada Quill"]}\n\n{"text": "地図\u2028と墨"}\n'


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("readers") / "input"

    def read(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_records(expand([path])))

    return read


def papers(records):
    return [record.paper for record in records]


def test_json_lines(read):
    first, second = read(JSONL)
    assert first.paper == Paper(title="Maps", year=2019, authors=["Ada Quill"])
    assert (second.paper.text, second.source) == ("地図\u2028と墨", None)
    assert second.where.endswith("input line 3")


def test_nan_is_a_missing_value(read):
    assert papers(read('{"title": "Maps", "abstract": NaN, "year": NaN}')) == [Paper(title="Maps")]


def test_acl(read):
    first, second, third = read(ACL)
    assert first.paper == Paper(
        id="2031.ink-1.1",
        title="Maps & ink",
        abstract="We draw maps.",
        year=2031,
        venue="INK",
        doi="10.1/x",
        url="https://aclanthology.org/2031.ink-1.1/",
        authors=[Author("Ada Quill", "ada-quill", ORCID, "Ink Institute"), "山森 花子"],
    )
    assert (first.source, second.paper.year) == ("acl", 2031)
    assert (third.paper.id, third.paper.year, third.paper.venue) == ("2031.ink-demo.1", 2032, "Ink Demos")


@pytest.mark.parametrize(
    ("parts", "expected"),
    [("P19 1 1", "P19-1001"), ("W19 1 2", "W19-0102"), ("D19 50 3", "D19-5003"), ("C69 1 1", "C69-0101")],
)
def test_old_anthology_ids(parts, expected):
    assert anthology_id(*parts.split()) == expected


def test_pubmed(read, caplog):
    article, book = read(PUBMED)
    assert article.source == "pubmed"
    assert article.paper == Paper(
        id="11",
        title="CO2 in ink",
        abstract="One. Two.",
        year=1998,
        venue="Journal of Ink",
        issn="1234-567X",
        doi="10.1/x",
        url="https://pubmed.ncbi.nlm.nih.gov/11/",
        authors=[Author("Ada Quill", orcid=ORCID, affiliation="Ink Institute"), "B Reed"],
    )
    assert (book.paper.title, book.paper.year, book.paper.authors) == ("The Ink Book", 2001, ())
    assert "DeleteCitation is not applied" in caplog.text


@pytest.mark.parametrize("content", [JSONL, ACL, PUBMED], ids=["jsonl", "acl", "pubmed"])
def test_a_byte_order_mark_and_crlf_change_nothing(read, content):
    assert papers(read("\ufeff" + content.replace("\n", "\r\n"))) == papers(read(content))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "input: the file is empty"),
        ("title,year\n", "input: not JSON Lines .* starts with 'title,year'"),
        (JSONL.encode("utf-16"), "input: the file is UTF-16"),
        (b"PK\3\4", "input: the file is a zip or tar archive"),
        ('{"title": "地図"}'.encode("cp932"), "input line 1: title is not valid UTF-8"),
        (JSONL + '{"title": \n', "input line 4: not valid JSON"),
        (JSONL + "[1]", "input line 4: each line must be a JSON object"),
        ('{"a":' * 100_000, "input line 1: not valid JSON"),
        (ACL.replace("Second</title>", "Second"), "input line 17: not well-formed XML"),
        (ACL.replace("Second", ""), "input line 17: a paper needs a title"),
        (ACL.replace(' id="2"', ""), "input line 17: a <paper> must sit in a <volume>"),
        (PUBMED.replace("<PMID>11</PMID>", ""), r"input line 4 \(PMID missing\)"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else None,
)
def test_bad_input_says_where_and_why(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_xml_cannot_pull_in_another_file(read, tmp_path):
    (tmp_path / "other").write_text("private")
    doctype = f'<!DOCTYPE collection [<!ENTITY other SYSTEM "{(tmp_path / "other").as_uri()}">]>'
    with pytest.raises(InputError, match="not well-formed XML"):
        read(ACL.replace("<!-- invented <data> -->", doctype).replace("Second", "&other;"))


def test_a_folder_may_mix_formats_and_other_files(tmp_path, caplog):
    for name, content in {"a.xml": JSONL, "b.jsonl": ACL, "README": "Notes"}.items():
        (tmp_path / name).write_text(content, encoding="utf-8")
    assert [record.source for record in read_records(expand([tmp_path]))] == [None] * 2 + ["acl"] * 3
    assert f"left out {tmp_path / 'README'}" in caplog.text


@given(st.lists(st.text(), min_size=1, max_size=3), st.booleans())
def test_json_lines_round_trip(read, texts, escaped):
    written = [Paper(title=f"t{text}", text=text, authors=[f"a{text}"]) for text in texts]
    lines = (json.dumps(asdict(paper), ensure_ascii=escaped) for paper in written)
    assert papers(read("\n".join(lines))) == written


@given(st.sampled_from([JSONL, ACL, PUBMED]), st.integers(0, 1500), st.integers(0, 40), st.binary(max_size=3))
def test_a_damaged_file_is_read_or_refused_by_name(read, content, start, cut, inserted):
    data = content.encode()
    try:
        places = [record.where for record in read(data[:start] + inserted + data[start + cut :])]
    except InputError as error:
        places = [str(error)]
    assert all("/input" in place for place in places)
