"""Which institutions an affiliation names, as keys that can be compared."""

import re
from collections.abc import Iterator
from functools import lru_cache

from meikan.text.normalize import fold, squash

_BETWEEN_INSTITUTIONS = re.compile(r"[;/|\n]|(?<=[大学研所])・")
_BETWEEN_PARTS = re.compile(r"[,、()]| - ")
# Before a subject, as in "Science and Technology", the word is inside one name.
_AND = re.compile(
    r" and (?!(?:scien|technolog|engineer|econom|financ|design|develop|innovat|informat|(?:tele)?communic"
    r"|comput|electr|research|applied|data|artificial|language|literat|cultur|astro|medic|health|law|arts?\b))"
)
# Their campuses count as separate institutions.
_CAMPUS = re.compile(r"(university of california|indian institute of technology)\W+(?:at )?")
_JAPANESE = re.compile(r"(.+?大)学.*")
_COMPANY = re.compile(
    r"株式会社|\(株\)|国立研究開発法人|国立大学法人|^\s*the |\b(?:inc|ltd|llc|corp(?:oration)?|gmbh|co)\b\.?"
)
_BRANCH = re.compile(r"(?:\s*\b(?:research|ai|labs?|group|technologies|systems))+$")
_UNIT = re.compile(r"\s*(?:dep(?:t|art)|(?:graduate )?school of|faculty|college of|division|.*department$)")
_WHOLE = (
    re.compile(r"univ|academy|institute of technology|大学|大$"),
    re.compile(r"institut|college|研究所|機構"),
    re.compile(r"\w"),
)
"""The first of these that any part has picks the parts that name an institution."""
_NOWHERE = re.compile(
    r"(?:independent|freelance)(?:researcher|scholar)?|unaffiliated|none|na|unknown|なし|無所属|"
)
_SHORT = {
    "東京大": "東大", "京都大": "京大", "大阪大": "阪大", "名古屋大": "名大", "九州大": "九大",
    "北海道大": "北大", "早稲田大": "早大", "慶應義塾大": "慶大", "慶應大": "慶大", "東京工業大": "東工大",
    "東京科学大": "科学大", "電気通信大": "電通大", "お茶の水女子大": "お茶大", "東京都立大": "都立大",
    "理化学研究所": "理研", "産業技術総合研究所": "産総研", "国立国語研究所": "国語研",
    "国立情報学研究所": "nii", "情報通信研究機構": "nict", "奈良先端科学技術大": "naist",
    "北陸先端科学技術大": "jaist",
}  # fmt: skip
"""As Japanese programmes print them."""


def _key(part: str) -> str:
    spelt = re.sub(r"\buniv\b\.?", "university", _JAPANESE.sub(r"\1", part))
    key = squash(spelt.replace(" and ", " ").replace("sciences", "science"))
    return _SHORT.get(key, key)


def _keys(text: str) -> Iterator[str]:
    pieces = _BETWEEN_PARTS.split(_COMPANY.sub("", text))
    parts = [_BRANCH.sub("", _COMPANY.sub("", part).strip()) for part in pieces]
    parts = [part for part in parts if _WHOLE[0].search(part) or not _UNIT.match(part)]
    for pattern in _WHOLE:
        if found := list(filter(pattern.search, parts)):
            # Without a telling word, what follows the first part is a town or a country.
            yield from map(_key, found[:1] if pattern is _WHOLE[-1] else found)
            return


def _joined(text: str) -> Iterator[str]:
    """The sides of each "and" that is not in the name of a department."""
    start = 0
    for found in _AND.finditer(text):
        if not _UNIT.match(_BETWEEN_PARTS.split(text[start : found.start()])[-1]):
            yield text[start : found.start()]
            start = found.end()
    yield text[start:]


@lru_cache(maxsize=1 << 16)
def institutions(affiliation: str | None) -> frozenset[str]:
    """`Dept. of Physics, Kyoto Univ., Japan` and `Kyoto University` agree. Acronyms are not spelt out."""
    text = _CAMPUS.sub(r"\1 ", fold((affiliation or "")[:1_000])).replace("n/a", "").replace(" & ", " and ")
    names = (each for one in _BETWEEN_INSTITUTIONS.split(text) for each in _joined(one))
    return frozenset(key for name in names for key in _keys(name) if not _NOWHERE.fullmatch(key))
