"""Reading the labels of version 0.1.0, in whose runs and bags a world held the briefing too."""

import json
import zlib
from collections.abc import Sequence

import numpy as np

from ahirl_core.errors import InputError
from ahirl_high_level import tables
from ahirl_high_level.briefing import Briefing
from ahirl_high_level.tables import LabelRecord, Row

_VIEW = b"view"
_MOST_BYTES = 5_000_000


def split_world(cells: bytes, count: int, generated: bool, floors: bool) -> tuple[bytes, Briefing]:
    """Return the `count` cells alone, and the briefing that such a world has today.

    The only robot was the ant. A policy's view followed the cells.
    """
    try:
        inflating = zlib.decompressobj()
        raw = inflating.decompress(cells, _MOST_BYTES)
        if not inflating.eof or ((rest := raw[count:]) and not rest.startswith(_VIEW)):
            raise ValueError("they are cut off, or too many")
        view = np.frombuffer(rest.removeprefix(_VIEW), "<f4") if rest else None
    except (zlib.error, ValueError) as error:
        raise InputError(f"the world's cells are damaged: {error}") from None
    briefing = Briefing(walls_known=floors or not generated, permanent=not generated, view=view)
    return zlib.compress(raw[:count]) if rest else cells, briefing


def records(labels: Sequence[Row], worlds: Sequence[Row]) -> list[LabelRecord]:
    """Read the rows of `labels.sqlite`."""
    known = {}
    for row in worlds:
        about = json.loads(row["description"])
        count, floors = about["rows"] * about["cols"], bool(about["floor_names"])
        cells, briefing = split_world(row["cells"], count, about["generated"], floors)
        known[row["id"]] = tables.world_of({**row, "cells": cells}), briefing
    return [
        LabelRecord(tables.label_of(row, *known[row["world"]]), number, int(row["undone"] != 0))
        for number, row in enumerate(labels)
    ]
