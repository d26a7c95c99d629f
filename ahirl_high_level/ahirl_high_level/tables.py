"""The tables of `labels.sqlite`: what a row holds, and the checksum that guards it."""

import hashlib
import json
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from ahirl_core.arrays import Floats
from ahirl_core.packing import pack_world, unpack_world
from ahirl_core.robots import robot_named
from ahirl_core.tasks import Outcome
from ahirl_core.world import World
from ahirl_high_level.briefing import Briefing
from ahirl_high_level.labels import Kind, Label

# A file is of this format if it has this very text, so any change to it makes a new format.
SCHEMA = {
    "worlds": """CREATE TABLE worlds (
    id TEXT PRIMARY KEY, description TEXT NOT NULL, cells BLOB NOT NULL, checksum BLOB NOT NULL
)""",
    "episodes": """CREATE TABLE episodes (
    number INTEGER PRIMARY KEY, dealt INTEGER NOT NULL, outcome TEXT NOT NULL,
    steps INTEGER NOT NULL, checksum BLOB NOT NULL
)""",
    "labels": """CREATE TABLE labels (
    number INTEGER PRIMARY KEY, undone INTEGER NOT NULL, revision INTEGER NOT NULL,
    id TEXT NOT NULL UNIQUE, episode INTEGER NOT NULL, step INTEGER NOT NULL,
    time REAL NOT NULL, response_time REAL NOT NULL, operator TEXT NOT NULL,
    participant TEXT NOT NULL, x REAL NOT NULL, y REAL NOT NULL, kind TEXT NOT NULL,
    world TEXT NOT NULL REFERENCES worlds, goal_x REAL NOT NULL, goal_y REAL NOT NULL,
    robot TEXT NOT NULL, radius REAL NOT NULL, walls_known INTEGER NOT NULL,
    permanent INTEGER NOT NULL, qpos BLOB NOT NULL, qvel BLOB NOT NULL,
    route BLOB, scan BLOB, trail BLOB, view BLOB, checksum BLOB NOT NULL
)""",
    "counts": "CREATE TABLE counts (name TEXT PRIMARY KEY, rows INTEGER NOT NULL)",
}
_PLAIN = {"id": str, "episode": int, "step": int, "time": float, "response_time": float}
_PLAIN |= {"operator": str, "participant": str}

Row = Mapping[str, Any]


class LabelRecord(NamedTuple):
    """A label as a run holds it."""

    label: Label
    number: int  # its place among the run's labels, from 0, undone ones included
    revision: int = 0  # how often it was undone or redone; of two records the higher is the newer

    @property
    def undone(self) -> bool:
        """Whether the label no longer counts."""
        return self.revision % 2 == 1


@dataclass(frozen=True)
class EpisodeRecord:
    """One episode of teaching."""

    number: int
    dealt: bool  # from the run's seed, as opposed to set up by the operator
    outcome: Outcome = Outcome.SKIPPED  # as it stays if the run is killed midway
    steps: int = 0


def checksum(row: Row) -> bytes:
    """Hash a row's other values, with their columns' names."""
    digest = hashlib.sha256()
    for name in sorted(row.keys() - {"checksum"}):
        if isinstance(value := row[name], bytes):
            digest.update(f"{name} {len(value)} bytes ".encode() + value)
        else:  # SQLite may drop the sign of -0.0
            digest.update(json.dumps([name, 0 if value == 0 else value]).encode())
    return digest.digest()[:16]


def world_row(world: World) -> Row:
    """Return the row of a world."""
    fields = pack_world(world)
    cells = fields.pop("cells")
    return {"id": world.id, "description": json.dumps(fields), "cells": cells}


def world_of(row: Row) -> World:
    """Read a world's row."""
    return unpack_world(SimpleNamespace(**json.loads(row["description"]), cells=row["cells"]))


def episode_row(episode: EpisodeRecord) -> Row:
    """Return the row of an episode."""
    counts = {name: int(getattr(episode, name)) for name in ("number", "dealt", "steps")}
    return counts | {"outcome": episode.outcome.name.lower()}


def episode_of(row: Row) -> EpisodeRecord:
    """Read an episode's row."""
    outcome = Outcome[row["outcome"].upper()]
    return EpisodeRecord(int(row["number"]), bool(row["dealt"]), outcome, int(row["steps"]))


def revised(revision: int) -> dict[str, int]:
    """Return the columns that an undo or a redo changes."""
    return {"undone": revision % 2, "revision": revision}


def label_row(label: Label) -> dict[str, Any]:
    """Return the columns that a label has in any run."""
    told = label.briefing
    view = _pack(told.view, "<f4")
    return {name: kind(getattr(label, name)) for name, kind in _PLAIN.items()} | {
        "x": float(label.point[0]),
        "y": float(label.point[1]),
        "kind": label.kind.value,
        "world": label.world.id,
        "goal_x": float(label.goal[0]),
        "goal_y": float(label.goal[1]),
        "robot": told.robot.name,
        "radius": float(told.robot.radius),
        "walls_known": int(told.walls_known),
        "permanent": int(told.permanent),
        "qpos": _pack(label.qpos, "<f8"),
        "qvel": _pack(label.qvel, "<f8"),
        "route": _pack(label.route, "<f8"),
        "scan": _pack(label.scan, "<f4"),
        "trail": _pack(label.trail, "<f4"),
        "view": view and zlib.compress(view),
    }


def is_row_of(row: Row, label: Label) -> bool:
    """Tell whether a row holds this very label."""
    own = label_row(label)
    views = {view and zlib.decompress(view) for view in (own.pop("view"), row["view"])}
    return len(views) == 1 and all(row[name] == value for name, value in own.items())


def label_of(row: Row, world: World, briefing: Briefing) -> Label:
    """Read a label's row, of which format 1 lacks the last arrays."""
    return Label(
        **{name: kind(row[name]) for name, kind in _PLAIN.items()},
        point=(row["x"], row["y"]),
        kind=Kind(row["kind"]),
        world=world,
        goal=(row["goal_x"], row["goal_y"]),
        briefing=briefing,
        qpos=np.frombuffer(row["qpos"], "<f8"),
        qvel=np.frombuffer(row["qvel"], "<f8"),
        route=_unpack(row.get("route"), "<f8", [2]),
        scan=_unpack(row.get("scan"), "<f4"),
        trail=_unpack(row.get("trail"), "<f4", [2]),
    )


def record_of(row: Row, world: World) -> LabelRecord:
    """Read a label's row."""
    briefing = Briefing(
        robot=robot_named(row["robot"], row["radius"]),
        walls_known=bool(row["walls_known"]),
        permanent=bool(row["permanent"]),
        view=_unpack(row["view"] and zlib.decompress(row["view"]), "<f4"),
    )
    return LabelRecord(label_of(row, world, briefing), row["number"], row["revision"])


def _pack(values: Floats | None, kind: str) -> bytes | None:
    return None if values is None else np.asarray(values, kind).tobytes()


def _unpack(content: bytes | None, kind: str, columns: Iterable[int] = ()) -> Floats | None:
    return None if content is None else np.frombuffer(content, kind).reshape(-1, *columns)
