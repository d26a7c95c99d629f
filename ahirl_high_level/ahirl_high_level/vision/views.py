"""Reading a world's view. Of the rest, a policy that sees uses only its size and place."""

import math

from ahirl_core.arrays import Floats
from ahirl_core.errors import InputError
from ahirl_core.world import World

SIDE = 64  # pixels
LATENT = 64  # values, of the paper's autoencoder
MATERIALS = 8
PIXELS_PER_CELL = 5


def material_grid(width: int, height: int) -> tuple[int, int]:
    """Return the rows and columns of the materials in a picture."""
    return math.ceil(height / PIXELS_PER_CELL), math.ceil(width / PIXELS_PER_CELL)


def view_of(world: World, view: Floats | None, kind: str) -> Floats:
    """Return the view in its own shape, or refuse a world that was not seen in this way."""
    from ahirl_sim.camera import pixels  # which brings MuJoCo, of no use beside a real robot

    shapes = {"latent": (LATENT,), "picture": (3, SIDE, SIDE)}
    shape = shapes.get(kind) or material_grid(*pixels(world))
    if view is None or view.size != math.prod(shape):
        raise InputError(f"the world comes without the {kind} that this policy learns from")
    return view.reshape(shape)
