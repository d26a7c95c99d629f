"""Camera and autoencoder in one, for use with no graph."""

import atexit
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Self

import numpy as np

from ahirl_core.arrays import Array
from ahirl_core.errors import InputError
from ahirl_core.seeds import stream
from ahirl_core.world import World
from ahirl_high_level.policies import POLICIES
from ahirl_high_level.settings import Settings
from ahirl_sim.camera import Camera, Lighting, pixels


@dataclass(frozen=True, kw_only=True)
class Conditions:
    """What may spoil a picture."""

    lighting: Lighting = field(default_factory=Lighting)
    noise: float = 0.0  # standard deviation of each pixel's channels, of 0 to 1
    upside_down: bool = False  # a control: a policy that is not hurt by this does not look


class CameraSensor:
    """Gives a world the view that a policy needs. One that reads the map needs none."""

    def __init__(
        self, sees: str = "", weights: str = "", conditions: Conditions | None = None
    ) -> None:
        self._conditions, self._encoder = conditions or Conditions(), None
        if sees:
            from ahirl_high_level.vision.view_encoder import ViewEncoder  # imports torch

            self._encoder = ViewEncoder(sees, weights)
        self._photograph = lru_cache(maxsize=1)(self._photograph_now)

    @classmethod
    def of(cls, settings: Settings, conditions: Conditions | None = None) -> Self:
        """Make the sensor of a run's policy."""
        return cls(POLICIES[settings.policy].sees, settings.autoencoder, conditions)

    def look(self, world: World, picture: Array | None = None) -> Array | None:
        """Return the world's view, from the given picture or else of the camera's."""
        if self._encoder is None:
            return None
        if picture is None:
            picture = self._photograph(world)
        elif picture.dtype != np.uint8 or picture.shape != (*pixels(world)[::-1], 3):
            width, height = pixels(world)
            raise InputError(f"this world's picture is uint8 of shape ({height}, {width}, 3)")
        return self._encoder.look(picture).view

    def _photograph_now(self, world: World) -> Array:
        conditions = self._conditions
        picture = _camera().picture(world, lighting=conditions.lighting)
        if conditions.noise:
            noise = stream(0, world.id).normal(0, 255 * conditions.noise, picture.shape)
            picture = np.clip(picture + noise, 0, 255).astype(np.uint8)
        return picture[::-1, ::-1].copy() if conditions.upside_down else picture


@cache
def _camera() -> Camera:
    camera = Camera()
    atexit.register(camera.close)  # before MuJoCo ends its display
    return camera
