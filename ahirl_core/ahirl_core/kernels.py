"""The compiled loops of the route search. None but the briefest holds the GIL.

Points are in metres along the grid's axes. `field` is the distance to the nearest wall on a
lattice whose points are `step` apart. `cost` is [node, direction], or [node, 1] where direction
does not matter.

They share one file because Numba's cache notices a change only in a function's own file.
"""

import math
from typing import NamedTuple

import numba
import numpy as np

from ahirl_core.arrays import Floats, Ints

compiled = numba.njit(cache=True, nogil=True, error_model="numpy")
# For calls of a microsecond, less than it takes to hand the GIL to another thread and get it back.
brief = numba.njit(cache=True, error_model="numpy")
# For those that also make no array. Counting references would take most of their time.
_uncounted = numba.njit(cache=True, error_model="numpy", _nrt=False)  # type: ignore[call-overload]

SPACING = 0.25  # m between nodes
# Sixteen moves, as (columns, rows) and anticlockwise, keep lengths within 3% of a straight line's.
MOVES = np.array(
    sorted(
        ((x, y) for x in range(-2, 3) for y in range(-2, 3) if math.gcd(x, y) == 1),
        key=lambda move: math.atan2(move[1], move[0]) % math.tau,
    )
)
DIRECTIONS = len(MOVES)
ANGLES = np.append(np.arctan2(MOVES[:, 1], MOVES[:, 0]) % math.tau, math.tau)
_SHORTCUTS = np.array([48, 34, 24, 17, 12, 8, 6, 4, 3, 2])  # nodes that one line may replace


class Walls(NamedTuple):
    """A world's distance to the nearest wall."""

    field: Floats
    step: float


class Graph(NamedTuple):
    """Nodes are numbered row by row."""

    walls: Walls
    radius: float
    cols: int
    points: Floats  # [node, xy]
    lengths: Floats  # [node, direction]; infinite where the move is closed


class Stop(NamedTuple):
    """When a search may end."""

    target: int  # a node, or -1
    beyond: float  # end when a route by any further node costs this many times the target's
    floor: float  # no cost is lower
    wanted: Ints  # or end when all of these nodes are settled, if there are any


@_uncounted
def clearance(walls: Walls, x: float, y: float) -> float:
    """Interpolate the distance to the nearest wall; 0 off the map."""
    field, row, col = walls.field, y / walls.step, x / walls.step
    if not (0 <= row < field.shape[0] - 1 and 0 <= col < field.shape[1] - 1):
        return 0.0
    r, c = int(row), int(col)
    below = field[r, c] + (col - c) * (field[r, c + 1] - field[r, c])
    above = field[r + 1, c] + (col - c) * (field[r + 1, c + 1] - field[r + 1, c])
    return float(below + (row - r) * (above - below))


@compiled
def clearances(walls: Walls, points: Floats) -> Floats:
    """Return the clearance of each row of `points`."""
    return np.array([clearance(walls, point[0], point[1]) for point in points])


@_uncounted
def is_clear(walls: Walls, x: float, y: float, to_x: float, to_y: float, room: float) -> bool:
    """Tell whether a line keeps more than `room` from walls, in strides as long as is safe."""
    length, along = math.sqrt((to_x - x) ** 2 + (to_y - y) ** 2) + 1e-12, 0.0
    while True:
        share = min(along / length, 1.0)
        spare = clearance(walls, x + share * (to_x - x), y + share * (to_y - y)) - room
        if spare <= 0:
            return False
        if along + spare >= length:
            return True
        along += max(spare, walls.step / 2)


@compiled
def ranges(walls: Walls, points: Floats, angles: Floats, farthest: float) -> Floats:
    """Return each point's distance to a wall along `angles[point, ray]`, up to `farthest`."""
    found = np.zeros(angles.shape, np.float32)
    for number in range(len(points)):
        x, y = points[number, 0], points[number, 1]
        for ray in range(angles.shape[1]):
            across, up, along = math.cos(angles[number, ray]), math.sin(angles[number, ray]), 0.0
            while along < farthest:
                room = clearance(walls, x + along * across, y + along * up)
                if room <= 0:
                    break
                along += max(room, walls.step / 2)
            found[number, ray] = min(along, farthest)
    return found


@compiled
def place_nodes(walls: Walls, rows: int, cols: int, radius: float) -> Floats:
    """Put a node in the middle of each cell, or in a tight cell where it has the most room."""
    points = np.empty((rows * cols, 2))
    offsets = np.linspace(-0.48, 0.48, 9) * SPACING
    for node in range(rows * cols):
        x, y = (node % cols + 0.5) * SPACING, (node // cols + 0.5) * SPACING
        points[node, 0], points[node, 1], best = x, y, clearance(walls, x, y)
        if radius > 0 and radius - 0.7 * SPACING < best < radius + 0.5 * SPACING:
            for up in offsets:
                for right in offsets:
                    # The penalty keeps a node from sliding along a wall.
                    room = clearance(walls, x + right, y + up) - 0.3 * (up**2 + right**2)
                    if room > best:
                        points[node, 0], points[node, 1], best = x + right, y + up, room
    return points


@compiled
def measure_moves(walls: Walls, points: Floats, cols: int, radius: float) -> Floats:
    """Return each move's length, or infinity if it does not keep `radius` from walls.

    With no radius a route may enter a wall, but no move hops over one.
    """
    lengths = np.full((len(points), DIRECTIONS), np.inf, np.float32)
    room = clearances(walls, points)
    for node in range(len(points)):
        if room[node] < radius:
            continue
        x, y, col = points[node, 0], points[node, 1], node % cols
        for direction in range(DIRECTIONS // 2):
            other = node + MOVES[direction, 1] * cols + MOVES[direction, 0]
            if not (0 <= col + MOVES[direction, 0] < cols and other < len(points)):
                continue
            to_x, to_y = points[other, 0], points[other, 1]
            length, least = (
                math.sqrt((to_x - x) ** 2 + (to_y - y) ** 2),
                min(room[node], room[other]),
            )
            if least >= radius and (
                least - length / 2 > radius
                or least == 0
                or is_clear(walls, x, y, to_x, to_y, radius - 1e-6 if radius else 0.0)
            ):
                lengths[node, direction] = lengths[other, direction + DIRECTIONS // 2] = length
    return lengths


@_uncounted
def cell_of(graph: Graph, x: float, y: float) -> int:
    """Return the node of the cell that is nearest to a point."""
    rows = len(graph.points) // graph.cols
    row, col = (
        min(max(int(y / SPACING), 0), rows - 1),
        min(max(int(x / SPACING), 0), graph.cols - 1),
    )
    return row * graph.cols + col


@brief
def entry(graph: Graph, x: float, y: float) -> int:
    """Return the nearest open node that a robot gets to without nearing a wall, or else -1."""
    own, cols, best, nearest = cell_of(graph, x, y), graph.cols, -1, np.inf
    if graph.radius == 0:
        return own
    room = min(clearance(graph.walls, x, y), graph.radius)
    room = max(room - 0.05, room / 2) if room > 0 else -1.0
    for reach in (0, 1, int(graph.radius / SPACING) + 4):
        for row in range(max(own // cols - reach, 0), own // cols + reach + 1):
            for col in range(max(own % cols - reach, 0), min(own % cols + reach + 1, cols)):
                node = row * cols + col
                if node < len(graph.points) and graph.lengths[node].min() < np.inf:
                    to_x, to_y = graph.points[node, 0], graph.points[node, 1]
                    away = (to_x - x) ** 2 + (to_y - y) ** 2
                    if away < nearest and is_clear(graph.walls, x, y, to_x, to_y, room):
                        best, nearest = node, away
        if best >= 0:
            break
    return best


@compiled
def search(graph: Graph, cost: Floats, root: int, inward: bool, stop: Stop) -> tuple[Floats, Ints]:
    """Run A* from `root`, or toward it if `inward`. With no target it is Dijkstra's algorithm.

    A move costs its length times the mean of the costs at its two ends. Return each node's total,
    and its neighbour on the way to the root.
    """
    (target, beyond, floor, wanted), known = stop, 0
    count, mask, points = len(graph.points), cost.shape[1] - 1, graph.points
    offsets, turn = MOVES[:, 1] * graph.cols + MOVES[:, 0], DIRECTIONS // 2 if inward else 0
    totals, parents = np.full(count, np.inf), np.full(count, -1, np.int32)
    heap, keys, slots = np.empty(count, np.int32), np.empty(count), np.full(count, -1, np.int32)
    totals[root], parents[root], heap[0], keys[0], size, bound = 0.0, root, root, 0.0, 1, np.inf
    while size and keys[0] < bound:
        node, size = np.uint32(heap[0]), size - 1
        last, key, slot = heap[size], keys[size], 0
        while 2 * slot + 1 < size:
            child = 2 * slot + 1
            child += child + 1 < size and keys[child + 1] < keys[child]
            if keys[child] >= key:
                break
            heap[slot], keys[slot] = heap[child], keys[child]
            slots[heap[slot]], slot = slot, child
        heap[slot], keys[slot], slots[last] = last, key, slot
        slots[node], here = -2, totals[node]  # settled
        if node == target:
            bound = here * beyond
        while known < len(wanted) and slots[wanted[known]] == -2:
            known += 1
        if 0 < known == len(wanted):
            break
        for direction in range(DIRECTIONS):
            length = graph.lengths[node, direction]
            if length == np.inf:
                continue
            # Unsigned, so that Numba need not look out for a negative index.
            other, way = np.uint32(node + offsets[direction]), np.uint32((direction + turn) & mask)
            key = total = here + 0.5 * length * (cost[node, way] + cost[other, way])
            if total >= totals[other] or slots[other] == -2:
                continue
            totals[other], parents[other], slot = total, node, slots[other]
            if target >= 0:
                across, up = (
                    points[other, 0] - points[target, 0],
                    points[other, 1] - points[target, 1],
                )
                key += floor * math.sqrt(across**2 + up**2)
            if slot < 0:
                slot, size = size, size + 1
            while slot > 0:
                above = (slot - 1) // 2
                if keys[above] <= key:
                    break
                heap[slot], keys[slot] = heap[above], keys[above]
                slots[heap[slot]], slot = slot, above
            heap[slot], keys[slot], slots[other] = other, key, slot
    return totals, parents


@brief
def follow(parents: Ints, node: int) -> Ints:
    """Return the nodes from one that a search reached to its root."""
    nodes = [node]
    while parents[nodes[-1]] != nodes[-1]:
        nodes.append(parents[nodes[-1]])
    return np.array(nodes)


@brief
def ahead(graph: Graph, parents: Ints, x: float, y: float, reach: float) -> int:
    """Return the last node within about `reach` on the way to the root that a line gets to.

    The line may come no nearer to a wall than the way does. Return -1 if there is no way.
    """
    node = best = entry(graph, x, y)
    if node < 0 or parents[node] < 0:
        return -1
    here, first = clearance(graph.walls, x, y), True
    room, least = min(here, graph.radius + 0.1), min(here - 0.002, graph.radius - 0.025)
    while parents[node] != node:
        away = math.sqrt((graph.points[best, 0] - x) ** 2 + (graph.points[best, 1] - y) ** 2)
        if away >= reach:
            break
        node = parents[node]
        to_x, to_y = graph.points[node, 0], graph.points[node, 1]
        room = min(room, clearance(graph.walls, to_x, to_y))
        # A move may pass nearer to a wall than its ends. A robot on one must not be sent back.
        needed = least if first or away < SPACING else max(room - 0.03, least)
        there = away < SPACING / 6
        if not (graph.radius == 0 or there or is_clear(graph.walls, x, y, to_x, to_y, needed)):
            break
        best, first = node, False
    return best


@compiled
def stretches(
    graph: Graph, parents: Ints, cost: Floats, points: Floats, reach: float
) -> tuple[Ints, Ints, Floats]:
    """Go `reach` from each point toward the root. Return first and last nodes, and the cost."""
    firsts, lasts = np.empty(len(points), np.int64), np.empty(len(points), np.int64)
    paid, mask = np.zeros(len(points)), cost.shape[1] - 1
    offsets = MOVES[:, 1] * graph.cols + MOVES[:, 0]
    for number in range(len(points)):
        x, y = points[number, 0], points[number, 1]
        node = entry(graph, x, y)
        node = firsts[number] = node if node >= 0 else cell_of(graph, x, y)
        while parents[node] >= 0 and parents[node] != node:
            if (graph.points[node, 0] - x) ** 2 + (graph.points[node, 1] - y) ** 2 >= reach**2:
                break
            other, way = parents[node], 0
            while node + offsets[way] != other or graph.lengths[node, way] == np.inf:
                way += 1
            both = cost[node, way & mask] + cost[other, way & mask]
            paid[number] += graph.lengths[node, way] * both / 2
            node = other
        lasts[number] = node
    return firsts, lasts, paid


@compiled
def _between_directions(across: float, up: float) -> tuple[int, int, float]:
    """Return the two directions on either side of a heading, and the share of the second."""
    angle, low = math.atan2(up, across) % math.tau, 0
    while low < DIRECTIONS - 1 and ANGLES[low + 1] <= angle:
        low += 1
    return low, (low + 1) % DIRECTIONS, (angle - ANGLES[low]) / (ANGLES[low + 1] - ANGLES[low])


@compiled
def crossings(graph: Graph, route: Floats) -> tuple[Ints, Floats]:
    """List what a route pays for: node * 16 + direction, and the metres of each."""
    steps = route[1:] - route[:-1]
    lengths = np.sqrt(steps[:, 0] ** 2 + steps[:, 1] ** 2)
    counts = np.ceil(lengths / (0.8 * SPACING)).astype(np.int64)
    moves, metres, done = np.empty(2 * counts.sum(), np.int32), np.empty(2 * counts.sum()), 0
    for number in range(len(steps)):
        across, up = steps[number, 0], steps[number, 1]
        low, high, share = _between_directions(across, up)
        for sample in range(counts[number]):
            along, each = (sample + 0.5) / counts[number], lengths[number] / counts[number]
            node = cell_of(graph, route[number, 0] + along * across, route[number, 1] + along * up)
            for direction, part in ((low, 1 - share), (high, share)):
                if part > 1e-6:
                    moves[done], metres[done] = node * DIRECTIONS + direction, each * part
                    done += 1
    return moves[:done], metres[:done]


@_uncounted
def _line_cost(graph: Graph, cost: Floats, start: Floats, end: Floats) -> float:
    across, up, mask, total = end[0] - start[0], end[1] - start[1], cost.shape[1] - 1, 0.0
    (low, high, share), length = _between_directions(across, up), math.sqrt(across**2 + up**2)
    count = int(length / (0.5 * SPACING)) + 1
    for sample in range(count):
        along = (sample + 0.5) / count
        node = cell_of(graph, start[0] + along * across, start[1] + along * up)
        total += (1 - share) * cost[node, low & mask] + share * cost[node, high & mask]
    return total * length / count


@compiled
def straighten(graph: Graph, cost: Floats, route: Floats) -> Floats:
    """Replace runs of moves by straight lines that cost no more and have as much room."""
    paid, room = np.zeros(len(route)), clearances(graph.walls, route)
    for number in range(1, len(route)):
        paid[number] = paid[number - 1] + _line_cost(graph, cost, route[number - 1], route[number])
    kept = [0]
    while kept[-1] < len(route) - 1:
        here = kept[-1]
        chosen, tried, start = here + 1, -1, route[here]
        for skipped in _SHORTCUTS:
            there = min(here + skipped, len(route) - 1)
            if there == tried:
                continue
            tried, end = there, route[there]
            least = min(room[here : there + 1].min() - 0.01, graph.radius + 0.15)
            if (
                graph.radius == 0
                or is_clear(graph.walls, start[0], start[1], end[0], end[1], least)
            ) and _line_cost(graph, cost, start, end) <= 1.001 * (paid[there] - paid[here]):
                chosen = there
                break
        kept.append(chosen)
    return route[np.array(kept)]


@compiled
def by_way_of(graph: Graph, cost: Floats, outward: Ints, inward: Ints, node: int) -> Floats:
    """Return the straightened route from one search's root, through a node, to another's."""
    there = straighten(graph, cost, graph.points[follow(outward, node)[::-1].copy()])
    return np.vstack((there, straighten(graph, cost, graph.points[follow(inward, node)])[1:]))


@compiled
def round_corners(graph: Graph, route: Floats, passes: int) -> None:
    """Move each of a route's points toward its neighbours' middle, where there is room."""
    for _ in range(passes):
        for number in range(1, len(route) - 1):
            x, y = route[number, 0], route[number, 1]
            to_x = x / 2 + (route[number - 1, 0] + route[number + 1, 0]) / 4
            to_y = y / 2 + (route[number - 1, 1] + route[number + 1, 1]) / 4
            wanted = min(clearance(graph.walls, x, y), graph.radius + 0.1)
            if clearance(graph.walls, to_x, to_y) >= wanted:
                route[number, 0], route[number, 1] = to_x, to_y
