"""The `site` world: for each seed a building of about 30 x 25 m, with hidden rules of each kind.

Streets cross the building both ways, and a lane runs along most of them. The blocks between hold
racks with aisles, open floor, rooms, or areas to avoid.
"""

import math
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise, product

import numpy as np

from ahirl_core.arrays import Floats
from ahirl_core.map_server import FREE, OCCUPIED, OccupancyMap
from ahirl_core.rules import SIDES, SiteRules
from ahirl_core.seeds import stream
from ahirl_core.world import World

NAME = "site"
CELL = 0.05  # m
WALL = 0.2  # m
UNSTEADY = 0.12  # m by which a lane's ends miss their marks, as if drawn by hand
BLOCKS = ("racks", "avoid", "racks", "open", "avoid", "room", "racks", "open", "avoid")


class _Builder:
    """Draws one building. Rectangles are [low or high corner, xy]."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng, self.size = rng, np.round(rng.uniform((28, 23), (33, 27)))
        cols, rows = np.round(self.size / CELL).astype(int)
        self.walls, self.avoid = np.ones((rows, cols), bool), np.zeros((rows, cols), bool)
        self.walls[_cells(np.array([(WALL, WALL), self.size - WALL]))] = False
        self.lanes: list[Floats] = []
        streets = [self._streets(side, int(rng.integers(3, 5))) for side in self.size]
        crossings = np.stack(np.meshgrid(*(each[:, 0] for each in streets), indexing="ij"), -1)
        self._lay_streets(crossings + rng.normal(0, UNSTEADY, crossings.shape))
        blocks = list(product(*map(pairwise, streets)))
        for kind, block in zip(rng.permutation(BLOCKS[: len(blocks)]), blocks, strict=True):
            middles, halves = np.transpose(block, (2, 1, 0))
            getattr(self, f"_{kind}")(middles + halves * [[1], [-1]], middles)

    def _streets(self, side: float, count: int) -> Floats:
        """Return the middle and the half width of each street across one side."""
        halves = self.rng.uniform(1.0, 2.0, count)
        middles = np.linspace(WALL + halves[0], side - WALL - halves[-1], count)
        middles[1:-1] += self.rng.uniform(-1, 1, count - 2)
        return np.column_stack([middles, halves])

    def _lay_streets(self, crossings: Floats) -> None:
        for lines in (crossings, crossings.swapaxes(0, 1)):
            for number, line in enumerate(lines):
                one_way = 0 < number < len(lines) - 1 and self.rng.random() < 0.4
                for ends in pairwise(line[:: self.rng.choice([1, -1])]):
                    if one_way or self.rng.random() < 0.9:
                        self._lane(np.array(ends), one_way=one_way)

    def _lane(self, ends: Floats, *, one_way: bool) -> None:
        self.lanes += [ends] if one_way else [ends, ends[::-1]]

    def _racks(self, block: Floats, streets: Floats) -> None:
        axis, depth = self.rng.integers(2), self.rng.uniform(0.6, 1.2)
        width, forward = np.ptp(block[:, axis]), self.rng.choice([1, -1])
        aisles = max(1, int((width - depth) / (depth + self.rng.uniform(1.5, 2.8))))
        fronts = np.linspace(block[0, axis], block[1, axis] - depth, aisles + 1)
        for front in fronts:
            rack = block.copy()
            rack[:, axis] = front, front + depth
            self.walls[_cells(rack)] = True
        for before, after in pairwise(fronts):
            ends, forward = streets.copy(), -forward
            ends[:, axis] = (before + depth + after) / 2 + self.rng.normal(0, UNSTEADY, 2)
            self._lane(ends[::forward], one_way=self.rng.random() < 0.75)

    def _open(self, block: Floats, streets: Floats) -> None:
        diagonal = streets.copy()
        diagonal[:, 0] = diagonal[:: self.rng.choice([1, -1]), 0]
        if self.rng.random() < 0.5:
            self._lane(diagonal, one_way=self.rng.random() < 0.3)
        else:
            self._pallets(block, 4)

    def _avoid(self, block: Floats, streets: Floats) -> None:
        shrunk = block + self.rng.uniform(0, 0.2, (2, 2)) * np.ptp(block, axis=0) * [[1], [-1]]
        self.avoid[_cells(shrunk)] = True
        self._pallets(block, int(self.rng.integers(3)))

    def _room(self, block: Floats, streets: Floats) -> None:
        inside, middle = block + np.array([[WALL], [-WALL]]), block.mean(axis=0)
        self.walls[_cells(block)], self.walls[_cells(inside)] = True, False
        doors, axis = block.copy(), self.rng.integers(2)
        doors[:, axis] = middle[axis] - 0.6, middle[axis] + 0.6
        self.walls[_cells(doors)] = False
        self.avoid[_cells(inside)] = self.rng.random() < 0.5

    def _pallets(self, block: Floats, count: int) -> None:
        for corner in self.rng.uniform(block[0], block[1] - 1, (count, 2)):
            self.walls[_cells(np.array([corner, corner + self.rng.uniform(0.4, 1, 2)]))] = True


def _cells(rectangle: Floats) -> tuple[slice, slice]:
    (left, bottom), (right, top) = np.round(rectangle / CELL).astype(int)
    return slice(bottom, top), slice(left, right)


@lru_cache(maxsize=2)
def site(seed: int) -> tuple[World, SiteRules]:
    """Return a seed's building, and the rules that its people keep."""
    rng = stream(seed, NAME)
    built, origin = _Builder(rng), (0.0, 0.0, 0.0)
    avoid = OccupancyMap(np.where(built.avoid, OCCUPIED, FREE).astype(np.int8), CELL, origin)
    rules = SiteRules(avoid, np.array(built.lanes), SIDES[rng.integers(2)])
    return World.from_grid(built.walls, CELL), rules


def turned(world: World, rules: SiteRules, angle: float) -> tuple[World, SiteRules]:
    """Return a building and its rules turned about the origin, on a grid that is not turned."""
    turn = np.array([[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]])
    corners = world.corners @ turn
    cols, rows = np.ceil(np.ptp(corners, axis=0) / world.cell).astype(int)
    blank = World.from_grid(np.zeros((rows, cols), bool), world.cell, corners.min(axis=0))
    sources = (blank.centres(np.arange(rows * cols)) @ turn.T).reshape(rows, cols, 2)
    cells, inside = world.cells(sources), world.contains(sources)
    walls, floors = world.walls.ravel()[cells] | ~inside, world.floors.ravel()[cells]
    if avoid := rules.avoid:
        x, y = (avoid.origin[:2] @ turn).tolist()
        avoid = replace(avoid, origin=(x, y, avoid.origin[2] + angle))
    return (
        replace(blank, walls=walls, floors=floors, floor_names=world.floor_names),
        SiteRules(avoid, rules.lanes @ turn, rules.keep),
    )
