<?xml version="1.0"?>
<package format="3">
  <name>ahirl_launch</name>
  <version>0.2.0</version>
  <description>Launch files, parameters and the RViz config.</description>
  <maintainer email="maintainers@ahirl.invalid">AHIRL maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>ahirl</exec_depend>
  <exec_depend>ahirl_core</exec_depend>
  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>ros2bag</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>rosbag2_storage_mcap</exec_depend>
  <exec_depend>rviz2</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
