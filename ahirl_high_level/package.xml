<?xml version="1.0"?>
<package format="3">
  <name>ahirl_high_level</name>
  <version>0.2.0</version>
  <description>Labels, DAgger and policies; the policy node.</description>
  <maintainer email="maintainers@ahirl.invalid">AHIRL maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>ahirl_core</exec_depend>
  <exec_depend>ahirl_low_level</exec_depend>
  <exec_depend>ahirl_msgs</exec_depend>
  <exec_depend>ahirl_sim</exec_depend>
  <exec_depend>builtin_interfaces</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>std_msgs</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
