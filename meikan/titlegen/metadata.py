"""Metadata as tokens: one a value, with the impact factor rounded up."""

import math
import random
from collections import Counter
from collections.abc import Sequence

from meikan.titlegen.examples import Example

_SLOTS = {
    "journal": ("journal",),
    "year": ("year",),
    "impact_factor": ("impact_factor",),
    "authors": ("first_author", "last_author"),
}
MIN_PAPERS = 2
"""A value in fewer training papers is unknown. Those papers teach the model what unknown looks like."""


def _unknown(slot: str) -> str:
    return "author:" if slot.endswith("author") else f"{slot}:"


def metadata_tokens(example: Example) -> dict[str, str]:
    """The token of each slot. First and last authors share theirs."""
    impact = None if example.impact_factor is None else math.ceil(example.impact_factor)
    values = vars(example) | {"impact_factor": impact}
    slots = (slot for group in _SLOTS.values() for slot in group)
    return {slot: _unknown(slot) + ("" if values[slot] is None else str(values[slot])) for slot in slots}


class Metadata:
    def __init__(self, fields: Sequence[str], tokens: Sequence[str]) -> None:
        self.slots = [slot for name in fields for slot in _SLOTS[name]]
        self.tokens = list(tokens)
        self._ids = {token: number for number, token in enumerate(self.tokens)}

    @classmethod
    def of_counts(cls, fields: Sequence[str], counts: Counter[str]) -> "Metadata":
        unknown = tuple(sorted({_unknown(slot) for name in fields for slot in _SLOTS[name]}))
        known = (
            token for token, count in counts.items() if count >= MIN_PAPERS and token.startswith(unknown)
        )
        return cls(fields, list(dict.fromkeys([*unknown, *sorted(known)])))

    def knows(self, token: str) -> bool:
        return token in self._ids

    def encode(self, example: Example, dropout: float = 0.0) -> tuple[list[int], float]:
        """Each slot's id, and ln(1 + impact factor), which is NaN where that is unknown or dropped."""
        tokens = metadata_tokens(example)
        kept = [slot for slot in self.slots if not dropout or random.random() >= dropout]
        ids = [
            self._ids[tokens[slot] if slot in kept and self.knows(tokens[slot]) else _unknown(slot)]
            for slot in self.slots
        ]
        impact = example.impact_factor if "impact_factor" in kept else None
        return ids, math.nan if impact is None else math.log1p(impact)
