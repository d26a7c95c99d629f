"""Labels as plain arrays, for learning from them with other tools."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ahirl_core.arrays import Array, Floats
from ahirl_high_level.labels import Label
from ahirl_sim import lidar

_TEXT = ("id", "kind", "operator", "participant")
_NUMBERS = ("episode", "step", "time", "response_time", "goal", "point")


def write_data_set(labels: Sequence[Label], path: Path) -> None:
    """Write an .npz file that loads with no pickle. Row n of each array is label n's."""
    arrays: dict[str, Array] = {
        name: np.array([str(getattr(label, name)) for label in labels], str) for name in _TEXT
    }
    arrays |= {name: np.array([getattr(label, name) for label in labels]) for name in _NUMBERS}
    arrays |= {
        "robot": np.array([label.briefing.robot.name for label in labels], str),
        "radius": np.array([label.briefing.robot.radius for label in labels]),
        "qpos": _padded([label.qpos for label in labels]),
        "qvel": _padded([label.qvel for label in labels]),
        "scan": np.array([_scan(label) for label in labels], np.float32),
    }
    trails = [None if each.trail is None else each.trail + each.qpos[:2] for each in labels]
    arrays |= _joined("trail", trails) | _joined("route", [label.route for label in labels])

    worlds = {label.world.id: label.world for label in labels}
    numbers = {name: number for number, name in enumerate(worlds)}
    arrays["world"] = np.array([numbers[label.world.id] for label in labels])
    for number, world in enumerate(worlds.values()):
        for name in ("walls", "floors", "cell", "origin"):
            arrays[f"world{number}/{name}"] = np.asarray(getattr(world, name))
        arrays[f"world{number}/floor_names"] = np.array(world.floor_names, str)
    with path.open("wb") as file:
        np.savez_compressed(file, **arrays)  # type: ignore[arg-type]


def _scan(label: Label) -> Floats:
    return lidar.scan(label.world, label.qpos) if label.scan is None else label.scan


def _padded(rows: Sequence[Floats]) -> Floats:
    """Fill with NaN, in a run that has labels of both robots."""
    width = max(map(len, rows))
    return np.array([np.pad(row, (0, width - len(row)), constant_values=np.nan) for row in rows])


def _joined(name: str, lines: Sequence[Floats | None]) -> dict[str, Array]:
    """Put polylines end to end. Line n is `points[offsets[n] : offsets[n + 1]]`."""
    points = [np.zeros((0, 2)) if line is None else line for line in lines]
    return {name: np.concatenate(points), f"{name}_offsets": np.cumsum([0, *map(len, points)])}
