"""The files that settings name: their full paths, where they moved to, and which is which map."""

import filecmp
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ahirl_core.buildings import same_building
from ahirl_core.errors import InputError, warn_once
from ahirl_core.map_files import load_world
from ahirl_core.map_server import files_of
from ahirl_core.world import World
from ahirl_core.worlds import GENERATED

NO_MASK = "none"  # as in --floor wet=none, which takes a floor type away


def full_paths(values: Mapping[str, Any]) -> dict[str, Any]:
    """Return settings with each file named by its full path, with no `..` in it."""

    def full(name: str) -> str:
        # A link to a map stays one, since map_server looks for the image beside the link.
        return os.path.join(os.path.realpath(os.path.dirname(name)), os.path.basename(name))

    named = _renamed(values, full)
    if "world" in values and not os.path.isfile(named["world"]):
        named["world"] = values["world"]  # for the error, which also lists the generated worlds
    return named


def moved(values: Mapping[str, Any], old: Path, new: Path) -> dict[str, Any]:
    """Return the settings of a run that moved, with the files that moved along with it."""

    def follow(name: str) -> str:
        there = _along(name, old, new)
        if not os.path.isfile(there):
            return name
        if os.path.isfile(name) and not _same_content(name, there):
            warn_once(f"the run has moved, so it uses {there}, which differs from {name}")
        return there

    return dict(values) if old == new else _renamed(values, follow)


def same_file(first: str, second: str) -> bool:
    """Tell whether two paths lead to one file."""
    return os.path.isfile(first) and os.path.isfile(second) and os.path.samefile(first, second)


def same_map(old: str, new: str, scale: float, taught: World | None) -> bool:
    """Tell whether two map files show one building.

    If the old one is gone, `taught` stands in for it, and failing that the file's name.
    """
    if new in GENERATED or not os.path.isfile(new):
        return False
    try:
        if os.path.isfile(old):
            taught = load_world(Path(old), scale=scale)
        if taught is None:
            return os.path.basename(old) == os.path.basename(new)
        return same_building(taught, load_world(Path(new), scale=scale))
    except InputError:  # the old one may be damaged, or the new one too large at that scale
        return False


def masks_beside(masks: Mapping[str, str], old_map: str, new_map: str) -> dict[str, str]:
    """Look for each mask that is gone where it would be if it had moved with its map."""
    found = dict(masks)
    for name, file in masks.items():
        there = _along(file, Path(old_map).parent, Path(new_map).parent)
        if not os.path.isfile(file) and os.path.isfile(there):
            found[name] = there
    return found


def _renamed(values: Mapping[str, Any], rename: Callable[[str], str]) -> dict[str, Any]:
    named = dict(values)
    if named.get("world") and named["world"] not in GENERATED:
        named["world"] = rename(named["world"])
    if named.get("autoencoder"):
        named["autoencoder"] = rename(named["autoencoder"])
    if "floor" in named:
        masks = named["floor"].items()
        named["floor"] = {name: file if file == NO_MASK else rename(file) for name, file in masks}
    return named


def _along(name: str, old: Path, new: Path) -> str:
    return os.path.normpath(new / os.path.relpath(name, old))


def _same_content(first: str, second: str) -> bool:
    pairs = zip(files_of(Path(first)), files_of(Path(second)), strict=False)
    return all(a.is_file() and b.is_file() and filecmp.cmp(a, b, shallow=False) for a, b in pairs)
