"""The run folder: settings, labels and the policy fitted to them."""

from __future__ import annotations

import json
import os
import uuid
from contextlib import closing
from pathlib import Path
from typing import Any, Self

from filelock import BaseFileLock, FileLock, Timeout

from ahirl_core.errors import InputError, StorageError, describe
from ahirl_core.outputs import write_atomically
from ahirl_high_level.checkpoints import Checkpoints
from ahirl_high_level.policies import POLICIES
from ahirl_high_level.policy import Policy
from ahirl_high_level.settings import FIXED, Settings
from ahirl_high_level.store import Store

FORMAT = 1
BAGS = "bags"
_DESCRIPTION, _LABELS, _LOCK = "run.json", "labels.sqlite", ".lock"


class Run:
    """Open one with `read` or `write`, as a context manager."""

    def __init__(
        self, folder: Path, run_id: str, settings: Settings, lock: BaseFileLock | None
    ) -> None:
        self.folder, self.id, self.settings, self._lock = folder, run_id, settings, lock
        self.store = Store(folder / _LABELS)

    @classmethod
    def read(cls, folder: Path | str) -> Run:
        """Open a run without changing it. Someone may be teaching into it."""
        return cls(Path(folder), *_read_description(Path(folder)), lock=None)

    @classmethod
    def write(cls, folder: Path | str, **given: Any) -> Run:
        """Create or resume a run as its only writer. `given` are the settings a user named."""
        folder = Path(folder)
        cls._settings_for(folder, **given)  # so that bad settings leave no folder behind
        lock = _take_lock(folder)
        try:
            settings, is_new = cls._settings_for(folder, **given), not cls.exists(folder)
            run_id, stored = (uuid.uuid4().hex, None) if is_new else _read_description(folder)
            Store(folder / _LABELS, create=is_new).close()  # a damaged run is left as it is
            if settings != stored:
                description = {"format": FORMAT, "id": run_id, "settings": settings.model_dump()}
                write_atomically(folder / _DESCRIPTION, json.dumps(description, indent=2).encode())
            return cls(folder, run_id, settings, lock)
        except OSError as error:
            lock.release()
            raise StorageError(f"{folder}: {describe(error)}") from None
        except InputError:
            lock.release()
            raise

    @classmethod
    def check_writable(cls, folder: Path, **given: Any) -> Settings:
        """Return the settings that `write` would use now, or say why it would refuse."""
        settings = cls._settings_for(folder, **given)
        if cls.exists(folder):
            _take_lock(folder).release()
        return settings

    @staticmethod
    def exists(folder: Path) -> bool:
        """Tell whether a folder holds a run."""
        return (folder / _DESCRIPTION).exists()

    @classmethod
    def _settings_for(cls, folder: Path, **given: Any) -> Settings:
        if not cls.exists(folder):
            _check_vacant(folder)
            settings = Settings.of(**given)
        else:
            stored = _read_description(folder)[1]
            settings = stored.changed(**given)
            for name in FIXED:
                if (old := getattr(stored, name)) != (new := getattr(settings, name)):
                    raise InputError(
                        f"{folder} was taught with {name} {old!r}, not {new!r}; "
                        f"leave out --{name}, or teach into a new folder"
                    )
        POLICIES.check(settings.policy)
        return settings

    def files(self) -> list[Path]:
        """Return the files that the run is made of or names, which no output may replace."""
        bags = self.folder.glob(f"{BAGS}/*/*")
        return [self.folder / _DESCRIPTION, self.folder / _LABELS, *bags, *self.settings.files()]

    def checkpoints(self) -> Checkpoints:
        """Return the fitted policies. Only the writer stores new ones."""
        return Checkpoints(self.settings, self.folder, writable=self._lock is not None)

    def policy(self) -> Policy:
        """Return the policy of the stored labels."""
        return self.checkpoints().fit(self.store.labels())

    def close(self) -> None:
        """Let another writer in."""
        self.store.close()
        if self._lock:
            self._lock.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _take_lock(folder: Path) -> BaseFileLock:
    lock = FileLock(folder / _LOCK, blocking=False, thread_local=False)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError(f"{folder}: another process is writing to this run") from None
    except OSError as error:
        raise StorageError(f"{folder}: {describe(error)}") from None
    return lock


def _check_vacant(folder: Path) -> None:
    """Accept an empty folder, or what a kill left of a run's creation."""
    if not folder.exists():
        return
    if not folder.is_dir():
        raise InputError(f"{folder} is a file, and a run is a folder")
    if (path := folder / _LABELS).is_file() and path.stat().st_size and _holds_labels(path):
        raise InputError(
            f"{folder} holds labels but has lost its {_DESCRIPTION}; restore that, or for the "
            f'default settings write one that reads {{"format": 1, "id": "a", "settings": {{}}}}'
        )
    ours = (_LOCK, _LABELS, _DESCRIPTION, BAGS)
    if foreign := [name for name in os.listdir(folder) if not name.startswith((".", *ours))]:
        raise InputError(
            f"{folder} has no {_DESCRIPTION} but holds {min(foreign)}; name a new folder"
        )


def _holds_labels(path: Path) -> bool:
    with closing(Store(path, create=True)) as store:  # a kill may have left it without tables
        return bool(store.history())


def _read_description(folder: Path) -> tuple[str, Settings]:
    path = folder / _DESCRIPTION
    if not path.exists():
        raise InputError(f"{folder} is not a run: it has no {_DESCRIPTION}")
    try:
        description = json.loads(path.read_bytes())
        if (version := description["format"]) == FORMAT:
            return str(description["id"]), Settings.of(**description["settings"])
        if not (isinstance(version, int) and version > FORMAT):
            raise ValueError(f"{version!r} is not a format")
    except KeyError as error:
        raise InputError(f"{path} is damaged: it lacks {error}") from None
    except (OSError, ValueError, TypeError, RecursionError) as error:
        raise InputError(f"{path} is damaged: {describe(error)}") from None
    raise InputError(
        f"{path} has format {version}, newer than this AHIRL's {FORMAT}; upgrade AHIRL"
    )
