"""Training the autoencoders, on pictures of teaching layouts only."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import cycle, islice

import torch
from torch import Tensor
from torch.nn.functional import max_pool2d, mse_loss

from ahirl_core import mazes
from ahirl_core.progress import progress_bar
from ahirl_core.seeds import stream
from ahirl_core.world import World
from ahirl_high_level.vision.autoencoders import (
    Autoencoder,
    PaperAutoencoder,
    SpatialAutoencoder,
    shrink,
)
from ahirl_high_level.vision.views import MATERIALS, SIDE
from ahirl_sim.camera import Camera

CROP = 32  # pixels
GAINS = (0.4, 1.3)  # of a whole picture's brightness
TINT = 0.25  # of each channel's, either way
DISTINCT = 0.25  # between colours of the palette


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """Saved with the weights."""

    pictures: int
    epochs: int
    batch: int
    rate: float
    seed: int = 0


SCHEDULES = {
    "spatial": Schedule(pictures=4000, epochs=50, batch=16, rate=3e-3),
    "paper": Schedule(pictures=10_000, epochs=20, batch=64, rate=1e-5),  # the paper gives no batch
}


def layouts(seed: int, split: mazes.Split) -> Iterator[World]:
    """Yield mazes of each generated kind without end."""
    rng = stream(seed, "pictures")
    for generate in cycle((mazes.floors, mazes.rooms, mazes.floors, mazes.paper)):
        yield generate(rng, split)


def take_pictures(count: int, seed: int, split: mazes.Split) -> Tensor:
    """Return pictures of empty mazes at the autoencoders' size."""
    with closing(Camera()) as camera:
        worlds = progress_bar(
            islice(layouts(seed, split), count), "pictures", count, leave=False, delay=1
        )
        return torch.stack([shrink(camera.picture(world)) for world in worlds])


def train(name: str, schedule: Schedule) -> Autoencoder:
    """Return a trained autoencoder."""
    torch.manual_seed(schedule.seed)
    pictures = take_pictures(schedule.pictures, schedule.seed, "teach")
    return (_train_paper if name == "paper" else _train_spatial)(pictures, schedule)


@torch.no_grad()
def reconstruction_error(model: Autoencoder, pictures: Tensor) -> float:
    """Return the mean squared error."""
    return float(mse_loss(model(pictures).clamp(0, 1), pictures))


def _train_paper(pictures: Tensor, schedule: Schedule) -> Autoencoder:
    model = PaperAutoencoder(unfolded=True)
    optimizer = torch.optim.Adam(model.parameters(), schedule.rate, fused=True)
    for batch, _ in _batches(pictures, schedule):
        _descend(optimizer, mse_loss(model(batch), batch))
    model.fold()
    return model


def _train_spatial(pictures: Tensor, schedule: Schedule) -> Autoencoder:
    """Each picture goes in evenly dimmed and tinted, and has to come out as it was."""
    model = SpatialAutoencoder().to(memory_format=torch.channels_last)
    optimizer = torch.optim.Adam(model.parameters(), schedule.rate, (0.9, 0.99), fused=True)
    for batch, done in _batches(pictures, schedule):
        optimizer.param_groups[0]["lr"] = schedule.rate * min(20 * done + 0.01, 1 - done)
        # A part at random, so that it does not learn where the generated mazes have their walls.
        batch = batch.roll(torch.randint(SIDE, (2,)).tolist(), (2, 3))[..., :CROP, :CROP]
        batch = batch.contiguous(memory_format=torch.channels_last)
        gain = torch.empty(len(batch), 1, 1, 1).uniform_(*GAINS)
        tint = torch.empty(len(batch), 3, 1, 1).uniform_(1 - TINT, 1 + TINT)
        error = model((batch * gain * tint).clamp(max=1)) - batch
        _descend(optimizer, error.square().mean().sqrt() + error.abs().mean())
    model.palette = _commonest(pictures[:400])
    return model


def _commonest(pictures: Tensor) -> Tensor:
    """Take the commonest colour away from edges, drop all that are like it, and repeat."""
    variation = max_pool2d(pictures, 3, 1, 1) + max_pool2d(-pictures, 3, 1, 1)
    colours = pictures.movedim(1, -1)[variation.amax(dim=1) < 0.05]
    palette = torch.zeros(MATERIALS, 3)
    for number in range(MATERIALS):
        if len(colours):
            bins = (colours.clamp(0, 1) * 15).round() @ torch.tensor([1.0, 16.0, 256.0])
            palette[number] = colours[bins == bins.long().bincount().argmax()].mean(dim=0)
            colours = colours[(colours - palette[number]).norm(dim=1) > DISTINCT]
    return palette


def _batches(pictures: Tensor, schedule: Schedule) -> Iterator[tuple[Tensor, float]]:
    """Yield each batch with the share of training that is done."""
    orders = (torch.randperm(len(pictures)) for _ in range(schedule.epochs))
    batches = [batch for order in orders for batch in order.split(schedule.batch)]
    for number, batch in enumerate(progress_bar(batches, "training", unit="batch", leave=False)):
        yield pictures[batch], number / len(batches)


def _descend(optimizer: torch.optim.Optimizer, loss: Tensor) -> None:
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
