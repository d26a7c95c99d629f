"""`--policy cnn`, the paper's proposed next step: a direction network on the picture itself."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor
from torch.nn.functional import softplus

from ahirl_core.arrays import Array, Floats
from ahirl_core.seeds import stream
from ahirl_high_level.networks.directions import (
    ANGLES,
    AT_GOAL,
    DIRECTIONS,
    DirectionNetwork,
    Situation,
)
from ahirl_high_level.networks.ensemble import MEMBERS, apply_layer, draw_layer
from ahirl_high_level.vision.views import SIDE, view_of
from ahirl_low_level.threads import one_thread

STEPS = np.array([0.4] * 6 + [0.8] * 10, np.float32)  # m between a ray's samples
RADII = np.cumsum(STEPS)
SAMPLES = len(STEPS)
PROBES = [1, 3, 5]  # the samples whose visibility is an input
CONTRAST = 4.0  # colours are taken from the picture's mean, and multiplied by this


class Cnn(DirectionNetwork):
    """Samples the picture along a ray in each direction, and learns which colours block it."""

    version = 2
    sees = "picture"
    channels = len(PROBES) + 7

    def first_weights(self) -> dict[str, Array]:
        """Draw the 1 x 1 convolution too. At first no colour blocks a ray more than another."""
        opacity = draw_layer(stream(self.seed, "cnn"), "opacity", 3, 1, gain=0.0)
        return super().first_weights() | opacity

    @classmethod
    def sense(cls, situation: Situation) -> Floats:
        """Return each ray's colours, the trail on it and its samples before the goal."""
        world = situation.world
        picture = view_of(world, situation.briefing.view, cls.sees)
        angles = situation.bearing + ANGLES
        rays = RADII[:, None] * np.stack([np.cos(angles), np.sin(angles)], axis=1)[:, None]
        x, y = (world.to_grid(situation.qpos[:2] + rays) / world.extent).reshape(-1, 2).T
        pixels = np.array([1 - y, x]) * SIDE - 0.5
        colours = np.stack(
            [
                ndimage.map_coordinates(each, pixels, order=1, mode="nearest") - each.mean()
                for each in picture
            ],
            axis=1,
        )
        apart = rays.reshape(-1, 2).view(complex) - situation.trail.astype(float).view(complex).T
        marks = np.log1p(np.exp(-(apart.real**2 + apart.imag**2)).sum(axis=1))
        goal = math.hypot(*situation.to_goal)
        return np.column_stack(
            [
                CONTRAST * colours.reshape(DIRECTIONS, -1),
                marks.reshape(DIRECTIONS, -1),
                np.tile(goal > RADII, (DIRECTIONS, 1)),
                np.cos(ANGLES),
                2 * AT_GOAL * math.exp(-goal / 2),
                situation.course(),
            ]
        )

    @classmethod
    def forward(cls, weights: Mapping[str, Any], x: Any) -> Any:
        """A sample is visible by exp(-sum of opacity x step), over the samples up to it."""
        colours, marks, before_goal, rest = x.split([3 * SAMPLES, SAMPLES, SAMPLES, 4], dim=-1)
        opacity = softplus(3 * apply_layer(weights, "opacity", colours.reshape(len(x), -1, 3)) - 1)
        steps = torch.from_numpy(STEPS)
        depth = opacity.reshape(MEMBERS, -1, DIRECTIONS, SAMPLES) * steps
        visible = (-depth.cumsum(dim=-1)).clamp(min=-20).exp()
        length = visible @ steps + 0.3
        in_sight = (-(depth * before_goal)[:, :, :1].sum(dim=-1)).clamp(min=-20).exp()
        sums = length.log() - 1, (visible * marks) @ steps / length, in_sight * _AT_GOAL
        inputs = 3 * visible[..., PROBES] - 1.5, torch.stack(sums, dim=-1)
        return super().forward(weights, torch.cat([*inputs, rest.expand(MEMBERS, -1, -1, -1)], -1))

    @one_thread()
    def scores(self, inputs: Floats) -> Floats:
        """Go through torch."""
        return self.forward(self._tensors, torch.from_numpy(inputs)[None]).numpy()

    @cached_property
    def _tensors(self) -> dict[str, Tensor]:
        return {name: torch.tensor(value) for name, value in self.state.items()}


_AT_GOAL = torch.tensor(AT_GOAL, dtype=torch.float32)
