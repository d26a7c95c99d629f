# The ant after a reset or a step, in MuJoCo's layout.

Tick tick
builtin_interfaces/Time stamp  # Simulation time
float64[15] qpos               # Position, quaternion (w first), then hip and ankle of each leg
float64[14] qvel               # Linear and angular velocity, then the joints'
