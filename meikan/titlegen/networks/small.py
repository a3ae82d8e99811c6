"""A small Transformer with the MetaEncoder and a copy mechanism.

One softmax runs over the vocabulary and the abstract's positions, and a word's probability is the sum over
the ways to write it. A word outside the vocabulary has the id `len(words)` plus its first position.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from meikan.titlegen.examples import MAX_TITLE_WORDS, Example
from meikan.titlegen.networks.features import FEATURE_VALUES, describe, features, word_statistics
from meikan.titlegen.networks.stepwise import advance, keys_and_values
from meikan.titlegen.networks.words import END, PAD, SPECIAL, START, UNKNOWN, Step, WordWriter, causal
from meikan.titlegen.networks.writer import Blueprint, MetaEncoder
from meikan.titlegen.survey import Survey, commonest

SHAPE = {"encoder_layers": 2, "decoder_layers": 2, "width": 128, "feedforward": 384, "heads": 2}

_WRITTEN_WORDS = 2_000
"""Only the commonest words of titles can be written. All others have to be copied."""
_DROPOUT = 0.1
_WORD_DROPOUT = 0.1
_SALIENCE_LOSS = 0.2
_WORDS_CONSIDERED = 64
_NEVER = -1e4


def design(survey: Survey, words: int) -> dict[str, Any]:
    min_count = 2 if survey.counted < 1_000 else 5
    written = commonest(survey.words - survey.in_abstracts, _WRITTEN_WORDS, min_count)
    vocabulary = list(dict.fromkeys(written + commonest(survey.words, words, min_count)))[:words]
    statistics = [(0, 0)] * len(SPECIAL) + word_statistics(survey, vocabulary)
    return SHAPE | {
        "words": [*SPECIAL, *vocabulary],
        "written": len(SPECIAL) + len(written),
        "statistics": statistics,
    }


class _Encoded(NamedTuple):
    ids: Tensor
    stems: Tensor
    """For each id of an example, the first id with the same stem."""
    memory: Tensor
    keys: Tensor
    salience: Tensor
    """The logit that each position's word is in the title."""
    present: Tensor
    """Whether the abstract has the stem of each word that can be written."""
    added: Tensor


def _later(marks: Tensor, steps: int = 0, places: int = 0) -> Tensor:
    """Shift marks of shape (…, title steps, abstract places)."""
    return functional.pad(marks, (places, 0, steps, 0))[..., : marks.shape[-2], : marks.shape[-1]]


def _copying_cues(same: Tensor, used: Tensor) -> tuple[Tensor, Tensor]:
    """How likely each place is the last word's origin, and seven hints for the next word's.

    The hints say whether a place follows the last word or two, directly or over a gap, and whether it or
    the word before it has been written.
    """
    follows = _later(same, places=1)
    continues = same & _later(follows, steps=1)
    cues = (
        follows,
        _later(continues, places=1),
        _later(same, places=2),
        _later(same, steps=1, places=1),
        _later(same, steps=1, places=2),
        used,
        _later(used, places=1),
    )
    return same.float() + 4 * continues, torch.stack(cues, -2)


class SmallWriter(WordWriter):
    vocabulary_stems: Tensor

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        shape = blueprint.network
        self._width = width = shape["width"]
        self._statistics, self._written = shape["statistics"], shape["written"]
        self._stem_ids: dict[str, int] = {}
        stems = [self._stem_ids.setdefault(describe(word)[0], n) for n, word in enumerate(self.words)]
        self.register_buffer("vocabulary_stems", torch.tensor(stems), persistent=False)

        def layer(kind: Any, dropout: float) -> Any:
            made = kind(width, shape["heads"], shape["feedforward"], 0.0, batch_first=True, norm_first=True)
            # Dropout inside attention would take a third of a CPU's time.
            made.dropout1.p = made.dropout2.p = dropout
            return made

        self.embedding = nn.Embedding(len(self.words), width)
        self.features = nn.EmbeddingBag(FEATURE_VALUES, width, mode="sum")
        self.source_places = nn.Embedding(256, width)
        self.title_places = nn.Embedding(MAX_TITLE_WORDS + 4, width)
        for table in (self.embedding, self.features, self.source_places, self.title_places):
            nn.init.normal_(table.weight, std=0.02)
        self.neighbours = nn.Linear(3 * width, width)
        self.encoder = nn.TransformerEncoder(
            layer(nn.TransformerEncoderLayer, 0.0), shape["encoder_layers"], nn.LayerNorm(width), False
        )
        self.decoder = nn.TransformerDecoder(
            layer(nn.TransformerDecoderLayer, _DROPOUT), shape["decoder_layers"], nn.LayerNorm(width)
        )
        self.meta = (
            MetaEncoder(blueprint, layer(nn.TransformerDecoderLayer, _DROPOUT), 1)
            if blueprint.metadata.slots
            else None
        )
        self.salience = nn.Linear(width, 1)
        self.read = nn.Linear(2 * width, width)
        self.keys = nn.Linear(2 * width, width)
        self.queries = nn.Linear(width, width)
        self.gates = nn.Linear(width, 9)
        self.bias = nn.Parameter(torch.zeros(self._written))

    def _own_ids(self, example: Example) -> dict[str, int]:
        lower = [word.lower() for word in example.source]
        return {w: self.ids.get(w, len(self.words) + place) for place, w in reversed(list(enumerate(lower)))}

    def _embed(self, ids: Tensor) -> Tensor:
        unknown = ids >= len(self.words)
        if self.training:
            # Hiding words teaches the network to copy ones that it has never seen.
            unknown |= (torch.rand(ids.shape, device=self.device) < _WORD_DROPOUT) & (ids > UNKNOWN)
        embedded: Tensor = self.embedding(ids.masked_fill(unknown, UNKNOWN))
        return embedded

    def _encode(self, examples: Sequence[Example]) -> _Encoded:
        size, id_rows, stem_rows, feature_rows = len(self.words), [], [], []
        for example in examples:
            own, first = self._own_ids(example), dict[str, int]()
            id_rows.append([own[word.lower()] for word in example.source])
            stems = enumerate(describe(word)[0] for word in example.source)
            stem_rows.append(
                [self._stem_ids.get(stem) or first.setdefault(stem, size + n) for n, stem in stems]
            )
            statistics = [self._statistics[number if number < size else UNKNOWN] for number in id_rows[-1]]
            feature_rows.append(features(example.source, statistics))
        ids, own_stems = self.padded(id_rows), self.padded(stem_rows)
        padding = ids == PAD
        marks = self.padded(feature_rows)
        inputs = self._embed(ids) + self.features(marks.flatten(0, 1)).unflatten(0, ids.shape)
        inputs = (inputs + self.source_places.weight[: ids.shape[1]]).masked_fill(padding[..., None], 0) * 10
        if torch.is_autocast_enabled(self.device.type):
            # Converting at each layer would take a fifth of the time.
            inputs = inputs.to(torch.get_autocast_dtype(self.device.type))
        around = torch.cat([_later(inputs, steps=1), inputs, functional.pad(inputs[:, 1:], (0, 0, 0, 1))], -1)
        memory = self.encoder(inputs + functional.gelu(self.neighbours(around)), src_key_padding_mask=padding)
        present = torch.zeros(len(ids), size + ids.shape[1], device=self.device).scatter_(1, own_stems, 1)
        return _Encoded(
            ids,
            torch.cat([self.vocabulary_stems.expand(len(ids), -1), own_stems], 1),
            memory,
            self.keys(torch.cat([memory, _later(memory, steps=1)], -1)),
            self.salience(memory)[..., 0].float(),
            present[:, self.vocabulary_stems[: self._written]],
            self.meta(examples, memory, padding) if self.meta else torch.zeros_like(memory[:, :1]),
        )

    def _matches(self, encoded: _Encoded, prefixes: Tensor) -> Tensor:
        """Where the abstract has each word's stem, of shape (examples, rows, length, places)."""
        stems = encoded.stems.gather(1, prefixes.flatten(1)).view(*prefixes.shape, 1)
        return (stems == encoded.stems[:, None, None, len(self.words) :]) & (stems > UNKNOWN)

    def _inputs(self, encoded: _Encoded, words: Tensor, weights: Tensor, first_step: int) -> Tensor:
        """The decoder reads its last word, the places that it came from, and what comes next there."""
        weights = (weights / weights.sum(-1, keepdim=True).clamp(min=1)).flatten(1, 2)
        read = self.read(
            torch.cat([weights @ encoded.memory, _later(weights, places=1) @ encoded.memory], -1)
        )
        inputs = (
            self._embed(words) + self.title_places.weight[first_step : first_step + words.shape[2]]
        ) * 10
        result: Tensor = inputs + read.view_as(inputs) + encoded.added[:, None]
        return result

    def _logits(self, encoded: _Encoded, states: Tensor, cues: Tensor) -> tuple[Tensor, Tensor]:
        """For states of shape (examples, rows, steps, width): the vocabulary's, and the positions'."""
        gates = 3 * self.gates(states).float()
        copying = (
            torch.einsum("brtw,bsw->brts", self.queries(states), encoded.keys).float() / self._width**0.5
        )
        copying = copying + (1 + gates[..., 7:8]) * functional.logsigmoid(encoded.salience)[:, None, None]
        copying = copying + (cues * gates[..., :7, None]).sum(-2)
        writing = functional.linear(states, self.embedding.weight[: self._written], self.bias - 4).float()
        writing = torch.addcmul(writing, gates[..., 8:], encoded.present[:, None, None])
        return writing, copying.masked_fill((encoded.ids == PAD)[:, None, None], _NEVER)

    def forward(self, examples: Sequence[Example]) -> tuple[Tensor, int]:
        encoded, size, rows = self._encode(examples), len(self.words), []
        for example in examples:
            own, lower = self._own_ids(example), map(str.lower, example.target)
            rows.append([START, *(own.get(word) or self.ids.get(word, UNKNOWN) for word in lower), END])
        titles = self.padded(rows)
        prefixes = titles[:, None, :-1]
        same = self._matches(encoded, prefixes)
        weights, cues = _copying_cues(same, same.cumsum(2) > 0)
        inputs, mask = self._inputs(encoded, prefixes, weights, 0)[:, 0], causal(same.shape[2], self.device)
        states = self.decoder(inputs, encoded.memory, mask, memory_key_padding_mask=encoded.ids == PAD)
        writing, copying = (part[:, 0] for part in self._logits(encoded, states[:, None], cues))
        wanted = titles[:, 1:, None]
        places, unwritable = wanted == encoded.ids[:, None], wanted >= self._written
        written = writing.gather(-1, wanted.masked_fill(unwritable, UNKNOWN))
        written = written.masked_fill(unwritable & places.any(-1, keepdim=True), _NEVER)
        right = torch.cat([written, copying.masked_fill(~places, _NEVER)], -1)
        losses = torch.logaddexp(writing.logsumexp(-1), copying.logsumexp(-1)) - right.logsumexp(-1)
        real = titles[:, 1:] != PAD
        loss = losses[real].sum()
        if self.training:
            in_title = (encoded.stems.gather(1, titles)[..., None] == encoded.stems[:, None, size:]).any(1)
            words = encoded.ids != PAD
            loss = loss + _SALIENCE_LOSS * functional.binary_cross_entropy_with_logits(
                encoded.salience[words], in_title[words].float(), reduction="sum"
            )
        return loss, int(real.sum())

    def begin(self, examples: Sequence[Example]) -> tuple[Step, Tensor]:
        encoded, size = self._encode(examples), len(self.words)

        keys = [keys_and_values(layer.multihead_attn, encoded.memory) for layer in self.decoder.layers]
        examples_at = torch.arange(len(examples), device=self.device)[:, None]
        history: list[Tensor] = []
        """What each layer has been given so far, and last the places whose words have been written."""

        def step(prefixes: Tensor, origins: Tensor) -> Tensor:
            length, same = prefixes.shape[2], self._matches(encoded, prefixes[..., -2:])
            *earlier, used = [part[examples_at, origins] for part in history] if length > 1 else [same]
            used = used | same[:, :, -1:]
            weights, cues = (part[:, :, -1:] for part in _copying_cues(same, used.expand_as(same)))
            state = self._inputs(encoded, prefixes[..., -1:], weights, length - 1)
            history.clear()
            for number, layer in enumerate(self.decoder.layers):
                history.append(torch.cat([earlier[number], state], 2) if earlier else state)
                state = advance(layer, history[-1], keys[number], encoded.ids != PAD)[:, :, None]
            history.append(used)
            logits = torch.cat(self._logits(encoded, self.decoder.norm(state), cues), -1)[:, :, 0]  # type: ignore[misc]
            shares = logits.softmax(-1)
            written, copied = shares[..., : self._written], shares[..., self._written :]
            shares = functional.pad(written, (0, size + copied.shape[-1] - self._written))
            shares.scatter_add_(-1, encoded.ids[:, None].expand_as(copied), copied)
            # Logarithms of the whole vocabulary would take a third of the time.
            top = shares.topk(min(_WORDS_CONSIDERED, shares.shape[-1]), sorted=False)
            return shares.fill_(-torch.inf).scatter_(-1, top.indices, top.values.log())

        return step, self.unsupported(examples, size + encoded.ids.shape[1])

    def spell_out(self, example: Example, ids: Sequence[int]) -> list[str]:
        size = len(self.words)
        return [
            self.words[n] if n < size else example.source[n - size]
            for n in ids
            if n < size + len(example.source)
        ]
