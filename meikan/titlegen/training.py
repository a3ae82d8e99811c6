"""The training loop: a budget of epochs, steps or minutes, on one device or under torchrun."""

import random
import sys
import time
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import distributed, nn

from meikan.errors import MeikanError
from meikan.progress import Progress
from meikan.titlegen.checkpoint import Checkpoint, State, trained_weights
from meikan.titlegen.examples import Example
from meikan.titlegen.hardware import join_devices, keep_freed_memory, mixed_precision, needs_loss_scaling
from meikan.titlegen.networks.writer import Writer
from meikan.titlegen.settings import PATIENCE, Settings, preset_of
from meikan.titlegen.survey import Survey

Fetch = Callable[[Sequence[int]], list[Example]]

CHECKPOINT_SECONDS = 20
_MIN_STEPS = 300
"""A small corpus takes more epochs than its preset says, so that it learns anything at all."""
_WARM_UP = 0.04
_BATCHES_SORTED_TOGETHER = 30


def epoch_batches(survey: Survey, size: int, seed: int, epoch: int) -> list[list[int]]:
    """Paper ids, shuffled, with abstracts of like length together."""
    generator, ids = np.random.default_rng([seed, epoch]), np.array(survey.paper_ids["train"])
    order, sizes, batches = generator.permutation(len(ids)), np.array(survey.sizes), []
    for start in range(0, len(order), size * _BATCHES_SORTED_TOGETHER):
        rows = order[start : start + size * _BATCHES_SORTED_TOGETHER]
        rows = rows[np.argsort(sizes[rows], kind="stable")]
        batches += [ids[rows[first : first + size]].tolist() for first in range(0, len(rows), size)]
    return [batches[number] for number in generator.permutation(len(batches))]


def keeps_rising(losses: Sequence[float]) -> bool:
    recent = losses[-PATIENCE - 1 :]
    return len(recent) > PATIENCE and all(before < after for before, after in pairwise(recent))


class Training:
    def __init__(self, writer: Writer, survey: Survey, fetch: Fetch, checkpoint: Checkpoint) -> None:
        self._settings: Settings = writer.blueprint.settings
        self._preset = preset = preset_of(self._settings.preset)
        self._survey, self._fetch, self._checkpoint = survey, fetch, checkpoint
        self._device, self.rank, self._processes = join_devices()
        keep_freed_memory()
        self._writer = writer.to(self._device)
        self._trained = [parameter for parameter in writer.parameters() if parameter.requires_grad]
        groups: list[dict[str, Any]] = [
            {"params": [p for p in self._trained if p.ndim > 1], "weight_decay": preset.weight_decay},
            {"params": [p for p in self._trained if p.ndim <= 1], "weight_decay": 0.0},
        ]
        betas = (0.9, 0.98) if preset.decay else (0.9, 0.999)
        self._optimizer = torch.optim.AdamW(groups, preset.learning_rate, betas, fused=True)
        self._scaler = torch.amp.GradScaler(self._device.type, enabled=needs_loss_scaling(self._device))
        self.state: State = checkpoint.resume(writer, self._optimizer)
        self._network: nn.Module = writer
        if self._processes > 1:
            self._network = nn.parallel.DistributedDataParallel(writer, find_unused_parameters=True)
        batches = -(-len(survey.sizes) // preset.batch_size)
        self._epoch_steps = -(-batches // self._processes)
        usual = max(preset.epochs * self._epoch_steps, _MIN_STEPS if preset.decay else 0)
        self._steps = self._settings.steps or usual

    def _agreed(self, value: float) -> float:
        """The mean over the processes, whose clocks differ."""
        if self._processes == 1:
            return value
        total = torch.tensor(value, dtype=torch.float64, device=self._device)
        distributed.all_reduce(total)
        return total.item() / self._processes

    def _spent(self) -> float:
        """The share of the budget that is used."""
        minutes = self._settings.minutes
        return max(
            self.state.step / self._steps, self._agreed(self.state.seconds / 60 / minutes) if minutes else 0
        )

    def _step(self, paper_ids: Sequence[int], spent: float) -> None:
        # Each step has its own seed, so that a resumed run goes on as the first would have.
        seed = hash((self._settings.seed, self.state.step, self.rank)) % 2**32
        torch.manual_seed(seed)
        random.seed(seed)
        share = min((spent + 1e-3) / _WARM_UP, (1 - spent) / (1 - _WARM_UP)) if self._preset.decay else 1
        for group in self._optimizer.param_groups:
            group["lr"] = share * self._preset.learning_rate
        examples = self._fetch(paper_ids)
        if not examples:
            raise MeikanError("the papers were removed while training ran; start it again")
        with mixed_precision(self._device):
            loss, tokens = self._network(examples)
        self._scaler.scale(loss / tokens).backward()
        self._scaler.unscale_(self._optimizer)
        if self._preset.decay:
            nn.utils.clip_grad_norm_(self._trained, 1.0, foreach=True)
        self._scaler.step(self._optimizer)
        self._scaler.update()
        self._optimizer.zero_grad()

    def _validate(self) -> None:
        ids = self._survey.paper_ids["validation"][: self._preset.validated]
        examples = sorted(self._fetch(ids), key=lambda example: len(example.abstract))
        if not examples:
            return
        total, tokens, size = 0.0, 0, self._preset.batch_size
        self._writer.eval()
        with torch.no_grad(), mixed_precision(self._device):
            for start in range(0, len(examples), size):
                loss, count = self._writer(examples[start : start + size])
                total, tokens = total + loss.item(), tokens + count
        self._writer.train()
        self.state.losses.append(round(self._agreed(total / tokens), 4))
        if self.state.losses[-1] <= min(self.state.losses):
            self.state.best = trained_weights(self._writer)

    def run(self, progress: Progress) -> None:
        """Train until the budget is spent or the validation loss keeps rising, and keep the best weights."""
        state, shown = self.state, progress.shown and self.rank == 0
        # An epoch of a few steps says little, so a small corpus is measured less often.
        interval = self._epoch_steps * (-(-100 // self._epoch_steps) if self._preset.decay else 1)

        def say(message: str) -> None:
            if shown:
                print(("\r\x1b[K" if sys.stderr.isatty() else "") + message, file=sys.stderr, flush=True)

        if state.step:
            say(f"Resuming at step {state.step:,}")
        self._writer.train()
        started, saved, percent = time.monotonic() - state.seconds, time.monotonic(), 0
        batches: list[list[int]] = []
        with Progress(shown).stage("Training", 100, "%") as advance:
            while (spent := self._spent()) < 1 and not keeps_rising(state.losses):
                epoch, place = divmod(state.step, self._epoch_steps)
                if not place or not batches:
                    batches = epoch_batches(self._survey, self._preset.batch_size, self._settings.seed, epoch)
                self._step(batches[(place * self._processes + self.rank) % len(batches)], spent)
                state.step += 1
                state.seconds = time.monotonic() - started
                if (state.step % interval == 0) | (self._spent() >= 1):
                    self._validate()
                    loss = f", validation loss {state.losses[-1]:.3f}" if state.losses else ""
                    epochs = state.step / self._epoch_steps
                    say(f"step {state.step:,}, epoch {epochs:.1f}, {state.seconds:.0f} s{loss}")
                if self.rank == 0 and time.monotonic() > saved + CHECKPOINT_SECONDS:
                    before = time.monotonic()
                    self._checkpoint.save(self._writer, self._optimizer, state)
                    # Saving takes at most a fiftieth of the time.
                    saved = time.monotonic() + max(0, 50 * (time.monotonic() - before) - CHECKPOINT_SECONDS)
                advance(int(100 * spent) - percent)
                percent = int(100 * spent)
        self._writer.load_state_dict(state.best, strict=False)
        self._writer.eval()
