"""A site's unwritten rules, as the benchmark defines them. No learner may look in here."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ahirl_core import kernels
from ahirl_core.arrays import Bools, Floats
from ahirl_core.errors import InputError
from ahirl_core.lanes import read_lanes
from ahirl_core.map_server import FREE, OccupancyMap
from ahirl_core.roadmap import walls_of
from ahirl_core.world import World

AVOIDED, WRONG_WAY, OFF_LANE, WRONG_HALF = 20.0, 8.0, 2.0, 3.0  # factors on a metre's cost
LANE_REACH = 0.75  # m
ALONG, AGAINST = math.radians(45), math.radians(120)
CORRIDOR = (1.5, 5.0)  # m between the walls to the left and to the right
SIDES = ("right", "left")


class Verdict(NamedTuple):
    """What the rules say of headings at points, each as [point, heading]."""

    factor: Floats
    broken: Bools
    corridor: Bools  # all false if no side is to be kept
    wrong_half: Bools


@dataclass(frozen=True, eq=False)
class SiteRules:
    """Areas to avoid, lanes and a side to keep, in the map frame. It is false with none."""

    avoid: OccupancyMap | None = None
    lanes: Floats = field(default_factory=lambda: np.zeros((0, 2, 2)))  # [edge, end, xy]
    keep: str = ""

    def __bool__(self) -> bool:
        return bool(self.avoid or len(self.lanes) or self.keep)

    def changed(
        self, world: World, *, avoid: str = "", lanes: str = "", keep: str = "", scale: float = 1.0
    ) -> SiteRules:
        """Return the rules with those that `--avoid`, `--lanes` and `--keep` name put in."""
        if keep not in ("", *SIDES):
            raise InputError(f"--keep takes right or left, not {keep!r}")
        rules = replace(self, keep=keep or self.keep)
        if avoid:
            rules = replace(rules, avoid=OccupancyMap.read(Path(avoid), is_mask=True).scaled(scale))
            if not rules.avoided(world.coarse.centres(np.flatnonzero(~world.coarse.walls))).any():
                raise InputError(f"{avoid}: the mask covers none of the floor; check its origin")
        if lanes:
            rules = replace(rules, lanes=read_lanes(Path(lanes)) * scale)
            if not world.contains(rules.lanes).any():
                raise InputError(f"{lanes}: the graph lies off the map; check its frame and units")
        return rules

    @cached_property
    def one_way(self) -> Bools:
        """Which edges have no reverse."""
        edges = {edge.tobytes() for edge in self.lanes}
        return np.array([edge[::-1].tobytes() not in edges for edge in self.lanes], bool)

    def avoided(self, points: Floats) -> Bools:
        """Tell which points lie in an area to avoid."""
        return self.avoid.at(points) > FREE if self.avoid else np.zeros(len(points), bool)

    def judge(
        self, world: World, points: Floats, headings: Floats, against: float = AGAINST
    ) -> Verdict:
        """Apply the rules to `headings[point, heading]` at each row of `points`."""
        on_lane, wrong_way = self._lanes_under(points, headings, against)
        avoided, wrong_way = self.avoided(points)[:, None], wrong_way & ~on_lane
        elsewhere = OFF_LANE if len(self.lanes) else 1.0
        factor = np.select([avoided, on_lane, wrong_way], [AVOIDED, 1.0, WRONG_WAY], elsewhere)
        corridor = wrong_half = np.zeros(headings.shape, bool)
        if self.keep:
            where, ahead = (walls_of(world), world.to_grid(points)), headings - world.origin[2]
            left, right = (
                kernels.ranges(*where, ahead + turn, 1.1 * CORRIDOR[1])
                for turn in (math.pi / 2, -math.pi / 2)
            )
            corridor = (left + right >= CORRIDOR[0]) & (left + right <= CORRIDOR[1])
            wrong_half = corridor & (right > left if self.keep == "right" else left > right)
        factor = np.where(wrong_half, WRONG_HALF * factor, factor)
        return Verdict(factor, avoided | wrong_way, corridor, wrong_half)

    def _lanes_under(self, points: Floats, headings: Floats, against: float) -> tuple[Bools, Bools]:
        """Tell where a heading follows an edge, and where it goes against a one-way edge."""
        on_lane, wrong_way = np.zeros((2, *headings.shape), bool)
        places = points @ (1, 1j)
        for (start, end), one_way in zip(self.lanes @ (1, 1j), self.one_way, strict=True):
            along = (places - start) / (end - start)
            away = np.abs(along - along.real.clip(0, 1)) * abs(end - start)
            if len(near := np.flatnonzero(away <= LANE_REACH)):
                agreement = np.cos(headings[near] - np.angle(end - start))
                on_lane[near] |= agreement >= math.cos(ALONG)
                wrong_way[near] |= one_way & (agreement < math.cos(against))
        return on_lane, wrong_way
