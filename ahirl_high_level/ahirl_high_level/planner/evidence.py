"""What a click says: of all points as far from the ant, it was about the cheapest way on."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ahirl_core.arrays import Bools, Floats, Ints
from ahirl_core.routes import Routes, grid_length, line_cells
from ahirl_high_level.labels import Label
from ahirl_high_level.planner import hypotheses

CHOICES = 32
AIM_TOLERANCE = 0.65  # m
RADIUS_RANGE = (0.5, 3.0)  # m: of a click farther off, only the direction counts


def choices(label: Label) -> Floats:
    """Return a ring of points about the ant, with the click first."""
    offset = complex(*label.point) - complex(*label.position)
    turns = np.angle(offset) + 2 * np.pi * np.arange(CHOICES) / CHOICES
    radius = np.clip(abs(offset), *RADIUS_RANGE)
    return label.position + radius * np.column_stack([np.cos(turns), np.sin(turns)])


def near_click(ring: Floats) -> Bools:
    """Tell which of the choices the operator may have aimed at."""
    return np.asarray(np.hypot(*(ring - ring[0]).T) <= AIM_TOLERANCE)


def click_odds(label: Label) -> Floats:
    """Return how much likelier than chance the click is, as [aim error, choice aimed at]."""
    ring = choices(label)
    # Clicks in walls are refused, so their absence says nothing about what walls cost.
    clickable = np.array(
        [
            label.briefing.view is not None or not label.world.is_wall(point)
            for point in ring.tolist()
        ]
    )
    clickable[0] = True
    squared = ((ring[:, None] - ring[clickable]) ** 2).sum(axis=2)
    errors = np.array([*hypotheses.AIM_ERRORS, math.inf])[:, None, None]
    density = np.exp(-(squared - squared.min(axis=1, keepdims=True)) / (2 * errors**2))
    return np.asarray(density[..., 0] / density.mean(axis=2))


@dataclass(frozen=True, eq=False)
class Evidence:
    """One click, reduced so that any hypothesis is scored without a search.

    A cost is linear in the metres spent in each kind of place. From each choice the best of a
    few stored routes stands in for the cheapest one.
    """

    metres: Floats  # [line to the choice, then each stored route; choice; kind]
    odds: Floats  # [aim error, choice]
    near: Bools  # [choice]

    @classmethod
    def of(cls, label: Label, kinds: Ints, kind_count: int, routes: Sequence[Routes]) -> Evidence:
        """Measure the ways on from each choice."""
        world, position = label.world.coarse, np.array(label.position)
        cells = world.cells(choices(label))
        ends = world.centres(cells)
        crossed = line_cells(world, position, ends)
        samples = crossed.shape[1]
        lengths = grid_length(world, position, ends) / samples
        lines = np.arange(CHOICES).repeat(samples), crossed.ravel(), lengths.repeat(samples)
        metres = [
            np.bincount(choice * kind_count + kinds.ravel()[cell], length, CHOICES * kind_count)
            for choice, cell, length in (lines, *(each.visits(cells) for each in routes))
        ]
        shape = (len(metres), CHOICES, kind_count)
        return cls(
            np.reshape(metres, shape).astype(np.float32),
            click_odds(label).astype(np.float32),
            near_click(choices(label)),
        )

    def paid(self, costs: Floats) -> tuple[Floats, Floats]:
        """Return the cost to each choice, and to the goal through it, for [kind, hypothesis]."""
        kinds = self.metres.shape[2]
        paid = (self.metres.reshape(-1, kinds) @ costs[:kinds]).reshape(-1, CHOICES, costs.shape[1])
        return paid[0], paid[0] + paid[1:].min(axis=0)

    def loss(self, rows: Floats) -> float:
        """Return what the click loses under most hypotheses, as a share of the way to it."""
        line, via = self.paid(hypotheses.costs(rows).T)
        lost = via[self.near].min(axis=0) - via.min(axis=0)
        return float(np.quantile(lost / (line[self.near].min(axis=0) + 1e-12), 0.2))


def log_likelihood(evidence: Sequence[Evidence], rows: Floats) -> Floats:
    """Return the log odds of all the clicks against chance, for each hypothesis in `rows`."""
    costs = np.ascontiguousarray(hypotheses.costs(rows).T, np.float32)
    slack, shares = hypotheses.slack(rows).astype(np.float32), hypotheses.aim_shares(rows).T
    columns, total = np.arange(len(rows)), np.zeros(len(rows))
    for click in evidence:
        line, via = click.paid(costs)
        best = via.argmin(axis=0)
        scale = slack * line[best, columns] + np.float32(1e-12)
        appeal = np.exp(np.maximum((via[best, columns] - via) / scale, -30))
        total += np.log(((click.odds @ appeal) * shares).sum(axis=0) / appeal.sum(axis=0))
    return total
