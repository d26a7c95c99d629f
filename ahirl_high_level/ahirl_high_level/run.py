"""The run folder: settings, labels and the policy fitted to them."""

from __future__ import annotations

import os
import uuid
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, Self

from filelock import BaseFileLock, FileLock, Timeout

from ahirl_core.errors import InputError, StorageError, describe
from ahirl_core.worlds import GENERATED, Worlds
from ahirl_high_level import run_file
from ahirl_high_level.checkpoints import Checkpoints
from ahirl_high_level.policies import POLICIES
from ahirl_high_level.policy import Policy
from ahirl_high_level.settings import FIXED, Settings
from ahirl_high_level.store import Store

BAGS = "bags"
_LABELS, _LOCK = "labels.sqlite", ".lock"


class Run:
    """Open one with `read` or `write`, as a context manager."""

    def __init__(
        self, folder: Path, run_id: str, settings: Settings, store: Store, lock: BaseFileLock | None
    ) -> None:
        self.folder, self.id, self.settings, self._lock = folder, run_id, settings, lock
        self.store = store

    @classmethod
    def read(cls, folder: Path | str) -> Run:
        """Open a run without changing it. Someone may be teaching into it."""
        folder = Path(folder)
        return cls(folder, *run_file.read(folder), Store(folder / _LABELS), lock=None)

    @classmethod
    def write(cls, folder: Path | str, **given: Any) -> Run:
        """Create or resume a run as its only writer. `given` are the settings a user named."""
        folder = Path(folder)
        cls._settings_for(folder, **given)  # so that bad settings leave no folder behind
        with ExitStack() as on_failure:
            on_failure.callback((lock := _take_lock(folder)).release)
            try:
                settings, is_new = cls._settings_for(folder, **given), not cls.exists(folder)
                run_id = uuid.uuid4().hex if is_new else run_file.read(folder)[0]
                store = Store(folder / _LABELS, create=is_new)  # a damaged run is left as it is
                on_failure.callback(store.close)
                run_file.write(folder, run_id, settings)  # first, to keep older versions out
                store.become_writer()
            except OSError as error:
                raise StorageError(f"{folder}: {describe(error)}") from None
            on_failure.pop_all()
        return cls(folder, run_id, settings, store, lock)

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
        return (folder / run_file.NAME).exists()

    @classmethod
    def _settings_for(cls, folder: Path, **given: Any) -> Settings:
        if not cls.exists(folder):
            _check_vacant(folder)
            settings = Settings.of(**Settings.of(**given).named()).changed()
        else:
            with cls.read(folder) as run:
                stored, settings = run.settings, run.settings_with(**given)
            for name in FIXED:
                if (old := getattr(stored, name)) != (new := getattr(settings, name)):
                    raise InputError(
                        f"{folder} was taught with {name} {old!r}, not {new!r}; "
                        f"leave out --{name}, or teach into a new folder"
                    )
        POLICIES.check(settings.policy)
        return settings

    def settings_with(self, **given: Any) -> Settings:
        """Return the settings with some replaced. Labels know the map even if its file is gone."""
        own = self.settings.world
        is_gone = "world" in given and own not in GENERATED and not os.path.isfile(own)
        return self.settings.changed(self.store.last_world() if is_gone else None, **given)

    def worlds(self, **given: Any) -> Worlds:
        """Load the run's source of episodes, or another that is named. A seed changes no layout."""
        return self.settings_with(**given | {"seed": self.settings.seed}).worlds()

    def files(self) -> list[Path]:
        """Return the files that the run is made of or names, which no output may replace."""
        bags = self.folder.glob(f"{BAGS}/*/*")
        return [self.folder / run_file.NAME, self.folder / _LABELS, *bags, *self.settings.files()]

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
    lock = FileLock(folder / _LOCK, timeout=0, thread_local=False)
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
            f"{folder} holds labels but has lost its {run_file.NAME}; restore that, or for the "
            "default settings write one that reads "
            f'{{"format": {run_file.FORMAT}, "id": "a", "settings": {{}}}}'
        )
    ours = (_LOCK, _LABELS, run_file.NAME, BAGS)
    if foreign := [name for name in os.listdir(folder) if not name.startswith((".", *ours))]:
        raise InputError(
            f"{folder} has no {run_file.NAME} but holds {min(foreign)}; name a new folder"
        )


def _holds_labels(path: Path) -> bool:
    with closing(Store(path, create=True)) as store:  # a kill may have left it without tables
        return bool(store.history())
