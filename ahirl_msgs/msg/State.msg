# The robot after a reset or a step, in MuJoCo's layout.

Tick tick
builtin_interfaces/Time stamp  # Simulation time
float64[] qpos                 # Position, quaternion (w first), then each hinge's angle
float64[] qvel                 # Linear and angular velocity, then the hinges'
float32[] scan                 # The lidar's ranges, if the episode asks for them
