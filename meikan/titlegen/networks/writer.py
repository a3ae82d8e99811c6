"""What the networks share: the MetaEncoder, and the interface that training and suggesting use."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from meikan.titlegen.choosing import Drafts
from meikan.titlegen.examples import Example
from meikan.titlegen.metadata import Metadata
from meikan.titlegen.settings import Settings, preset_of


@dataclass(frozen=True)
class Blueprint:
    """All that is needed to make a network again, and to read its output."""

    settings: Settings
    metadata: Metadata
    usual_forms: list[str]
    title_case: dict[str, bool]
    """For each journal that differs from "", which stands for the rest."""
    network: dict[str, Any]

    @cached_property
    def usual(self) -> Mapping[str, str]:
        return {form.lower(): form for form in self.usual_forms}


class MetaEncoder(nn.Module):
    """A Transformer decoder over the metadata tokens, attending to the encoded abstract."""

    def __init__(self, blueprint: Blueprint, layer: nn.TransformerDecoderLayer, layers: int) -> None:
        super().__init__()
        self._metadata, width = blueprint.metadata, layer.linear1.in_features
        self._dropout = preset_of(blueprint.settings.preset).metadata_dropout
        self.tokens = nn.Embedding(len(self._metadata.tokens), width)
        # A rare value should start out like an unknown one, and not as noise.
        nn.init.normal_(self.tokens.weight, std=0.02)
        self._scale = width**0.5
        self.slots = nn.Parameter(torch.randn(len(self._metadata.slots), width))
        self.impact = nn.Linear(1, width) if blueprint.settings.continuous_impact else None
        self.layers = nn.TransformerDecoder(layer, layers, nn.LayerNorm(width) if layer.norm_first else None)

    def forward(self, examples: Sequence[Example], memory: Tensor, padding: Tensor) -> Tensor:
        """The mean of its output, of shape (examples, 1, width)."""
        dropout = self._dropout if self.training else 0.0
        ids, impacts = zip(*(self._metadata.encode(example, dropout) for example in examples), strict=True)
        inputs = self.tokens(torch.tensor(ids, device=memory.device)) * self._scale
        if self.impact is not None:
            values = torch.tensor(impacts, device=memory.device)[:, None, None]
            slot = torch.tensor(
                [name == "impact_factor" for name in self._metadata.slots], device=memory.device
            )
            inputs = torch.where(slot[:, None] & ~values.isnan(), self.impact(values.nan_to_num()), inputs)
        output: Tensor = self.layers(inputs + self.slots, memory, memory_key_padding_mask=padding)
        return output.mean(dim=1, keepdim=True)


class Writer(nn.Module):
    """Called on examples, it gives their titles' summed loss and number of tokens."""

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__()
        self.blueprint = blueprint

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def padded(self, rows: Sequence[Any], value: int = 0) -> Tensor:
        """Lengths are rounded up, since a CPU compiles a kernel for each shape that it meets."""
        longest = max(map(len, rows))
        unit = 16 if longest > 64 else 4
        table = np.full((len(rows), longest + -longest % unit, *np.shape(rows[0])[1:]), value)
        for line, row in zip(table, rows, strict=True):
            line[: len(row)] = row
        return torch.from_numpy(table).to(self.device)

    def forward(self, examples: Sequence[Example]) -> tuple[Tensor, int]:
        raise NotImplementedError

    def draft(self, examples: Sequence[Example], beams: int) -> list[Drafts]:
        raise NotImplementedError
