"""The paper's autoencoder, and a spatial one. Pictures are [picture, channel, row, col], 0 to 1."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
import torch
from PIL import Image
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor, nn

from ahirl_core.arrays import Array
from ahirl_core.errors import InputError, describe
from ahirl_high_level.vision.views import LATENT, MATERIALS, SIDE

PICTURE_SIDE = 340
_SHIPPED = Path(__file__).parent / "weights"


def shrink(picture: Array, size: tuple[int, int] = (SIDE, SIDE)) -> Tensor:
    """Resize one of the camera's pictures, bicubically, to a width and height."""
    small = Image.fromarray(picture).resize(size, Image.Resampling.BICUBIC)
    return torch.from_numpy(np.array(small)).permute(2, 0, 1) / 255


def as_bytes(picture: Tensor) -> Array:
    """Return one picture as the camera would."""
    return (picture.clamp(0, 1) * 255).round().byte().permute(1, 2, 0).contiguous().numpy()


class Autoencoder(nn.Module, ABC):
    """Large matrices are stored as 8-bit integers with a scale for each row."""

    name: ClassVar[str]
    encoder: nn.Module
    decoder: nn.Module

    @abstractmethod
    def size_for(self, width: int, height: int) -> tuple[int, int]:
        """Return the size at which a picture is encoded."""

    def forward(self, pictures: Tensor) -> Tensor:
        """Reconstruct pictures."""
        reconstructed: Tensor = self.decoder(self.encoder(pictures))
        return reconstructed

    def save(self, path: Path, settings: str) -> None:
        """Write the weights, with the settings that made them."""
        tensors = dict(self.state_dict())
        for name in [name for name, value in tensors.items() if value.numel() > 100_000]:
            scale = tensors[name].abs().amax(dim=1, keepdim=True).clamp(min=1e-12) / 127
            tensors[name], tensors[f"{name}.scale"] = (tensors[name] / scale).round().char(), scale
        contiguous = {name: value.contiguous() for name, value in tensors.items()}
        path.write_bytes(save(contiguous, metadata={"settings": settings}))

    @classmethod
    def load(cls, path: Path | str = "") -> Self:
        """Load what `ahirl train autoencoder` wrote, or else the shipped weights."""
        path, model = path or _SHIPPED / f"{cls.name}.safetensors", cls()
        try:
            tensors = load_file(path)
            for name in [name for name in tensors if f"{name}.scale" in tensors]:
                tensors[name] = tensors[name] * tensors.pop(f"{name}.scale")
            model.load_state_dict(tensors)
            if not all(value.isfinite().all() for value in tensors.values()):
                raise ValueError("a weight is not finite")
        except (OSError, SafetensorError, RuntimeError, ValueError) as error:
            cause = describe(error)[:120]
            raise InputError(f"{path}: not the {cls.name} autoencoder's weights: {cause}") from None
        return model.requires_grad_(False)


class PaperAutoencoder(Autoencoder):
    """Section III-B: fully connected layers down to 64 values."""

    name = "paper"

    def __init__(self, *, unfolded: bool = False) -> None:
        """The paper's decoder is linear, so once trained it folds into one matrix."""
        super().__init__()
        layers: list[nn.Module] = [nn.MaxPool2d(2), nn.Flatten()]
        inputs = 3 * (SIDE // 2) ** 2
        for factor in (3, 8, 2):
            layer = nn.Linear(inputs, inputs // factor)
            nn.init.normal_(layer.weight, std=0.1 / math.sqrt(inputs))
            nn.init.constant_(layer.bias, 0.01)
            layers, inputs = [*layers, layer, nn.ELU()], inputs // factor
        self.encoder = nn.Sequential(*layers)
        self.decoder = _deconvolving() if unfolded else _folded()

    def size_for(self, width: int, height: int) -> tuple[int, int]:
        """Return 64 x 64, whatever the map."""
        return SIDE, SIDE

    @torch.no_grad()
    def fold(self) -> None:
        """Replace the decoder by the one matrix that does the same, at a sixth of the size."""
        latents = torch.cat([torch.zeros(1, LATENT), torch.eye(LATENT)])
        linear_part = nn.Sequential(*list(self.decoder.children())[:-1])
        outputs, self.decoder = linear_part(latents).flatten(1), _folded()
        state = {"0.bias": outputs[0], "0.weight": (outputs[1:] - outputs[0]).T}
        self.decoder.load_state_dict(state)


def _deconvolving() -> nn.Module:
    # The paper's output padding of 2 must be under the stride. With 1 the output is 72 x 72.
    return nn.Sequential(
        nn.Linear(LATENT, 64 * 34 * 34),
        nn.Unflatten(1, (64, 34, 34)),
        nn.ConvTranspose2d(64, 3, 5, stride=2, output_padding=1),
        nn.ZeroPad2d(-4),
        nn.Sigmoid(),
    )


def _folded() -> nn.Module:
    linear = nn.Linear(LATENT, 3 * SIDE * SIDE)
    return nn.Sequential(linear, nn.Unflatten(1, (3, SIDE, SIDE)), nn.Sigmoid())


class SpatialAutoencoder(Autoencoder):
    """Convolutions down to 4 values for each 4 x 4 pixels, so the latent keeps where things are.

    `palette` holds the commonest colours of its training pictures. It names none of them.
    """

    name = "spatial"
    STRIDE, CHANNELS, WIDTH = 4, 4, 48
    palette: Tensor

    def __init__(self) -> None:
        super().__init__()
        width, stride = self.WIDTH, self.STRIDE
        self.encoder = nn.Sequential(
            nn.Conv2d(3, 24, 1),
            nn.ReLU(),
            nn.Conv2d(24, width, stride, stride),
            nn.ReLU(),
            *_mixing(width, width),
            nn.Conv2d(width, self.CHANNELS, 1),
        )
        self.decoder = nn.Sequential(
            *_mixing(self.CHANNELS, width),
            *_mixing(width, width),
            nn.Conv2d(width, 2 * width, 1),
            nn.ReLU(),
            nn.Conv2d(2 * width, 3 * stride**2, 1),
            nn.PixelShuffle(stride),
        )
        self.register_buffer("palette", torch.zeros(MATERIALS, 3))

    def size_for(self, width: int, height: int) -> tuple[int, int]:
        """Return 64 x 64 for a generated maze, and the same pixels per metre for any map."""
        unit = self.STRIDE * PICTURE_SIDE / SIDE
        across, down = (max(1, round(side / unit)) for side in (width, height))
        return self.STRIDE * across, self.STRIDE * down


def _mixing(inputs: int, outputs: int) -> tuple[nn.Module, nn.Module]:
    return nn.Conv2d(inputs, outputs, 3, padding=1), nn.ReLU()
