"""Which institutions an affiliation names, as keys that can be compared."""

import re
from functools import lru_cache

from meikan.text.normalize import fold, squash

_BETWEEN_INSTITUTIONS = re.compile(r"[;/|\n]|(?<=university) (?:and|&) |(?<=[大学研所])・")
_BETWEEN_PARTS = re.compile(r"[,、()]| - ")
# Its campuses count as separate institutions.
_CAMPUS = re.compile(r"(university of california)\W+(?:at )?")
_JAPANESE = re.compile(r"(.+?大)学.*")
_COMPANY = re.compile(
    r"株式会社|\(株\)|国立研究開発法人|国立大学法人|^\s*the |\b(?:inc|ltd|llc|corp|gmbh|co)\b\.?"
)
_UNIT = re.compile(r"\s*(?:dep(?:t|art)|(?:graduate )?school of|faculty|college of|division|.*department$)")
_WHOLE = (
    re.compile(r"univ|academy|institute of technology|大学|大$"),
    re.compile(r"institut|college|研究所|機構"),
    re.compile(r"\w"),
)
"""The first of these that any part has picks the parts that name an institution."""
_NOWHERE = re.compile(
    r"(?:independent|freelance)(?:researcher|scholar)?|unaffiliated|none|na|unknown|なし|無所属"
)


def _key(part: str) -> str:
    return squash(re.sub(r"\buniv\b\.?", "university", _JAPANESE.sub(r"\1", part)))


@lru_cache(maxsize=1 << 16)
def institutions(affiliation: str | None) -> frozenset[str]:
    """`Dept. of Physics, Kyoto Univ., Japan` and `Kyoto University` agree. Acronyms are not spelt out."""
    keys: set[str] = set()
    text = _CAMPUS.sub(r"\1 ", fold(affiliation or "")).replace("n/a", "")
    for one in _BETWEEN_INSTITUTIONS.split(text):
        parts = [_COMPANY.sub("", part).strip() for part in _BETWEEN_PARTS.split(_COMPANY.sub("", one))]
        parts = [part for part in parts if _WHOLE[0].search(part) or not _UNIT.match(part)]
        for pattern in _WHOLE:
            if found := list(filter(pattern.search, parts)):
                # Without a telling word, what follows the first part is a town or a country.
                keys.update(map(_key, found[:1] if pattern is _WHOLE[-1] else found))
                break
    return frozenset(key for key in keys if not _NOWHERE.fullmatch(key))
