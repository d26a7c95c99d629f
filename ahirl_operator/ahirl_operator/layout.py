"""Where RViz shows text round a map, and how much the camera must take in."""

from typing import NamedTuple

from ahirl_core.arrays import Point
from ahirl_core.world import World
from ahirl_operator import drawing

LINES, LINE_LETTERS, NAME_LETTERS = 5, 80, 20
_LETTER_WIDTH, _PITCH = 0.45, 1.25  # times a letter's height
_GAP = 1.0  # m, which clears the border
_MAZE = 17.0  # m a side


class Layout(NamedTuple):
    """Text is centred on its place, and further lines go below it."""

    letter: float  # m high
    pitch: float  # m from line to line
    status: Point
    legend: Point
    centre: Point
    size: Point


def around(world: World | None) -> Layout:
    """Return the layout for a map. Before there is one, it is that of a generated maze."""
    (x, y), (width, height) = (_MAZE / 2, _MAZE / 2), (_MAZE, _MAZE)
    if world:
        (x, y), (width, height) = (part.tolist() for part in drawing.bounds(world))
    letter = (max(0.8 * width, height) + 2 * _GAP) / 32
    pitch, legend_width = _PITCH * letter, NAME_LETTERS * _LETTER_WIDTH * letter
    top, right = y + height / 2, x + width / 2 + _GAP
    whole_width = max(width + 2 * _GAP + legend_width, LINE_LETTERS * _LETTER_WIDTH * letter)
    middle = x + legend_width / 2
    return Layout(
        letter,
        pitch,
        status=(middle, top + _GAP + (LINES - 0.5) * pitch),
        legend=(right + legend_width / 2, top),
        centre=(middle, y + LINES * pitch / 2),
        size=(whole_width, height + 2 * _GAP + LINES * pitch),
    )
