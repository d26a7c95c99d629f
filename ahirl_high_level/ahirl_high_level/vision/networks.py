"""The paper's policy with eyes: on its autoencoder's embedding, and on the picture itself."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import affine_grid, avg_pool2d, conv2d, grid_sample

from ahirl_core.arrays import Array, Floats, Point
from ahirl_core.seeds import stream
from ahirl_core.world import World
from ahirl_high_level.mlp import MEMBERS, Mlp, draw_layer
from ahirl_high_level.vision.views import LATENT, SIDE, view_of

WINDOW = 32  # pixels a side
CHANNELS = (3, 8, 8)
KERNEL = 4


class Embedding(Mlp):
    """Section III-C: the embedding is appended to the state."""

    sees = "latent"
    width = Mlp.width + LATENT

    @classmethod
    def inputs(
        cls, world: World, view: Floats | None, goal: Point, qpos: Floats, qvel: Floats
    ) -> Floats:
        """Append the embedding, at the scale of the other inputs."""
        latent = view_of(world, view, cls.sees)
        scaled = np.tile(latent / (np.linalg.norm(latent) + 1e-6), (len(qpos), 1))
        return np.hstack([super().inputs(world, view, goal, qpos, qvel), scaled])


class Cnn(Mlp):
    """The paper's proposed next step: two convolutions of the picture, centred on the ant."""

    sees = "picture"
    width = Mlp.width + CHANNELS[-1] * (WINDOW // 4) ** 2
    batch = 16

    def first_weights(self) -> dict[str, Array]:
        """Draw the convolutions too."""
        rng, state = stream(self.seed, "cnn"), super().first_weights()
        for layer in range(2):
            state |= draw_layer(
                rng, f"conv{layer}", CHANNELS[layer] * KERNEL**2, CHANNELS[layer + 1]
            )
        return state

    @classmethod
    def inputs(
        cls, world: World, view: Floats | None, goal: Point, qpos: Floats, qvel: Floats
    ) -> Floats:
        """Append the picture, moved so that the ant is in its middle."""
        picture = avg_pool2d(torch.tensor(view_of(world, view, cls.sees)), SIDE // WINDOW)
        moves = torch.eye(2, 3).repeat(len(qpos), 1, 1)
        moves[..., 2] = torch.from_numpy(
            (2 * world.to_grid(qpos[:, :2]) / world.extent - 1) * (1, -1)
        )
        grid = affine_grid(moves, [len(qpos), 3, WINDOW, WINDOW], align_corners=False)
        moved = grid_sample(picture.expand(len(qpos), -1, -1, -1), grid, align_corners=False)
        return np.hstack(
            [super().inputs(world, view, goal, qpos, qvel), moved.flatten(1).numpy() - 0.5]
        )

    def offsets(self, inputs: Floats) -> Floats:
        """Go through torch, which has the convolutions."""
        return self.forward(self._tensors, torch.from_numpy(inputs).expand(MEMBERS, -1, -1)).numpy()

    @cached_property
    def _tensors(self) -> dict[str, Tensor]:
        return {name: torch.tensor(value) for name, value in self.state.items()}

    @classmethod
    def forward(cls, weights: Mapping[str, Any], x: Any) -> Any:
        """Run each member's convolutions as one group of a single convolution."""
        state, seen = x[..., : Mlp.width], x[..., Mlp.width :]
        seen = seen.transpose(0, 1).reshape(x.shape[1], -1, WINDOW, WINDOW)
        for layer in range(2):
            kernels = weights[f"conv{layer}.weight"].mT.reshape(-1, CHANNELS[layer], KERNEL, KERNEL)
            bias = weights[f"conv{layer}.bias"].flatten()
            seen = conv2d(seen, kernels, bias, stride=2, padding=1, groups=MEMBERS).relu()
        features = seen.reshape(x.shape[1], MEMBERS, -1).transpose(0, 1)
        return super().forward(weights, torch.cat([state, 0.3 * features], dim=2))
