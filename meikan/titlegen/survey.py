"""One pass over the stored papers: which are in which part, and the counts that vocabularies come from."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from meikan.db.titles import TitleRow
from meikan.text.surface import sentence_numbers
from meikan.titlegen.casing import is_title_case
from meikan.titlegen.examples import Example, Part, part_of, passes_filter, title_hash
from meikan.titlegen.metadata import metadata_tokens

_COUNTED_PAPERS = 60_000
"""Words are counted in about this many papers. More would hardly change a vocabulary."""


@dataclass
class Survey:
    paper_ids: defaultdict[Part, list[int]] = field(default_factory=lambda: defaultdict(list))
    """Validation and test papers are in an order that looks random, and never changes."""
    sizes: list[int] = field(default_factory=list)
    """The length of each training paper's abstract."""
    counted: int = 0
    words: Counter[str] = field(default_factory=Counter)
    """In lower case. A word counts once for each abstract or title."""
    forms: Counter[str] = field(default_factory=Counter)
    """As written inside abstracts' sentences, where a capital means something."""
    in_abstracts: Counter[str] = field(default_factory=Counter)
    in_both: Counter[str] = field(default_factory=Counter)
    metadata: Counter[str] = field(default_factory=Counter)
    title_case: Counter[str] = field(default_factory=Counter)
    """For each journal, and for "" as all of them: titles in Title Case, less those that are not."""

    def _count_words(self, example: Example) -> None:
        abstract, title = ({word.lower() for word in words} for words in (example.source, example.target))
        self.counted += 1
        self.words.update(abstract)
        self.words.update(title)
        self.in_abstracts.update(abstract)
        self.in_both.update(abstract & title)
        numbers = sentence_numbers(example.source)
        self.forms.update(
            w for w, a, b in zip(example.source[1:], numbers, numbers[1:], strict=False) if a == b
        )
        vote = 1 if is_title_case(example.target) else -1
        for journal in {"", example.journal or ""}:
            self.title_case[journal] += vote


def survey(rows: Iterable[TitleRow], total: int, *, filtered: bool, count_words: bool = True) -> Survey:
    found, stride = Survey(), -(-total // _COUNTED_PAPERS) or 1
    held_out: list[tuple[int, int, Part]] = []
    for row in rows:
        example, part = Example.of(row), part_of(row.title)
        if filtered and not passes_filter(example):
            continue
        if part != "train":
            held_out.append((title_hash(row.title), row.paper_id, part))
            continue
        if count_words and len(found.sizes) % stride == 0:
            found._count_words(example)
        found.paper_ids[part].append(row.paper_id)
        found.sizes.append(len(row.abstract))
        found.metadata.update(set(metadata_tokens(example).values()))
    for _, paper_id, part in sorted(held_out):
        found.paper_ids[part].append(paper_id)
    return found


def commonest(counts: Counter[str], most: int, min_count: int = 1) -> list[str]:
    ordered = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    return [word for word, count in ordered[:most] if count >= min_count]
