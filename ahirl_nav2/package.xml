<?xml version="1.0"?>
<package format="3">
  <name>ahirl_nav2</name>
  <version>0.2.0</version>
  <description>The planner server for Nav2, its behaviour trees, teaching on a robot, and the export.</description>
  <maintainer email="maintainers@ahirl.invalid">AHIRL maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>ahirl_core</exec_depend>
  <exec_depend>ahirl_high_level</exec_depend>
  <exec_depend>ahirl_msgs</exec_depend>
  <exec_depend>builtin_interfaces</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>nav2_msgs</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <exec_depend>tf2_ros_py</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
