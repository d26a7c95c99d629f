"""The page: a picture and a panel, whose events become gestures."""

import math
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from ahirl_core.arrays import Floats, Point
from ahirl_operator import drawing
from ahirl_operator.gestures import Gestures
from ahirl_operator.scene import Scene
from ahirl_operator.web.canvas import Canvas, Heat
from ahirl_operator.web.panel import TOOLS, Panel
from ahirl_operator.web.server import Server

LAG = 3.0  # s: a busy browser draws a whole frame between two clicks


class Host(Protocol):
    """What the page needs of its node."""

    scene: Scene
    gestures: Gestures

    def soon(self, callback: Callable[..., None], *arguments: Any) -> None:
        """Make a call on the thread that owns the scene."""

    def changed(self) -> None:
        """Have the page drawn soon."""

    def set_paused(self, paused: bool) -> None:
        """Stop the simulation, or let it go on."""

    def set_speed(self, speed: float) -> None:
        """Set the simulation's speed."""


class Page:
    """Events are handled on the host's thread, in the order in which they came."""

    def __init__(self, host: Host, port: int) -> None:
        self._host, self._scene, self._gestures = host, host.scene, host.gestures
        self._gestures.lag = LAG
        self.server = Server(port, "AHIRL")
        self._canvas = Canvas(self.server, self._relay(self._on_drag))
        self.panel = Panel(self.server, lambda name: self._relay(self._on_control, name))
        self._dragged: dict[int, Point] = {}  # where each browser holds the proposal
        self.server.scene.on_click()(self._relay(self._on_click))
        self.server.on_client_connect(self._relay(lambda _: None))
        self.server.on_client_disconnect(self._relay(self._on_leave))

    @property
    def watched(self) -> bool:
        """Whether a browser has the page open."""
        return bool(self.server.get_clients())

    def draw(self, route: Floats, heat: Heat | None) -> None:
        """Show the scene."""
        request = self._scene.episode.request
        proposal = next(iter(self._dragged.values()), request.proposal if request else None)
        self._canvas.draw(self._scene, route, heat, proposal)
        self.panel.draw(self._scene)

    def _relay(self, handler: Callable[..., None], *arguments: Any) -> Callable[[Any], Any]:
        def handle(event: Any) -> None:
            handler(*arguments, event)
            self._host.changed()

        async def relay(event: Any) -> None:  # viser would run a plain function in any order
            self._host.soon(handle, event)

        return relay

    def _on_control(self, name: str, event: Any) -> None:
        if event.client_id is None:  # it was set by `draw`
            return
        if name == "press":
            self._gestures.press(event.client_id, None)
        elif name == "pause":
            self._host.set_paused(not self._scene.paused)
        elif name == "speed":
            if self.panel.speed is not None:
                self._host.set_speed(self.panel.speed)
        elif name != "layer":
            self._gestures.choose(name, button=True)

    def _on_click(self, event: Any) -> None:
        hand, request = event.client_id, self._scene.episode.request
        if (point := self._spot(event.ray_origin, event.ray_direction)) is None:
            self._scene.tell("ignored: the click is not on the map", refused=True)
            return
        verb = TOOLS.get(self.panel.tool.value, "")
        self._hold(hand)
        if not verb and request and math.dist(point, request.proposal) <= drawing.PROPOSAL_RADIUS:
            self._gestures.drop(hand, None, cursor=point)
        elif self._gestures.release(hand, point, verb):
            self.panel.tool.value = self.panel.tool.options[0]

    def _on_drag(self, event: Any) -> None:
        hand, eye = event.client_id, event.client.camera.position
        point = self._spot(eye, np.subtract(event.end_position, eye))
        if event.phase == "start":
            self._hold(hand)
        if point:
            self._dragged[hand] = point
        point = self._dragged.pop(hand, None) if event.phase == "end" else None
        if point and hand in self.server.get_clients():  # viser also ends a closed tab's drag
            self._gestures.drop(hand, point)

    def _on_leave(self, client: Any) -> None:
        self._gestures.forget(client.client_id)
        self._dragged.pop(client.client_id, None)

    def _hold(self, hand: int) -> None:
        """Stand in for a press that was not reported, as when the panel is folded away."""
        if not self._gestures.holds(hand):
            self._gestures.press(hand, None)

    def _spot(self, origin: Any, direction: Any) -> Point | None:
        if (task := self._scene.episode.task) is None:
            return None
        return drawing.under_ray(task.world, self._canvas.centre + origin, np.array(direction))
