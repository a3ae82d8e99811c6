"""Papers as the title model sees them, the split, and the paper's data filter."""

import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from meikan.db.titles import TitleRow
from meikan.text.normalize import squash
from meikan.text.readable import is_japanese
from meikan.text.surface import is_word, sentence_numbers, split_words

Part = Literal["train", "validation", "test"]

MAX_TITLE_WORDS = 40
_HEAD_WORDS = 192
_TAIL_WORDS = 64


@dataclass(frozen=True)
class Example:
    """`journal` and the authors are name keys. Whatever is None is unknown."""

    abstract: str
    title: str = ""
    journal: str | None = None
    year: int | None = None
    impact_factor: float | None = None
    first_author: str | None = None
    last_author: str | None = None

    @classmethod
    def of(cls, row: TitleRow) -> "Example":
        return cls(*row[1:])

    @cached_property
    def abstract_words(self) -> list[str]:
        return split_words(self.abstract)

    @cached_property
    def source(self) -> list[str]:
        """What the model reads. A long abstract loses its middle, since its end holds the conclusion."""
        words = self.abstract_words
        return (
            words if len(words) <= _HEAD_WORDS + _TAIL_WORDS else words[:_HEAD_WORDS] + words[-_TAIL_WORDS:]
        )

    @cached_property
    def target(self) -> list[str]:
        """The title, without the full stop that PubMed adds."""
        words = split_words(self.title)[:MAX_TITLE_WORDS]
        return words[:-1] if words[-1:] in (["."], ["。"]) else words


def mostly_japanese(text: str) -> bool:
    """A Japanese letter counts three times, since it says about as much as three Latin ones."""
    japanese = sum(map(is_japanese, text))
    return 3 * japanese > sum(map(str.isalpha, text)) - japanese


def title_hash(title: str) -> int:
    return zlib.crc32(squash(title).encode())


def part_of(title: str) -> Part:
    """8:1:1 by the normalised title. A paper keeps its part as the corpus grows, and so do its duplicates."""
    tenth = title_hash(title) % 10
    return "test" if tenth == 0 else "validation" if tenth == 1 else "train"


def passes_filter(example: Example) -> bool:
    """Table 1 of the paper."""
    title = [word.lower() for word in example.target if is_word(word)]
    if not 5 <= len(title) <= 20:
        return False
    abstract = [word.lower() for word in example.abstract_words if is_word(word)]
    return (
        100 <= len(abstract) <= 200
        and 10 * sum(map(set(abstract).__contains__, title)) >= 7 * len(title)
        and 3 <= sentence_numbers(example.abstract_words)[-1] + 1 <= 10
    )
