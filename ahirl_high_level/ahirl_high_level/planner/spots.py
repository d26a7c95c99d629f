"""Spots: places on a user's map that the operator avoids, though nothing there is marked.

They are mapped like an occupancy grid. A click that follows the cheapest route says that the
route is clear. A click that leaves it says that something lies across all the cheaper ways.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.special import expit, logit, ndtri

from ahirl_core.arrays import Floats, Ints
from ahirl_core.routes import Routes, line_cells
from ahirl_core.world import World
from ahirl_high_level.labels import Label
from ahirl_high_level.planner.evidence import choices, near_click

PRIOR = 0.04  # chance that a place is avoided
BELIEVED = (0.12, 0.45)  # chances between which a place's cost rises to the full
COST = 15.0  # times that of the floor under it
SLICE = 2.0  # m: about the least depth of a spot
SIGHT = 5.0  # m over which a spot farther on shows ever less in a click
BLUR = 0.5  # m
CARE = (0.15, 0.45)  # shares of careful clicks, between which these two slide:
DETOUR = (0.3, 0.1)  # the loss that makes a click a detour
STRAY = (0.4, 0.08)  # the chance that a detour means nothing
CLEARING = 3.0  # log odds that each point of a clear way takes off its surroundings
EXPLAIN = 0.5  # neighbouring slices are far from independent, so each counts by half
SWEEPS = 4


@dataclass(frozen=True, eq=False)
class Sighting:
    """Where one click bears on spots. Cells are flat indices."""

    line: Ints  # from the ant to the click
    onward: Ints  # the route from there
    onward_weights: Floats
    cheaper: Ints  # cells on some way that beats the click's
    slices: Ints  # how far along that way each is

    @classmethod
    def of(cls, label: Label, cost: Floats, routes: Routes) -> Sighting:
        """Take the geometry from a cost that knows no spots, and its routes to the goal."""
        world, position = label.world.coarse, np.array(label.position)
        ring = choices(label)
        from_ant = Routes.search(world, cost, label.position).cost_to_go
        via = from_ant + routes.cost_to_go
        cheaper = np.flatnonzero(via <= via[world.cells(ring[near_click(ring)])].min() + world.cell)
        away = np.hypot(*(world.centres(cheaper) - position).T)

        path = routes.path(tuple(ring[0]))
        walked = np.cumsum(np.hypot(*np.diff(path, axis=0).T))
        # A spot that holds the ant or the goal has to be crossed, and the click can't show it.
        weights = np.exp(-walked / SIGHT) * np.minimum((walked[-1] - walked) / SLICE, 1)
        line = line_cells(world, position, ring[0], 8)[2:]
        return cls(line, world.cells(path[1:]), weights, cheaper, (away / SLICE).astype(np.intp))


def infer(
    world: World, prior: Floats, sightings: Sequence[tuple[Sighting, float]], care: float
) -> Floats:
    """Return each cell's log odds of being avoided.

    Each sighting comes with its click's loss, and `care` is the share of clicks that are well
    aimed. A detour needs only one of its slices blocked, so belief propagation shares the blame.
    """
    telling, stray = np.interp(care, CARE, DETOUR), np.interp(care, CARE, STRAY)
    detours = [(each, 1 - np.exp(-((loss / telling) ** 2))) for each, loss in sightings]
    clear = np.zeros(world.walls.size)
    for each, detour in detours:
        np.add.at(clear, each.line, 1.0)
        np.add.at(clear, each.onward, (1 - detour) * each.onward_weights)
    log_odds = prior.ravel() - CLEARING * _blurred(world, clear).ravel()

    blamed = [(each, detour) for each, detour in detours if detour > 0.05]
    messages: list[Floats | float] = [0.0] * len(blamed)
    for _ in range(SWEEPS):
        for number, (each, detour) in enumerate(blamed):
            others = log_odds[each.cheaper] - messages[number]
            open_ = 1 - _blocked(each.slices, expit(others))
            explained_elsewhere = 1 - (1 - stray) * (open_.prod() / open_) ** EXPLAIN
            messages[number] = -detour * np.log(explained_elsewhere)[each.slices]
            log_odds[each.cheaper] = others + messages[number]
    return prior + _blurred(world, log_odds - prior.ravel())


def unknown(world: World) -> Floats:
    """Return the log odds before any click."""
    return np.full(world.walls.shape, logit(PRIOR))


def multiplier(log_odds: Floats) -> Floats:
    """Return what the believed spots multiply the cost by."""
    return np.asarray(COST ** np.interp(expit(log_odds), BELIEVED, (0, 1)))


def draw(world: World, log_odds: Floats, rng: np.random.Generator, count: int) -> Floats:
    """Return the multipliers of possible maps, in which spots are patches and not specks."""
    noise = rng.standard_normal((count, *log_odds.shape), np.float32)
    noise = gaussian_filter(noise, SLICE / 2 / world.cell, axes=(1, 2), mode="wrap", truncate=2.5)
    return np.where(noise < noise.std() * ndtri(expit(log_odds)), COST, 1.0)


def _blocked(slices: Ints, chances: Floats) -> Floats:
    """Return the chance that each slice is blocked: a geometric mean, since one gap opens it."""
    sizes = np.bincount(slices)
    mean = np.exp(np.bincount(slices, np.log(chances + 0.01)) / np.maximum(sizes, 1))
    return np.minimum(mean * (sizes > 0), 0.95)


def _blurred(world: World, values: Floats) -> Floats:
    return np.asarray(gaussian_filter(values.reshape(world.walls.shape), BLUR / world.cell))
