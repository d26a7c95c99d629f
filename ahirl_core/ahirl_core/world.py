"""A world: walls and floor types on a grid that is placed in the map frame."""

from __future__ import annotations

import cmath
import hashlib
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ahirl_core import grids
from ahirl_core.arrays import Array, Bools, Floats, Ints, Point, Pose
from ahirl_core.errors import InputError

CELL = 0.25  # m: the largest cell of a world
MAX_AREA = 250 * 250  # square metres
MAX_CELLS = 32_000_000  # a finer map's cells are merged until they are no more
MAX_FLOOR_TYPES = 52
MAX_COORDINATE = 1e7  # m: holds UTM coordinates
WALL_HEIGHT = 2.0


@dataclass(frozen=True, eq=False)
class World:
    """Rows run along y. Everything outside the grid is wall. Make one with `from_grid`."""

    walls: Bools
    cell: float
    origin: Pose  # of the outer corner of [0, 0]
    floors: Ints  # 0 is plain floor, k is floor_names[k - 1]
    floor_names: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        _check_placement(self.cell, self.origin)
        if self.walls.ndim != 2 or not 0 < self.walls.size <= MAX_CELLS:
            raise InputError(f"a world needs a 2-D grid of 1 to {MAX_CELLS:,} cells")
        if self.cell > CELL * 1.001:
            raise InputError(f"a world's cell is at most {CELL} m; use World.from_grid")
        _check_size(self.walls.shape, self.cell, slack=1.1)  # merging cells adds a margin
        if len(self.floor_names) > MAX_FLOOR_TYPES:
            raise InputError(f"a world has at most {MAX_FLOOR_TYPES} floor types")
        if self.floors.shape != self.walls.shape or self.floors.max() > len(self.floor_names):
            raise InputError("floors must have the shape of walls, and a name for each type")

    @classmethod
    def from_grid(
        cls,
        walls: ArrayLike,
        cell: float = 1.0,
        origin: Sequence[float] = (0.0, 0.0),
        *,
        floors: ArrayLike | None = None,
        floor_names: Sequence[str] = (),
    ) -> World:
        """Make a world from `walls[row, col]`, true or non-zero for a wall.

        `origin` is (x, y) or (x, y, yaw). The cells are kept as they are, but those over 0.25 m
        are split. In `floors`, 0 is plain floor and k is `floor_names[k - 1]`.
        """
        grid = _as_grid(walls, "walls")
        if len(origin) not in (2, 3):
            raise InputError("origin must be (x, y) or (x, y, yaw)")
        pose = (float(origin[0]), float(origin[1]), float(origin[2]) if len(origin) == 3 else 0.0)
        _check_placement(cell, pose)
        _check_size(grid.shape, cell)
        if isinstance(floor_names, str) or not all(isinstance(n, str) for n in floor_names):
            raise InputError('floor_names must be a list of names, such as ["wet"]')
        types = np.zeros(grid.shape, np.uint8) if floors is None else _as_grid(floors, "floors")
        if types.shape != grid.shape:
            raise InputError("floors must have the shape of walls")
        if types.min() < 0 or types.max() > len(floor_names) or (types % 1).any():
            raise InputError(
                f"floors must hold whole numbers from 0 to {len(floor_names)}, the count of names"
            )
        split, merge = math.ceil(cell / CELL - 1e-6), math.ceil(math.sqrt(grid.size / MAX_CELLS))
        return cls(
            walls=_resample(grid != 0, split, merge, outside=True),
            cell=float(cell) * merge / split,
            origin=pose,
            floors=_resample(types.astype(np.uint8), split, merge, outside=0),
            floor_names=tuple(floor_names),
        )

    @cached_property
    def coarse(self) -> World:
        """The same on cells of about 0.25 m."""
        return self.merged(CELL)

    def merged(self, cell: float) -> World:
        """Return the same on cells of up to `cell`, each of which is wall if any part of it is."""
        if (merge := math.floor(cell / self.cell + 1e-6)) <= 1:
            return self
        walls = _resample(self.walls, 1, merge, outside=True)
        floors = _resample(self.floors, 1, merge, outside=0)
        return World(walls, self.cell * merge, self.origin, floors, self.floor_names)

    def derived[T](self, key: object, make: Callable[[], T]) -> T:
        """Return something that follows from this world, and keep it for as long as the world."""
        kept: dict[object, Any] = vars(self).setdefault("_derived", {})
        value: T = kept[key] if key in kept else kept.setdefault(key, make())
        return value

    @cached_property
    def layout_id(self) -> str:
        """Identify the walls and their placement, whatever the floor types."""
        placement = np.array([*self.walls.shape, self.cell, *self.origin], "<f8")
        return hashlib.sha256(placement.tobytes() + self.walls.tobytes()).hexdigest()[:16]

    @cached_property
    def id(self) -> str:
        """Identify the whole world."""
        text = "\0".join([self.layout_id, *self.floor_names])
        return hashlib.sha256(text.encode() + self.floors.tobytes()).hexdigest()[:16]

    @cached_property
    def lattice_step(self) -> float:
        """The spacing of `fine_clearance`: half a cell, or on a fine map a whole one."""
        return self.cell / (2 if self.cell > 0.07 and self.walls.size <= MAX_CELLS / 4 else 1)

    @cached_property
    def fine_clearance(self) -> Floats:
        """Exact distance to the nearest wall on a lattice that holds each corner of each cell."""
        parts = round(self.cell / self.lattice_step)
        walls = np.ascontiguousarray(self.walls)  # Numba compiles anew for any other layout
        return grids.distances_to_walls(walls, parts, self.lattice_step)

    @property
    def clearance(self) -> Floats:
        """Distance from each cell's centre to the nearest wall; 0 in a wall."""
        fine = self.fine_clearance
        if self.lattice_step < self.cell:
            return fine[1::2, 1::2]
        return (fine[1:, 1:] + fine[1:, :-1] + fine[:-1, 1:] + fine[:-1, :-1]) / 4

    @cached_property
    def boxes(self) -> Floats:
        """The walls and the border as rectangles: centre and half size along the grid, in m."""
        bordered = np.ones(np.add(self.walls.shape, 4), bool)
        bordered[2:-2, 2:-2] = self.walls
        return self.rectangles(bordered, margin=2)

    def rectangles(self, marked: Bools, margin: int = 0) -> Floats:
        """Cover marked cells as `boxes` does. The grid has `margin` more cells on each side."""
        corners = (grids.rectangles(marked) - margin) * self.cell
        low, high = corners[:, :2], corners[:, 2:]
        return np.hstack([(low + high) / 2, (high - low) / 2])

    @cached_property
    def extent(self) -> Floats:
        """Width and height along the grid's axes, in m."""
        return np.multiply(self.walls.shape[::-1], self.cell)

    @property
    def corners(self) -> Floats:
        """The grid's four corners in the map frame."""
        return self.to_map(self.extent * [(0, 0), (1, 0), (0, 1), (1, 1)])

    @cached_property
    def _rotation(self) -> Floats:
        cos, sin = math.cos(self.origin[2]), math.sin(self.origin[2])
        return np.array([[cos, -sin], [sin, cos]])

    def to_grid(self, points: ArrayLike) -> Floats:
        """Turn map-frame points into metres along the grid's axes."""
        return (np.asarray(points, float) - self.origin[:2]) @ self._rotation

    def to_map(self, points: ArrayLike) -> Floats:
        """Turn metres along the grid's axes into map-frame points."""
        return np.asarray(points, float) @ self._rotation.T + self.origin[:2]

    def cells(self, points: ArrayLike) -> Ints:
        """Return the flat index of the cell nearest to each point."""
        rows, cols = self.walls.shape
        index = np.maximum(self.to_grid(points) / self.cell, 0)
        index = np.minimum(index, (cols - 1, rows - 1)).astype(np.intp)
        return index[..., 1] * cols + index[..., 0]

    def centres(self, cells: ArrayLike) -> Floats:
        """Return the map-frame centre of each flat cell index."""
        row, col = np.divmod(np.asarray(cells), self.walls.shape[1])
        return self.to_map((np.asarray(col + 1j * row)[..., None].view(float) + 0.5) * self.cell)

    def contains(self, points: ArrayLike) -> Bools:
        """Tell which points lie on the grid."""
        index = self.to_grid(points) / self.cell
        return np.asarray(((index >= 0) & (index < self.walls.shape[::-1])).all(axis=-1))

    def locate(self, point: Point) -> Point:
        """Return one point's fractional (row, col), ten times faster than the array methods."""
        corner, step = self._frame
        index = (complex(*point) - corner) / step
        return index.imag, index.real

    def along_grid(self, point: Point) -> Point:
        """Return `to_grid` of one point, as quickly."""
        row, col = self.locate(point)
        return col * self.cell, row * self.cell

    def place(self, row: float, col: float) -> Point:
        """Undo `locate`."""
        corner, step = self._frame
        point = corner + step * complex(col, row)
        return point.real, point.imag

    @cached_property
    def _frame(self) -> tuple[complex, complex]:
        return complex(*self.origin[:2]), cmath.rect(self.cell, self.origin[2])

    def is_wall(self, point: Point) -> bool:
        """Tell whether one point is in a wall or off the map."""
        row, col = self.locate(point)
        rows, cols = self.walls.shape
        return not (0 <= row < rows and 0 <= col < cols) or self.walls.item(int(row), int(col))

    def clearance_at(self, point: Point) -> float:
        """Return one point's distance to the nearest wall."""
        (x, y), (rows, cols) = self.along_grid(point), self.fine_clearance.shape
        row, col = y / self.lattice_step, x / self.lattice_step
        if not (0 <= row < rows - 1 and 0 <= col < cols - 1):
            return 0.0
        r, c = int(row), int(col)
        up, right, at = row - r, col - c, self.fine_clearance.item
        below = at(r, c) * (1 - right) + at(r, c + 1) * right
        above = at(r + 1, c) * (1 - right) + at(r + 1, c + 1) * right
        return below * (1 - up) + above * up

    def check_free(self, point: Point, what: str) -> None:
        """Raise unless the point is on the floor. `what` names the point in the message."""
        if not all(map(math.isfinite, point)):
            raise InputError(f"{what} is not finite")
        if self.is_wall(point):
            place = "in a wall" if self.contains(point) else "off the map"
            raise InputError(f"{what} at ({point[0]:.2f}, {point[1]:.2f}) is {place}")


def _as_grid(values: ArrayLike, name: str) -> Array:
    try:
        grid = np.asarray(values)
    except ValueError:
        raise InputError(f"the rows of {name} are not all of one length") from None
    if grid.ndim != 2 or grid.size == 0 or grid.dtype.kind not in "biuf":
        raise InputError(f"{name} must be a 2-D grid of numbers or booleans")
    if not np.isfinite(grid).all():
        raise InputError(f"{name} holds a value that is not finite")
    return grid


def _check_size(shape: tuple[int, ...], cell: float, slack: float = 1.0) -> None:
    height, width = (count * cell for count in shape)
    if max(width, 1.0) * max(height, 1.0) > slack * MAX_AREA * (1 + 1e-9):
        raise InputError(
            f"the map is {width:.6g} x {height:.6g} m, past the limit of {MAX_AREA:,} square "
            "metres (250 x 250 m)"
        )


def _check_placement(cell: float, origin: Pose) -> None:
    if not (math.isfinite(cell) and cell >= 1e-4):
        raise InputError(f"the cell size must be finite and at least 0.0001 m, not {cell}")
    if not all(abs(value) <= MAX_COORDINATE for value in origin):
        raise InputError(f"the origin must be finite and within {MAX_COORDINATE:.0e} m: {origin}")


def _resample(grid: Array, split: int, merge: int, *, outside: int) -> Array:
    if split == merge == 1:
        return np.ascontiguousarray(grid)
    padded = np.pad(grid, [(0, -n % merge) for n in grid.shape], constant_values=outside)
    merged = padded.reshape(-1, merge, padded.shape[1]).max(axis=1)
    merged = merged.reshape(len(merged), -1, merge).max(axis=2)
    return merged.repeat(split, axis=0).repeat(split, axis=1)
