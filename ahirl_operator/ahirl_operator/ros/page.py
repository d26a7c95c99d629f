"""The browser page's node."""

from functools import partial
from typing import Any

import numpy as np
from nav_msgs.msg import OccupancyGrid
from sensor_msgs.msg import Image

from ahirl_core.arrays import Array
from ahirl_core.errors import InputError
from ahirl_core.ros import convert, topics
from ahirl_core.ros.node import run
from ahirl_msgs import msg
from ahirl_operator.gestures import Control
from ahirl_operator.ros.viewer import Viewer
from ahirl_operator.web import parts
from ahirl_operator.web.events import Event
from ahirl_operator.web.server import Server

_HEAT_TOPICS = dict(zip(parts.LAYERS, (topics.COST, topics.UNCERTAINTY), strict=True))


class PageNode(Viewer):
    """Asks for a heat map only once a tab shows it, since it costs the policy node time."""

    def __init__(self, **options: Any) -> None:
        super().__init__("page", "web", **options)
        port = self.setting("port", 8080, "The page's port; if it is taken, the next free one")
        if type(port) is not int or not 0 <= port < 2**16:
            raise InputError(f"port must be a whole number from 0 to 65535, not {port!r}")
        self._images: dict[str, str] = {}  # the parts that hold heat maps and pictures
        self._pictures: dict[str, Array] = {}
        self._server = Server(port, partial(self.soon, self._on_event))
        self.get_logger().info(f"the page is at {self._server.address}")

    @property
    def watched(self) -> bool:
        """Whether a browser has the page open."""
        return bool(self._server.tabs)

    def first_watched(self) -> None:
        """Subscribe to the camera's pictures too."""
        super().first_watched()
        for topic in (topics.ORIGINAL, topics.RECONSTRUCTION):
            self.listen(topic, partial(self._on_picture, topic.name))

    def draw(self) -> None:
        """Update the page."""
        self._server.show(parts.parts(self.scene, self.gestures.moment) | self._images)

    def close(self) -> None:
        """Show how the run ended, and stop serving the page."""
        if self.watched:
            self.draw()
        self._server.stop()

    def _on_event(self, tab: int, text: str | None) -> None:
        try:
            event = Event(type="cancel") if text is None else Event.parse(text)
        except InputError as error:
            self.get_logger().error(str(error), throttle_duration_sec=1.0)
            return
        event.pass_to(self.gestures, tab)
        if event.type == "seek" and self.scene.playback:
            self.send(Control(msg.PlaybackCommand.SEEK, event.position))
        elif event.type == "layer" and event.name in _HEAT_TOPICS.keys() - self._images.keys():
            self._images[event.name] = "null"
            self.listen(_HEAT_TOPICS[event.name], partial(self._on_heat, event.name))
        self.changed()

    def _on_picture(self, name: str, image: Image) -> None:
        self._pictures[name] = convert.rgb_of(image.data, image.width, image.height)
        self._images["pictures"] = parts.pictures(self._pictures)
        self.changed()

    def _on_heat(self, name: str, grid: OccupancyGrid) -> None:
        info = grid.info
        if len(grid.data) != info.height * info.width:
            raise InputError("its data is not as long as its width times its height")
        values = np.array(grid.data, np.int8).reshape(info.height, info.width)
        placement = (
            (info.resolution, *convert.pose_of(grid.header, info.origin))
            if values.size
            else (0,) * 4
        )
        cell, *origin = convert.finite(placement, "its place")
        self._images[name] = parts.heat(name, values, cell, tuple(origin))
        self.changed()


def main() -> None:
    """Run the node."""
    run(PageNode)


if __name__ == "__main__":
    main()
