"""A world as a few plain values, the same in messages and in stored runs."""

import zlib
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from ahirl_core.errors import InputError
from ahirl_core.world import MAX_CELLS, World

_WALL = 128
_VIEW = b"view"
_MOST_BYTES = 5 * MAX_CELLS
# Nodes and labels that hold the same world share it, and so all that is worked out about it.
_IN_USE: WeakValueDictionary[str, World] = WeakValueDictionary()


def pack_world(world: World) -> dict[str, Any]:
    """Return the fields of `ahirl_msgs/World`."""
    rows, cols = world.walls.shape
    cells = (world.floors + _WALL * world.walls).astype(np.uint8)
    view = b"" if world.view is None else _VIEW + world.view.astype("<f4").tobytes()
    return {
        "rows": rows,
        "cols": cols,
        "cell": world.cell,
        "origin": list(world.origin),
        "floor_names": list(world.floor_names),
        "generated": world.generated,
        "cells": zlib.compress(cells.tobytes() + view),
    }


def unpack_world(fields: Any) -> World:
    """Make the world again, from anything that has those fields as attributes."""
    try:
        inflating = zlib.decompressobj()
        raw = inflating.decompress(bytes(fields.cells), _MOST_BYTES)
        if not inflating.eof:
            raise ValueError("they are cut off, or too many")
        count = int(fields.rows) * int(fields.cols)
        cells = np.frombuffer(raw[:count], np.uint8).reshape(fields.rows, fields.cols)
        if (rest := raw[count:]) and not rest.startswith(_VIEW):
            raise ValueError(f"there are more than {fields.rows} x {fields.cols}")
        view = np.frombuffer(rest.removeprefix(_VIEW), "<f4") if rest else None
        x, y, yaw = map(float, fields.origin)
    except (zlib.error, ValueError) as error:
        raise InputError(f"the world's cells are damaged: {error}") from None
    names, generated = tuple(fields.floor_names), bool(fields.generated)
    walls, floors = cells >= _WALL, cells % _WALL
    world = World(walls, float(fields.cell), (x, y, yaw), floors, names, generated, view)
    return _IN_USE.setdefault(world.id, world)
