"""A video of episodes, seen from above."""

import math
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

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


def check_format(path: Path) -> None:
    """Refuse a name that is not a video's."""
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"{path}: name a file that ends in {' or '.join(FORMATS)}")


def write_video(walks: Sequence[Walk], path: Path) -> None:
    """Save the walks, one after another."""
    frames = _frames(walks)
    if path.suffix.lower() == ".gif":
        next(frames).save(path, save_all=True, append_images=frames, duration=1000 / RATE, loop=0)
        return
    with closing(write_frames(str(path.absolute()), (SIZE, SIZE + CAPTION), fps=RATE)) as encoder:
        encoder.send(None)
        for frame in frames:
            encoder.send(frame.tobytes())


def _frames(walks: Sequence[Walk]) -> Iterator[Image.Image]:
    font = ImageFont.load_default(16)
    for number, walk in enumerate(walks, start=1):
        last = len(walk.qpos) - 1
        stride = math.ceil(last / (LONGEST * RATE))
        for step in [*range(0, last, stride), last]:
            frame = Image.new("RGB", (SIZE, SIZE + CAPTION), WALL)
            frame.paste(Image.fromarray(sketch(walk.task, walk.qpos[step], walk.path[: step + 1])))
            ending = f": {walk.outcome.name.lower()}" if step == last else ""
            text = f"Test episode {number}, {step * CONTROL_STEP:.0f} s{ending}"
            ImageDraw.Draw(frame).text((12, SIZE + 6), text, FLOOR, font)
            yield from [frame] * (round(HELD * RATE) if ending else 1)
