# The command on which the simulator takes one step.

Tick tick          # The state that this answers
float64[] values   # Within -1 and 1: hip and ankle of legs 4, 1, 2 and 3
