<?xml version="1.0"?>
<package format="3">
  <name>ahirl_active</name>
  <version>0.2.0</version>
  <description>Start-state selectors; the selector node.</description>
  <maintainer email="maintainers@ahirl.invalid">AHIRL maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>ahirl_core</exec_depend>
  <exec_depend>ahirl_high_level</exec_depend>
  <exec_depend>ahirl_msgs</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
