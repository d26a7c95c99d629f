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


def test_a_base_whose_odometry_is_discovered_after_its_subscription_is_not_driven(processes, probe):
    states, twists = probe.watch(topics.STATE), []
    stack = processes.ahirl("teach", "run", *FLAGS[:-1], 1000)
    probe.wait(lambda: len(states) > 5)
    probe.node.create_subscription(topics.CMD_VEL.type, topics.CMD_VEL.name, twists.append, 10)
    probe.linger(0.2)
    probe.node.create_publisher(topics.ODOM.type, topics.ODOM.name, 1)
    probe.wait(lambda: "name another --namespace" in stack.output)
    assert len(twists) <= 1  # one may have been on its way
