"""Personal names: one order for display, one key for comparison."""

import re

from meikan.text.normalize import HAN, squash

_FAMILY_FIRST = re.compile(f"[{HAN}\u3041-\u3096\uac00-\ud7a3]")
_LATIN = re.compile("[A-Za-z]")
_SUFFIX = re.compile(r"(?i:jr|sr)\.?|II|III|IV|2nd|3rd")


def join_name(given: str, family: str) -> str:
    """Put a name in its own language's order."""
    whole = given + family
    family_first = not whole.isascii() and _FAMILY_FIRST.search(whole) and not _LATIN.search(whole)
    return (f"{family} {given}" if family_first else f"{given} {family}").strip()


def display_name(printed: str) -> str:
    """`Family, Given` becomes `Given Family`, and `黒橋, 禎夫` becomes `黒橋 禎夫`."""
    parts = [part for part in map(str.strip, printed.replace("，", ",").split(",")) if part]
    if len(parts) == 1:
        return parts[0]
    suffixes = [part for part in parts[1:] if _SUFFIX.fullmatch(part)]
    names = [part for part in parts if part not in suffixes]
    if len(names) == 2:
        return " ".join([join_name(names[1], names[0]), *suffixes])
    return " ".join([*names, *suffixes]) if len(names) == 1 else printed


def name_key(printed: str) -> str:
    """Equal for spellings that differ in spacing, punctuation, width, case, accents or comma order.

    Words are not sorted, since Yang Liu and Liu Yang are different people.
    """
    return squash(display_name(printed))
