"""From a picture of the empty maze to the view that a policy is given."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import interpolate, max_pool2d

from ahirl_high_level.vision.autoencoders import (
    PaperAutoencoder,
    SpatialAutoencoder,
    as_bytes,
    shrink,
)
from ahirl_high_level.vision.views import material_grid
from ahirl_sim.arrays import Array, Floats

SURE = 0.2  # distance from a colour of the palette, past which a pixel is a mixture


class Seen(NamedTuple):
    """What came of one picture."""

    latent: Floats
    reconstruction: Array
    view: Floats


class Sight:
    """`sees` is the paper's `latent`, the spatial one's `materials`, or the `picture` itself."""

    def __init__(self, sees: str, weights: str = "") -> None:
        torch.set_num_threads(1)
        self._sees = sees
        self._model = (PaperAutoencoder if sees == "latent" else SpatialAutoencoder).load(weights)

    def look(self, picture: Array) -> Seen:
        """Encode a picture."""
        model, size = self._model, (picture.shape[1], picture.shape[0])
        latent = view = model.encoder(shrink(picture, model.size_for(*size))[None])
        reconstruction = model.decoder(latent)
        if self._sees == "picture":
            view = shrink(picture)
        elif isinstance(model, SpatialAutoencoder):
            view = _materials(
                interpolate(reconstruction, material_grid(*size), mode="bilinear"), model.palette
            )
        return Seen(latent.numpy().ravel(), as_bytes(reconstruction[0]), view.numpy().ravel())


def _materials(decoded: Tensor, palette: Tensor) -> Tensor:
    """Sort each pixel of a decoded latent into a material.

    Where two materials meet, their mixture may look like a third, so those nearby are preferred.
    """
    distance = (decoded - palette[..., None, None]).square().sum(dim=1).sqrt()
    nearby = max_pool2d((distance < SURE).float(), 5, 1, 2)
    return (distance - SURE * nearby).argmin(dim=0).float()
