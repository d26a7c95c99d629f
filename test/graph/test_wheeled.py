from support.lessons import essence, teach_offline

from ahirl_core.ros import topics

FLAGS = "--robot", "wheeled", "--radius", 0.3, "--operator", "scripted", "--labels", 2


def test_cmd_vel_drives_it_to_the_same_labels_as_with_no_graph(processes, probe, tmp_path):
    twists, joints = probe.watch(topics.CMD_VEL), probe.watch(topics.JOINT_STATES)
    stack = processes.ahirl("teach", "run", *FLAGS, "--speed", 30)
    probe.wait(lambda: joints and any(each.linear.x > 0.4 for each in twists))
    stack.finish()
    assert joints[-1].name == ["left_wheel", "right_wheel"]
    assert all(0 <= each.linear.x <= 0.5 and abs(each.angular.z) <= 1.9 for each in twists)
    offline = teach_offline(tmp_path / "offline", labels=2, robot="wheeled", radius=0.3)
    assert essence(tmp_path / "run") == essence(offline)


def test_a_real_base_in_the_namespace_is_never_driven(processes, probe):
    probe.node.create_publisher(topics.ODOM.type, topics.ODOM.name, 1)
    twists = probe.watch(topics.CMD_VEL)
    stack = processes.ahirl("teach", "run", *FLAGS)
    probe.wait(lambda: "name another --namespace" in stack.output)
    probe.linger(0.3)
    assert not twists
