# Asks the operator for a label. The simulation waits while a request is open.

Tick tick            # With --ask route, its step counts the routes shown in the episode
bool open            # False once the request is answered or withdrawn
uint32 attempt       # Clicks that were refused for this request
float64[2] position  # Where the robot is
float64[2] proposal  # Where the policy expects the click; the goal with --ask route
float64[2] goal
float64[] route      # x and y of each point in turn; empty unless --ask route
float64[] via        # x and y of each click that was given on this task so far
