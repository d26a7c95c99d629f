"""A run's labels and episodes in SQLite. Each change is on disk before its method returns."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ahirl_core.errors import InputError, StorageError
from ahirl_core.world import World
from ahirl_high_level import format1, tables
from ahirl_high_level.labels import Label
from ahirl_high_level.tables import SCHEMA, EpisodeRecord, LabelRecord, Row

__all__ = ["EpisodeRecord", "LabelRecord", "Store"]

_GUARDED = ("worlds", "episodes", "labels")  # each row by a checksum, and all by their count


class Store:
    """Opening a file checks all of it. With no path, everything stays in memory."""

    def __init__(self, path: Path | None = None, *, create: bool = False) -> None:
        self._name = str(path or "memory")
        uri = f"{path.absolute().as_uri()}?mode={'rwc' if create else 'rw'}" if path else ":memory:"
        if path and not create and not (path.is_file() and path.stat().st_size):
            raise StorageError(f"{path} is missing or empty; a bag of the run can be imported anew")
        self._outdated: sqlite3.Connection | None = None  # a file of format 1, copied to memory
        self._is_writer = False
        try:
            self._db = _connect(uri)
        except (sqlite3.Error, UnicodeDecodeError) as error:
            raise StorageError(f"{self._name}: {error}") from None
        with self._transaction() as db, self._reading():
            if (verdict := db.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
                raise ValueError(" ".join(verdict.split()))
            found = dict(db.execute("SELECT name, sql FROM sqlite_master WHERE type = 'table'"))
            if not found and (create or path is None):
                _create(db)
            elif found == SCHEMA:
                _verify(db)
            elif found.keys() == set(_GUARDED):
                self._outdated, self._db = db, _copy_format_1(db)
            else:
                raise ValueError("its tables are not those of a run")

    def close(self) -> None:
        """Release the file."""
        if self._is_writer:
            with suppress(sqlite3.Error):  # a journal that is left does no harm
                self._db.execute("PRAGMA journal_mode = DELETE")
        self._db.close()
        if self._outdated:
            self._outdated.close()

    def become_writer(self) -> None:
        """Prepare for changes. A file of format 1 is rewritten now, whole or not at all."""
        try:
            if self._outdated:
                self._db.backup(self._outdated)
                self._db.close()
                self._db, self._outdated = self._outdated, None
            # As durable as making and deleting the journal at each commit, in a fifth of the time.
            self._db.execute("PRAGMA journal_mode = PERSIST")
        except sqlite3.Error as error:
            raise StorageError(f"{self._name}: {error}") from None
        self._is_writer = True

    def add(self, labels: Iterable[Label]) -> list[Label]:
        """Store all of the labels or none, and return those whose id was new."""
        with self._transaction() as db:
            return [label for label in labels if _insert(db, label)]

    def merge(self, history: Iterable[LabelRecord], episodes: Iterable[EpisodeRecord]) -> None:
        """Take in another run's labels and episodes, or on any error none of them.

        A label that both have is undone or not as the higher revision says.
        """
        with self._transaction() as db:
            _merge(db, history, episodes)

    def undo(self, ids: Iterable[str]) -> None:
        """Mark labels as undone. They stay in the file, so that no import brings them back."""
        self._mark(ids, undone=True)

    def redo(self, ids: Iterable[str]) -> None:
        """Let undone labels count again, in their old places."""
        self._mark(ids, undone=False)

    def labels(self) -> list[Label]:
        """Return the labels that count, in order."""
        return [each.label for each in self.history() if not each.undone]

    def history(self) -> list[LabelRecord]:
        """Return every label in order, undone ones too."""
        return self._records("ORDER BY number")

    def record_of(self, label_id: str) -> LabelRecord | None:
        """Return the label with an id, undone or not."""
        return next(iter(self._records("WHERE id = ?", label_id)), None)

    def last_world(self) -> World | None:
        """Return the world of the newest label."""
        return next((r.label.world for r in self._records("ORDER BY number DESC LIMIT 1")), None)

    def record(self, episode: EpisodeRecord) -> None:
        """Store an episode as it begins, and again as it ends."""
        self.merge([], [episode])

    def episodes(self) -> list[EpisodeRecord]:
        """Return every episode that was begun."""
        with self._transaction() as db, self._reading():
            return [tables.episode_of(row) for row in _rows(db, "episodes", "ORDER BY number")]

    def _records(self, clause: str, *values: object) -> list[LabelRecord]:
        with self._transaction() as db:
            labels = list(_rows(db, "labels", clause, *values))
            names = {row["world"] for row in labels}
            stored = [row for name in names for row in _rows(db, "worlds", "WHERE id = ?", name)]
        with self._reading():  # outside the transaction, which would hold the writer up
            worlds = {row["id"]: tables.world_of(row) for row in stored}
            return [tables.record_of(row, worlds[row["world"]]) for row in labels]

    def _mark(self, ids: Iterable[str], *, undone: bool) -> None:
        with self._transaction() as db:
            for each in ids:
                if (row := _label_row(db, each)) and row["undone"] != undone:
                    _put(db, "labels", {**row, **tables.revised(row["revision"] + 1)})

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._db as db:
                db.execute("BEGIN")
                yield db
        except (sqlite3.Error, UnicodeDecodeError) as error:  # the latter from a damaged schema
            raise StorageError(f"{self._name}: {error}") from None

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise StorageError(f"{self._name}: damaged: {error}") from None


def _connect(uri: str) -> sqlite3.Connection:
    db = sqlite3.connect(uri, uri=True, timeout=30)
    db.row_factory = sqlite3.Row
    db.execute("PRAGMA synchronous = EXTRA")
    return db


def _create(db: sqlite3.Connection) -> None:
    for statement in SCHEMA.values():
        db.execute(statement)
    db.executemany("INSERT INTO counts VALUES (?, 0)", zip(_GUARDED))


def _verify(db: sqlite3.Connection) -> None:
    counts = {table: sum(1 for _ in _rows(db, table)) for table in _GUARDED}
    if counts != dict(db.execute("SELECT * FROM counts")):
        raise ValueError("rows were lost or added")


def _copy_format_1(old: sqlite3.Connection) -> sqlite3.Connection:
    worlds, episodes, labels = (
        [dict(row) for row in old.execute(f"SELECT * FROM {table} ORDER BY rowid")]
        for table in _GUARDED
    )
    with _connect(":memory:") as db:
        _create(db)
        _merge(db, format1.records(labels, worlds), map(tables.episode_of, episodes))
    return db


def _rows(db: sqlite3.Connection, table: str, clause: str = "", *values: object) -> Iterator[Row]:
    for row in map(dict, db.execute(f"SELECT * FROM {table} {clause}", values)):
        if row["checksum"] != tables.checksum(row):
            raise sqlite3.DatabaseError(f"damaged: a row of {table} has the wrong checksum")
        yield row


def _label_row(db: sqlite3.Connection, label_id: str) -> Row | None:
    return next(_rows(db, "labels", "WHERE id = ?", label_id), None)


def _put(db: sqlite3.Connection, table: str, row: Row) -> None:
    """Insert a row, or replace the one with the same value in the first column."""
    key, row = next(iter(row)), {**row, "checksum": tables.checksum(row)}
    if not db.execute(f"DELETE FROM {table} WHERE {key} = ?", [row[key]]).rowcount:
        db.execute("UPDATE counts SET rows = rows + 1 WHERE name = ?", [table])
    marks = ", ".join("?" * len(row))
    db.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks})", list(row.values()))


def _insert(db: sqlite3.Connection, label: Label, revision: int = 0) -> bool:
    if _label_row(db, label.id):
        return False
    if not db.execute("SELECT 1 FROM worlds WHERE id = ?", [label.world.id]).fetchone():
        _put(db, "worlds", tables.world_row(label.world))
    (number,) = db.execute("SELECT rows FROM counts WHERE name = 'labels'").fetchone()
    _put(db, "labels", {"number": number} | tables.revised(revision) | tables.label_row(label))
    return True


def _merge(
    db: sqlite3.Connection, history: Iterable[LabelRecord], episodes: Iterable[EpisodeRecord]
) -> None:
    for label, _, revision in history:
        if (row := _label_row(db, label.id)) is None:
            _insert(db, label, revision)
        elif not tables.is_row_of(row, label):
            raise InputError(f"two different labels have the id {label.id!r}")
        elif revision > row["revision"]:
            _put(db, "labels", {**row, **tables.revised(revision)})
    for episode in episodes:
        _put(db, "episodes", tables.episode_row(episode))
