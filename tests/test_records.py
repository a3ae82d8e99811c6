from dataclasses import FrozenInstanceError, asdict, fields

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from meikan.errors import InputError
from meikan.records import Author, Paper

ORCID = "0000-0002-1825-0097"


def test_a_record_is_tidied():
    paper = Paper.from_dict(
        {
            "id": 7,
            " Title": " Maps\n of  ink ",
            "abstract": " ",
            "text": "one\0two\nthree",
            "issn": "1234567x",
            "doi": "https://doi.org/10.1/x",
            "colour": "unknown",
            "authors": [
                "Quill, Ada",
                " ",
                {"name": "Bo Reed", "orcid": f"https://orcid.org/{ORCID}", "x": 1},
            ],
        }
    )
    assert (paper.id, paper.title, paper.abstract, paper.text) == ("7", "Maps of ink", None, "one two\nthree")
    assert (paper.issn, paper.doi) == ("1234-567X", "10.1/x")
    assert paper.authors == (Author("Quill, Ada"), Author("Bo Reed", orcid=ORCID))
    with pytest.raises(FrozenInstanceError):
        paper.title = "other"


@pytest.mark.parametrize("year", [2019, 2019.0, "2019", "２０１９年", "2019-03-01", "1 March 2019"])
def test_years(year):
    assert Paper(title="t", year=year).year == 2019


@pytest.mark.parametrize("pmid", [11, 11.0, "PMID: 11", "１１", "https://pubmed.ncbi.nlm.nih.gov/11/"])
def test_pmids(pmid):
    assert Paper(title="t", pmid=pmid).pmid == "11"


@pytest.mark.parametrize("doi", ["DOI 10.1/a<b", "doi.org/10.1/a<b", "http://dx.doi.org/10.1%2Fa%3Cb"])
def test_dois(doi):
    assert Paper(title="t", doi=doi).doi == "10.1/a<b"


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"title": " "}, "needs a title, an abstract or a text"),
        ({"title": ["a"]}, "title must be text"),
        ({"id": True}, "id must be text"),
        ({"abstract": "\udcff"}, "abstract is not valid UTF-8"),
        ({"year": "R2"}, 'year must be .* got "R2"'),
        ({"year": "2019-2020"}, "year must be"),
        ({"year": [2019]}, "year must be"),
        ({"issn": "12"}, "issn must look like"),
        ({"pmid": "PMC12"}, "pmid must be a number"),
        ({"doi": "to come"}, "doi must look like"),
        ({"venue": "v" * 501}, "venue is longer than 500"),
        ({"authors": "A B; C D"}, "authors must be a list"),
        ({"authors": [3]}, "an author must be a name"),
        ({"authors": [{"id": "x"}]}, "an author has no name"),
        ({"authors": [{"name": "A", "orcid": "1"}]}, "orcid must look like"),
    ],
)
def test_bad_values_name_their_field(values, message):
    with pytest.raises(InputError, match=message):
        Paper.from_dict({"title": "t"} | values)


scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text()
authors = st.dictionaries(st.sampled_from([field.name for field in fields(Author)]), scalars)
values = scalars | st.lists(scalars | authors, max_size=3)


@settings(max_examples=200)
@given(st.dictionaries(st.sampled_from([field.name for field in fields(Paper)]), values, max_size=2))
def test_any_record_is_refused_or_tidied_for_good(record):
    try:
        paper = Paper.from_dict({"title": "t"} | record)
    except InputError:
        return
    assert Paper.from_dict(asdict(paper)) == paper
