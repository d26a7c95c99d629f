"""A run's labels and episodes in SQLite. Each change is on disk before its method returns."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from ahirl_core.errors import InputError, StorageError
from ahirl_core.packing import pack_world, unpack_world
from ahirl_core.tasks import Outcome
from ahirl_core.world import World
from ahirl_high_level.labels import Kind, Label

_SCHEMA = """
BEGIN;
CREATE TABLE IF NOT EXISTS worlds (
    id TEXT PRIMARY KEY, description TEXT NOT NULL, cells BLOB NOT NULL
);
CREATE TABLE IF NOT EXISTS episodes (
    number INTEGER PRIMARY KEY, dealt INTEGER NOT NULL,
    outcome TEXT NOT NULL, steps INTEGER NOT NULL
);
CREATE TABLE IF NOT EXISTS labels (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, undone INTEGER NOT NULL DEFAULT 0,
    episode INTEGER NOT NULL, step INTEGER NOT NULL, x REAL NOT NULL, y REAL NOT NULL,
    kind TEXT NOT NULL, time REAL NOT NULL, response_time REAL NOT NULL,
    operator TEXT NOT NULL, participant TEXT NOT NULL,
    world TEXT NOT NULL REFERENCES worlds, goal_x REAL NOT NULL, goal_y REAL NOT NULL,
    qpos BLOB NOT NULL, qvel BLOB NOT NULL
);
COMMIT;
"""
_PLAIN = {"id": str, "episode": int, "step": int, "time": float, "response_time": float}
_PLAIN |= {"operator": str, "participant": str}
_UNDO = "UPDATE labels SET undone = 1 WHERE id = ?"


@dataclass(frozen=True)
class EpisodeRecord:
    """One episode of teaching."""

    number: int
    dealt: bool  # from the run's seed, as opposed to set up by the operator
    outcome: Outcome = Outcome.SKIPPED  # as it stays if the run is killed midway
    steps: int = 0


class Store:
    """With no path, everything stays in memory."""

    def __init__(self, path: Path | None = None, *, create: bool = False) -> None:
        self._name = str(path or "memory")
        uri = f"{path.absolute().as_uri()}?mode={'rwc' if create else 'rw'}" if path else ":memory:"
        if path and not create and not (path.is_file() and path.stat().st_size):
            raise StorageError(f"{path} is missing or empty; a bag of the run can be imported anew")
        try:
            self._db = sqlite3.connect(uri, uri=True, timeout=30)
        except sqlite3.Error as error:
            raise StorageError(f"{self._name}: {error}") from None
        self._db.row_factory = sqlite3.Row
        with self._transaction() as db:
            db.execute("PRAGMA synchronous = EXTRA")
            if create or path is None:
                db.executescript(_SCHEMA)

    def close(self) -> None:
        """Release the file."""
        self._db.close()

    def add(self, labels: Iterable[Label]) -> list[Label]:
        """Store all of the labels or none, and return those whose id was new."""
        with self._transaction() as db:
            return [label for label in labels if _insert(db, label)]

    def merge(
        self, history: Iterable[tuple[Label, bool]], episodes: Iterable[EpisodeRecord]
    ) -> None:
        """Take in another run's labels, undoes and episodes, or on any error none of them."""
        with self._transaction() as db:
            for label, undone in history:
                if not _insert(db, label):
                    row = db.execute("SELECT * FROM labels WHERE id = ?", [label.id]).fetchone()
                    if any(row[name] != value for name, value in _to_row(label).items()):
                        raise InputError(f"two different labels have the id {label.id!r}")
                if undone:
                    db.execute(_UNDO, [label.id])
            for episode in episodes:
                _record(db, episode)

    def undo(self, ids: Iterable[str]) -> None:
        """Mark labels as undone. They stay in the file, so that no import brings them back."""
        with self._transaction() as db:
            db.executemany(_UNDO, [[each] for each in ids])

    def labels(self) -> list[Label]:
        """Return the labels that count, in order."""
        return [label for label, undone in self.history() if not undone]

    def history(self) -> list[tuple[Label, bool]]:
        """Return every label in order, each with whether it was undone."""
        with self._transaction() as db:
            if (verdict := db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise sqlite3.DatabaseError(f"damaged: {' '.join(verdict.split())}")
            labels = db.execute("SELECT * FROM labels ORDER BY number").fetchall()
            stored = db.execute("SELECT * FROM worlds").fetchall()
        try:
            worlds = {
                row["id"]: unpack_world(
                    SimpleNamespace(**json.loads(row["description"]), cells=row["cells"])
                )
                for row in stored
            }
            return [(_from_row(row, worlds[row["world"]]), bool(row["undone"])) for row in labels]
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise StorageError(f"{self._name}: a label is damaged: {error}") from None

    def record(self, episode: EpisodeRecord) -> None:
        """Store an episode as it begins, and again as it ends."""
        with self._transaction() as db:
            _record(db, episode)

    def episodes(self) -> list[EpisodeRecord]:
        """Return every episode that was begun."""
        with self._transaction() as db:
            rows = db.execute("SELECT * FROM episodes ORDER BY number").fetchall()
        try:
            return [
                EpisodeRecord(n, bool(dealt), Outcome[end.upper()], steps)
                for n, dealt, end, steps in rows
            ]
        except (ValueError, KeyError, AttributeError) as error:
            raise StorageError(f"{self._name}: an episode is damaged: {error}") from None

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._db:
                yield self._db
        except (sqlite3.Error, UnicodeDecodeError) as error:  # the latter from a damaged schema
            raise StorageError(f"{self._name}: {error}") from None


def _insert(db: sqlite3.Connection, label: Label) -> bool:
    if not db.execute("SELECT 1 FROM worlds WHERE id = ?", [label.world.id]).fetchone():
        fields = pack_world(label.world)
        cells = fields.pop("cells")
        row = (label.world.id, json.dumps(fields), cells)
        db.execute("INSERT INTO worlds VALUES (?, ?, ?)", row)
    values = _to_row(label)
    columns, marks = ", ".join(values), ", ".join("?" * len(values))
    insert = f"INSERT INTO labels ({columns}) VALUES ({marks}) ON CONFLICT (id) DO NOTHING"
    return bool(db.execute(insert, list(values.values())).rowcount)


def _record(db: sqlite3.Connection, episode: EpisodeRecord) -> None:
    row = (episode.number, episode.dealt, episode.outcome.name.lower(), episode.steps)
    db.execute("INSERT OR REPLACE INTO episodes VALUES (?, ?, ?, ?)", row)


def _to_row(label: Label) -> dict[str, object]:
    return {name: getattr(label, name) for name in _PLAIN} | {
        "x": label.point[0],
        "y": label.point[1],
        "kind": label.kind.value,
        "world": label.world.id,
        "goal_x": label.goal[0],
        "goal_y": label.goal[1],
        "qpos": label.qpos.astype("<f8").tobytes(),
        "qvel": label.qvel.astype("<f8").tobytes(),
    }


def _from_row(row: sqlite3.Row, world: World) -> Label:
    return Label(
        **{name: kind(row[name]) for name, kind in _PLAIN.items()},
        point=(row["x"], row["y"]),
        kind=Kind(row["kind"]),
        world=world,
        goal=(row["goal_x"], row["goal_y"]),
        qpos=np.frombuffer(row["qpos"], "<f8"),
        qvel=np.frombuffer(row["qvel"], "<f8"),
    )
