import openpyxl
import pytest

from meikan import InputError, Paper
from meikan.db import titles

SCIMAGO = """Rank;Sourceid;Title;Type;Issn;Total Docs. (2018);Total Docs. (3years);Cites / Doc. (2years)
1;11;"Imaginary; Reviews";journal;"12345678, 0007923X";4;9;"2{0}50"
2;12;Namesake;journal;11112222;4;9;7{0}25
3;13;Nameless Number;journal;-;4;9;0{0}10
"""
PLAIN = "venue,issn,year,impact_factor\nAnnals of Nothing,,2010,1.5\n,1234-5678,2020,4\n"


def factors(corpus):
    query = (
        "SELECT name, year, impact_factor FROM impact_factors JOIN venues USING (venue_id) ORDER BY 1, 2, 3"
    )
    return corpus.sql(query).rows


def write(folder, text, encoding="utf-8"):
    (folder / "table.csv").write_bytes(text.encode(encoding))
    return folder / "table.csv"


@pytest.mark.parametrize("point", ",.")
def test_scimago_matches_by_issn_and_then_by_name(corpus, tmp_path, point):
    papers = [
        Paper(title="A", venue="Imag. Rev.", issn="0007-923X"),
        Paper(title="B", venue="Namesake", issn="9999-0000"),
        Paper(title="C", venue="nameless number"),
    ]
    corpus.ingest(papers, build=False)
    report = corpus.import_venues(write(tmp_path, SCIMAGO.format(point)))
    assert (report.rows, report.papers, report.covered) == (3, 3, 2)
    expected = (("Imag. Rev.", 2018, 2.5), ("Namesake", 2018, 7.25), ("nameless number", 2018, 0.1))
    assert factors(corpus) == expected
    corpus.import_venues(tmp_path / "table.csv")
    assert factors(corpus) == expected


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (PLAIN, "utf-8-sig"),
        (PLAIN.replace(",", "\t").replace("\n", "\r\n"), "utf-16"),
        ("雑誌の一覧表です\n\n" + PLAIN.replace("impact_factor", "Impact Factor") + ",,,\n", "cp932"),
        (PLAIN.replace(",", ";").replace("1.5", "1,5"), "utf-8"),
        (PLAIN.replace("1.5", "1.5E+00"), "utf-8"),
    ],
)
def test_a_plain_table_however_it_was_saved(corpus, tmp_path, text, encoding):
    corpus.import_venues(write(tmp_path, text, encoding))
    assert factors(corpus) == (("1234-5678", 2020, 4), ("Annals of Nothing", 2010, 1.5))


def test_a_workbook(corpus, tmp_path):
    book = openpyxl.Workbook()
    sheet = book.create_sheet()
    for row in (["Our journals"], ["Journal", "ISSN", "Year", "JIF"], ["Ink", 79235, 2020, 1.5]):
        sheet.append(row)
    book.save(tmp_path / "table.xlsx")
    corpus.import_venues(tmp_path / "table.xlsx")
    assert factors(corpus) == (("Ink", 2020, 1.5),)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("J,,2020,high", "must be a number"),
        ("J,,,1", "no year"),
        ("J,12,2020,1", "issn"),
        ("J,,2020,1,5", "more cells"),
    ],
)
def test_a_bad_row_names_its_line_and_stores_nothing(corpus, tmp_path, row, cause):
    with pytest.raises(InputError, match=f"line 4: .*{cause}"):
        corpus.import_venues(write(tmp_path, PLAIN + row))
    assert factors(corpus) == ()


def test_a_paper_takes_the_nearest_year_even_if_it_comes_later(corpus, database, tmp_path):
    corpus.import_venues(write(tmp_path, "venue,year,impact_factor\nJ,2010,1\nJ,2020,2\nK,2020,\n"))
    dated = [("J", 1990), ("J", 2015), ("J", 2016), ("J", 2020), ("J", None), ("K", 2020)]
    papers = [
        Paper(id=n, title="T", abstract="A", venue=venue, year=year) for n, (venue, year) in enumerate(dated)
    ]
    corpus.ingest(papers, build=False)
    with database.read() as connection:
        assert [row.impact_factor for row in titles.stream_rows(connection)] == [1, 1, 2, 2, 2, None]
