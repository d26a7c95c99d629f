# The type of /tf. The ROS wheels on PyPI lack it.

geometry_msgs/TransformStamped[] transforms
