"""This package's part of the ROS graph."""
