"""A world as a few plain values, the same in messages and in stored runs."""

import zlib
from typing import Any

import numpy as np

from ahirl_sim.errors import InputError
from ahirl_sim.world import MAX_CELLS, World

_WALL = 128


def pack_world(world: World) -> dict[str, Any]:
    """Return the fields of `ahirl_msgs/World`."""
    rows, cols = world.walls.shape
    cells = (world.floors + _WALL * world.walls).astype(np.uint8)
    return {
        "rows": rows,
        "cols": cols,
        "cell": world.cell,
        "origin": list(world.origin),
        "floor_names": list(world.floor_names),
        "generated": world.generated,
        "cells": zlib.compress(cells.tobytes()),
    }


def unpack_world(fields: Any) -> World:
    """Make the world again, from anything that has those fields as attributes."""
    try:
        raw = zlib.decompressobj().decompress(bytes(fields.cells), MAX_CELLS + 1)
        cells = np.frombuffer(raw, np.uint8).reshape(fields.rows, fields.cols)
        x, y, yaw = map(float, fields.origin)
    except (zlib.error, ValueError) as error:
        raise InputError(f"the world's cells are damaged: {error}") from None
    names, generated = tuple(fields.floor_names), bool(fields.generated)
    return World(cells >= _WALL, float(fields.cell), (x, y, yaw), cells % _WALL, names, generated)
