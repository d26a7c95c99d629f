"""A world as a few plain values, the same in messages and in stored runs."""

import zlib
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from ahirl_core.errors import InputError
from ahirl_core.world import MAX_CELLS, World

_WALL = 128
# Nodes and labels that hold the same world share it, and so all that is worked out about it.
_IN_USE: WeakValueDictionary[str, World] = WeakValueDictionary()


def pack_world(world: World) -> dict[str, Any]:
    """Return the fields of `ahirl_msgs/World`."""
    rows, cols = world.walls.shape
    return {
        "rows": rows,
        "cols": cols,
        "cell": world.cell,
        "origin": list(world.origin),
        "floor_names": list(world.floor_names),
        "cells": world.derived(pack_world, lambda: _compress(world)),
    }


def unpack_world(fields: Any) -> World:
    """Make the world again, from anything that has those fields as attributes."""
    try:
        inflating = zlib.decompressobj()
        raw = inflating.decompress(bytes(fields.cells), MAX_CELLS + 1)
        if not inflating.eof:
            raise ValueError("they are cut off, or too many")
        cells = np.frombuffer(raw, np.uint8).reshape(fields.rows, fields.cols)
        x, y, yaw = map(float, fields.origin)
    except (zlib.error, ValueError) as error:
        raise InputError(f"the world's cells are damaged: {error}") from None
    walls, floors = cells >= _WALL, cells & (_WALL - 1)
    world = World(walls, float(fields.cell), (x, y, yaw), floors, tuple(fields.floor_names))
    return _IN_USE.setdefault(world.id, world)


def _compress(world: World) -> bytes:
    return zlib.compress((world.floors + np.uint8(_WALL) * world.walls).astype(np.uint8).tobytes())
