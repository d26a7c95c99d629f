# The selector's answer.

Tick tick
float64[3] pose       # x, y and yaw
float64[2] goal       # The snapshot's, unless --ask route, which chooses it too
float64[] candidates  # x and y of each start in turn; empty if the start is random and was not chosen
float64[] scores      # One for each candidate
