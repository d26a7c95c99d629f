<?xml version="1.0"?>
<package format="3">
  <name>ahirl_low_level</name>
  <version>0.2.0</version>
  <description>DDPG and the trained controller; the controller node.</description>
  <maintainer email="maintainers@ahirl.invalid">AHIRL maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>ahirl_core</exec_depend>
  <exec_depend>ahirl_msgs</exec_depend>
  <exec_depend>ahirl_sim</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
