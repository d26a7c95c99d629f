<?xml version="1.0"?>
<package format="3">
  <name>ahirl_operator</name>
  <version>0.2.0</version>
  <description>RViz markers, the browser page and scripted operators; their nodes.</description>
  <maintainer email="maintainers@ahirl.invalid">AHIRL maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>ahirl_core</exec_depend>
  <exec_depend>ahirl_high_level</exec_depend>
  <exec_depend>ahirl_msgs</exec_depend>
  <exec_depend>ahirl_sim</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>rviz2</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
