"""From a picture of the empty maze to the view that a policy is given."""

from typing import NamedTuple

from torch import Tensor
from torch.nn.functional import interpolate, max_pool2d

from ahirl_core.arrays import Array, Floats
from ahirl_core.errors import InputError
from ahirl_high_level.vision.autoencoders import (
    PaperAutoencoder,
    SpatialAutoencoder,
    as_bytes,
    shrink,
)
from ahirl_high_level.vision.views import material_grid
from ahirl_low_level.threads import one_thread

VIEWS = ("latent", "materials", "picture")
SURE = 0.2  # distance from a colour of the palette, past which a pixel is a mixture


class Seen(NamedTuple):
    """What came of one picture."""

    latent: Floats
    original: Array  # the picture at the size at which it was encoded
    reconstruction: Array
    view: Floats


class ViewEncoder:
    """`sees` is the paper's `latent`, the spatial one's `materials`, or the `picture` itself."""

    def __init__(self, sees: str, weights: str = "") -> None:
        if sees not in VIEWS:
            raise InputError(f"unknown view {sees!r}; choose from {', '.join(VIEWS)}")
        self._sees = sees
        self._model = (PaperAutoencoder if sees == "latent" else SpatialAutoencoder).load(weights)

    @one_thread()
    def look(self, picture: Array) -> Seen:
        """Encode a picture."""
        model, size = self._model, (picture.shape[1], picture.shape[0])
        small = shrink(picture, model.size_for(*size))
        latent = view = model.encoder(small[None])
        reconstruction = model.decoder(latent)
        if self._sees == "picture":
            view = shrink(picture)
        elif isinstance(model, SpatialAutoencoder):
            view = _materials(
                interpolate(reconstruction, material_grid(*size), mode="bilinear"), model.palette
            )
        shown = as_bytes(small), as_bytes(reconstruction[0])
        return Seen(latent.numpy().ravel(), *shown, view.numpy().ravel())


def _materials(decoded: Tensor, palette: Tensor) -> Tensor:
    """Sort each pixel of a decoded latent into a material.

    Where two materials meet, their mixture may look like a third, so those nearby are preferred.
    """
    distance = (decoded - palette[..., None, None]).square().sum(dim=1).sqrt()
    nearby = max_pool2d((distance < SURE).float(), 5, 1, 2)
    return (distance - SURE * nearby).argmin(dim=0).float()
