"""RViz has no overlay, so its status lines, buttons and key are shapes that lie round the map."""

import textwrap
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ahirl_core.arrays import Floats, Point
from ahirl_core.world import World
from ahirl_high_level.learned import Rule
from ahirl_operator import drawing
from ahirl_operator.actions import BUTTONS, Action, offered
from ahirl_operator.captions import Caption, captions
from ahirl_operator.scene import Scene
from ahirl_operator.shapes import Colour, Form, Shape, bars, rows

# In pixels, with the whole map in view.
VIEW = (790, 750)  # what the config's window leaves for the scene
LETTER, PITCH = 16, 19  # a line of text, and from one to the next
CELL = (130, 26)  # a button, or an entry of the key
LINES, LINE_LETTERS, CELL_LETTERS = 5, 110, 17
BAND = 3  # rows of cells under a wide map

_MAZE = 17.0  # m a side
_TONES = {
    "plain": (235, 235, 235),
    "prompt": drawing.PROPOSAL,
    "good": (110, 231, 150),
    "bad": (255, 120, 110),
}
_BUTTON, _CHOSEN, _DISABLED = (70, 78, 96), (30, 64, 175), (130, 136, 148)


class Layout(NamedTuple):
    """Lengths are in metres. Text is centred on its place."""

    pixel: float
    centre: Point  # of the view
    status: Point  # its first line
    cells: Floats  # their centres, as rows of x and y


@lru_cache(maxsize=1)
def around(world: World | None) -> Layout:
    """Put the cells beside the map or under it, whichever leaves the map larger.

    Before there is a map, the layout is that of a generated maze.
    """
    middle, size = drawing.bounds(world) if world else (np.full(2, _MAZE / 2), np.full(2, _MAZE))
    top, across = (LINES + 0.5) * PITCH, VIEW[0] // CELL[0]
    down = int(VIEW[1] - top) // CELL[1]
    spare = np.array([(CELL[0] + 16, 8), (8, BAND * CELL[1] + 8)])
    pixels = (size / (np.subtract(VIEW, (0, top)) - spare)).max(axis=1)
    under, pixel = int(pixels.argmin()), float(pixels.min())
    if under:
        centre = middle + pixel * np.array([0, (top - BAND * CELL[1]) / 2])
        row, column = np.divmod(np.arange(BAND * across), across)
        first = (1 - across) * CELL[0] / 2, -size[1] / 2 / pixel - 4 - CELL[1] / 2
    else:
        centre = middle + pixel * np.array([CELL[0] + 8, top]) / 2
        column, row = np.divmod(np.arange(down), down)
        first = size[0] / 2 / pixel + 8 + CELL[0] / 2, (VIEW[1] - top - CELL[1]) / 2
    offsets = np.column_stack([first[0] + column * CELL[0], first[1] - row * CELL[1]])
    x, y = centre.tolist()
    return Layout(pixel, (x, y), (x, y + pixel * (VIEW[1] - PITCH) / 2), middle + pixel * offsets)


def of(scene: Scene) -> Layout:
    """Return the layout round a scene's map."""
    return around(scene.episode.task.world if scene.episode.task else None)


def buttons(scene: Scene) -> list[tuple[Action, Floats]]:
    """Return each button's action, and the triangles that fill it."""
    places, actions = of(scene), [each for each in offered(scene) if each.group == BUTTONS]
    half, height = places.pixel * np.array([[CELL[0] / 2 - 2, 0]]), places.pixel * (CELL[1] - 3)
    return [
        (action, bars(centre - half, centre + half, height))
        for action, centre in zip(actions, places.cells, strict=False)
    ]


def surroundings(scene: Scene, hint: str) -> Iterator[Shape]:
    """Yield the status lines, the buttons and the key. The hint fills a line that is spare."""
    places, said = of(scene), captions(scene)
    selected = [Caption(_about(scene.rule))] if scene.rule else []
    wanted = said.headline, said.figures, *said.notes[::-1], *selected, *said.facts, Caption(hint)
    lines = [
        (part, _TONES[tone])
        for text, tone in wanted
        for part in textwrap.wrap(_ascii(text), LINE_LETTERS)
    ]
    for row, (text, colour) in enumerate(lines[:LINES]):
        place = np.subtract(places.status, (0, row * PITCH * places.pixel))
        yield _text("status", place, text, colour)

    cells = iter(places.cells)
    for (action, triangles), place in zip(buttons(scene), cells, strict=False):
        yield Shape("buttons", Form.TRIANGLES, triangles, _CHOSEN if action.chosen else _BUTTON)
        yield _text(
            "buttons", place, action.title, _TONES["plain"] if action.enabled else _DISABLED
        )
    for (name, colour), place in zip(drawing.legend(scene), cells, strict=False):
        red, green, blue = (int(0.7 * part + 76) for part in colour)  # for a dark background
        yield _text("legend", place, _ascii(name)[:CELL_LETTERS] or "?", (red, green, blue))


def _about(rule: Rule) -> str:
    text = f"Selected: {rule.text}. Its labels are the black dots: {'; '.join(rule.label_texts)}"
    return textwrap.shorten(text, 2 * LINE_LETTERS - 20, placeholder=" ...")


def _text(name: str, place: Floats, text: str, colour: Colour) -> Shape:
    return Shape(name, Form.TEXT, rows(place), colour, LETTER, text=text)


def _ascii(text: str) -> str:
    """RViz looks glyphs up byte by byte."""
    letters = unicodedata.normalize("NFKD", text)
    kept = (each for each in letters if not unicodedata.combining(each))
    return "".join(each if " " <= each <= "~" else "?" for each in kept).strip()
