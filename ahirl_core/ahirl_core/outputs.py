"""Writing files whole or not at all, and never over a user's own."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from ahirl_core.errors import InputError, describe

LEDGER = ".ahirl-outputs"  # in a folder of outputs: a line with the SHA-256 and name of each


class Outputs:
    """Files in one folder that a command writes for its user.

    Making one checks the paths, so make it before the slow work. An existing file is replaced only
    if AHIRL wrote it and nobody has changed it since, or with `force`; one of `inputs` never is.
    """

    def __init__(
        self, first: Path, *beside: Path, force: bool = False, inputs: Iterable[Path] = ()
    ) -> None:
        self.path, self._force, self._inputs = first, force, list(inputs)
        for path in (first, *beside):
            self._check(path)
        nearest = next(each for each in first.absolute().parents if each.exists())
        if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
            raise InputError(f"{first}: {nearest} is not a folder that you can write to")

    @contextmanager
    def staged(self) -> Iterator[Path]:
        """Yield a path with the first output's name, in an empty hidden folder.

        If the block ends with no error, all the files in that folder take their places together.
        """
        folder = self.path.parent
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(prefix=".ahirl-", dir=folder) as scratch:
                (new := Path(scratch, "new")).mkdir()
                yield new / self.path.name
                files = sorted(new.iterdir())
                for file in files:
                    self._check(folder / file.name)
                    with file.open("rb") as stream:
                        os.fsync(stream.fileno())
                # In a shared folder the ledger may be another user's.
                with suppress(PermissionError), (folder / LEDGER).open("ab") as ledger:
                    ledger.write(b"".join(map(_ledger_line, files)))
                _move_in(files, folder)
        except OSError as error:
            raise InputError(f"{self.path}: {describe(error)}; nothing was written") from None

    def _check(self, path: Path) -> None:
        if not path.exists():
            return
        if not path.is_file():
            raise InputError(f"{path} is a folder or a device; name a file")
        if any(each.exists() and path.samefile(each) for each in self._inputs):
            raise InputError(f"{path} is an input of this run; name another output")
        if not (self._force or _is_as_written(path)):
            raise InputError(
                f"{path} exists, and is not as AHIRL wrote it; name another output, "
                "or replace it with --force"
            )


def write_atomically(path: Path, content: bytes) -> None:
    """Write a file of AHIRL's own, so that a kill or a power cut leaves the old one or the new."""
    partial = path.with_name(f"{path.name}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _is_as_written(path: Path) -> bool:
    try:
        return _ledger_line(path) in path.with_name(LEDGER).read_bytes()
    except OSError:
        return False


def _ledger_line(path: Path) -> bytes:
    with path.open("rb") as stream:
        digest = hashlib.file_digest(stream, "sha256").hexdigest()
    return os.fsencode(f"{digest}  {path.name}\n")


def _move_in(files: list[Path], folder: Path) -> None:
    """Move files into a folder. If one can't be moved, put back all that was there."""
    with ExitStack() as undo:
        # The old ones all leave first, so that not even a kill leaves new beside old.
        for file in files if len(files) > 1 else []:
            with suppress(FileNotFoundError):
                old = (folder / file.name).replace(file.parent.with_name(f"old-{file.name}"))
                undo.callback(old.replace, folder / file.name)
        for file in files:
            undo.callback(file.replace(folder / file.name).unlink)
        undo.pop_all()
