"""Cutting a track into trips: stretches that someone drove to get from their start to their end.

The track is first cut wherever anything happens: a jump, a stop or a turn back. Scraps are dropped,
and a piece that soon carries on where the one before it ended is joined to it again. What is left
of a pause, some dithering or a short fault in localisation is a straight line.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import ndimage, signal

from ahirl.trips.track import Track
from ahirl_core import polylines
from ahirl_core.arrays import Array, Floats, Ints

STEP = 0.25  # m between a trip's points
JUMP = 0.5  # m by which a step must exceed three of its neighbours to be a jump
PAUSE = 2.0  # s of standing that end a trip, unless it carries on in the same direction
STOP = 10.0  # s of standing or dithering that always end one
SCRAP = 1.5  # m: a shorter piece is dithering
SHORTEST = 3.0  # m: a shorter trip says nothing about where to drive
REJOIN = 2.0  # m across which pieces are joined
_TURN_BACK = (2, 6)  # the scales, in steps, at which a turn back is looked for


@dataclass(frozen=True, eq=False)
class Trip:
    """A stretch of a track, with a point every `STEP` metres."""

    name: str
    points: Floats  # [point, 2]

    @property
    def length(self) -> float:
        """In m."""
        return polylines.length(self.points)


@dataclass(frozen=True, eq=False)
class _Piece:
    places: Array  # x + iy
    times: Floats


def cut(track: Track) -> list[Trip]:
    """Return a track's trips."""
    places = track.points @ [1, 1j]
    times = np.zeros(len(places)) if track.times is None else track.times
    joined: list[_Piece] = []
    for first, last in pairwise([0, *_jumps(places, track.times), len(places)]):
        for piece in _pieces(places[first:last], times[first:last]):
            if joined and (whole := _join(joined[-1], piece)):
                joined[-1] = whole
            else:
                joined.append(piece)
    trips = []
    for piece in joined:
        points = polylines.resample(np.column_stack([piece.places.real, piece.places.imag]), STEP)
        when = "" if track.times is None else f" at {abs(piece.times[0] - times[0]):.0f} s"
        trips.append(Trip(track.name + when * (len(joined) > 1), points))
    return [trip for trip in trips if trip.length >= SHORTEST]


def _jumps(places: Array, times: Floats | None) -> Ints:
    """Return the samples that the robot didn't drive to from the one before."""
    steps = abs(np.diff(places))
    if not len(steps) or (times is None and np.median(steps) > 2 * JUMP):  # waypoints
        return np.zeros(0, int)
    # A pose that is repeated until the next comes says nothing about the size of steps.
    moved = np.flatnonzero(steps)
    usual = ndimage.median_filter(steps[moved], 9, mode="mirror")
    return moved[steps[moved] > JUMP + 3 * usual] + 1


def _pieces(places: Array, times: Floats) -> list[_Piece]:
    """Cut at stops and turns back, and drop the scraps."""
    kept = _strides(places)
    if len(kept) < 2:
        return []
    places, times = places[kept], times[kept].astype(float)
    strides = abs(np.diff(places))
    # A stop is time beyond what the usual speed needs, so that a slow robot isn't always stopping.
    spent = np.diff(times)
    waited = spent - strides * 1.5 * np.median(spent / strides)
    pieces = []
    for first, last in pairwise([0, *np.flatnonzero(waited > PAUSE), len(places) - 1]):
        if last == first:
            continue
        times[first] += max(0, waited[first])  # when the robot left
        along = np.r_[0, strides[first:last].cumsum()]
        at = np.linspace(0, along[-1], round(along[-1] / STEP) + 1)
        even, when = (np.interp(at, along, values[first : last + 1]) for values in (places, times))
        for start, end in pairwise([0, *_turns_back(even), len(even) - 1]):
            if (end - start) * STEP >= SCRAP:
                pieces.append(_Piece(even[start : end + 1], when[start : end + 1]))
    return pieces


def _strides(places: Array) -> list[int]:
    """Return the samples that lie a step from the last such one. A robot at rest adds none."""
    kept, anchor = [0], complex(places[0])
    for index, place in enumerate(places.tolist()):
        if abs(place - anchor) >= STEP:
            kept.append(index)
            anchor = place
    return kept


def _turns_back(places: Array) -> Ints:
    """Return the points at which the line turns by more than about 125 degrees."""
    folded = np.zeros(len(places))
    for reach in _TURN_BACK:
        chords = abs(places[2 * reach :] - places[: -2 * reach]) / (2 * reach * STEP)
        folded[reach:-reach] = np.maximum(folded[reach:-reach], 1 - chords)
    return np.asarray(signal.find_peaks(folded, height=0.55, distance=2)[0])


def _join(before: _Piece, after: _Piece) -> _Piece | None:
    """Return the two as one if the second soon carries on where the first ended."""
    end, way = before.places[-1], before.places[-1] - before.places[-6]
    if (
        not 0 <= after.times[0] - before.times[-1] < STOP
        or abs(after.places[0] - end) > REJOIN
        or abs(np.angle((after.places[5] - after.places[0]) * np.conj(way))) > np.pi / 4
    ):
        return None
    ahead = int(np.argmax(((after.places - end) * np.conj(way)).real > 0))
    return _Piece(
        np.r_[before.places, after.places[ahead:]], np.r_[before.times, after.times[ahead:]]
    )
