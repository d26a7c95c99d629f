"""The browser page's node."""

from functools import partial
from typing import Any

import numpy as np
from nav_msgs.msg import OccupancyGrid, Path
from sensor_msgs.msg import Image

from ahirl_core.arrays import Array
from ahirl_core.errors import InputError
from ahirl_core.ros import convert, topics
from ahirl_core.ros.node import run
from ahirl_core.world import World
from ahirl_operator.ros.viewer import Viewer
from ahirl_operator.web.canvas import Heat
from ahirl_operator.web.page import Page
from ahirl_operator.web.panel import LAYERS

_LAYERS = {
    LAYERS[0]: (topics.COST, (225, 45, 40)),
    LAYERS[1]: (topics.UNCERTAINTY, (110, 50, 220)),
}
_NO_ROUTE = np.zeros((0, 2))


class PageNode(Viewer):
    """Asks for the route and a heat map only once someone looks: they cost the policy time."""

    def __init__(self, **options: Any) -> None:
        super().__init__("page", "web", **options)
        port = self.setting("port", 8080, "The page's port; if it is taken, the next free one")
        if type(port) is not int or not 0 <= port < 2**16:
            raise InputError(f"port must be a whole number from 0 to 65535, not {port!r}")
        self._page = Page(self, port)
        self._route = _NO_ROUTE
        self._heat: dict[str, Heat | None] = {}  # by layer, of those that were asked for
        self._world: World | None = None
        self._pictures: dict[str, Array] = {}
        self._was_watched = False
        self.get_logger().info(f"the page is at {self._page.server.address}")

    def draw(self) -> None:
        """Update the page, if a browser has it open."""
        self._follow_world()
        if not self._page.watched:
            return
        if not self._was_watched:
            self._was_watched = True
            self.listen(topics.ROUTE, self._on_route)
            for topic in (topics.ORIGINAL, topics.RECONSTRUCTION):
                self.listen(topic, partial(self._on_picture, topic.name))
        if (layer := self._page.panel.layer.value) in _LAYERS and layer not in self._heat:
            self._heat[layer] = None
            self.listen(_LAYERS[layer][0], partial(self._on_heat, layer))
        self._page.draw(self._route, self._heat.get(layer))

    def close(self) -> None:
        """Stop serving the page."""
        self._page.server.stop()

    def _follow_world(self) -> None:
        """Forget the route and the heat of the last maze."""
        if (task := self.scene.episode.task) and task.world is not self._world:
            if self._world:
                self._route, self._heat = _NO_ROUTE, dict.fromkeys(self._heat)
            self._world = task.world

    def _on_route(self, path: Path) -> None:
        points = [convert.point_of(path.header, each.pose.position) for each in path.poses]
        self._follow_world()
        self._route = np.reshape([convert.finite(point, "the route") for point in points], (-1, 2))
        self.changed()

    def _on_picture(self, name: str, image: Image) -> None:
        self._pictures[name] = convert.rgb_of(image.data, image.width, image.height)
        self._page.panel.show_pictures(dict(sorted(self._pictures.items())))

    def _on_heat(self, layer: str, grid: OccupancyGrid) -> None:
        if len(grid.data) != grid.info.height * grid.info.width:
            raise InputError("its data is not as long as its width times its height")
        values = np.array(grid.data, np.int8).reshape(grid.info.height, grid.info.width)
        self._follow_world()
        self._heat[layer] = Heat(values, _LAYERS[layer][1])
        self.changed()


def main() -> None:
    """Run the node."""
    run(PageNode)


if __name__ == "__main__":
    main()
