import array

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from std_srvs.srv import SetBool
from support.commands import printed
from support.lessons import essence, teach_offline

from ahirl_core.ros import convert, topics
from ahirl_msgs import msg
from ahirl_sim import ant

pytestmark = pytest.mark.usefixtures("opengl")
SCRIPTED = "--operator", "scripted"


@pytest.mark.parametrize("policy", ["camera", "embedding"])
def test_the_graph_gives_the_offline_labels_and_its_bag_teaches_again(processes, tmp_path, policy):
    processes.ahirl(
        "teach", "run", *SCRIPTED, "--policy", policy, "--labels", 5, "--record"
    ).finish()
    expected = essence(teach_offline(tmp_path / "offline", labels=5, policy=policy))
    assert essence(tmp_path / "run") == expected
    printed("bag", "import", *(tmp_path / "run/bags").iterdir(), tmp_path / "again")
    live, again = (max((tmp_path / run / "policy").iterdir()) for run in ("run", "again"))
    assert again.read_bytes() == live.read_bytes()


def test_camera_info_and_tf_put_the_ant_where_the_image_shows_it(processes, probe):
    processes.ahirl("teach", "run", *SCRIPTED, "--speed", 1)
    images, infos = probe.watch(topics.IMAGE), probe.watch(topics.CAMERA_INFO)
    states, static = probe.watch(topics.STATE), probe.watch(topics.TF_STATIC)
    probe.call(SetBool, "simulator/pause", data=True)
    probe.linger(0.3)
    probe.wait(
        lambda: (
            static and infos and states and images and images[-1].header.stamp == states[-1].stamp
        )
    )

    image = images[-1]
    (frame,) = (
        t.transform for t in static[-1].transforms if t.child_frame_id == image.header.frame_id
    )
    turn = Rotation.from_quat([getattr(frame.rotation, axis) for axis in "xyzw"])
    offset = np.subtract(states[-1].qpos[:3], [getattr(frame.translation, axis) for axis in "xyz"])
    u, v, depth = infos[-1].k.reshape(3, 3) @ turn.apply(offset, inverse=True)
    rgb = convert.rgb_of(image.data, image.width, image.height)
    assert (image.encoding, rgb.shape) == ("rgb8", (340, 340, 3))
    assert rgb[round(v / depth), round(u / depth)] / 255 == pytest.approx(ant.COLOUR, abs=0.1)


def test_a_camera_run_drives_through_wrong_pictures(processes, probe, tmp_path):
    teach_offline(tmp_path / "run", labels=8, policy="camera")
    stack = processes.ahirl("drive", "run", "--viewer", "none", "--speed", 0)
    episodes, pictures = probe.watch(topics.EPISODE), probe.watch(topics.RECONSTRUCTION)
    statuses = probe.watch(topics.STATUS)
    probe.wait(lambda: episodes and pictures)
    assert (pictures[-1].width, pictures[-1].height) == (64, 64)
    probe.publish(topics.PICTURE, msg.Picture(width=9, height=9, rgb=array.array("B", [1])))
    probe.publish(topics.LOOK, msg.World())
    probe.wait(lambda: "not an RGB picture" in stack.output and "damaged" in stack.output)

    goal = np.array([2.5, 14.5, 0.0])
    command = msg.Command(id="go", tick=episodes[-1].state.tick, verb="goal", pose=goal)
    probe.publish(topics.COMMAND, command)
    probe.wait(lambda: any(each.outcome == msg.Status.SUCCESS for each in statuses))
    stack.interrupt()
