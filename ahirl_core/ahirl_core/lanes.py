"""Lanes in the format of Nav2's route server: GeoJSON points, and edges between their ids."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from ahirl_core.arrays import Floats
from ahirl_core.errors import InputError, describe
from ahirl_core.world import MAX_COORDINATE

MAX_BYTES = 20_000_000


def read_lanes(path: Path) -> Floats:
    """Return the directed edges as [edge, start or end, xy]."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"a graph file is at most {MAX_BYTES:,} bytes")
        return _edges(json.loads(path.read_bytes())["features"])
    except KeyError as error:
        raise InputError(f"{path}: not a route graph: it lacks {error}") from None
    except (OSError, ValueError, TypeError, IndexError, RecursionError) as error:
        raise InputError(f"{path}: not a route graph: {describe(error)}") from None


def _edges(features: list[Any]) -> Floats:
    places: dict[Any, list[float]] = {}
    links = []
    for feature in features:
        about, geometry = feature["properties"], feature["geometry"]
        if geometry["type"] != "Point":
            links.append((about["startid"], about["endid"]))
            continue
        place = [float(geometry["coordinates"][axis]) for axis in range(2)]
        if places.setdefault(about["id"], place) != place:
            raise ValueError(f"two points have the id {about['id']!r}")
    if not links:
        raise ValueError("it has no edges")
    if lost := [end for link in links for end in link if end not in places]:
        raise ValueError(f"an edge names the point {lost[0]!r}, which is not there")
    edges = np.array([[places[start], places[end]] for start, end in links])
    if not np.abs(edges).max() <= MAX_COORDINATE:
        raise ValueError("a point is not finite, or is far off any map")
    return edges[(edges[:, 0] != edges[:, 1]).any(axis=1)]
