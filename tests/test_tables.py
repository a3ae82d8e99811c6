"""Tables as people type them. All the papers are invented."""

import openpyxl
import pytest

from meikan.ingest.readers.reading import Reading
from meikan.records import Paper


@pytest.fixture
def reading(tmp_path):
    def reading(content, **options):
        (tmp_path / "list.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return Reading([tmp_path / "list.csv"], **options)

    return reading


def papers(reading):
    return [record.paper for record in reading.records()]


def names(reading):
    return ["|".join(author.name for author in paper.authors) for paper in papers(reading)]


def test_lists_pasted_below_each_other_keep_their_own_headers(reading):
    table = "title,year\nMaps,2030\n\nYear,Authors,Title\n2031,Bo Reed,Reeds\n"
    assert papers(reading(table)) == [
        Paper(title="Maps", year=2030),
        Paper(title="Reeds", year=2031, authors=["Bo Reed"]),
    ]


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("題目,著者(和),著者(英)\n墨,山森 花子,Hanako Yamamori", "山森 花子"),
        ("題目,著者(1),著者(2)\n墨,山森 花子,墨田 一郎", "山森 花子|墨田 一郎"),
        ("題目,筆頭著者,著者\n墨,山森 花子,山森 花子、墨田 一郎", "山森 花子|墨田 一郎"),
        ("Title,Author(s) ID,Author(s)\nMaps,5700001,Ada Quill", "Ada Quill"),
    ],
)
def test_several_columns_about_authors(reading, table, expected):
    assert names(reading(table)) == [expected]


def test_the_column_shows_whether_a_comma_is_inside_a_name(reading):
    table = 'title,authors\nMaps,"Pluma Tinta, Ana Luz"\nReeds,"{}"'.format
    assert names(reading(table("Quill, Ada; Reed, Bo; Nib, Cy")))[0] == "Pluma Tinta, Ana Luz"
    assert names(reading(table("Ada Quill, Bo Reed, Cy Nib")))[0] == "Pluma Tinta|Ana Luz"


@pytest.mark.parametrize(
    ("header", "cell", "year"),
    [
        ("発表日", "3月11日(火) 8:30", 2031),
        ("date", "Tue 11 Mar 9:00", 2031),
        ("date", "20300311", 2030),
        ("year", "in press", 2031),
    ],
)
def test_a_date_without_a_year_leaves_a_gap(reading, header, cell, year):
    assert papers(reading(f"title,{header}\nMaps,{cell}", year=2031))[0].year == year


@pytest.mark.parametrize(
    ("bad", "lines"), [('"Ink" pens,,2031', [3]), ('"Pens,,2031', [3]), ('Pens,"a "b"\nc",2031', [3, 4])]
)
def test_skipping_goes_on_below_a_stray_quotation_mark(reading, bad, lines):
    read = reading(f'title,abstract,year\nMaps,,2031\n{bad}\nReeds,"One, two",2031\n', skip_bad=True)
    assert [paper.title for paper in papers(read)] == ["Maps", "Reeds"]
    assert [int(each.where.rpartition(" ")[2]) for each in read.skipped] == lines


def test_unpaired_quotation_marks_in_unquoted_text_swallow_no_rows(reading):
    table = 'id\ttitle\tyear\n1\t"Maps\t2031\n2\tReeds of 12"\t2031\n'
    assert [paper.title for paper in papers(reading(table))] == ['"Maps', 'Reeds of 12"']


def test_cells_without_a_header_are_reported(tmp_path, caplog):
    book = openpyxl.Workbook()
    book.active.append(["Title", "Authors"])
    book.active.append(["Maps", "Ada Quill", "Bo Reed"])
    book.save(tmp_path / "list.xlsx")
    assert names(Reading([tmp_path / "list.xlsx"])) == ["Ada Quill"]
    assert 'row 2: columns without a header are ignored, such as "Bo Reed"' in caplog.text


@pytest.mark.parametrize("row", ["Total,,2", ",合計,2件"])
def test_a_row_of_totals_is_reported_and_is_no_paper(reading, row):
    read = reading(f"title,authors,pages\nTotal ink,Ada Quill,1\nTotal,Bo Reed,1\n{row}\n")
    assert [paper.title for paper in papers(read)] == ["Total ink", "Total"]
    assert [each.cause for each in read.skipped] == ["a row of totals"]


def test_html_is_removed_from_titles_and_authors(reading):
    table = "title,authors\n<i>Ink</i> &amp; cut&copy&nbsp;,<b>Ada Quill</b> &amp; Zo&euml; Reed&nbsp;"
    assert papers(reading(table)) == [Paper(title="Ink & cut&copy", authors=["Ada Quill", "Zoë Reed"])]
