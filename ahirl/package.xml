<?xml version="1.0"?>
<package format="3">
  <name>ahirl</name>
  <version>0.2.0</version>
  <description>The Python API, the ahirl command, bags and studies.</description>
  <maintainer email="maintainers@ahirl.invalid">AHIRL maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>ahirl_core</exec_depend>
  <exec_depend>ahirl_active</exec_depend>
  <exec_depend>ahirl_high_level</exec_depend>
  <exec_depend>ahirl_low_level</exec_depend>
  <exec_depend>ahirl_msgs</exec_depend>
  <exec_depend>ahirl_nav2</exec_depend>
  <exec_depend>ahirl_operator</exec_depend>
  <exec_depend>ahirl_sim</exec_depend>
  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>lifecycle_msgs</exec_depend>
  <exec_depend>nav2_msgs</exec_depend>
  <exec_depend>python3-yaml</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
