# Where the robot heads during one step.

Tick tick         # The state that this answers
float64[2] point  # x and y
bool by_operator  # The operator's click, as opposed to the policy's choice
