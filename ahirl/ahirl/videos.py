"""A video of episodes, seen from above."""

import math
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path

import numpy as np
from imageio_ffmpeg import write_frames
from PIL import Image, ImageDraw, ImageFont

from ahirl.walking import Walk
from ahirl_core.errors import InputError
from ahirl_core.robots import CONTROL_STEP
from ahirl_sim.sketch import FLOOR, SIZE, WALL, sketch

FORMATS = (".mp4", ".gif")
EPISODES = 4
RATE = 20  # frames a second
LONGEST = 6.0  # s that one episode takes at most; a longer one is shown faster
HELD = 0.6  # s for which an episode's end is shown
CAPTION = 32  # pixels high
GIF_STRIDE = 2  # a GIF has one frame in so many
GIF_COLOURS = 16


def check_format(path: Path) -> None:
    """Refuse a name that is not a video's."""
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"{path}: name a file that ends in {' or '.join(FORMATS)}")


def write_video(walks: Sequence[Walk], path: Path, *, scan: bool = False) -> None:
    """Save the walks, one after another. With `scan`, show what the lidar sees."""
    frames = _frames(walks, scan)
    if path.suffix.lower() == ".gif":
        _write_gif(list(islice(frames, 0, None, GIF_STRIDE)), path)
        return
    with closing(write_frames(str(path.absolute()), (SIZE, SIZE + CAPTION), fps=RATE)) as encoder:
        encoder.send(None)
        for frame in frames:
            encoder.send(frame.tobytes())


def _write_gif(frames: list[Image.Image], path: Path) -> None:
    """Give all frames one small palette, so that only what moves is stored."""
    sample = Image.fromarray(np.vstack([np.asarray(each) for each in frames[::-5]]))
    palette = sample.quantize(GIF_COLOURS, Image.Quantize.FASTOCTREE)
    first, *rest = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in frames)
    first.save(path, save_all=True, append_images=rest, duration=1000 * GIF_STRIDE / RATE, loop=0)


def _frames(walks: Sequence[Walk], scan: bool) -> Iterator[Image.Image]:
    font = ImageFont.load_default(16)
    for number, walk in enumerate(walks, start=1):
        last = len(walk.qpos) - 1
        stride = math.ceil(last / (LONGEST * RATE))
        for step in [*range(0, last, stride), last]:
            frame = Image.new("RGB", (SIZE, SIZE + CAPTION), WALL)
            view = sketch(walk.task, walk.qpos[step], walk.path[: step + 1], scan=scan)
            frame.paste(Image.fromarray(view))
            ending = f": {walk.outcome.name.lower()}" if step == last else ""
            text = f"Test episode {number}, {step * CONTROL_STEP:.0f} s{ending}"
            ImageDraw.Draw(frame).text((12, SIZE + 6), text, FLOOR, font)
            yield from [frame] * (round(HELD * RATE) if ending else 1)
