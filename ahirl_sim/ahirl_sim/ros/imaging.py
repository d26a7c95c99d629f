"""The camera's topics. It renders on a thread of its own, and only for those who ask."""

import array
import math
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property

from sensor_msgs.msg import CameraInfo
from std_msgs.msg import Header

from ahirl_core.errors import InputError
from ahirl_core.packing import unpack_world
from ahirl_core.robots import Robot
from ahirl_core.ros import convert, topics
from ahirl_core.ros.node import GraphNode
from ahirl_core.world import World
from ahirl_msgs import msg
from ahirl_sim import camera
from ahirl_sim.bodies import body_of

PERIOD = 0.2  # s between live images


class Imaging:
    """`now` returns the world, the robot and its state, once there is an episode."""

    def __init__(
        self, node: GraphNode, now: Callable[[], tuple[World, Robot, msg.State] | None]
    ) -> None:
        self._node, self._now = node, now
        self._images, self._infos = node.advertise(topics.IMAGE), node.advertise(topics.CAMERA_INFO)
        self._pictures = node.advertise(topics.PICTURE)
        self._renderer = ThreadPoolExecutor(1, "camera")
        self._live: Future[None] | None = None
        self._timer = node.every(PERIOD, self._show)
        node.listen(topics.LOOK, self._on_look)

    def close(self) -> None:
        """Release OpenGL on the thread that holds it."""
        self._renderer.submit(lambda: self._camera.close() if "_camera" in vars(self) else None)
        self._renderer.shutdown()

    @cached_property
    def _camera(self) -> camera.Camera:
        return camera.Camera()

    def _on_look(self, message: msg.World) -> None:
        world = unpack_world(message)
        camera.pixels(world)
        # With no picture the run can't go on, so a failure here ends the node.
        done = self._renderer.submit(self._publish_picture, world)
        done.add_done_callback(lambda _: self._node.soon(done.result))

    def _publish_picture(self, world: World) -> None:
        rgb = self._camera.picture(world)
        picture = msg.Picture(world=world.id, width=rgb.shape[1], height=rgb.shape[0])
        picture.rgb = array.array("B", rgb.tobytes())
        self._pictures.publish(picture)

    def _show(self) -> None:
        if self._live and not self._live.done():
            return
        try:
            if self._live:
                self._live.result()
        except InputError as error:
            self._node.get_logger().error(f"no images: {error}")
            self._timer.cancel()
            return
        watched = self._images.get_subscription_count() or self._infos.get_subscription_count()
        if watched and (now := self._now()):
            self._live = self._renderer.submit(self._publish_image, *now)

    def _publish_image(self, world: World, robot: Robot, state: msg.State) -> None:
        header = Header(stamp=state.stamp, frame_id=convert.CAMERA_FRAME)
        solids = body_of(robot).skeleton.solids_at(convert.floats(state.qpos))
        image = convert.to_image(self._camera.picture(world, solids), header)
        focal = image.height / 2 / math.tan(camera.field_of_view(world) / 2)
        across, down = (image.width - 1) / 2, (image.height - 1) / 2
        info = CameraInfo(
            header=header,
            width=image.width,
            height=image.height,
            distortion_model="plumb_bob",
            d=[0.0] * 5,
            k=convert.floats([focal, 0, across, 0, focal, down, 0, 0, 1]),
            r=convert.floats([1, 0, 0, 0, 1, 0, 0, 0, 1]),
            p=convert.floats([focal, 0, across, 0, 0, focal, down, 0, 0, 0, 1, 0]),
        )
        self._images.publish(image)
        self._infos.publish(info)
