"""The generated mazes, of which one wall layout in four is kept for tests."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product
from typing import Literal

import numpy as np

from ahirl_core.arrays import Bools
from ahirl_core.world import CELL, World

# `validation` has the layouts of teaching and the floor types of tests: tune on that.
Split = Literal["teach", "validation", "test"]

SIZE = 17.0  # m a side, but for the labyrinth
STEP_LIMITS = {"labyrinth": 1500}  # of the ant, where it is not the usual one
FLOOR_NAMES = ("a", "b", "c", "d", "e", "f")
TEACHING_FLOOR_FREQUENCIES = (0.40, 0.25, 0.15, 0.10, 0.06, 0.04)

# Widths in m, wall and room by turns.
_PAPER_BANDS = (0.5, 4.75, 1.0, 4.5, 1.0, 4.75, 0.5)
_ROOMS_BANDS = (1.0, 3.0) * 4 + (1.0,)


def is_test_layout(world: World) -> bool:
    """Tell whether the hash of the walls puts this layout in the test set."""
    return int(world.layout_id, 16) % 4 == 0


def paper(rng: np.random.Generator, split: Split) -> World:
    """Draw a depth-first maze on 3 x 3 cells."""
    return _draw(rng, split, _PAPER_BANDS, removal=0.0)


def rooms(rng: np.random.Generator, split: Split) -> World:
    """Draw a depth-first maze on 4 x 4 cells, with loops."""
    return _draw(rng, split, _ROOMS_BANDS, removal=0.3)


def labyrinth(rng: np.random.Generator, split: Split) -> World:
    """Draw `rooms` on 7 x 7 cells, 29 m a side, with fewer loops."""
    return _draw(rng, split, (1.0, 3.0) * 7 + (1.0,), removal=0.15)


def floors(rng: np.random.Generator, split: Split) -> World:
    """Draw an open `rooms` maze with six rectangles of floor types."""
    world = _draw(rng, split, _ROOMS_BANDS, removal=0.65)
    types = np.zeros_like(world.floors)
    frequencies = TEACHING_FLOOR_FREQUENCIES if split == "teach" else None
    for floor in rng.choice(len(FLOOR_NAMES), size=6, p=frequencies):
        size = rng.integers(round(2.5 / CELL), round(5 / CELL), size=2, endpoint=True)
        row, col = rng.integers(0, len(types) - size, endpoint=True)
        types[row : row + size[0], col : col + size[1]] = floor + 1
    return replace(world, floors=types, floor_names=FLOOR_NAMES)


def four_rooms(rng: np.random.Generator, split: Split) -> World:
    """Return the one layout of Hierarchical Actor-Critic's four rooms."""
    offset = np.abs((np.arange(round(SIZE / CELL)) + 0.5) * CELL - SIZE / 2)
    along, across = np.maximum.outer(offset, offset), np.minimum.outer(offset, offset)
    return _generated((along > 8) | ((across < 0.5) & ((along < 3.5) | (along > 6.5))))


GENERATORS: dict[str, Callable[[np.random.Generator, Split], World]] = {
    "rooms": rooms,
    "floors": floors,
    "paper": paper,
    "paper-fixed": paper,
    "four-rooms": four_rooms,
    "labyrinth": labyrinth,
}


def _generated(walls: Bools) -> World:
    return World(walls, CELL, (0.0, 0.0, 0.0), np.zeros(walls.shape, np.uint8))


def _draw(rng: np.random.Generator, split: Split, bands: Sequence[float], removal: float) -> World:
    widths = np.round(np.array(bands) / CELL).astype(int)
    while True:
        blocks = _depth_first(rng, len(bands) // 2)
        for inner in (blocks[1::2, 2:-1:2], blocks[2:-1:2, 1::2]):
            inner &= rng.random(inner.shape) >= removal
        world = _generated(blocks.repeat(widths, axis=0).repeat(widths, axis=1))
        if is_test_layout(world) == (split == "test"):
            return world


def _depth_first(rng: np.random.Generator, cells: int) -> Bools:
    """Carve a maze in a grid whose odd rows and columns are rooms."""
    blocks, odd = np.ones((2 * cells + 1,) * 2, bool), range(1, 2 * cells, 2)
    blocks[1::2, 1::2] = False
    trail = [tuple((2 * rng.integers(cells, size=2) + 1).tolist())]
    unseen = set(product(odd, odd)) - {trail[0]}
    while unseen:
        row, col = trail[-1]
        around = (row + 2, col), (row - 2, col), (row, col + 2), (row, col - 2)
        if options := [room for room in around if room in unseen]:
            r, c = options[rng.integers(len(options)) if len(options) > 1 else 0]
            blocks[(row + r) // 2, (col + c) // 2] = False
            trail.append((r, c))
            unseen.remove((r, c))
        else:
            trail.pop()
    return blocks
