"""Fit the cascade of peephole LSTMs that `models.cascade` runs."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from msgspec import Struct
from torch import Tensor, nn

from sleepviewer.core import MODEL_STAGES, SILENT, Floats, Integers, Monitor
from sleepviewer.models.breathing_network import one_thread
from sleepviewer.models.cascade import (
    WINDOW_EPOCHS,
    Cascade,
    LstmSteps,
    in_reading_order,
    in_time_order,
    peephole_lstm,
    scaled_inputs,
)
from sleepviewer.models.optimisers.search import Range


class TrainingStretch(NamedTuple):
    """Consecutive epochs."""

    inputs: Floats
    stages: Integers  # -1 is context only
    start: Floats  # scores that the cascade learns to add to; zeros to stage on its own


Draw = Callable[[np.random.Generator], Sequence[TrainingStretch]]

_WINDOWS_PER_BATCH = 32
_SCALED_PERCENTILES = (0.1, 99.9)  # the true extremes are artefacts, and would squeeze sleep into a sliver
_EARLIER_LEVEL_WEIGHT = 0.3


class CascadeSettings(Struct, frozen=True):
    """All but the passes are what the multi-verse optimiser found in `benchmarks/cmvodl.py --search`."""

    levels: int = 2
    units: int = 45
    learning_rate: float = 0.014
    weight_decay: float = 0.049
    dropout: float = 0.36
    passes: int = 40

    def worded(self) -> str:
        """Return the settings in words, for a report."""
        return (
            f"{self.levels} levels of {self.units} units, learning rate {self.learning_rate:.2g}, "
            f"weight decay {self.weight_decay:.2g}, dropout {self.dropout:.2f} and {self.passes} passes"
        )


SEARCHED_SETTINGS = {
    "levels": Range(2, 3, whole=True),
    "units": Range(20, 48, whole=True),
    "learning_rate": Range(1e-3, 3e-2, log=True),
    "weight_decay": Range(0.01, 0.5, log=True),
    "dropout": Range(0, 0.4),
}


def fit_cascade(draw: Draw, settings: CascadeSettings, seed: int = 0, monitor: Monitor = SILENT) -> Cascade:
    """Fit a cascade. `draw` gives the stretches for one pass, and may vary them each time."""
    with one_thread(), torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        return _fit(draw, settings, np.random.default_rng(seed), monitor)


def _fit(draw: Draw, settings: CascadeSettings, rng: np.random.Generator, monitor: Monitor) -> Cascade:
    low, high = _limits(draw(rng))
    network = CascadeNetwork(len(low), settings)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=settings.weight_decay, fused=True)
    for done in range(settings.passes):
        inputs, stages, start = _windows(draw(rng), rng)
        batches = np.array_split(rng.permutation(len(inputs)), -(-len(inputs) // _WINDOWS_PER_BATCH))
        for index, batch in enumerate(batches):
            progress = (done + (index + 0.5) / len(batches)) / settings.passes
            monitor.step(progress, "Fitting the cascade")
            optimiser.param_groups[0]["lr"] = settings.learning_rate * min(progress / 0.05, (1 - progress) / 0.95)
            optimiser.zero_grad()
            scaled = scaled_inputs(inputs[batch].swapaxes(0, 1), low, high)
            given = torch.from_numpy(start[batch].swapaxes(0, 1))
            scores = [given + added for added in network(torch.from_numpy(scaled))]
            _loss(scores, torch.from_numpy(stages[batch].T)).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1)
            optimiser.step()
    return Cascade(network.weights() | {"low": low, "high": high})


def _limits(stretches: Sequence[TrainingStretch]) -> Floats:
    rows = np.concatenate([stretch.inputs for stretch in stretches])
    rows[:, np.isnan(rows).all(axis=0)] = 0
    return np.nanpercentile(rows, _SCALED_PERCENTILES, axis=0).astype(np.float32)


def _windows(stretches: Sequence[TrainingStretch], rng: np.random.Generator) -> TrainingStretch:
    """Join the stretches and cut them into windows at a new place. The joins teach it what lost epochs look like."""
    inputs, stages, start = (np.concatenate(column) for column in zip(*stretches, strict=True))
    count = max(len(stages) // WINDOW_EPOCHS, 1)
    epochs = (rng.integers(WINDOW_EPOCHS) + np.arange(count * WINDOW_EPOCHS).reshape(count, -1)) % len(stages)
    return TrainingStretch(inputs[epochs], stages[epochs].astype(np.int64), start[epochs].astype(np.float32))


def _loss(scores_by_level: list[Tensor], stages: Tensor) -> Tensor:
    *earlier, last = (
        nn.functional.cross_entropy(scores.flatten(0, 1), stages.flatten(), ignore_index=-1, reduction="sum")
        for scores in scores_by_level
    )
    return (last + _EARLIER_LEVEL_WEIGHT * sum(earlier)) / (stages >= 0).sum().clamp(min=1)


class CascadeNetwork(nn.Module):
    """`Cascade.run_windows` with gradients and dropout. It returns the scores of every level."""

    def __init__(self, column_count: int, settings: CascadeSettings) -> None:
        super().__init__()
        width = 2 * settings.units
        self.front = nn.Linear(column_count, width)
        # Scaled inputs fill little of their range, so the usual small weights would start too slowly.
        nn.init.normal_(self.front.weight, std=3 * column_count**-0.5)
        seen = [width] + [2 * width + len(MODEL_STAGES)] * (settings.levels - 1)
        self.levels = nn.ModuleList(_Level(count, settings.units) for count in seen)
        self.dropout = settings.dropout

    def forward(self, scaled: Tensor) -> list[Tensor]:
        front = seen = self._dropped(self.front(scaled).relu())
        scores = []
        for level in self.levels:
            hidden = self._dropped(level(seen))
            scores.append(level.get_submodule("head")(hidden))
            seen = torch.cat([front, hidden, scores[-1].softmax(-1)], -1)
        return scores

    def weights(self) -> dict[str, Floats]:
        return {name.removeprefix("levels."): tensor.numpy() for name, tensor in self.state_dict().items()}

    def _dropped(self, values: Tensor) -> Tensor:
        if not self.training:
            return values
        return values * ((torch.rand(values.shape) >= self.dropout) / (1 - self.dropout))


class _Level(nn.Module):
    def __init__(self, seen_count: int, units: int) -> None:
        super().__init__()
        self.drive = nn.Linear(seen_count, 2 * 4 * units)
        self.drive.bias.data.view(2, 4, units)[:, 1] += 1  # start by remembering
        self.recurrent = nn.Parameter(torch.empty(2, 4 * units, units).uniform_(-(units**-0.5), units**-0.5))
        self.peepholes = nn.Parameter(torch.zeros(2, 3, units, 1))
        self.head = nn.Linear(2 * units, len(MODEL_STAGES))

    def forward(self, seen: Tensor) -> Tensor:
        return PeepholeLstm.apply(self.drive(seen), self.recurrent, self.peepholes)


class PeepholeLstm(torch.autograd.Function):
    """Both directions of a level. torch has no such layer, and autograd through the steps is several times slower."""

    @staticmethod
    def forward(context: Any, drive: Tensor, recurrent: Tensor, peepholes: Tensor) -> Tensor:
        context.weights = recurrent.detach().numpy(), peepholes.detach().numpy()
        context.trace = peephole_lstm(in_reading_order(drive.detach().numpy()), *context.weights)
        return torch.from_numpy(in_time_order(context.trace.hidden[1:]))

    @staticmethod
    def backward(context: Any, *slopes: Tensor) -> tuple[Tensor, ...]:
        drive, *weights = _through_time(context.trace, in_reading_order(slopes[0].numpy()), *context.weights)
        return tuple(torch.from_numpy(slope) for slope in (in_time_order(drive), *weights))


def _through_time(
    trace: LstmSteps, slopes: Floats, recurrent: Floats, peepholes: Floats
) -> tuple[Floats, Floats, Floats]:
    """Return the loss's gradients for the drive and both weights, from its `slopes` for the hidden states."""
    drive = np.empty_like(trace.gates)
    steps, directions, _, _, windows = drive.shape
    stacked = drive.reshape(steps, directions, -1, windows)
    peep_in, peep_forget, peep_out = peepholes.repeat(windows, axis=-1).swapaxes(0, 1)
    from_hidden, from_cell = np.zeros_like(trace.cells[:2])
    for step in reversed(range(steps)):
        admit, forget, candidate, output = trace.gates[step].swapaxes(0, 1)
        to, squashed = drive[step], np.tanh(trace.cells[step + 1])
        hidden = (slopes[step] + from_hidden) * output
        to[:, 3] = hidden * squashed * (1 - output)
        cell = from_cell + hidden * (1 - squashed**2) + to[:, 3] * peep_out
        admitted, kept = cell * admit, cell * forget
        to[:, 0] = admitted * candidate * (1 - admit)
        to[:, 1] = kept * trace.cells[step] * (1 - forget)
        to[:, 2] = admitted * (1 - candidate**2)
        from_cell = kept + to[:, 0] * peep_in + to[:, 1] * peep_forget
        from_hidden = recurrent.swapaxes(1, 2) @ stacked[step]
    peeped = ((0, trace.cells[:-1]), (1, trace.cells[:-1]), (3, trace.cells[1:]))
    for_peepholes = np.stack([np.einsum("sduw,sduw->du", drive[:, :, gate], cells) for gate, cells in peeped], axis=1)
    return stacked, (stacked @ trace.hidden[:-1].swapaxes(2, 3)).sum(axis=0), for_peepholes[..., None]
