"""`run.json`: a run's format, id and settings."""

import hashlib
import json
from pathlib import Path
from typing import Any

from ahirl_core.errors import InputError, describe
from ahirl_core.outputs import write_atomically
from ahirl_high_level.settings import Settings

NAME = "run.json"
FORMAT = 2


def write(folder: Path, run_id: str, settings: Settings) -> None:
    """Write the file, unless it says all this already."""
    head = {"format": FORMAT, "id": run_id, "folder": str(folder.resolve())}
    body = {"settings": settings.model_dump()}
    content = json.dumps(head | {"checksum": _checksum(head | body)} | body, indent=2).encode()
    if not (path := folder / NAME).exists() or path.read_bytes() != content:
        write_atomically(path, content)


def read(folder: Path) -> tuple[str, Settings]:
    """Return the id and the settings, whose files are looked for where the run is now."""
    if not (path := folder / NAME).exists():
        raise InputError(f"{folder} is not a run: it has no {NAME}")
    try:
        fields = json.loads(path.read_bytes())
        if not (type(version := fields["format"]) is int and version >= 1):
            raise ValueError(f"{version!r} is not a format")
        if version <= FORMAT:
            return _take(fields, folder)
    except KeyError as error:
        raise InputError(f"{path} is damaged: it lacks {error}") from None
    except (OSError, ValueError, TypeError, RecursionError) as error:
        raise InputError(f"{path} is damaged: {describe(error)}") from None
    raise InputError(
        f"{path} has format {version}, newer than this AHIRL's {FORMAT}; upgrade AHIRL"
    )


def _take(fields: dict[str, Any], folder: Path) -> tuple[str, Settings]:
    run_id, settings = str(fields["id"]), Settings.of(**fields["settings"])
    if unknown := fields.keys() - {"format", "id", "folder", "checksum", "settings"}:
        raise ValueError(f"it has no use for {min(unknown)!r}")
    if fields.pop("checksum", None) not in (None, _checksum(fields)):
        raise ValueError("its checksum is wrong; if you edited it, delete that line")
    return run_id, settings.moved(Path(fields.get("folder", folder.resolve())), folder.resolve())


def _checksum(fields: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest()[:16]
