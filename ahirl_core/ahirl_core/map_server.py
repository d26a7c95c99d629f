"""Nav2's map_server format: a YAML file and an image."""

from __future__ import annotations

import warnings
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import yaml
from PIL import Image
from pydantic import BaseModel, BeforeValidator, Field, FiniteFloat, ValidationError

from ahirl_core.arrays import Floats, Ints, Pose
from ahirl_core.errors import InputError, describe, warn_once
from ahirl_core.yaml_files import read_yaml

MAX_PIXELS = 100_000_000
FREE, OCCUPIED, UNKNOWN = 0, 100, -1
UNMAPPED_GREY = 205  # of 255: what SLAM tools and map_saver write for unknown space


class _Description(BaseModel):
    image: str = Field(min_length=1)
    resolution: FiniteFloat = Field(gt=0)
    origin: tuple[FiniteFloat, FiniteFloat, FiniteFloat]
    negate: int | bool
    occupied_thresh: FiniteFloat
    free_thresh: FiniteFloat
    mode: Annotated[
        Literal["trinary", "scale", "raw"], BeforeValidator(lambda m: str(m).lower())
    ] = "trinary"


@dataclass(frozen=True, eq=False)
class OccupancyMap:
    """What map_server would publish: 0 to 100, or -1 for unknown, with row 0 at the origin."""

    values: Ints
    resolution: float
    origin: Pose

    @classmethod
    def read(cls, path: Path, *, is_mask: bool = False) -> OccupancyMap:
        """Read a map as Jazzy's map_server does, but never take unmapped grey for floor."""
        description = _read_description(path)
        grey, opaque = _read_image(path.parent / description.image, path)
        white = np.iinfo(grey.dtype).max
        values = _occupancy(description, white)[grey]
        if description.mode == "trinary" and not is_mask:  # in a mask, floor is unmarked too
            free = values == FREE
            unmapped = free & (grey == UNMAPPED_GREY * (white // 255))
            if 0 < np.count_nonzero(unmapped) < np.count_nonzero(free):
                values[unmapped] = UNKNOWN
                warn_once(
                    f"{path.name}: grey {UNMAPPED_GREY} is taken as unmapped space, "
                    f"though free_thresh {description.free_thresh:g} would make it floor"
                )
        if opaque is not None and description.mode != "raw":
            values[~opaque] = UNKNOWN
        return cls(values[::-1], description.resolution, description.origin)

    def write(self, path: Path) -> None:
        """Write the YAML file and a PGM beside it, in `raw` mode, which keeps every value."""
        image = path.with_suffix(".pgm")
        description = _Description(
            image=image.name,
            resolution=self.resolution,
            origin=self.origin,
            negate=0,
            occupied_thresh=0.65,
            free_thresh=0.196,
            mode="raw",
        )
        Image.fromarray(self.values[::-1].astype(np.uint8)).save(image)
        text = yaml.safe_dump(description.model_dump(mode="json"), default_flow_style=None)
        path.write_text(text, encoding="utf-8")

    def scaled(self, factor: float) -> OccupancyMap:
        """Enlarge the map about the map frame's origin."""
        x, y, yaw = self.origin
        return OccupancyMap(self.values, self.resolution * factor, (x * factor, y * factor, yaw))

    def at(self, points: Floats) -> Ints:
        """Return the value under each map-frame point; unknown outside the map."""
        offset = (points - self.origin[:2]) @ [1, 1j] * np.exp(-1j * self.origin[2])
        row, col = np.floor(np.array([offset.imag, offset.real]) / self.resolution).astype(int)
        rows, cols = self.values.shape
        inside = (row >= 0) & (row < rows) & (col >= 0) & (col < cols)
        return np.where(inside, self.values[row * inside, col * inside], UNKNOWN)


def as_written(resolution: float) -> float:
    """Undo a message's single precision, so that its map is the same world as the file."""
    return float(str(np.float32(resolution)))


def files_of(path: Path) -> list[Path]:
    """Return a map's files: the one named and, if that is a map_server file, its image."""
    with suppress(InputError):
        if is_yaml(path):
            return [path, path.parent / _read_description(path).image]
    return [path]


def is_yaml(path: Path) -> bool:
    """Tell a map_server file from a text grid."""
    return path.suffix.lower() in (".yaml", ".yml")


def _read_description(path: Path) -> _Description:
    if not isinstance(fields := read_yaml(path), dict):
        raise InputError(f"{path}: expected 'key: value' lines, such as 'image: map.pgm'")
    try:
        return _Description.model_validate(fields)
    except ValidationError as error:
        raise InputError(f"{path}: {describe(error)}") from None


def _read_image(path: Path, source: Path) -> tuple[Ints, np.ndarray | None]:
    """Return grey levels, and which pixels are opaque if any may not be."""
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(path)
        with image:
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            if image.mode.startswith("I"):  # 16 bits, which convert() would clip
                return np.asarray(image).astype(np.uint16), None
            if not image.has_transparency_data:
                return np.asarray(image.convert("L")), None
            pixels = np.asarray(image.convert("RGBA").convert("LA"))
            return pixels[..., 0], pixels[..., 1] == 255
    except Image.DecompressionBombError:
        raise InputError(
            f"{source}: its image is past the limit of {MAX_PIXELS:,} pixels"
        ) from None
    except (OSError, ValueError, SyntaxError) as error:
        raise InputError(f"{source}: can't read its image {path}: {describe(error)}") from None


def _occupancy(description: _Description, white: int) -> Ints:
    """Return the occupancy of each grey level."""
    shade = np.arange(white + 1) / white
    if description.mode == "raw":
        level = np.round(shade * 255)
        return np.where(level <= OCCUPIED, level, UNKNOWN).astype(np.int8)
    p = shade if description.negate else 1 - shade
    free, occupied = description.free_thresh, description.occupied_thresh
    between = np.full_like(p, UNKNOWN)
    if description.mode == "scale" and occupied > free:
        between = np.rint(100 * (p - free) / (occupied - free))
    return np.select([p >= occupied, p <= free], [OCCUPIED, FREE], between).astype(np.int8)
