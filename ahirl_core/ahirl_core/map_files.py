"""Users' own worlds: map_server maps, text grids and floor masks."""

import math
import string
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ahirl_core.arrays import Bools
from ahirl_core.errors import InputError, describe
from ahirl_core.map_server import FREE, OCCUPIED, OccupancyMap, is_yaml
from ahirl_core.world import MAX_FLOOR_TYPES, World

MAX_CHARACTERS = 1_000_000  # of a text grid


def load_world(path: Path, *, scale: float = 1.0, floors: Mapping[str, str] | None = None) -> World:
    """Load a map_server YAML file or a text grid, and lay the named floor masks on it in order."""
    if not (math.isfinite(scale) and scale > 0):
        raise InputError(f"--scale must be a finite number above 0, not {scale}")
    source, letters, names = read_map(path)
    source = source.scaled(scale)
    try:
        world = world_of(source, letters, names)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return with_masks(world, floors or {}, scale)


def world_of(
    source: OccupancyMap, floors: np.ndarray | None = None, names: Sequence[str] = ()
) -> World:
    """Return the world of a map. Unknown and partly occupied cells are walls too."""
    walls = source.values != FREE
    return World.from_grid(
        walls, source.resolution, source.origin, floors=floors, floor_names=names
    )


def with_masks(world: World, floors: Mapping[str, str], scale: float = 1.0) -> World:
    """Lay the named floor masks on a world, in order."""
    for name, file in floors.items():
        world = with_floor(world, name, load_mask(Path(file), world, scale))
    return world


def read_map(path: Path) -> tuple[OccupancyMap, np.ndarray | None, list[str]]:
    """Read either kind of file at its own resolution: occupancy, floor types and their names."""
    if is_yaml(path):
        return OccupancyMap.read(path), None, []
    characters = _read_characters(path)
    names = sorted(set(np.unique(characters).tolist()) - set("#. "))
    letters = np.zeros(characters.shape, np.uint8)
    for number, name in enumerate(names, start=1):
        letters[characters == name] = number
    values = np.where(characters == "#", OCCUPIED, FREE)
    return OccupancyMap(values, 1.0, (0.0, 0.0, 0.0)), letters, names


def load_mask(path: Path, world: World, scale: float = 1.0) -> Bools:
    """Mark the cells of `world` whose centres a map_server mask covers, to any degree."""
    centres = world.centres(np.arange(world.walls.size))
    mask = OccupancyMap.read(path, is_mask=True).scaled(scale)
    covered = mask.at(centres).reshape(world.walls.shape) > FREE
    if not (covered & ~world.walls).any():
        raise InputError(f"{path}: the mask covers none of the map's floor; check its origin")
    return covered


def with_floor(world: World, name: str, covered: Bools) -> World:
    """Return the world with a floor type laid over the covered cells."""
    names = tuple(dict.fromkeys([*world.floor_names, name]))
    if len(names) > MAX_FLOOR_TYPES:
        raise InputError(f"a world has at most {MAX_FLOOR_TYPES} floor types")
    floors = np.where(covered, names.index(name) + 1, world.floors).astype(np.uint8)
    return replace(world, floors=floors, floor_names=names)


def _read_characters(path: Path) -> np.ndarray:
    """Return a text grid's characters, with the last line as row 0."""
    try:
        if path.stat().st_size > 4 * MAX_CHARACTERS:
            raise InputError(f"{path}: a text grid is at most {4 * MAX_CHARACTERS:,} bytes")
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(
            f"{path}: not UTF-8 text; save a text grid as UTF-8, or name a map's YAML file"
        ) from None
    except OSError as error:
        raise InputError(f"{path}: {describe(error)}") from None

    lines = {n: line.rstrip() for n, line in enumerate(text.split("\n"), start=1)}
    drawn = [number for number, line in lines.items() if line]
    if not drawn:
        raise InputError(f"{path}: the text grid is empty")
    width = max(map(len, lines.values()))
    if width * (drawn[-1] - drawn[0] + 1) > MAX_CHARACTERS:
        raise InputError(
            f"{path}: the text grid is past the limit of {MAX_CHARACTERS:,} characters"
        )
    rows = []
    for number in range(drawn[0], drawn[-1] + 1):
        line = lines[number]
        if wrong := set(line) - set("#. " + string.ascii_letters):
            column = min(map(line.index, wrong))
            raise InputError(
                f"{path}: line {number}, column {column + 1}: {line[column]!r} is not "
                "'#', '.', a space or a letter"
            )
        if not line:
            raise InputError(f"{path}: line {number} is blank; write a free row as dots")
        # Editors drop trailing spaces, which are free floor.
        rows.append(list(line.ljust(width)))
    return np.array(rows[::-1])
