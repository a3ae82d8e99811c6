import pytest
from hypothesis import given
from hypothesis import strategies as st

from meikan.text.names import display_name, join_name, name_key


@pytest.mark.parametrize(
    "spellings",
    [
        ["山森 花子", "山森花子", "山森　花子", "山森, 花子", "山森，花子"],
        ["Ada Quill", "Quill, Ada", "ADA  QUILL", "Ａｄａ Ｑｕｉｌｌ", "Quill,Ada,"],
        ["José Søren-Łuk", "Jose Soren Luk", "Jose\u0301 Søren‐Łuk"],
        ["J. R. Quill Jr.", "Quill, J.R., Jr.", "Quill, Jr., J. R.", "JR Quill, Jr"],
        ["ヤマダ ハナ", "ﾔﾏﾀﾞ ﾊﾅ"],
        ["葛\U000e0100城 花", "葛城花"],
    ],
)
def test_spellings_of_one_name_share_a_key(spellings):
    assert len({name_key(spelling) for spelling in spellings}) == 1


@pytest.mark.parametrize(
    ("one", "other"),
    [("Yang Liu", "Liu Yang"), ("ヤマダ", "ヤマタ"), ("A. Quill", "Ada Quill"), ("?", "!")],
)
def test_different_names_stay_apart(one, other):
    assert name_key(one) != name_key(other)


@pytest.mark.parametrize(
    ("printed", "shown"),
    [
        ("Quill, Ada", "Ada Quill"),
        ("山森, 花子", "山森 花子"),
        ("Quill, Jr., Ada", "Ada Quill Jr."),
        ("Ada Quill, III", "Ada Quill III"),
        ("Centre for Maps, Ink, and Paper", "Centre for Maps, Ink, and Paper"),
    ],
)
def test_display(printed, shown):
    assert display_name(printed) == shown


def test_a_name_is_joined_in_its_own_order():
    assert join_name("Hanako", "Yamamori") == "Hanako Yamamori"
    assert join_name("花子", "山森") == "山森 花子"
    assert join_name("", "Quill") == "Quill"


@given(st.text("Aé山, ，.") | st.text())
def test_a_displayed_name_finds_its_bearer(printed):
    assert name_key(display_name(printed)) == name_key(printed)
