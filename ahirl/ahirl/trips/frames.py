"""The tree of frames that a bag records, and the paths of the robots in it."""

import re
from array import array
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from ahirl.trips.track import Track
from ahirl_core.arrays import Floats
from ahirl_core.errors import InputError
from ahirl_core.world import MAX_COORDINATE

PERIOD = 0.095  # s between the poses that are kept
MAX_POSES = 6_000_000  # of all frames together: about 400 MB
_BASE = re.compile(r"(.*[/_])?base(_link|_footprint)?")
_FIXED = re.compile(r"(.*[/_])?(map|odom)(_\w+)?")
_MAP = re.compile(r"(.*[/_])?map")
_NOT_A_ROBOT = re.compile(r"goal|initial|target|waypoint|dock|lookahead")


class Frame(NamedTuple):
    """A tf frame, or a topic of poses."""

    space: str  # the namespace of its /tf, since robots with a /tf each repeat frame names
    name: str

    def __str__(self) -> str:
        return f"{self.space}/tf:{self.name}" if self.space else self.name


class _Link:
    """A frame's poses in its parent, as rows of bag time, stamp, x, y, z and a quaternion."""

    def __init__(self, parent: str, static: bool) -> None:
        self.parent, self.static = parent, static
        self.stamp, self.values = -np.inf, array("d")

    def rows(self) -> Floats:
        rows = np.frombuffer(self.values).reshape(-1, 9)
        sound = (abs(rows[:, 2:]) <= MAX_COORDINATE).all(axis=1)
        rows = rows[sound][np.argsort(rows[sound, 0], kind="stable")]
        rows[np.linalg.norm(rows[:, 5:], axis=1) < 1e-6, 8] = 1  # an orientation left unset
        return rows[-1:] if self.static else rows


class FrameTree:
    """Is told every transform and pose, and then gives tracks."""

    def __init__(self) -> None:
        self._links: dict[Frame, _Link] = {}
        self._parts: set[Frame] = set()  # wheels, arms and sensors, whose poses aren't kept
        self._count = 0

    def add(self, frame: Frame, parent: str, row: Sequence[float], *, static: bool = False) -> None:
        """Take a pose. `row` is bag time, stamp, x, y, z, qx, qy, qz, qw."""
        if frame in self._parts:
            return
        link = self._links.get(frame)
        if link is None:
            carried = _BASE.fullmatch(parent) or Frame(frame.space, parent) in self._parts
            if carried and not _BASE.fullmatch(frame.name):
                self._parts.add(frame)
                return
            link = self._links[frame] = _Link(parent, static)
        if parent == link.parent and (static or abs(row[1] - link.stamp) >= PERIOD):
            link.static &= static
            link.stamp = row[1]
            link.values.extend(row)
            self._count += 1
            if self._count > MAX_POSES:
                raise InputError(
                    f"it has over {MAX_POSES:,} poses; import its files a few at a time"
                )

    def tracks(
        self, poses: Sequence[str] = (), frame: str | None = None
    ) -> list[tuple[Track, Floats]]:
        """Return the tracks that `poses` name, or else the only robot's, each with its bag times.

        `frame` names the map's frame, if that isn't `map`.
        """
        robots, topics = self._robots(), [each for each in self._links if each.name[0] == "/"]
        if poses:
            names = {name.lstrip("/") for name in poses}
            if not (chosen := [each for each in self._links if str(each).lstrip("/") in names]):
                choices = f"; choose from {_listed(robots + topics)}" if robots + topics else ""
                raise InputError(f"it has no frame or pose topic named {_listed(poses)}{choices}")
        else:
            topics = [each for each in topics if not _NOT_A_ROBOT.search(each.name)]
            if not robots + topics:
                raise InputError("it has no moving robot on /tf, and no topic of poses or odometry")
            placed = [
                [each for each in kind if self._map_of(each, frame)] for kind in (robots, topics)
            ]
            chosen = placed[0] or placed[1] or (robots + topics)[:1]
            if len(chosen) > 1:
                raise InputError(
                    f"it has several robots or poses: {_listed(chosen)}; "
                    "name one with --pose, or repeat that for more"
                )
        return [self._track(each, frame) for each in chosen]

    def _robots(self) -> list[Frame]:
        """Return the topmost base frames or, if none is named as one, the frames that travel."""
        frames = [each for each in self._links if each.name[0] != "/"]
        found = [each for each in frames if _BASE.fullmatch(each.name)] or [
            each
            for each in frames
            if not _FIXED.fullmatch(each.name) and _extent(self._links[each].rows()) > 1
        ]
        return [
            each
            for each in found
            if not set(found) & set(self._chain(each)[1:])
            and not all(self._links[link].static for link in self._chain(each)[:-1])
        ]

    def _chain(self, frame: Frame) -> list[Frame]:
        """Return a frame and its ancestors, the root last."""
        chain = [frame]
        while link := self._links.get(chain[-1]):
            space = chain[-1].space
            if frame.name[0] == "/" and len(chain) == 1:  # a topic goes with the nearest /tf above
                spaces = (s for s, _ in self._links if frame.name.startswith(f"{s}/"))
                space = max(spaces, key=len)
            if (parent := Frame(space, link.parent)) in chain:
                raise InputError(f"its frames form a loop: {_listed(chain)}")
            chain.append(parent)
        return chain

    def _map_of(self, robot: Frame, name: str | None) -> Frame | None:
        """Return the map's frame: an ancestor if there is one, or else another in the same tree."""
        chain = self._chain(robot)
        related = [each for each in self._links if self._chain(each)[-1] == chain[-1]]
        for each in chain[1:] + related:
            if each.name == name.lstrip("/") if name else _MAP.fullmatch(each.name):
                return each
        return None

    def _track(self, robot: Frame, name: str | None) -> tuple[Track, Floats]:
        chain = self._chain(robot)
        if not (fixed := self._map_of(robot, name)):
            raise InputError(
                f"it places {robot} only in {_listed([each.name for each in chain[1:]])}, not in "
                f"{name or 'map'}; odometry alone drifts, so record /tf while the robot is "
                "localised, or name the frame that the map is drawn in with --frame"
            )
        other = self._chain(fixed)
        up = [self._links[each] for each in chain if each not in other]
        down = [self._links[each] for each in reversed(other) if each not in chain]
        if not up:
            raise InputError(f"{robot} does not move in {fixed}; name a robot with --pose")
        rows = {link: link.rows() for link in up + down}
        clock = max((rows[link] for link in up), key=_travel)
        # As tf's "latest" does, each other link holds the last pose that came. Until all have come,
        # the robot isn't localised.
        for link, each in rows.items():
            if not (link.static and len(each)):
                clock = clock[clock[:, 0] >= each[:, 0].min(initial=np.inf)]
        if not len(clock):
            raise InputError(f"it never has all the transforms from {fixed} to {robot} at once")
        points = np.zeros((len(clock), 3))
        for link, (turn, shift) in zip(rows, _latest(list(rows.values()), clock), strict=True):
            points = turn.apply(points) + shift if link in up else turn.inv().apply(points - shift)
        received, stamps = clock[:, 0].copy(), clock[:, 1].copy()
        return Track(f"{robot} in {fixed.name}", points[:, :2], stamps), received


def _latest(links: list[Floats], clock: Floats) -> Iterator[tuple[Rotation, Floats]]:
    for rows in links:
        held = rows[np.maximum(rows[:, 0].searchsorted(clock[:, 0], "right") - 1, 0)]
        yield Rotation.from_quat(held[:, 5:]), held[:, 2:5]


def _extent(rows: Floats) -> float:
    return float(np.ptp(rows[:, 2:4], axis=0).max()) if len(rows) else 0.0


def _travel(rows: Floats) -> int:
    """Count the poses that differ from the one before."""
    return int(np.diff(rows[:, 2:4], axis=0).any(axis=1).sum()) + bool(len(rows))


def _listed(names: Sequence[object]) -> str:
    return ", ".join(map(str, names[:12])) + (" and more" if len(names) > 12 else "")
