# The command on which the simulator takes one step.

Tick tick          # The state that this answers
float64[] values   # The ant: hip and ankle of legs 4, 1, 2 and 3, within -1 and 1. Wheeled: m/s and rad/s
