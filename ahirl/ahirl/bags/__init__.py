"""Recording, reading, replaying and learning from rosbag2 bags."""
