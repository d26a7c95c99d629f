"""Smooth fields over one building, which hold what is particular to its places.

    log cost of a move = sum over families f and channels c of
                         profile[f, c, direction] * sum over knots j of B[node, f, j] W[j, c]

Each family's knots lie on a lattice in the map frame, and B is their quadratic B-spline. A knot
counts only at the nodes that it can see, so nothing leaks through a wall, and each node's row is
scaled to length 1. Every weight in W is standard normal before any label.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ahirl_core import kernels
from ahirl_core.arrays import Bools, Floats, Ints
from ahirl_core.kernels import compiled
from ahirl_core.roadmap import Roadmap

AXES = 4  # along which the thin families lie, starting from the building's own
CHANNELS = 2
_FAINT = 0.03  # a knot's share at a node, under which it is left out
_KEY_BITS = 28  # for each of a knot's two coordinates

# Metres between knots, and standard deviations of the log cost.
SPOT, SPOT_SPREAD = 0.8, 0.3
AREA, AREA_SPREAD = 2.8, 0.5
FLOW, FLOW_SPREAD = 1.4, 0.3
LANE, LANE_SPREAD, ONE_WAY_SPREAD = (10.0, 0.9), 0.55, 0.4
ASKEW_SHARE = 0.5  # of those last two, for an axis that the building's walls don't follow
FOCUS = 4.0


class Family(NamedTuple):
    """One lattice of knots."""

    along: float  # m between knots
    across: float
    angle: float  # of `along`, in the map frame
    profile: Floats  # [channel, direction]


def families(headings: Floats, axis: complex) -> list[Family]:
    """Return the families for spots, areas, flows and lanes. `axis` is from `main_axis`."""
    first, everywhere = float(np.angle(axis)) / 4, np.outer([1, 0], np.ones(len(headings)))
    flow = np.array([np.cos(headings - first), np.sin(headings - first)])
    found = [
        Family(SPOT, SPOT, first, SPOT_SPREAD * everywhere),
        Family(AREA, AREA, first, AREA_SPREAD * everywhere),
        Family(FLOW, FLOW, first, FLOW_SPREAD * flow),
    ]
    for number in range(AXES):
        angle = first + number * math.pi / AXES
        share = 1 - (1 - ASKEW_SHARE) * abs(axis) * bool(number % (AXES // 2))
        along = np.cos(headings - angle)
        both_ways = np.abs(along) ** FOCUS
        profile = [LANE_SPREAD * both_ways, ONE_WAY_SPREAD * np.tanh(2 * along)]
        found.append(Family(*LANE, angle, share * np.array(profile)))
    return found


class Fields(NamedTuple):
    """The fields at some nodes, as a linear map from the weights [knot, channel]."""

    splines: csr_array  # B, as [node * family, knot]
    profiles: Floats  # [family * channel, direction]
    keys: Ints  # each knot's name, which is the same on every map of the building

    @classmethod
    def of(cls, roadmap: Roadmap, axis: complex) -> Fields:
        """Return the fields at all nodes, which are found once for each roadmap."""
        return roadmap.world.derived((cls, roadmap.radius, axis), lambda: _lay_out(roadmap, axis))

    def at(self, nodes: Ints) -> tuple[Fields, Ints]:
        """Return the fields at only these nodes, and which knots they have kept."""
        count = len(self.profiles) // CHANNELS
        rows = self.splines[(nodes[:, None] * count + np.arange(count)).ravel()]
        used = np.zeros(len(self.keys), bool)
        used[rows.indices] = True
        knots, columns = np.flatnonzero(used), (np.cumsum(used, dtype=np.int32) - 1)[rows.indices]
        splines = csr_array((rows.data, columns, rows.indptr), (rows.shape[0], len(knots)))
        return Fields(splines, self.profiles, self.keys[knots]), knots

    def log_cost(self, weights: Floats) -> Floats:
        """Return [node, direction]."""
        channels = _gather(*self._parts, np.ascontiguousarray(weights, np.float32))
        return np.asarray(channels.reshape(-1, len(self.profiles)) @ self.profiles)

    def transposed(self, slopes: Floats) -> Floats:
        """Carry slopes given as [node, direction] back to the weights."""
        by_channel = (slopes @ self.profiles.T).astype(np.float32, copy=False)
        return _scatter(*self._parts, by_channel.reshape(-1, CHANNELS), len(self.keys))

    @property
    def _parts(self) -> tuple[Floats, Ints, Ints]:
        return self.splines.data, self.splines.indices, self.splines.indptr


def _lay_out(roadmap: Roadmap, axis: complex) -> Fields:
    world, found = roadmap.world, families(roadmap.headings, axis)
    corners = world.to_map(world.extent * [(0, 0), (0, 1), (1, 0), (1, 1)])
    lattices, keys, first = [], [], 0
    for number, family in enumerate(found):
        cos, sin = math.cos(family.angle), math.sin(family.angle)
        steps = np.array([[cos, sin], [-sin, cos]]) * [[family.along], [family.across]]
        spanned = corners @ np.linalg.inv(steps)
        low = np.floor(spanned.min(axis=0)) - 2
        shape = (np.ceil(spanned.max(axis=0)) + 3 - low).astype(int)
        origin, *ends = world.to_grid(np.add(low, [(0, 0), (1, 0), (0, 1)]) @ steps)
        lattices.append([*origin, *(ends - origin).ravel(), shape[1], first])
        i, j = (np.indices(shape).reshape(2, -1).T + low).astype(np.int64).T % 2**_KEY_BITS
        keys.append((number << 2 * _KEY_BITS) + (i << _KEY_BITS) + j)
        first += len(keys[-1])
    parts = _splines(roadmap.graph, roadmap.open, np.array(lattices))
    splines = csr_array(parts, (len(roadmap) * len(found), first))
    profiles = np.vstack([family.profile for family in found]).astype(np.float32)
    return Fields(splines, profiles, np.concatenate(keys))


# SciPy's products with two columns take three times as long, and most of a fit is spent in them.
@compiled
def _gather(shares: Floats, knots: Ints, starts: Ints, weights: Floats) -> Floats:
    found = np.empty((len(starts) - 1, CHANNELS), np.float32)
    for row in range(len(found)):
        first = second = np.float32(0)
        for entry in range(np.uint32(starts[row]), np.uint32(starts[row + 1])):
            knot = np.uint32(knots[entry])
            first += shares[entry] * weights[knot, 0]
            second += shares[entry] * weights[knot, 1]
        found[row, 0], found[row, 1] = first, second
    return found


@compiled
def _scatter(shares: Floats, knots: Ints, starts: Ints, values: Floats, count: int) -> Floats:
    found = np.zeros((count, CHANNELS), np.float32)
    for row in range(len(values)):
        first, second = values[row, 0], values[row, 1]
        for entry in range(np.uint32(starts[row]), np.uint32(starts[row + 1])):
            knot = np.uint32(knots[entry])
            found[knot, 0] += shares[entry] * first
            found[knot, 1] += shares[entry] * second
    return found


@compiled
def _spline(offset: float) -> float:
    return 0.75 - offset**2 if abs(offset) < 0.5 else 0.5 * (1.5 - abs(offset)) ** 2


@compiled
def _splines(graph: kernels.Graph, wanted: Bools, lattices: Floats) -> tuple[Floats, Ints, Ints]:
    """Return B's CSR arrays. A lattice is its origin, its two steps, its width and first knot."""
    starts = np.zeros(len(wanted) * len(lattices) + 1, np.int32)
    room = 9 * len(lattices) * wanted.sum()
    shares, knots, done = np.empty(room, np.float32), np.empty(room, np.int32), 0
    for row in range(len(starts) - 1):
        node, begun, squares = row // len(lattices), done, 0.0
        if wanted[node]:
            x0, y0, ax, ay, bx, by, width, first = lattices[row % len(lattices)]
            x, y = graph.points[node, 0], graph.points[node, 1]
            along = ((x - x0) * ax + (y - y0) * ay) / (ax**2 + ay**2)
            across = ((x - x0) * bx + (y - y0) * by) / (bx**2 + by**2)
            for i in range(round(along) - 1, round(along) + 2):
                for j in range(round(across) - 1, round(across) + 2):
                    share = _spline(along - i) * _spline(across - j)
                    to_x, to_y = x0 + i * ax + j * bx, y0 + i * ay + j * by
                    if share > _FAINT and kernels.is_clear(graph.walls, x, y, to_x, to_y, 0.0):
                        shares[done], knots[done] = share, first + i * width + j
                        done, squares = done + 1, squares + share**2
            shares[begun:done] /= math.sqrt(squares)
        starts[row + 1] = done
    return shares[:done], knots[:done], starts
