<?xml version="1.0"?>
<package format="3">
  <name>ahirl_core</name>
  <version>0.2.0</version>
  <description>Worlds, robots, tasks and the route search; what all nodes share.</description>
  <maintainer email="maintainers@ahirl.invalid">AHIRL maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>ahirl_msgs</exec_depend>
  <exec_depend>builtin_interfaces</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>python3-psutil</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend version_gte="7.1.6">rclpy</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
