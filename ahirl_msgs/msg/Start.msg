# The selector's answer.

Tick tick
float64[3] pose       # x, y and yaw
float64[] candidates  # x and y of each in turn; empty if the start is random and was not chosen
float64[] scores      # One for each candidate
